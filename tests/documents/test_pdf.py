from concurrent.futures import ThreadPoolExecutor

import pytest

from council_core.documents import Section, Unreadable, read_file
from tests.support.files import SCAN, pdf_from_objects, pdf_of, scanned_pdf, typeset

FEE = b"BT /F1 12 Tf 100 700 Td (Fee $500) Tj ET "  # 50 points wide


def read(*pages):
    return read_file("a.pdf", pdf_of(pages))


def test_pages_keep_their_numbers_and_a_blank_one_is_no_scan():
    document = read("Café\nterms", " ", "Net 30")
    assert document.sections == (Section("page 1", "Café\nterms"), Section("page 3", "Net 30"))
    assert document.warnings == ()


def test_a_scan_says_so():
    with pytest.raises(Unreadable, match="a scan with no text"):
        read_file("a.pdf", scanned_pdf())


def test_scanned_pages_among_others_are_listed():
    document = read("One", None, "Three", None, None, None)
    assert document.warnings == ("pages 2, 4-6 are scans with no text",)


@pytest.mark.parametrize(
    "page",
    [SCAN + typeset("Envelope ID: 12AB"), b"100 100 200 200 re f"],
    ids=["stamp", "outlines"],
)
def test_a_page_whose_words_are_only_drawn_counts_as_a_scan(page):
    assert read("One", page).warnings == ("page 2 is a scan with no text",)


def test_a_hyphen_at_the_end_of_a_line_is_kept():
    assert "non-refundable" in read("It is non-\nrefundable").sections[0].text


def test_a_footnote_mark_neither_joins_its_number_nor_ends_its_row():
    page = b"BT /F1 12 Tf 100 700 Td (Fee $500) Tj /F1 7 Tf 4 Ts (1) Tj ET "
    page += b"BT /F1 12 Tf 0 Ts 300 700 Td (monthly) Tj ET"
    assert read(page).sections[0].text == "Fee $500^1 monthly"


def test_struck_out_text_is_warned_of_and_underlined_text_is_not():
    document = read(FEE + b"100 698.5 50 0.6 re f", FEE + b"100 703.2 50 0.6 re f")
    assert document.warnings == ("struck-out text on page 2 was read as if it still stood",)


def test_what_was_typed_into_a_form_is_read():
    font = b"<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [4 0 R] /DR %b >> >>" % font,
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Annots [4 0 R] >>",
        b"<< /Type /Annot /Subtype /Widget /FT /Tx /T (fee) /V (4200) /F 4"
        b" /Rect [100 700 200 720] /DA (/F1 12 Tf 0 g) >>",
    ]
    assert read_file("a.pdf", pdf_from_objects(objects)).sections == (Section("page 1", "4200"),)


def test_a_password_is_named():
    key = b"<%b>" % (b"ab" * 32)
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %b /U %b >>" % (key, key)
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [] /Count 0 >>"]
    with pytest.raises(Unreadable, match="password-protected"):
        read_file("a.pdf", pdf_from_objects(objects, lock))


def test_several_threads_read_at_once():
    files = [[f"File {file}, page {page}" for page in range(20)] for file in range(32)]
    with ThreadPoolExecutor(8) as pool:
        documents = pool.map(lambda pages: read(*pages), files)
    assert [[section.text for section in document.sections] for document in documents] == files
