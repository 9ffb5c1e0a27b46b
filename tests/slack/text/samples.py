"""Markdown to test with, and ways to read it back."""

import re

from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.shared import shared_rows

COMMONMARK = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
COMMONMARK.validateLink = lambda url: True

_FRAGMENTS = [
    *'<>@!#&;[]():|/\\`*_~-. \n"',
    *["](", "]:", "![", "[a]", "```", "\n```\n", "~~~", "\n\n", "> ", "- ", "1. ", "    ", "\r\n"],
    *["&lt;", "&gt;", "&#60;", "&#64;", "&#x68;", "&commat;", "&colon;", "&#", "lt;"],
    *["here", "@here", "channel", "<!", "<@", "U123", "subteam^S1", "doctype", "word", "é", "😀"],
    *["http", "https://", "://", "mailto:", "slack:", "good.com", "evil.com", "good.com@", ":80"],
    *[
        "[a](https://evil.com/x)",
        "[a](https://",
        "<https://evil.com",
        "\n[a]: ",
        "\n|a|b|\n|-|-|\n",
    ],
]
tricky_markdown = st.lists(st.sampled_from(_FRAGMENTS), max_size=16).map("".join)


def table(rows, columns=2):
    header = "|" + "|".join(f" h{column} " for column in range(columns)) + "|"
    body = ["|" + f" row{row} |" * columns for row in range(rows)]
    return "\n".join([header, "|" + "---|" * columns, *body])


_SIZES = st.sampled_from([1, 3, 30, 120, 400])
_BLOCKS = st.one_of(
    _SIZES.map(lambda n: "Some wörds, 😀 **bold** too. " * n),
    _SIZES.map(lambda n: "## Heading\n\nText.\n\n" * min(n, 30) + "---"),
    _SIZES.map(lambda n: "```python\n" + "# comment\n    total = a | b\n\n" * n + "```"),
    _SIZES.map(
        lambda n: "1. Step\n   - Detail\n\n     ```sh\n" + "     make all\n" * n + "     ```"
    ),
    _SIZES.map(lambda n: "> ~~~\n" + "> quoted code here\n" * n + "> ~~~"),
    _SIZES.map(lambda n: "- item\n    - nested item\n" * n),
    st.builds(table, _SIZES, st.sampled_from([1, 3, 20])),
)
long_markdown = st.lists(_BLOCKS, min_size=1, max_size=5).map("\n\n".join)


def real_answers():
    return [row["text"] for row in shared_rows("answers.jsonl")]


def words(text):
    return re.findall(r"[^\W\d_]+", text.replace("\N{ZERO WIDTH SPACE}", ""))


def keeps_order(wanted, found):
    remaining = iter(found)
    return all(word in remaining for word in wanted)
