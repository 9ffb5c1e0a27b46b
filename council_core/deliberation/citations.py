"""Checks what a model cites and quotes against the passages that it was given."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from council_core.deliberation.seats import Passage

# Up to three digits, so that a year in a legal reference, as in [2024] UKSC 12, is no citation.
_NUMBER = r"[1-9]\d{0,2}"
_CITATION = rf"\[(?P<numbers>{_NUMBER}(?: ?[,;–-] ?{_NUMBER}){{0,30}})\](?!\(http)"
_CODE = r"^[ \t]{0,8}(?P<fence>```|~~~)[\s\S]*?(?:^[ \t]{0,8}(?P=fence)|\Z)|`[^`\n]*(?:`|\Z)"
_CODE_OR_CITATION = re.compile(rf"{_CODE}|(?P<space> ?){_CITATION}", re.MULTILINE)
_UNFINISHED = re.compile(r" ?\[[\d,;– -]*(?:\](?:\(h?t?t?)?)?\Z")
_QUOTATION = re.compile(
    r"[\"“„«](?P<words>[^\"“”„«»\n]{1,2000})[\"”“»]"
    r"(?=[^\"“„«\n\[]{0,40}(?P<citations>(?:\[[\d,;– -]{1,100}\] ?){1,10}))?"
)
_OMISSION = re.compile(r"…|\.\.\.|\[[^\]]*\]")
_FEWEST_QUOTED_WORDS = 4


def cited(text: str) -> list[int]:
    """The numbers that `text` cites, each once, in order."""
    found = _CODE_OR_CITATION.finditer(text)
    return list(dict.fromkeys(n for match in found for n in _numbers(match["numbers"] or "")))


def drop_unknown(text: str, known: Collection[int], *, complete: bool = True) -> str:
    """Removes citations of passages that the writer never saw.

    Of text that is still being written, a citation at the very end is held back.
    """

    def checked(match: re.Match[str]) -> str:
        if not match["numbers"]:
            return match[0]
        kept = "".join(f"[{number}]" for number in _numbers(match["numbers"]) if number in known)
        return match["space"] + kept if kept else ""

    if not complete:
        text = text[:-200] + _UNFINISHED.sub("", text[-200:])
    return _CODE_OR_CITATION.sub(checked, text)


def misquotations(text: str, passages: Mapping[int, Passage]) -> list[tuple[str, list[int]]]:
    """Each quotation that is not in the passages cited for it, with their numbers."""
    wrong = []
    for match in _QUOTATION.finditer(text):
        numbers = [number for number in cited(match["citations"] or "") if number in passages]
        texts = [passages[number].text for number in sorted(numbers)]
        if texts and all(texts) and len(match["words"].split()) >= _FEWEST_QUOTED_WORDS:
            source = _bare(" ".join(texts))
            if not all(_bare(piece) in source for piece in _OMISSION.split(match["words"])):
                wrong.append((match["words"], numbers))
    return wrong


def _numbers(listed: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", listed)
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]


def _bare(text: str) -> str:
    """Letters and digits alone: line breaks, hyphenation and emphasis make no misquotation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
