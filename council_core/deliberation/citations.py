"""Checks what a model cites and quotes against the passages that it was given."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import cache

from council_core.deliberation.seats import Passage

# Up to three digits, so that a year in a legal reference, as in [2024] UKSC 12, is no citation.
_NUMBER = r"[1-9]\d{0,2}"
_CITATION = rf"\[(?P<numbers>{_NUMBER}(?: ?[,;–-] ?{_NUMBER}){{0,30}})\](?!\(http)"
_CODE = (
    r"^[ \t>*-]{0,16}(?P<fence>`{3,}+(?![^\n`]*`)|~{3,}+)[\s\S]*?(?:^[ \t>]{0,16}(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]*?(?:(?<!`)(?P=ticks)(?!`)|\Z)"
)
_CODE_OR_CITATION = re.compile(rf"{_CODE}|(?P<space> ?){_CITATION}", re.MULTILINE)
_UNFINISHED = re.compile(r" ?\[[\d,;– -]*(?:\](?:\(h?t?t?)?)?\Z")
_QUOTATION = re.compile(
    r"(?:(?<![A-Za-z\d])\"|[“„«「])(?P<words>[^\"“”„«»「」\n]{1,2000})[\"”“»」]"
    r"(?=[^\"“„«\n\[]{0,40}(?P<citations>(?:\[[\d,;– -]{1,100}\] ?){1,10}))?"
)
_OMISSION = re.compile(r"…|\.\.\.|\[[^\]]*\]")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")  # CJK has no spaces
_FIGURE_OR_LETTERS = re.compile(r"(\d+(?:\.\d+)*)|[^\W\d_]+")
_FEWEST_QUOTED_WORDS = 4
_WIDEST_RANGE = 20


def cited(text: str) -> list[int]:
    """The numbers that `text` cites, each once, in order."""
    found = _CODE_OR_CITATION.finditer(text)
    return list(dict.fromkeys(n for match in found for n in _numbers(match["numbers"] or "")))


def drop_unknown(text: str, known: Collection[int], *, complete: bool = True) -> str:
    """Removes citations of passages that the writer never saw.

    Of text that is still being written, a citation at the very end is held back.
    """

    def checked(match: re.Match[str]) -> str:
        if not (numbers := _numbers(match["numbers"] or "")):
            return match[0]
        kept = "".join(f"[{number}]" for number in numbers if number in known)
        return match["space"] + kept if kept else ""

    if not complete:
        text = text[:-200] + _UNFINISHED.sub("", text[-200:])
    return _CODE_OR_CITATION.sub(checked, text)


def misquotations(text: str, passages: Mapping[int, Passage]) -> list[tuple[str, list[int]]]:
    """Each quotation that is not in the passages cited for it, with their numbers."""
    bare_text = cache(lambda number: _bare(passages[number].text))
    wrong = []
    for match in _QUOTATION.finditer(text):
        numbers = [number for number in cited(match["citations"] or "") if number in passages]
        texts = [bare_text(number) for number in sorted(numbers)]
        if texts and all(texts) and len(_WORD.findall(match["words"])) >= _FEWEST_QUOTED_WORDS:
            source = "".join(texts)
            if not all(_bare(piece) in source for piece in _OMISSION.split(match["words"])):
                wrong.append((match["words"], numbers))
    return wrong


def _numbers(listed: str) -> list[int]:
    """None from a range that is no run of passages, such as the ages [18-65]."""
    pairs = re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", listed)
    ranges = [range(int(first), int(last or first) + 1) for first, last in pairs]
    is_citation = all(0 < len(each) <= _WIDEST_RANGE for each in ranges)
    return [number for each in ranges for number in each] if is_citation else []


def _bare(text: str) -> str:
    """Line breaks, hyphenation and emphasis make no misquotation. 15 for 1.5 or 150 does."""
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text).casefold())
    parts = _FIGURE_OR_LETTERS.finditer(plain)
    return "".join(f"<{part[0]}>" if part[1] else part[0] for part in parts)
