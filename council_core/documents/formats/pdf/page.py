"""A page's text, and what a reader sees on the page that the text does not tell."""

import re
import unicodedata
from contextlib import closing
from typing import NamedTuple

from pypdfium2 import PdfPage, PdfTextPage, raw  # type: ignore[import-untyped]

from council_core.documents.text import clean

# A scan may carry this much real text: a page number, or a signing service's stamp.
MAX_STAMP_LENGTH = 200
MAX_STRIKE_THICKNESS = 2.5  # points

_NUMBER_OR_BREAK = re.compile(r"(?P<number>\d[\d.,]*\d)|(?<=\S) *\r\n *(?=\S)")


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


def text_of(characters: PdfTextPage) -> str:
    def mend(match: re.Match[str]) -> str:
        return (_mark_superscript if match["number"] else _rejoin_line)(match, characters)

    text = _NUMBER_OR_BREAK.sub(mend, characters.get_text_range())
    # pdfium writes a hyphen at a line's end as \ufffe. It may be the one in "10-20".
    return "" if _is_garbled(text) else clean(text.replace("\ufffe", "-")).strip()


def is_scan(page: PdfPage, text: str) -> bool:
    if len(text) > MAX_STAMP_LENGTH:
        return False
    bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if not text:
        return bool(bounds) or not _is_blank(page)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 3)


def has_struck_text(page: PdfPage, characters: PdfTextPage) -> bool:
    """Whether a thin line crosses the middle of some letters, as in a contract's redline."""
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        if top - bottom < MAX_STRIKE_THICKNESS < right - left:
            height = (top + bottom) / 2
            ends = (left + 2, right - 2)
            if all(_crosses_a_character(characters, end, height) for end in ends):
                return True
    return False


def _crosses_a_character(characters: PdfTextPage, x: float, y: float) -> bool:
    if (index := characters.get_index(x, y, 8, 0)) is None:
        return False
    _, bottom, _, top = characters.get_charbox(index, loose=True)
    return bool(abs(y - (top + bottom) / 2) < (top - bottom) / 6)


def _mark_superscript(number: re.Match[str], characters: PdfTextPage) -> str:
    """Keeps a footnote's mark or a power out of its number: $500¹ is not $5001."""
    first = _box(characters, number.start())
    end = number.end()
    while (last := _box(characters, end - 1)).bottom > first.bottom:
        if not 0 < last.height < first.height * 0.85:
            break
        end -= 1
    base, mark = number.string[number.start() : end], number.string[end : number.end()]
    return f"{base}^{mark}" if mark else base


def _rejoin_line(line_break: re.Match[str], characters: PdfTextPage) -> str:
    """pdfium ends a line at each superscript, which would part a table's row."""
    before, after = _box(characters, line_break.start() - 1), _box(characters, line_break.end())
    overlap = min(before.top, after.top) - max(before.bottom, after.bottom)
    runs_on = after.left > before.left and overlap > min(before.height, after.height) / 2
    return " " if runs_on else line_break[0]


def _box(characters: PdfTextPage, offset: int) -> _Box:
    index = raw.FPDFText_GetCharIndexFromTextIndex(characters, offset)
    return _Box(*characters.get_charbox(max(index, 0), loose=True))


def _is_garbled(text: str) -> bool:
    """A font with no character map yields control and private-use codes for its letters."""
    letters = "".join(text.split())
    if letters.isprintable():
        return False
    return sum(unicodedata.category(code) in ("Cc", "Co") for code in letters) > len(letters) / 3


def _is_blank(page: PdfPage) -> bool:
    """An empty page from a word processor still holds a space or a white background."""
    with closing(page.render(scale=200 / max(page.get_size()), grayscale=True)) as thumbnail:
        return bool(thumbnail.to_pil().getextrema() == (255, 255))
