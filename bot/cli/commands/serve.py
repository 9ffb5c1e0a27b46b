"""`council serve`."""

import asyncio
import gc
import logging
from typing import TYPE_CHECKING

from bot.cli import new_app
from bot.cli.running import interruption

if TYPE_CHECKING:
    from bot.app import Server
    from council_core.settings import Settings

log = logging.getLogger(__name__)
app = new_app()

_PATHS = {"api": "/v1", "mcp": "/mcp", "web": "/chat/"}


@app.command()
def serve() -> None:
    """Serve Slack and every other door that is set up, until Ctrl-C or SIGTERM."""
    from bot.cli.logs import start_logging
    from council_core.settings import load_settings

    settings = load_settings()
    start_logging(settings)
    asyncio.run(_serve(settings))


async def _serve(settings: "Settings") -> None:
    from bot.app import serving

    with interruption() as interrupted:
        async with serving(settings) as server:
            gc.freeze()  # or each full collection would stall every door to scan the libraries
            _announce(server)
            await interrupted.wait()
            log.info("Stopping. Unfinished runs go on at the next start, or on another replica")
    log.info("Stopped")


def _announce(server: "Server") -> None:
    services = server.services
    data = "PostgreSQL" if services.db.is_postgres else services.settings.home
    log.info("Council is serving at %s, with its data in %s", server.url, data)
    for door in server.doors:
        log.info("Open: %s%s", door, f" at {server.url}{_PATHS[door]}" if door in _PATHS else "")
    if "slack" not in server.doors:
        log.info("Slack is closed. To open it, set SLACK_BOT_TOKEN and SLACK_APP_TOKEN")
    if not services.catalog:
        log.warning("No model is set up, so questions will be refused. Run `council doctor`")
