from contextlib import asynccontextmanager

import pytest

from bot.app import serving
from tests.support.council import settings_for
from tests.support.embedders import WordEmbedder
from tests.web.client import chat_as


@pytest.fixture
def serve(tmp_path, database_url, models):
    """`async with serve(**council_toml)` gives a server. On PostgreSQL, twice gives replicas."""

    @asynccontextmanager
    async def start(public_url=None, **config):
        settings = settings_for(
            tmp_path, models.url, database_url, config=config, public_url=public_url
        )
        async with serving(settings, WordEmbedder()) as server:
            server.services.worker.grace_seconds = 0
            yield server

    return start


@pytest.fixture
async def server(serve):
    async with serve() as running:
        yield running


@pytest.fixture
async def chat(server):
    async with chat_as(server) as client:
        yield client
