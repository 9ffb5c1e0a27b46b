from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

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
    http.app.openapi = partial(_in_openapi_3_1, http.app.openapi)  # type: ignore[method-assign]
    http.doors[DOOR] = lambda: OK
    async with Background() as hang_ups:
        http.app.state.services, http.app.state.hang_ups = services, hang_ups
        yield


def _in_openapi_3_1(describe: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """FastAPI describes events with a keyword of 3.2, for which validators reject the file."""
    document = describe()
    events = document["paths"]["/v1/runs/{run_id}/events"]["get"]["responses"]["200"]
    events["content"] = {"text/event-stream": {}}
    return document
