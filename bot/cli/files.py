"""What a command reads from disk and from standard input."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from council_core.documents import MAX_FILE_BYTES, Unreadable
from council_core.errors import BadInput


def contents(path: Path) -> bytes:
    """No more than shows that a file is over the limit. Raises `Unreadable`."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from error


@contextmanager
def standard_input() -> Iterator[TextIO]:
    """As UTF-8 whatever the locale, with or without Windows's mark and line ends."""
    try:
        yield io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("Standard input is not UTF-8 text. Save it as UTF-8.") from None
