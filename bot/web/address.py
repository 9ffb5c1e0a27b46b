"""Where a browser finds the server, for commands that run apart from it."""

from council_core.settings import Settings


def public_url(settings: Settings) -> str:
    host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
    shown = f"[{host}]" if ":" in host else host
    return settings.public_url or f"http://{shown}:{settings.port}"
