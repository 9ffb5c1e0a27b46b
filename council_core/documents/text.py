"""Text that is safe to store and to send to a model."""

import re
import unicodedata

from council_core.documents.document import Unreadable

_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Given every code page to choose from, it reads a short file's "£50" as Japanese.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"]).best()
    if match is None or str(match).count("\0") > len(str(match)) / 10:
        raise Unreadable(
            "it is not text in a known encoding; save it as PDF, .docx, .xlsx or UTF-8 text"
        )
    return str(match)


def clean(text: str) -> str:
    visible = _INVISIBLE.sub("", _LINE_END.sub("\n", text))
    return unicodedata.normalize("NFC", visible).replace("\xa0", " ")


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() and text.isprintable() else clean(text)).split())


def numbered(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"


def raised(text: str) -> str:
    """A superscript, marked so that 10² does not become 102. The "st" of 1st needs no mark."""
    return f"^{text}" if any(map(str.isdigit, text)) else text


def struck(text: str) -> str:
    return f"~~{text}~~" if text.strip() else text
