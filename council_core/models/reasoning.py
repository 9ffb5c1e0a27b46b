"""Reasoning that arrives as text, because the server's chat template has opened its tag."""

import re

_CLOSING = "</think>"
# An answer about the tag opens it first, quotes it, or has it in the middle of a sentence.
_ONLY_MENTIONED = re.compile(r"(?:[`\"'“‘(\[]|[\w,:] )\Z")


def start_of_answer(text: str, new: int) -> int | None:
    """Where the answer begins, if the last `new` characters complete a lone closing tag."""
    found = text.find(_CLOSING, max(len(text) - new - len(_CLOSING) + 1, 0))
    while found >= 0 and _ONLY_MENTIONED.search(text[max(found - 2, 0) : found]):
        found = text.find(_CLOSING, found + 1)
    if found < 0 or text.find("<think>", 0, found) >= 0 or text.count("```", 0, found) % 2:
        return None
    return found + len(_CLOSING)
