"""Builds the rich_text tree that Slack's composer sends beside a typed message."""

import re
from itertools import groupby

from .block_kit.reading import decode

_FENCE = re.compile(r"```(.+?)```", re.DOTALL)
_QUOTE = re.compile(r"^&gt; ?")
_SPAN = re.compile(
    r"`(?P<code>[^`\n]+)`"
    r"|<(?P<target>[^<>|]+)(?:\|(?P<label>[^<>]*))?>"
    r"|(?<!\w):(?P<emoji>[a-z][a-z0-9_+-]*|[+-]1):(?!\w)"
    r"|(?<!\w)(?P<mark>[*_~])(?P<marked>\S|\S[^\n]*?\S)(?P=mark)(?!\w)"
)
_STYLES = {"*": "bold", "_": "italic", "~": "strike"}


def rich_text(text):
    parts = []
    for index, piece in enumerate(_FENCE.split(text)):
        if index % 2:
            code = _text(piece.strip("\n"), {})
            parts.append({"type": "rich_text_preformatted", "elements": code})
        else:
            parts += _prose(piece)
    parts = [part for part in parts if part["elements"]]
    return [{"type": "rich_text", "elements": parts}] if parts else []


def pasted_table(rows):
    """The attachment that carries cells pasted from a spreadsheet; headings come as rich text."""
    headings, *body = rows
    cells = [
        [_heading(str(cell)) for cell in headings],
        *([{"type": "raw_text", "text": str(cell)} for cell in row] for row in body),
    ]
    table = {"type": "table", "rows": cells}
    return {"id": 1, "fallback": "[no preview available]", "blocks": [table]}


def _heading(cell):
    bold = {"type": "text", "text": cell, "style": {"bold": True}}
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [bold]}]}


def _prose(text):
    lines = text.splitlines(keepends=True)
    for quoted, run in groupby(lines, key=lambda line: bool(_QUOTE.match(line))):
        words = "".join(_QUOTE.sub("", line) for line in run)
        if quoted:
            yield {"type": "rich_text_quote", "elements": _spans(words.rstrip("\n"), {})}
        else:
            yield {"type": "rich_text_section", "elements": _spans(words, {})}


def _spans(text, style):
    elements, position = [], 0
    for span in _SPAN.finditer(text):
        elements += _text(text[position : span.start()], style)
        position = span.end()
        if span["code"]:
            elements += _text(span["code"], {**style, "code": True})
        elif span["mark"]:
            elements += _spans(span["marked"], {**style, _STYLES[span["mark"]]: True})
        elif span["emoji"]:
            elements.append({"type": "emoji", "name": span["emoji"]})
        else:
            elements.append(_styled(_reference(span["target"], span["label"]), style))
    return elements + _text(text[position:], style)


def _reference(target, label):
    if target.startswith("@"):
        return {"type": "user", "user_id": target[1:]}
    if target.startswith("#"):
        return {"type": "channel", "channel_id": target[1:]}
    if target.startswith("!subteam^"):
        return {"type": "usergroup", "usergroup_id": target.removeprefix("!subteam^")}
    if target.startswith("!"):
        return {"type": "broadcast", "range": target[1:]}
    return {"type": "link", "url": decode(target)} | ({"text": decode(label)} if label else {})


def _text(text, style):
    return [_styled({"type": "text", "text": decode(text)}, style)] if text else []


def _styled(element, style):
    return {**element, "style": style} if style else element
