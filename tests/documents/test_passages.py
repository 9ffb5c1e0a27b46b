from hypothesis import given
from hypothesis import strategies as st

from council_core.documents import Document, Section, passages

HEAD = "| Plan | Price |\n| --- | --- |"


def pieces(text, size):
    found = passages(Document("a.md", (Section("Fees", text),)), size)
    assert {passage.location for passage in found} == {"Fees"}
    return [passage.text for passage in found]


def test_a_heading_stays_with_the_start_of_a_long_paragraph():
    first, *_ = pieces("## Fees\n\n" + "Fees are due monthly. " * 30, 200)
    assert first.startswith("## Fees\n\nFees are due")


def test_each_piece_of_a_table_has_its_caption_its_header_and_whole_rows():
    head = f"In thousands\n\n{HEAD}\n"
    rows = [f"| Plan {number} | {number} |" for number in range(100)]
    found = pieces(head + "\n".join(rows), 200)
    assert all(piece.startswith(head) and len(piece) <= 200 for piece in found)
    assert [row for piece in found for row in piece.removeprefix(head).split("\n")] == rows


def test_each_piece_of_a_very_long_row_says_which_row_it_is():
    found = pieces(f"{HEAD}\n| Pro | {'Ask sales. ' * 60}|", 200)
    assert found[0].startswith("Plan: Pro\nPrice: Ask sales.")
    assert all(piece.startswith("Plan: Pro\n") and len(piece) <= 200 for piece in found)


@given(st.lists(st.sampled_from(["", "# @", "@ " * 30, HEAD, "| @ | @ |", "@ | @", "|-|"])))
def test_no_word_is_lost(lines):
    parts = "\n".join(["@", *lines]).split("@")
    text = "".join(f"{part}w{number}w" for number, part in enumerate(parts))
    found = " ".join(pieces(text, 100))
    assert all(f"w{number}w" in found for number in range(len(parts)))
