"""The shapes of blocks, and the limits of the messages and views that hold them."""

import json
from contextlib import contextmanager

from ..refusal import Refusal, length, require
from .elements import (
    BUTTONS,
    CHOICES,
    CONTEXT_BUTTONS,
    FIELDS,
    IMAGE_KEYS,
    RICH_TEXT_PART,
    SUGGESTIONS,
)
from .reading import MARKDOWN, nodes
from .rules import (
    Invalid,
    Maybe,
    anything,
    array,
    boolean,
    expect,
    expect_distinct,
    one_of,
    plain_text,
    shape,
    string,
    text,
    typed,
)

MESSAGE_BLOCKS = 50
MESSAGE_CHARACTERS = 13_200
MARKDOWN_CHARACTERS = 12_000
TABLE_CHARACTERS = 10_000
VIEW_BYTES = 250_000


def _block(*also, **keys):
    return shape(_distinct_action_ids, *also, block_id=Maybe(string(255)), **keys)


def _distinct_action_ids(block, path):
    elements = block.get("elements", block.get("actions", []))
    expect_distinct((element.get("action_id") for element in elements), path, "action_id")


def _says_something(section, path):
    expect("text" in section or "fields" in section, path, "needs text or fields")


def _context_element(element, path):
    is_image = isinstance(element, dict) and element.get("type") == "image"
    (typed(_IMAGE) if is_image else text(3000))(element, path)


def _distinct_task_ids(plan, path):
    expect_distinct((task["task_id"] for task in plan["tasks"]), path, "task_id")


def _task(*statuses):
    return {
        "task_id": string(),
        "title": string(),
        "status": one_of("in_progress", "complete", "error", *statuses),
        "details": Maybe(typed(_RICH_TEXT)),
        "output": Maybe(typed(_RICH_TEXT)),
        "sources": Maybe(array(anything, least=0)),
    }


def _container_child(block, path):
    typed(_BLOCKS, [*_EVERYWHERE, "table"])(block, path)


_IMAGE = {"image": shape(**IMAGE_KEYS)}
_RICH_TEXT = {"rich_text": _block(elements=array(RICH_TEXT_PART))}
_CELL = typed({"raw_text": shape(text=string()), **_RICH_TEXT})
_CARD = {
    "card": _block(
        title=Maybe(text(150)),
        subtitle=Maybe(text(150)),
        body=Maybe(text(200)),
        subtext=Maybe(text(200)),
        icon=Maybe(typed(_IMAGE)),
        hero_image=Maybe(typed(_IMAGE)),
        actions=Maybe(array(typed(BUTTONS, ["button"]), 3)),
    )
}
_EVERYWHERE = {
    **_RICH_TEXT,
    "actions": _block(elements=array(typed(BUTTONS | CHOICES), 25)),
    "context": _block(elements=array(_context_element, 10)),
    "divider": _block(),
    "header": _block(text=plain_text(150)),
    "image": _block(title=Maybe(plain_text(2000)), **IMAGE_KEYS),
    "input": _block(
        label=plain_text(2000),
        element=typed(CHOICES | FIELDS),
        hint=Maybe(plain_text(2000)),
        optional=Maybe(boolean),
        dispatch_action=Maybe(boolean),
    ),
    "section": _block(
        _says_something,
        text=Maybe(text(3000)),
        fields=Maybe(array(text(2000), 10)),
        accessory=Maybe(typed(BUTTONS | CHOICES | _IMAGE)),
        expand=Maybe(boolean),
    ),
}
_NOT_IN_MODALS = {
    **_CARD,
    "carousel": _block(elements=array(typed(_CARD), 10)),
    "container": _block(
        title=plain_text(150),
        subtitle=Maybe(text(150)),
        child_blocks=array(_container_child, 10),
        is_collapsible=Maybe(boolean),
        default_collapsed=Maybe(boolean),
    ),
    "table": _block(
        rows=array(array(_CELL, 20), 100), column_settings=Maybe(array(anything, 20, least=0))
    ),
}
_BLOCKS = {
    **_EVERYWHERE,
    **_NOT_IN_MODALS,
    "context_actions": _block(elements=array(typed(CONTEXT_BUTTONS), 5)),
    "markdown": _block(text=string()),
    "plan": _block(
        _distinct_task_ids,
        title=string(),
        tasks=array(shape(type=Maybe(one_of("task_card")), **_task("pending")), 50),
    ),
    "task_card": _block(**_task()),
}
_ALERT = _block(
    text=text(200), level=Maybe(one_of("default", "info", "warning", "error", "success"))
)


def _inputs_can_be_submitted(modal, path):
    has_input = any(block["type"] == "input" for block in modal["blocks"])
    expect("submit" in modal or not has_input, path, "an input block needs a submit button")


def _view(blocks, *also, **keys):
    return shape(
        *also,
        blocks=array(typed(blocks), 100, least=0),
        private_metadata=Maybe(string(3000, least=0)),
        callback_id=Maybe(string(255, least=0)),
        external_id=Maybe(string(255, least=0)),
        **keys,
    )


_VIEWS = {
    "home": _view(_EVERYWHERE | _NOT_IN_MODALS),
    "modal": _view(
        _EVERYWHERE | {"alert": _ALERT},
        _inputs_can_be_submitted,
        title=plain_text(24),
        submit=Maybe(plain_text(24)),
        close=Maybe(plain_text(24)),
        clear_on_close=Maybe(boolean),
        notify_on_close=Maybe(boolean),
    ),
}


def check_message_blocks(blocks):
    with _refused_as("invalid_blocks"):
        array(typed(_BLOCKS), MESSAGE_BLOCKS, least=0)(blocks, "/blocks")
        _check_together(blocks)
        expect(not any(nodes(blocks, "file_input")), "/blocks", "file_input is for modals")
    markdown = _characters(list(nodes(blocks, "markdown")))
    require(markdown <= MARKDOWN_CHARACTERS, "msg_too_long", f"{markdown} characters of Markdown")
    count = sum(map(_expanded_count, blocks))
    require(count <= MESSAGE_BLOCKS, "invalid_blocks", f"expands to {count} blocks")
    total = _characters(blocks)
    require(total <= MESSAGE_CHARACTERS, "msg_blocks_too_long", f"{total} characters")
    tables = list(nodes(blocks, "table"))
    require(len(tables) <= 1, "invalid_blocks", "only_one_table_allowed")
    require(_characters(tables) <= TABLE_CHARACTERS, "invalid_blocks", "the table is too long")


def check_view(view, kind):
    with _refused_as("invalid_arguments"):
        typed(_VIEWS, [kind])(view, "/view")
        _check_together(view["blocks"])
    size = len(json.dumps(view, ensure_ascii=False, separators=(",", ":")).encode())
    require(size <= VIEW_BYTES, "view_too_large", f"{size} bytes")


def check_suggestions(response):
    with _refused_as("invalid_options"):
        SUGGESTIONS(response, "")


@contextmanager
def _refused_as(error):
    try:
        yield
    except Invalid as problem:
        raise Refusal(error, str(problem)) from None


def _check_together(blocks):
    expect_distinct((node.get("block_id") for node in nodes(blocks)), "/blocks", "block_id")
    focused = [node for node in nodes(blocks) if node.get("focus_on_load")]
    expect(len(focused) <= 1, "/blocks", "only one element may have focus_on_load")


def _characters(blocks):
    return sum(length(node["text"]) for node in nodes(blocks) if isinstance(node.get("text"), str))


def _expanded_count(block):
    """Slack makes a block of each heading, rule and table, and of each run of text between."""
    if block["type"] != "markdown":
        return 1
    count, in_run = 0, False
    for token in MARKDOWN.parse(block["text"]):
        if token.level == 0 and token.nesting >= 0:
            stands_alone = token.type in ("heading_open", "hr", "table_open")
            count += stands_alone or not in_run
            in_run = not stands_alone
    return count
