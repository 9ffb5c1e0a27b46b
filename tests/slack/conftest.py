from functools import partial

import pytest

from tests.support.slack import Office, running_app


@pytest.fixture
async def slack():
    """Every test also shows that nothing was rejected, previewed or pinged, unless it says so."""
    async with Office() as office:
        office.may_reject = set()
        yield office
    assert [call for call in office.rejected if call.error not in office.may_reject] == []
    assert office.previews == []
    assert set(office.pings) <= {f"<@{office.asker.id}>"}


@pytest.fixture
def start(slack, tmp_path, models, database_url):
    """`async with start(config=…)` runs the app. Again, it is a restart or another replica."""
    return partial(running_app, slack, tmp_path, models.url, database_url)


@pytest.fixture
async def app(start):
    async with start() as server:
        yield server.services
