import pytest

from tests.api.client import http_client, key_for, openai_client, running
from tests.support.council import settings_for


@pytest.fixture
def config():
    """council.toml. A test sets it by parametrizing `config`."""
    return {}


@pytest.fixture
async def server(tmp_path, models, database_url, config):
    async with running(settings_for(tmp_path, models.url, database_url, config=config)) as server:
        yield server


@pytest.fixture
async def key(server):
    return await key_for(server)


@pytest.fixture
async def api(server, key):
    async with http_client(server, key) as client:
        yield client


@pytest.fixture
async def client(server, key):
    async with openai_client(server, key) as client:
        yield client
