import pytest
from hypothesis import settings

from council_core.settings import Settings
from council_core.store import Database
from tests.support.databases import empty_postgres

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def database_url(request):
    """None means SQLite, which a test gets unless it is marked `on_both_databases`."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
    else:
        with empty_postgres() as url:
            yield url


@pytest.fixture
async def db(tmp_path, database_url):
    async with Database(Settings(home=tmp_path, database_url=database_url)) as database:
        yield database
