"""Word documents, as they read with every tracked change accepted."""

from collections.abc import Iterator
from io import BytesIO

from docx.opc.part import Part, XmlPart
from docx.oxml.parser import parse_xml
from docx.package import Package

from council_core.documents.document import Document, Section
from council_core.documents.formats.word.markup import Element, Styles, W, accept_changes
from council_core.documents.formats.word.numbering import Numbering
from council_core.documents.formats.word.story import Story
from council_core.documents.outline import inline, sections_of

_LEFT_OUT = {
    "{*}blip": "its pictures were left out",
    "{*}chart": "its charts were left out",
    "{*}relIds": "its diagrams were left out",
    "{*}oMath": "its equations were left out",
    f"{W}object": "its embedded files were left out",
    f"{W}altChunk": "its embedded files were left out",
    f"{W}commentReference": "its comments were left out",
}


def read(name: str, data: bytes) -> Document:
    main = Package.open(BytesIO(data)).main_document_part
    body = main.element
    warnings = ["its tracked changes were read as accepted"] if accept_changes(body) else []
    warnings += [
        warning for tag, warning in _LEFT_OUT.items() if body.find(f".//{tag}") is not None
    ]
    styles = Styles(_parts(main, "styles"))
    notes = {
        (kind, note.get(f"{W}id", "")): note
        for kind in ("footnote", "endnote")
        for part in _parts(main, f"{kind}s")
        for note in part
    }
    story = Story(styles, Numbering(_parts(main, "numbering"), styles), notes)
    sections = list(sections_of(story.blocks(body)))
    parts = [*_parts(main, "header"), *_parts(main, "footer")]
    margins = dict.fromkeys(inline(story.blocks(part)) for part in parts)
    if texts := [text for text in margins if any(map(str.isalpha, text))]:
        sections += [Section("header and footer", section.text) for section in sections_of(texts)]
    return Document(name, tuple(sections), tuple(dict.fromkeys(warnings)))


def _parts(main: Part, kind: str) -> Iterator[Element]:
    for relation in main.rels.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            part = relation.target_part
            root = part.element if isinstance(part, XmlPart) else parse_xml(part.blob)
            accept_changes(root)
            yield root
