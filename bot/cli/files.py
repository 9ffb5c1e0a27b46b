"""What a command reads from disk and from standard input."""

import sys
from pathlib import Path

from council_core.documents import MAX_FILE_BYTES, Unreadable
from council_core.documents.text import decode
from council_core.errors import BadInput, OverLimit


def contents(path: Path) -> bytes:
    """No more than shows that a file is over the limit. Raises `Unreadable`."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from error


def read_stdin() -> str:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise OverLimit(f"Standard input can hold up to {MAX_FILE_BYTES // 2**20} MB.")
    try:
        return decode(data).replace("\r\n", "\n") if data else ""
    except Unreadable as error:
        raise BadInput("Standard input is not text. Send it as UTF-8.") from error
