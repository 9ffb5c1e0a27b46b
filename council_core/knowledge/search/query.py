"""A question and the conversation before it, as weighted terms and texts to embed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from council_core.knowledge.terms import terms_of
from council_core.names import storable

_MAX_TERMS = 48
_MAX_EMBEDDED_CHARACTERS = 1000
_MAX_EARLIER = 3

_CONTINUES = re.compile(r"\W*(and|but|or|also|so|then|same|(what|how) about|what if)\b", re.I)
_POINTS_BACK = re.compile(
    r"\b([Ii]t|[Ii]ts|[Tt]hat|[Tt]his|[Tt]hey|them|their|those|these|ones?|same|too|instead"
    r"|(?<!is )(?<!are )(?<!Is )(?<!Are )there)\b"
)


@dataclass(frozen=True)
class Query:
    terms: dict[str, float]
    texts: dict[str, float]
    own_terms: set[str]
    """Those of the question itself."""


def query_for(question: str, earlier: Sequence[str]) -> Query:
    """An earlier question counts only as far as the ones after it lean on it."""
    query = Query({}, {}, set(_terms_at_both_ends(question)))
    weight = 1.0
    for text in [question, *reversed(earlier[-_MAX_EARLIER:])]:
        terms = _terms_at_both_ends(text)
        # However long an earlier question is, it does not outweigh what is asked now.
        share = min(1, max(len(query.terms), 3) / len(terms)) if query.terms and terms else 1
        for term in terms[: _MAX_TERMS - len(query.terms)]:
            query.terms.setdefault(term, weight * share)
        query.texts.setdefault(_both_ends(storable(text)), weight)
        weight *= _leaning(text, len(terms))
        if not weight:
            break
    return query


def _leaning(question: str, terms: int) -> float:
    """From 0 for a question that stands alone, to over 1 for one with no subject, like "Why?"."""
    if terms == 0:
        return 2
    if _CONTINUES.match(question) or _POINTS_BACK.search(question):
        return 0.7 * min(1, 3 / terms) if terms <= 8 else 0
    return {1: 0.5, 2: 0.25}.get(terms, 0)


def _terms_at_both_ends(text: str) -> list[str]:
    """What is asked of a long pasted text comes before it or after it."""
    terms = terms_of(text)
    opening = list(dict.fromkeys(terms))[: _MAX_TERMS // 2]
    return list(dict.fromkeys([*opening, *reversed(terms)]))[:_MAX_TERMS]


def _both_ends(text: str) -> str:
    half = _MAX_EMBEDDED_CHARACTERS // 2
    return text if len(text) <= 2 * half else f"{text[:half]} {text[-half:]}"
