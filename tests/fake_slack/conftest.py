import pytest
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp

from tests.fake_slack import FakeSlack
from tests.fake_slack.samples import client_for, over_http


@pytest.fixture
async def slack():
    async with FakeSlack() as slack:
        yield slack


@pytest.fixture
def client(slack):
    return client_for(slack)


@pytest.fixture
def ana(slack):
    return slack.add_user("Ana")


@pytest.fixture
def channel(slack):
    return slack.add_channel("deals")


@pytest.fixture
async def question(slack, ana, channel):
    return await slack.say(ana, channel, "<@BOT> Can we refund?", deliver=False)


@pytest.fixture
def unconnected_app(slack, client):
    return AsyncApp(
        client=client, signing_secret=slack.signing_secret, process_before_response=True
    )


@pytest.fixture
async def socket_app(slack, unconnected_app):
    handler = AsyncSocketModeHandler(unconnected_app, slack.app_token, ping_interval=0.3)
    handler.client.proxy = None
    await handler.connect_async()
    await slack.connected()
    yield unconnected_app
    await handler.close_async()


@pytest.fixture
async def http_app(slack, unconnected_app):
    async with over_http(slack, unconnected_app):
        yield unconnected_app


@pytest.fixture(params=["socket_app", "http_app"])
def app(request):
    """A real Bolt app with no listeners yet, once over each transport."""
    return request.getfixturevalue(request.param)
