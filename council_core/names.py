"""Names that people give to presets, agents and collections."""

import re
import unicodedata

from council_core.errors import BadInput, OverLimit

MAX_NAME_CHARACTERS = 80

_CURLY_APOSTROPHES = str.maketrans("‘’", "''")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or the keyboard they were typed on."""
    plain = unicodedata.normalize("NFKC", storable(name)).translate(_CURLY_APOSTROPHES)
    return " ".join(plain.casefold().split())


def checked_name(name: str, kind: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", storable(name)).split())
    if not name:
        raise BadInput(f"The {kind} needs a name.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise OverLimit(f"A name can have up to {MAX_NAME_CHARACTERS} characters, not {len(name)}.")
    if re.search('["“”]', name) or any(unicodedata.category(c) == "Cc" for c in name):
        raise BadInput("A name cannot hold double quotes or control characters.")
    return name


def storable(text: str) -> str:
    """Without NULs and halves of surrogate pairs, which JSON can carry and databases cannot."""
    return _UNSTORABLE.sub("\ufffd", text)
