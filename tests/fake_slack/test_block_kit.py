import pytest

from tests.fake_slack.block_kit.blocks import check_message_blocks, check_view
from tests.fake_slack.block_kit.reading import read
from tests.fake_slack.refusal import Refusal
from tests.fake_slack.samples import (
    actions,
    button,
    field,
    markdown,
    modal,
    option,
    plain,
    rich,
    section,
)


def menu(count, **more):
    options = [option(f"Model {n}") for n in range(count)]
    return {"type": "static_select", "options": options, **more}


def context(count):
    return {"type": "context", "elements": [plain("x")] * count}


def table(rows):
    return {"type": "table", "rows": [[{"type": "raw_text", "text": "x"}]] * rows}


MESSAGE_LIMITS = {
    "blocks": (50, "invalid_blocks", lambda n: [{"type": "divider"}] * n),
    "headings": (25, "invalid_blocks", lambda n: [markdown("# Title\n\nOne\n\n- two\n\n" * n)]),
    "section": (3000, "invalid_blocks", lambda n: [section("x" * n)]),
    "utf-16": (1500, "invalid_blocks", lambda n: [section("🙂" * n)]),
    "markdown": (6000, "msg_too_long", lambda n: [markdown("x" * n)] * 2),
    "all text": (1200, "msg_blocks_too_long", lambda n: [markdown("x" * 12000), section("x" * n)]),
    "header": (150, "invalid_blocks", lambda n: [{"type": "header", "text": plain("x" * n)}]),
    "context": (10, "invalid_blocks", lambda n: [context(n)]),
    "label": (75, "invalid_blocks", lambda n: [actions(button("x" * n))]),
    "value": (2000, "invalid_blocks", lambda n: [actions(button("x", value="x" * n))]),
    "options": (100, "invalid_blocks", lambda n: [actions(menu(n))]),
    "action_id": (1, "invalid_blocks", lambda n: [actions(*[button("x")] * n)]),
    "block_id": (1, "invalid_blocks", lambda n: [section("x", block_id="same")] * n),
    "rows": (100, "invalid_blocks", lambda n: [table(n)]),
    "tables": (1, "invalid_blocks", lambda n: [table(1)] * n),
}

MODAL_LIMITS = {
    "blocks": (100, "invalid_arguments", lambda n: modal(*[section("x")] * n)),
    "title": (24, "invalid_arguments", lambda n: modal(title=plain("x" * n))),
    "metadata": (3000, "invalid_arguments", lambda n: modal(private_metadata="x" * n)),
    "initial": (3000, "invalid_arguments", lambda n: modal(field("q", initial_value="x" * n))),
    "bytes": (81, "view_too_large", lambda n: modal(*[section("x" * 3000)] * n)),
}


@pytest.mark.parametrize("name", MESSAGE_LIMITS)
def test_a_message_may_reach_a_limit_but_not_pass_it(name):
    limit, error, blocks = MESSAGE_LIMITS[name]
    check_message_blocks(blocks(limit))

    with pytest.raises(Refusal, match=f"^{error}"):
        check_message_blocks(blocks(limit + 1))


@pytest.mark.parametrize("name", MODAL_LIMITS)
def test_a_modal_may_reach_a_limit_but_not_pass_it(name):
    limit, error, view = MODAL_LIMITS[name]
    check_view(view(limit), "modal")

    with pytest.raises(Refusal, match=f"^{error}"):
        check_view(view(limit + 1), "modal")


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        (section(""), "0 characters"),
        (section("x", colour="red"), "additional property: colour"),
        (rich({"type": "text", "text": ""}), "/view/blocks/0/elements/0/elements/0/text"),
        ({"type": "rich_text", "elements": [{"type": "text", "text": "x"}]}, "type here: text"),
        (actions(menu(2, initial_option=option("Other"))), "must match an option"),
        (actions({"type": "plain_text_input"}), "type here: plain_text_input"),
        (markdown("x"), "type here: markdown"),
        (table(1), "type here: table"),
    ],
)
def test_a_malformed_block_is_refused_with_the_reason(block, complaint):
    with pytest.raises(Refusal, match=complaint):
        check_view(modal(block), "modal")


def test_inputs_need_a_submit_button_in_a_modal_but_not_on_home():
    check_view({"type": "home", "blocks": [field("q"), table(1)]}, "home")

    with pytest.raises(Refusal, match="submit"):
        check_view({"type": "modal", "title": plain("Form"), "blocks": [field("q")]}, "modal")


@pytest.mark.parametrize(
    ("block", "shown"),
    [
        (section("*_R&amp;D_* <https://a.example|site> `*x*` <@U1>"), "R&D site *x* <@U1>"),
        (markdown("**1 &lt; 2** [site](https://a.example) `&lt;`"), "1 < 2 site &lt;"),
        (markdown("3. a\n4. b\n\n```py\nx = 1\n```"), "3. a\n4. b\nx = 1"),
        (markdown("@\u200bhere"), "@here"),
        (rich({"type": "text", "text": "&lt; "}, {"type": "link", "url": "a:b"}), "&lt; a:b"),
    ],
)
def test_blocks_read_as_they_would_on_screen(block, shown):
    assert read([block]) == shown
