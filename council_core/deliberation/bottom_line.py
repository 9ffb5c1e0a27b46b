"""The one-line conclusion that a seat is asked to end with, however it dresses it."""

import re

_BOTTOM_LINE = re.compile(
    r"(?:^[^\w\n]{0,12}(?:\d{1,2}\. )?|(?<=[.!?] ))[*_]{0,3}(?:the |my )?bottom[ \xa0-]line"
    r"(?: is)?[*_ \xa0]{0,6}(?:[:：–—]|-{1,2} |\r?$)[*_\s>]{0,12}(?:- )?(\S.*)",
    re.IGNORECASE | re.MULTILINE,
)


def bottom_line(answer: str) -> str:
    """The last one, or nothing."""
    lines: list[str] = _BOTTOM_LINE.findall(answer)
    return lines[-1].replace("**", "").strip(" \t\r*_") if lines else ""
