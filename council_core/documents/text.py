"""Text that is safe to store and to send to a model."""

import re
import unicodedata

from council_core.documents.document import Unreadable

MAX_CHARACTERS = 100_000_000

# Given every code page to choose from, a detector reads a short file's "£50" as "Ł50".
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-32",
    "cp1252",
    "cp932",
    "cp949",
    "gb18030",
]
_COLOR_CODE = re.compile(rb"\x1b\[[\d;]*m")  # as in a terminal's log
_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")


def decode(data: bytes) -> str:
    import chardet

    data = _COLOR_CODE.sub(b"", data)
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    try:
        return data.decode(encoding or "")
    except (LookupError, UnicodeError) as error:
        raise Unreadable(
            "it is not text in a known encoding; save it as PDF, .docx, .xlsx or UTF-8 text"
        ) from error


def clean(text: str) -> str:
    visible = _INVISIBLE.sub("", _LINE_END.sub("\n", text))
    return unicodedata.normalize("NFC", visible).replace("\xa0", " ")


def check_length(characters: int) -> None:
    """A small file can hold far more text than bytes, by repeating a merged or shared cell."""
    if characters > MAX_CHARACTERS:
        raise Unreadable(f"it has over {MAX_CHARACTERS:,} characters; split it into smaller files")


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() and text.isprintable() else clean(text)).split())


def numbered(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"


def raised(text: str) -> str:
    """A superscript, marked so that 10² does not become 102. The "st" of 1st needs no mark."""
    return f"^{text}" if any(map(str.isdigit, text)) else text


def struck(text: str) -> str:
    return f"~~{text}~~" if text.strip() else text
