"""Files as text that can be cited.

Reading blocks, so call it from a thread. A format's library loads on its first file.
"""

from council_core.documents.document import Document, Picture, Section, Unreadable
from council_core.documents.reading import (
    DOCUMENT_SUFFIXES,
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    check_file_size,
    read_file,
    read_table,
)
from council_core.documents.splitting import passages

__all__ = [
    "DOCUMENT_SUFFIXES",
    "MAX_FILE_BYTES",
    "MAX_UNPACKED_BYTES",
    "Document",
    "Picture",
    "Section",
    "Unreadable",
    "check_file_size",
    "passages",
    "read_file",
    "read_table",
]
