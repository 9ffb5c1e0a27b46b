"""What in a message would, or might, notify somebody or make Slack fetch an address."""

import re
from collections import Counter

from .block_kit.reading import mention_token, nodes

_TOKEN = re.compile(r"<(?:@[UW]\w+|!(?:channel|here|everyone|group|subteam\^\w+))(?:\|[^>]*)?>")
_BARE = re.compile(r"(?<![^\W_])@(?:here|channel|everyone)(?![^\W_])", re.IGNORECASE)
_URL = re.compile(r"https?://[^\s<>|)\]]+")


def pings_in(content, *, link_names=False):
    """Code is no shelter here: nobody has shown that Slack leaves a token in code alone."""
    in_text = _TOKEN.findall(content.text) + (_BARE.findall(content.text) if link_names else [])
    in_blocks = []
    for node in nodes(content.blocks, "mrkdwn", "markdown"):
        in_blocks += _TOKEN.findall(node["text"])
        if not node.get("verbatim"):
            in_blocks += _BARE.findall(node["text"])
    in_blocks += map(mention_token, nodes(content.blocks, "user", "usergroup", "broadcast"))
    return Counter(in_text) | Counter(in_blocks)


def links_in(content):
    texts = [content.text, *(node["text"] for node in nodes(content.blocks, "mrkdwn", "markdown"))]
    written = [url for text in texts for url in _URL.findall(text)]
    return written + [link["url"] for link in nodes(content.blocks, "link")]


def images_in(blocks):
    return [image["image_url"] for image in nodes(blocks, "image") if "image_url" in image]
