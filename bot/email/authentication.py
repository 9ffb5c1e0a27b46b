"""Whether the receiving server found a mail to be from its From address (RFC 8601)."""

import re
from collections.abc import Iterable, Iterator

# Where each method names the domain that it checked.
_DOMAIN_PROPERTIES = {
    "dmarc": ("header.from",),
    "dkim": ("header.d", "header.i"),
    "spf": ("smtp.mailfrom",),
}
_QUOTED = r'"(?:[^"\\]|\\.)*+"?'
_OUTSIDE_COMMENTS = re.compile(rf'{_QUOTED}|[^"(;]++|.')
_INSIDE_A_COMMENT = re.compile(r"\\.|[^\\()]++|.")
_PAIR = re.compile(r"(?<!\S)([\w.-]++)(?:/\d++)?\s*+=\s*+(\S++)")


def is_authenticated(sender: str, headers: Iterable[str], authserv_id: str) -> bool:
    """Only that server's topmost header counts: the sender may have written any below it."""
    for header in headers:
        server, *results = _clauses(header.lower())
        if server.split()[:1] == [authserv_id]:
            return _vouch_for(sender.rpartition("@")[2], results)
    return False


def _vouch_for(domain: str, clauses: Iterable[str]) -> bool:
    results = list(_results(clauses))
    if any(method == "dmarc" and outcome == "fail" for method, outcome, _ in results):
        return False
    return any(
        checked == domain if method == "dmarc" else _are_aligned(checked, domain)
        for method, outcome, checked in results
        if outcome == "pass"
    )


def _results(clauses: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each check's method, its outcome and the domain that it was about."""
    for pairs in filter(None, map(_PAIR.findall, clauses)):
        (method, outcome), properties = pairs[0], dict(pairs)
        named = (properties[key] for key in _DOMAIN_PROPERTIES.get(method, ()) if key in properties)
        yield method, outcome, next(named, "").rpartition("@")[2]


def _are_aligned(one: str, other: str) -> bool:
    parent, child = sorted((one, other), key=len)
    return "." in parent and f".{child}".endswith(f".{parent}")


def _clauses(header: str) -> list[str]:
    """Without comments, and with quoted text made one word: a sender has a say in both."""
    clauses: list[list[str]] = [[]]
    depth = position = 0
    while match := (_INSIDE_A_COMMENT if depth else _OUTSIDE_COMMENTS).match(header, position):
        token, position = match[0], match.end()
        if depth or token == "(":
            depth += (token == "(") - (token == ")")
            clauses[-1].append(" ")
        elif token == ";":
            clauses.append([])
        else:
            clauses[-1].append(re.sub(r"[\s=]", "?", token.strip('"')) if '"' in token else token)
    return ["".join(clause) for clause in clauses]
