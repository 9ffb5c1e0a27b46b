"""PDF, a section per page."""

import unicodedata
from contextlib import closing
from itertools import groupby
from threading import Lock

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw  # type: ignore[import-untyped]

from council_core.documents.document import Document, Section, Unreadable
from council_core.documents.text import clean

# A scan may carry this much real text: a page number, or a signing service's stamp.
MAX_STAMP_LENGTH = 200

_PDFIUM = Lock()  # it is not thread-safe, even across documents


def read(name: str, data: bytes) -> Document:
    sections, scans = [], []
    with _PDFIUM, closing(_open(data)) as pdf:
        pdf.init_forms()
        for number in range(1, len(pdf) + 1):
            with closing(_flattened_page(pdf, number - 1)) as page:
                if text := _text(page):
                    sections.append(Section(f"page {number}", text))
                if _is_scan(page, text):
                    scans.append(number)
    if scans and not sections:
        raise Unreadable("it is a scan with no text; run text recognition (OCR) on it first")
    return Document(name, tuple(sections), (_scan_warning(scans),) if scans else ())


def _open(data: bytes) -> PdfDocument:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(
                "it is password-protected; save a copy without the password"
            ) from error
        raise


def _flattened_page(pdf: PdfDocument, index: int) -> PdfPage:
    """What was typed into a form or onto the page is no part of its text until flattened."""
    page = pdf[index]
    if raw.FPDFPage_GetAnnotCount(page) == 0:
        return page
    with closing(page):
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return pdf[index]


def _text(page: PdfPage) -> str:
    with closing(page.get_textpage()) as text_page:
        # pdfium writes a hyphen at a line's end as \x02. It may be the one in "10-20".
        text: str = text_page.get_text_bounded().replace("\x02", "-")
    return "" if _is_garbled(text) else clean(text).strip()


def _is_garbled(text: str) -> bool:
    """A font with no character map yields control and private-use codes for its letters."""
    letters = "".join(text.split())
    if letters.isprintable():
        return False
    return sum(unicodedata.category(code) in ("Cc", "Co") for code in letters) > len(letters) / 3


def _is_scan(page: PdfPage, text: str) -> bool:
    if not text:
        return bool(raw.FPDFPage_CountObjects(page)) and not _is_blank(page)
    if len(text) > MAX_STAMP_LENGTH:
        return False
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 3)


def _is_blank(page: PdfPage) -> bool:
    """An empty page from a word processor still holds a space or a white background."""
    if any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
        return False
    with closing(page.render(scale=200 / max(page.get_size()), grayscale=True)) as thumbnail:
        return bool(thumbnail.to_pil().getextrema() == (255, 255))


def _scan_warning(pages: list[int]) -> str:
    if len(pages) == 1:
        return f"page {pages[0]} is a scan with no text"
    runs = [list(run) for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0][1]}-{run[-1][1]}" if run[1:] else f"{run[0][1]}" for run in runs]
    listed = ", ".join(ranges[:20]) + (" and more" if ranges[20:] else "")
    return f"pages {listed} are scans with no text"
