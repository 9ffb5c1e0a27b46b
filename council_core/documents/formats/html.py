"""Web pages: what a reader sees, without the site's navigation."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from lxml import etree
from lxml.etree import _Element as Element

from council_core.documents.document import Document, Unreadable
from council_core.documents.encoding import decode
from council_core.documents.formats.counters import counter
from council_core.documents.outline import Block, Grid, Heading, inline, sections_of
from council_core.documents.tables import check_size
from council_core.documents.text import clean, raised, struck

MAX_DEPTH = 100

_UNSEEN = {"title", "script", "style", "noscript", "template", "nav", "svg", "iframe", "select"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_PARAGRAPH_TAG = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption"
    "|figure|footer|form|header|hr|legend|main|p|section|summary|t[dhr]|ul"
)
_MARKS = {"sup": raised, "del": struck, "s": struck, "strike": struck}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class _Words(str):
    """Text that runs on into its neighbours, where a plain string is a paragraph."""


def read(name: str, data: bytes) -> Document:
    decoded, warnings = decode(data)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # The parser drops whatever follows these closing tags, which browsers still show.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", clean(decoded))
    page = etree.fromstring(markup.encode(), parser)
    if page is None:
        return Document(name, ())
    if page.xpath("boolean(" + "/*" * MAX_DEPTH + ")"):
        raise Unreadable(f"its tags are nested over {MAX_DEPTH} deep; print it to PDF")
    blocks = _blocks(page)
    if not any(isinstance(block, Heading) and block.level == 1 for block in blocks):
        blocks.insert(0, Heading(0, page.findtext("head/title") or ""))
    return Document(name, tuple(sections_of(blocks)), warnings)


def _blocks(element: Element) -> list[Block]:
    blocks: list[Block] = []
    for runs_on, parts in groupby(_contents(element), key=lambda part: isinstance(part, _Words)):
        if runs_on:
            lines = "".join(map(str, parts)).split("\n")
            blocks.append("\n".join(" ".join(line.split()) for line in lines).strip())
        else:
            blocks += parts
    return [block for block in blocks if block]


def _contents(element: Element) -> Iterator[Block]:
    yield _words(element.text)
    for child in element:
        if _is_seen(child):
            yield from _parts(child)
        yield _words(child.tail)


def _words(text: str | None) -> _Words:
    return _Words(re.sub(r"\s+", " ", text or ""))


def _is_seen(element: Element) -> bool:
    return not (
        element.tag in _UNSEEN
        or element.get("role") == "navigation"
        or element.get("hidden") not in (None, "until-found")
        or _HIDING_STYLE.search(element.get("style", ""))
    )


def _parts(element: Element) -> Iterable[Block]:
    match tag := element.tag:
        case "br":
            return [_Words("\n")]
        case "img":
            return [_words(f" {element.get('alt', '')} ")]
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return [Heading(int(tag[1]), inline(_blocks(element)))]
        case "pre":
            return [_code_block(element)]
        case "ol":
            _number_items(element)
            return ["", *_blocks(element)]
        case "li":
            return ["", *_labelled(element.get("label", "-"), _blocks(element))]
        case "table":
            return _table(element)
        case _ if tag in _MARKS:
            return [_Words(_MARKS[tag](inline(_blocks(element))))]
        case _ if _PARAGRAPH_TAG.fullmatch(tag):
            return ["", *_blocks(element)]
        case _:
            return _contents(element)


def _code_block(element: Element) -> str:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    code = "".join(map(str, element.itertext())).strip("\n")
    return f"```\n{code}\n```"


def _number_items(ordered_list: Element) -> None:
    style = _LIST_STYLES.get(ordered_list.get("type", ""), "decimal")
    number = _integer(ordered_list, "start", 1)
    for item in filter(_is_seen, ordered_list.findall("li")):
        number = _integer(item, "value", number)
        item.set("label", f"{counter(number, style)}.")
        number += 1


def _labelled(label: str, blocks: list[Block]) -> list[Block]:
    match blocks:
        case [Heading(level, text), *rest] if label != "-":
            return [Heading(level, f"{label} {text}"), *rest]
        case [str(text), *rest]:
            return [f"{label} {text}", *rest]
        case _:
            return blocks


def _table(table: Element) -> list[Block]:
    rows = [
        [cell for cell in row if cell.tag in ("td", "th") and _is_seen(cell)]
        for row in table.iter("tr")
        if next(row.iterancestors("table")) is table and _is_seen(row)
    ]
    has_labels = any(cell.tag == "th" for row in rows for cell in row)
    holds_tables = table.find(".//table") is not None
    if len(rows) < 2 or max(map(len, rows)) < 2 or (holds_tables and not has_labels):
        return ["", *_blocks(table)]  # it only lays out the page
    captions = [inline(_blocks(caption)) for caption in table.findall("caption")]
    return [*captions, Grid(list(_unmerged(rows)))]


def _unmerged(rows: list[list[Element]]) -> Iterator[list[str]]:
    """Repeats a merged cell wherever it applies. One alone in its row is a title, and stays."""
    above: dict[int, tuple[str, int]] = {}  # by column: text, and the last row that it covers
    for number, cells in enumerate(rows):
        above = {column: span for column, span in above.items() if span[1] >= number}
        is_title = len(cells) == 1 and not above
        column = 0
        for cell in cells:
            span = inline(_blocks(cell)), number + _integer(cell, "rowspan", 1) - 1
            while column in above:
                column += 1
            width = 1 if is_title else max(_integer(cell, "colspan", 1), 1)
            check_size((column + width) * len(rows))
            above |= dict.fromkeys(range(column, column + width), span)
        yield [above.get(column, ("",))[0] for column in range(max(above, default=0) + 1)]


def _integer(element: Element, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return min(int(value), 100_000) if value.isdecimal() else default
