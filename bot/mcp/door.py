from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.http.server import Http
from council_core.services import Services


@asynccontextmanager
async def open_mcp(services: Services, http: Http) -> AsyncIterator[None]:
    yield
