"""The parts of a Word file, each unpacked only when it is asked for."""

import posixpath
from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

from lxml import etree

from council_core.documents.formats.word.markup import Element, accept_changes

_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        [self._main] = self._related("", "officeDocument")

    def open_main(self) -> IO[bytes]:
        return self._archive.open(self._main)

    def parts(self, kind: str) -> Iterator[Element]:
        for name in self._related(self._main, kind):
            root = self._parsed(name)
            accept_changes(root)
            yield root

    def _related(self, source: str, kind: str) -> list[str]:
        folder, name = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self._archive.namelist():
            return []
        return [
            posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
            for relation in self._parsed(listing)
            if relation.get("Type") == _RELATION + kind and relation.get("TargetMode") != "External"
        ]

    def _parsed(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
        return etree.fromstring(self._archive.read(name), parser)
