"""BM25, and how it is blended with closeness in meaning."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from council_core.knowledge.embedding import STORED_FLOAT, Vectors

Ids = NDArray[np.int64]
Scores = NDArray[np.floating]

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b
_KEYWORD_WEIGHT = 0.5  # what a full match of keywords adds to a cosine
_TERMS_IN_A_FULL_MATCH = 3  # no passage holds all of a long question


class Matches(NamedTuple):
    """The passages in scope that hold a term."""

    total: float
    ids: Ids


def term_weights(
    asked: Mapping[str, float], matches: Mapping[str, Matches], passages: int
) -> dict[str, float]:
    return {
        term: asked[term] * math.log((passages + 1) / (min(total, passages) + 0.5))
        for term, (total, _) in matches.items()
    }


def by_terms_held(weights: Mapping[str, float], matches: Mapping[str, Matches], count: int) -> Ids:
    """The passages that hold the most weight of terms: BM25 as far as an index can tell."""
    if not matches:
        return np.empty(0, np.int64)
    lists = [matches[term].ids for term in weights]
    ids, places = np.unique(np.concatenate(lists), return_inverse=True)
    held = np.bincount(places, np.repeat(list(weights.values()), [len(each) for each in lists]))
    return ids[best(held, count)]


def bm25(weights: Mapping[str, float], own: Set[str], passages: Sequence[list[str]]) -> Scores:
    """Scaled so that the best scores the share of the question that any one passage holds: where
    the documents use other words, a chance match must not outweigh meaning.

    Without any of the question's `own` terms, a passage only answers an earlier one, and scores
    half.
    """
    lengths = np.array([len(terms) for terms in passages]) + 1
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / lengths.mean())
    asked = ([term for term in terms if term in weights] for terms in passages)
    counts = np.array([[held.count(term) for term in weights] for held in asked])
    worth = np.array(list(weights.values()))
    scores: Scores = (counts / (counts + damping[:, None])) @ worth
    scores *= [0.5 if own.isdisjoint(terms) else 1 for terms in passages]
    enough = np.sort(worth)[-_TERMS_IN_A_FULL_MATCH:].sum()
    share = min(1, float(((counts > 0) @ worth).max() / (enough or 1)))
    return scores * (share / (scores.max() or 1))


def blend(keywords: Scores, vectors: Vectors, question: Vectors) -> Scores:
    return _KEYWORD_WEIGHT * keywords + closeness(vectors, question)


def closeness(vectors: Vectors, question: Vectors) -> Scores:
    scores: Scores = np.vecdot(vectors, question)  # `@` would spin up a thread on every core
    return scores


def best(scores: NDArray[np.number], count: int) -> Ids:
    """The places of the highest scores, best first. Ties keep their order."""
    floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= floor)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def unpacked(stored: Iterable[bytes]) -> Vectors:
    rows = list(stored)
    return np.frombuffer(b"".join(rows), STORED_FLOAT).astype(np.float32).reshape(len(rows), -1)


def parsed_ids(listed: str | None) -> Ids:
    """Ids leave a database joined by commas, which is many times quicker than as rows."""
    return np.fromstring(listed or "", np.int64, sep=",")
