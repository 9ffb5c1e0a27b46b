"""Blocks as a reader sees them: markup and link targets gone, entities decoded.

Mentions keep their `<@U…>` form, so that a test can tell who is meant.
"""

import re

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))
_MRKDWN_CODE = re.compile(r"```(.+?)```|`([^`\n]+)`", re.DOTALL)
_MRKDWN_LINK = re.compile(r"<(?![@#!])([^<>|]+)(?:\|([^<>]*))?>")
_MRKDWN_MARK = re.compile(r"(?<!\w)([*_~])(?=\S)(.+?)(?<=\S)\1(?!\w)")
_MENTIONS = {
    "user": "<@{user_id}>",
    "usergroup": "<!subteam^{usergroup_id}>",
    "broadcast": "<!{range}>",
    "channel": "<#{channel_id}>",
}
# Where a block keeps what is on screen, in reading order. A menu's options are folded away.
_VISIBLE_KEYS = (
    *("title", "subtitle", "label", "text", "body", "subtext", "fields", "accessory"),
    *("element", "elements", "actions", "child_blocks", "tasks", "details", "output"),
    *("positive_button", "negative_button", "description", "hint"),
)


def nodes(tree, *types):
    """Every object in a JSON tree, or just those of the given types."""
    if isinstance(tree, dict):
        if not types or tree.get("type") in types:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch, *types)


def mention_token(element):
    return _MENTIONS[element["type"]].format_map(element)


def decode(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def read(tree):
    return _read(tree).translate(_INVISIBLE)


def _read(tree):
    match tree:
        case str():
            return tree
        case list():
            return "\n".join(filter(None, map(_read, tree)))
        case {"type": kind} if kind in _READERS:
            return _READERS[kind](tree)
        case _:
            return _read([tree[key] for key in _VISIBLE_KEYS if key in tree])


def _read_mrkdwn(node):
    # split() yields prose, a fence's text and a code span's text, in turn.
    pieces = _MRKDWN_CODE.split(node["text"])
    pieces[::3] = map(_without_markup, pieces[::3])
    return decode("".join(filter(None, pieces)))


def _without_markup(prose):
    prose, replaced = _MRKDWN_LINK.sub(lambda link: link[2] or link[1], prose), True
    while replaced:
        prose, replaced = _MRKDWN_MARK.subn(r"\2", prose)
    return prose


def _read_markdown(node):
    lines, number = [], ""
    for token in MARKDOWN.parse(node["text"]):
        if token.type == "list_item_open" and token.info:
            number = f"{token.info}{token.markup} "
        elif token.type == "inline":
            lines.append(number + "".join(map(_read_markdown_span, token.children)))
            number = ""
        elif token.content:
            lines.append(token.content.rstrip("\n"))
    return "\n".join(lines)


def _read_markdown_span(token):
    return "\n" if token.type in ("softbreak", "hardbreak") else token.content


def _read_run(node):
    return "".join(map(_read, node["elements"]))


def _read_list(node):
    items = [_read(item) for item in node["elements"]]
    if node["style"] == "ordered":
        items = [f"{n}. {item}" for n, item in enumerate(items, node.get("offset", 0) + 1)]
    return "\n".join(items)


_READERS = {
    **dict.fromkeys(_MENTIONS, mention_token),
    **dict.fromkeys(("rich_text_section", "rich_text_quote", "rich_text_preformatted"), _read_run),
    **dict.fromkeys(("radio_buttons", "checkboxes"), lambda node: _read(node["options"])),
    "rich_text_list": _read_list,
    "mrkdwn": _read_mrkdwn,
    "markdown": _read_markdown,
    "plain_text": lambda node: decode(node["text"]),
    "link": lambda node: node.get("text", node["url"]),
    "emoji": lambda node: f":{node['name']}:",
    "date": lambda node: node.get("fallback", node["format"]),
    "table": lambda node: _read(node["rows"]),
}
