"""`council mcp`"""

from bot.cli import new_app
from bot.cli.running import with_services

app = new_app()


@app.command("mcp")
def speak_mcp() -> None:
    """Speak MCP on standard input and output, as the admins. It needs no server."""
    from bot.mcp.transports import serve_stdio

    with_services(serve_stdio)
