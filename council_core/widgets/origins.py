"""The sites that may show a widget, from the way people type them."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from council_core.errors import BadInput, OverLimit

MOST_ORIGINS = 50


def checked_origins(typed: Sequence[str]) -> list[str]:
    origins = list(dict.fromkeys(_origin(each) for text in typed for each in _listed(text)))
    if not origins:
        raise BadInput("Name the sites that may show the widget, such as https://example.com.")
    if len(origins) > MOST_ORIGINS:
        raise OverLimit(f"A widget can have up to {MOST_ORIGINS} origins, not {len(origins)}.")
    return origins


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _origin(typed: str) -> str:
    """As a browser spells it. A page's address stands for its site."""
    refusal = BadInput(
        f'"{typed[:80]}" is no origin. Write each site in full, such as https://www.example.com.'
    )
    try:
        parts = urlsplit(typed if "://" in typed else f"https://{typed}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise refusal from None
    usual_port = {"http": 80, "https": 443}.get(parts.scheme)
    if not usual_port or "@" in parts.netloc or not re.fullmatch(r"[a-z0-9.-]+", host):
        raise refusal
    return f"{parts.scheme}://{host}" + (f":{port}" if port not in (None, usual_port) else "")
