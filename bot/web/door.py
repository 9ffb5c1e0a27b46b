"""Adds the chat and the widget to the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Depends

from bot.http.server import OK, Http
from bot.web import pages, widget
from bot.web.chat import conversations, picker, presets, session
from bot.web.context import Web, only_from_our_pages
from council_core.services import Services

_calls = APIRouter(dependencies=[Depends(only_from_our_pages)])
for part in (session, conversations, picker, presets):
    _calls.include_router(part.router, prefix="/chat/api")
_calls.include_router(widget.router, prefix="/widget/{handle}/api")


@asynccontextmanager
async def open_web(services: Services, http: Http) -> AsyncIterator[None]:
    http.app.state.web = Web(services, http.public_url)
    for router in (_calls, pages.router):
        http.app.include_router(router, include_in_schema=False)
    http.app.mount("/static", pages.static_files)
    http.doors["web"] = lambda: OK
    yield
