"""How the fake says no."""


class Refusal(Exception):
    """One of Slack's error codes, with a hint for whoever reads the failing test."""

    def __init__(self, error, detail=""):
        super().__init__(f"{error}: {detail}" if detail else error)
        self.error = error
        self.detail = detail


def require(condition, error, detail=""):
    if not condition:
        raise Refusal(error, detail)


def length(text):
    """Count UTF-16 units: Slack does not say what a character is, and this is the safer guess."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
