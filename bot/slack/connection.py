"""How Slack reaches the app: by Socket Mode, or by signed HTTP."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Request, Response
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.adapter.starlette.async_handler import AsyncSlackRequestHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bot.http.server import OK, Http
from bot.slack.workspace import Workspace
from council_core.tasks import Background

EVENTS_PATH = "/slack/events"

_PING_SECONDS = 3  # also how soon a socket that died is replaced


def bolt_app(workspace: Workspace) -> AsyncApp:
    home, secret = workspace.installation, workspace.services.settings.slack_signing_secret

    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=home.enterprise_id,
            team_id=home.team_id,
            bot_user_id=home.bot_user_id,
            bot_id=home.bot_id,
            bot_token=workspace.sender.client.token,
        )

    log = logging.getLogger("slack_bolt")
    log.setLevel(logging.ERROR)  # below that it quotes whole messages
    return AsyncApp(
        logger=log,
        name="council",
        client=workspace.sender.client,
        authorize=authorize,
        signing_secret=secret.get_secret_value() if secret else None,
        request_verification_enabled=secret is not None,
        process_before_response=True,  # a question is stored before it is acknowledged
    )


@asynccontextmanager
async def over_a_socket(app: AsyncApp, app_token: str, http: Http) -> AsyncIterator[None]:
    socket = AsyncSocketModeHandler(app, app_token, ping_interval=_PING_SECONDS).client

    def health() -> str:
        is_up = socket.current_session and not (socket.current_session.closed or socket.stale)
        return OK if is_up else "reconnecting"

    async def renew_address_while_down() -> None:
        """An address works once, yet the SDK goes on trying the one that failed."""
        if health() != OK and socket.wss_uri:
            socket.wss_uri = None

    http.doors["slack"] = health
    try:
        async with Background() as background:
            background.start(socket.connect())  # type: ignore[no-untyped-call]
            background.repeat(renew_address_while_down, _PING_SECONDS)
            yield
    finally:
        await socket.close()  # type: ignore[no-untyped-call]


def over_http(app: AsyncApp, http: Http) -> None:
    handler = AsyncSlackRequestHandler(app)

    @http.app.post(EVENTS_PATH, include_in_schema=False)
    async def receive(request: Request) -> Response:
        return await handler.handle(request)

    http.doors["slack"] = lambda: OK
