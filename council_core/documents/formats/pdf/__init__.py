"""PDF, a section per page."""

from contextlib import closing
from itertools import groupby
from threading import Lock

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw  # type: ignore[import-untyped]

from council_core.documents.document import Document, Section, Unreadable
from council_core.documents.formats.pdf.page import has_struck_text, is_scan, text_of

MAX_RANGES_LISTED = 20

_PDFIUM = Lock()  # it is not thread-safe, even across documents


def read(name: str, data: bytes) -> Document:
    sections, scans, redlines = [], [], []
    with _PDFIUM, closing(_open(data)) as pdf:
        pdf.init_forms()
        for number in range(1, len(pdf) + 1):
            with closing(_flattened_page(pdf, number - 1)) as page:
                characters = page.get_textpage()  # closes with its page
                if text := text_of(characters):
                    sections.append(Section(f"page {number}", text))
                if is_scan(page, text):
                    scans.append(number)
                elif has_struck_text(page, characters):
                    redlines.append(number)
    if scans and not sections:
        raise Unreadable("it is a scan with no text; run text recognition (OCR) on it first")
    return Document(name, tuple(sections), _warnings(scans, redlines))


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


def _warnings(scans: list[int], redlines: list[int]) -> tuple[str, ...]:
    warnings = []
    if scans:
        warnings.append(f"{_pages(scans)} {'are scans' if scans[1:] else 'is a scan'} with no text")
    if redlines:
        warnings.append(f"struck-out text on {_pages(redlines)} was read as if it still stood")
    return tuple(warnings)


def _pages(numbers: list[int]) -> str:
    runs = [list(run) for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0][1]}-{run[-1][1]}" if run[1:] else f"{run[0][1]}" for run in runs]
    more = " and more" if ranges[MAX_RANGES_LISTED:] else ""
    return f"{'pages' if numbers[1:] else 'page'} {', '.join(ranges[:MAX_RANGES_LISTED])}{more}"
