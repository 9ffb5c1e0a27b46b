from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.api import agents, credits, knowledge, presets, runs
from bot.api.chat import routes as chat
from bot.api.routing import DOOR
from bot.http.server import OK, Http
from council_core.services import Services
from council_core.tasks import Background


@asynccontextmanager
async def open_api(services: Services, http: Http) -> AsyncIterator[None]:
    for subject in (runs, chat, presets, agents, knowledge, credits):
        http.app.include_router(subject.router)
    http.doors[DOOR] = lambda: OK
    async with Background() as hang_ups:
        http.app.state.services, http.app.state.hang_ups = services, hang_ups
        yield
