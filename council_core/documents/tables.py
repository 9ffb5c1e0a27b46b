"""Finding the tables in rows of cells, as people lay them out, and writing them as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, zip_longest
from typing import NamedTuple

from council_core.documents.document import SECTION_SIZE, Section, Unreadable
from council_core.documents.splitting import batches, room_under, split
from council_core.documents.text import numbered, one_line

MAX_CELLS = 25_000_000
MAX_TITLE_ROWS = 10

_DIGIT = re.compile(r"\d")


class Row(NamedTuple):
    number: int
    packed: str  # cells joined by tabs, which takes a fraction of a list's memory

    @property
    def cells(self) -> list[str]:
        return self.packed.split("\t")

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Table:
    title: str
    header: Row
    rows: list[Row]

    def sections(self, sheet: str = "") -> Iterator[Section]:
        head, lines = self._markdown()
        numbers = (row.number for row in self.rows)
        for batch in batches(lines, room_under(head, SECTION_SIZE)) if self.rows else [[]]:
            covered = [next(numbers) for _ in batch] or [self.header.number]
            rows = numbered("row", covered[0], covered[-1])
            for text in split("\n".join([head, *batch]), SECTION_SIZE):
                yield Section(f"{sheet}, {rows}" if sheet else rows, text)

    def __str__(self) -> str:
        head, lines = self._markdown()
        return "\n".join([head, *lines])

    def _markdown(self) -> tuple[str, Iterator[str]]:
        """The title and header, and a line per row. Empty columns are left out."""
        used = _used_columns([self.header, *self.rows])

        def line(row: Row) -> str:
            cells = row.packed.replace("|", "\\|").split("\t")
            return f"| {' | '.join(compress(cells + [''] * (len(used) - len(cells)), used))} |"

        head = [self.title, "", line(self.header), "| --- " * sum(used) + "|"]
        return "\n".join(head).lstrip(), map(line, self.rows)


def tables_in(grid: Iterable[Sequence[str]]) -> list[Table]:
    """Rows keep the numbers that a spreadsheet shows, so empty ones are counted."""
    rows = []
    widest = 0
    for number, cells in enumerate(grid, start=1):
        if packed := "\t".join(map(one_line, cells)).rstrip("\t"):
            rows.append(Row(number, packed))
        widest = max(widest, len(cells))
        check_size(number * widest)
    starts = [0, *(index for index in range(2, len(rows)) if _starts_a_table(rows, index))]
    return [_table(rows[start:end]) for start, end in pairwise([*starts, len(rows)]) if rows]


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(
            f"it has a table of over {MAX_CELLS:,} cells; delete unused rows and columns"
        )


def _starts_a_table(rows: list[Row], index: int) -> bool:
    """After empty rows: perhaps a title, then labels where the table above had figures."""
    earlier, above, row = rows[index - 2 : index + 1]
    if row.number == above.number + 1 or above.number != earlier.number + 1:
        return False
    for header, below in pairwise(rows[index : index + 4]):
        if len(header.filled) > 1:
            columns = list(zip_longest(above.cells, header.cells, below.cells, fillvalue=""))
            return (
                len(above.filled) > 1
                and any(_DIGIT.search(old) and label for old, label, _ in columns)
                and not any(_DIGIT.match(label.lstrip("$€£¥(-")) for label in header.filled)
                and all(label for _, label, new in columns[1:] if new)
                and any(_DIGIT.search(new) for _, _, new in columns)
            )
    return False


def _table(rows: list[Row]) -> Table:
    width = max(len(row.filled) for row in rows[: MAX_TITLE_ROWS * 2])
    candidates = enumerate(rows[: min(MAX_TITLE_ROWS + 1, len(rows) - 1)])
    start = next((index for index, row in candidates if not _is_title(row, width)), 0)
    title = "\n".join(" ".join(row.filled) for row in rows[:start])
    header, *body = rows[start:]
    if len(body) > 1 and _continues_header(header, body[0]):
        tiers = zip_longest(header.cells, body.pop(0).cells, fillvalue="")
        labels = (" ".join(dict.fromkeys(tier)).strip() for tier in tiers)
        header = Row(header.number, "\t".join(labels))
    return Table(title, header, body)


def _is_title(row: Row, width: int) -> bool:
    """Whether a row is a line such as "Price list" or "Exported | 2027-01-05"."""
    filled = row.filled
    if not row.cells[0] and len(filled) == width - 1:  # a header with an empty corner
        return False
    if len(filled) == 2 < width:
        return width > 4 or filled[0].endswith(":") or bool(_DIGIT.search(filled[1]))
    return len(filled) == 1 < width


def _continues_header(header: Row, below: Row) -> bool:
    """Whether `below` names the columns under a merged label: "2027" over "Net" and "Gross"."""
    has_merged_label = any(left and left == right for left, right in pairwise(header.cells))
    return has_merged_label and below.cells[0] in ("", header.cells[0])


def _used_columns(rows: list[Row]) -> list[bool]:
    used = [False] * (max(row.packed.count("\t") for row in rows) + 1)
    for row in rows:
        used = [was or bool(cell) for was, cell in zip_longest(used, row.cells)]
        if all(used):
            break
    return used
