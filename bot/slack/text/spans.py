"""Markdown as Slack reads it, and its inline content as a flat list of styled spans."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_LONGEST_URL = 2_000


def _parser() -> MarkdownIt:
    # HTML and link definitions stay text: parsed, they would vanish from view.
    parser = MarkdownIt("commonmark", {"html": False})
    return parser.enable(["table", "strikethrough"]).disable("reference")


_BLOCKS = _parser().disable("inline")
_INLINE = _parser()


@dataclass(frozen=True)
class Span:
    text: str
    styles: frozenset[str] = frozenset()
    url: str = ""


def source_lines(markdown: str) -> list[str]:
    """The lines that a token's `map` counts."""
    return markdown.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def parse_blocks(markdown: str) -> list[Token]:
    """Block tokens only. The `content` of an inline token is for `parse_spans`."""
    return _BLOCKS.parse(markdown + "\n")


def parse_spans(inline: str) -> list[Span]:
    """A link or image is followed by its real host, or its whole target if it cannot be a link."""
    tokens = _INLINE.parseInline(inline)[0].children or []
    return [span for span in _spans(tokens) if span.text]


def _spans(tokens: list[Token]) -> Iterator[Span]:
    depths: Counter[str] = Counter()
    link: Token | None = None
    label: list[Span] = []
    for token in tokens:
        if token.tag in _STYLES:
            depths[_STYLES[token.tag]] += token.nesting
        elif token.type == "link_open":
            link, label = token, []
        elif token.type == "link_close" and link:
            yield from _linked(label, link)
            link = None
        elif link:
            label += _leaf(token, frozenset(+depths))
        else:
            yield from _leaf(token, frozenset(+depths))


def _leaf(token: Token, styles: frozenset[str]) -> list[Span]:
    match token.type:
        case "image":
            return _linked([Span(token.content, styles)], token)
        case "code_inline":
            return [Span(token.content, styles | {"code"})]
        case "softbreak" | "hardbreak":
            return [Span("\n", styles)]
        case _:
            return [Span(token.content, styles)]


def _linked(label: list[Span], link: Token) -> list[Span]:
    target = str(link.attrGet("href") or link.attrGet("src") or "")
    host = _host(target)
    url = target if host else ""
    shown = host or target
    text = "".join(span.text for span in label)
    if not text.strip():
        label, text = [Span(shown)], shown
    spans = [Span(span.text, span.styles, url) for span in label]
    bare = text.removeprefix("https://").removeprefix("http://")
    if shown and shown not in (text, bare.partition("/")[0]):
        spans.append(Span(f" ({shown})"))
    if title := link.attrGet("title"):
        spans.append(Span(f' "{title}"'))
    return spans


def _host(url: str) -> str | None:
    if len(url) > _LONGEST_URL:
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme == "mailto":
        return parts.path
    return parts.hostname if parts.scheme in ("http", "https") else None
