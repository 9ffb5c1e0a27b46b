import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.slack.text.typed import (
    Typed,
    mentioned_users,
    pasted_tables,
    plain_text,
    read_typed,
    split_words,
)
from council_core.errors import BadInput


def read(text, **context):
    return read_typed(text, bot_user_id="UBOT", **context)


def run(text, **style):
    return {"type": "text", "text": text, "style": style}


def tree(*runs, kind="section"):
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": runs}]}


@pytest.mark.parametrize(
    "text",
    [
        "<@UBOT> --council=legal Can we refund?",
        "<@UBOT> —council=legal Can we refund?",
        "<@UBOT>\xa0–council legal\xa0Can we refund?",
        "<@UBOT|council>: Can we refund? --COUNCIL legal",
        "<@UBOT> Can we refund? —council legal",
        "<@UBOT> Can we --council=legal refund?",
        "Can we refund --council=legal? <@UBOT>",
        "<@UBOT> --council = legal, Can we refund?",
        "<@UBOT>\n--council=legal\nCan we refund?",
        "*<@UBOT>* _--council=legal_ Can we refund?",
        "*_<@UBOT> --council=legal_* Can we refund?",
        "<@UBOT> --council=*legal* Can we refund?",
        "<@UBOT>--council=legal Can we refund? --council=LEGAL",
    ],
)
def test_every_spelling_is_the_same_request(text):
    assert read(text) == Typed("Can we refund?", {"council": "legal"})


@pytest.mark.parametrize(
    ("typed", "flags"),
    [
        ('--council="Deal desk"', {"council": "Deal desk"}),
        ("—council=“Deal desk”", {"council": "Deal desk"}),
        ("--council ‘Bob’s desk’", {"council": "Bob’s desk"}),
        ("--council=R&amp;D", {"council": "R&D"}),
        ("--council=&amp;lt;3", {"council": "&lt;3"}),
        ("--council=<http://legal.ai|legal.ai>", {"council": "legal.ai"}),
        ("--members=a, agent:hr , gpt-4.1", {"members": "a, agent:hr , gpt-4.1"}),
        ('--members="a b", "c"', {"members": '"a b", "c"'}),
        ("—lead a —model openai:b/c_d", {"lead": "a", "model": "openai:b/c_d"}),
        ("--agent=hr --depth quick", {"agent": "hr", "depth": "quick"}),
    ],
)
def test_values(typed, flags):
    assert read(f"<@UBOT> {typed} Why?") == Typed("Why?", flags)
    assert read(f"<@UBOT> Why? {typed}") == Typed("Why?", flags)


@pytest.mark.parametrize(
    "question",
    [
        "What does `git push --force` do?",
        "Is --dry-run safe?",
        "Try --mode=fast, --head x, --user-agent=y, --model-dir z or git clone --depth 1",
        "What is --model?",
        'What does "--council=legal" do?',
        "Is `run --council=legal` right?",
        "```\n--counsil=legal\n```",
        "Look:\n&gt; use --council=legal\nRight?",
        "the deal —lead time is long",
        "pricing—model aside — and  –agent fees too",
        "Two  spaces\n\n    and an indent -- kept",
    ],
)
def test_what_is_not_our_flag_stays_in_the_question(question):
    assert read(f"<@UBOT> {question}") == Typed(html.unescape(question), {})


def test_the_tree_decides_what_is_code_or_quoted():
    blocks = [
        tree(run("--lead=a", code=True), run(" 5` --model=b 6`")),
        tree(run("--agent=c"), kind="quote"),
    ]
    typed = read("`--lead=a` 5` --model=b 6`\n--agent=c", blocks=blocks)
    assert typed == Typed("`--lead=a` 5` 6`\n--agent=c", {"model": "b"})


def test_a_name_or_a_label_cannot_set_a_flag():
    typed = read("Ask <@U1> <https://a.com|see --lead=x>", names={"U1": "Al --model=x"})
    assert typed == Typed("Ask @Al --model=x see --lead=x (https://a.com)", {})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("--counsil=legal Why?", 'no flag named "--counsil". Did you mean "--council"'),
        ("—counsil legal Why?", 'Did you mean "--council"'),
        ("Why? --laed a", 'Did you mean "--lead"'),
        ("Why? --council", "--council needs a value"),
        ("--council= Why?", "--council needs a value"),
        ('--council="" Why?', "--council needs a value"),
        ("--lead --depth=quick Why?", "--lead needs a value"),
        ("--council=“Deal desk Why?", "quote after --council is never closed"),
        ('--members=a, "b c Why?', "quote after --members is never closed"),
        ("--lead=a Why? --lead=b", '--lead is given twice, as "a" and "b"'),
    ],
)
def test_a_mistyped_flag_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(f"<@UBOT> {text}")


@given(st.text("ab <>&;@#|*_`\n—-", max_size=30))
def test_a_question_comes_back_as_typed(question):
    question = f"Why {question}?"
    assert read(f"<@UBOT> --lead=a {html.escape(question)}") == Typed(question, {"lead": "a"})


def test_tokens_read_as_on_screen():
    text = (
        "<@U1> <@U2|bo> <@W3> <#C1|general> <!subteam^S1|@legal> <!here> &amp;lt; "
        "<https://a.com?x=1&amp;y=2> <mailto:a@b.co|a@b.co> &lt;@U1&gt;"
    )
    assert plain_text(text, {"U1": "Al &amp; Co"}) == (
        "@Al &amp; Co @bo @W3 #general @legal @here &lt; https://a.com?x=1&y=2 a@b.co <@U1>"
    )
    assert mentioned_users(text) == {"U1", "U2", "W3"}


def test_arguments_are_split_and_grouped():
    assert split_words('“Deal desk” a,b,\xa0bob\'s "c, d"') == [
        "Deal desk",
        "a",
        "b",
        "bob's",
        "c, d",
    ]
    with pytest.raises(BadInput, match="never closed"):
        split_words('create "Deal desk')


def test_pasted_cells_are_found_in_blocks_and_attachments():
    link = {"type": "link", "url": "https://a.com", "text": "terms"}
    row = [{"type": "raw_text", "text": "Pro"}, tree(run("see "), link), None]
    pasted = {"type": "table", "rows": [row]}
    event = {"blocks": [tree(run("Why?")), pasted], "attachments": [{}, {"blocks": [pasted]}]}
    assert pasted_tables(event) == [[["Pro", "see terms (https://a.com)", ""]]] * 2
