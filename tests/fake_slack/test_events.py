import asyncio

import pytest
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler

from tests.fake_slack import FakeSlack, NoAck
from tests.fake_slack.samples import section


@pytest.fixture
def heard(app):
    events = []

    async def listen(event):
        events.append(event)

    for kind in ("app_mention", "message", "user_change", "subteam_members_changed"):
        app.event(kind)(listen)
    return events


def kinds(events):
    return [event.get("subtype", event["type"]) for event in events]


async def test_a_bolt_app_answers_a_mention(slack, app, ana, channel):
    @app.event("app_mention")
    async def answer(event, say):
        await say("Yes.", thread_ts=event["ts"])

    slack.subscriptions = ["app_mention"]
    question = await slack.say(ana, channel, "<@BOT> Can we refund?")

    assert [reply.shown for reply in slack.replies(question)] == ["Yes."]
    assert [ack.payload for ack in question.acks] == [None]


async def test_a_mention_comes_twice_and_a_dm_once(slack, heard, ana, channel):
    mention = await slack.say(ana, channel, "<@BOT> Hello")
    await slack.say(ana, slack.dm_with(ana), "<@BOT> Hello", files=[slack.add_file("a.txt", b"A")])

    assert kinds(heard) == ["app_mention", "message", "file_share"]
    assert len({payload["event_id"] for payload in slack.events_for(mention)}) == 2


async def test_an_event_needs_its_scope():
    async with FakeSlack(scopes=["app_mentions:read"]) as slack:
        ana, channel = slack.add_user("Ana"), slack.add_channel("deals")
        question = await slack.say(ana, channel, "<@BOT> Hello", deliver=False)

        assert [payload["event"]["type"] for payload in slack.events_for(question)] == [
            "app_mention"
        ]


async def test_a_retry_says_so(slack, app, question):
    retries = []

    @app.event("app_mention")
    async def note(request):
        retries.extend(request.headers["x-slack-retry-num"])

    await slack.deliver(slack.events_for(question)[0], retry=2)

    assert retries == ["2"]


async def test_an_edit_mentions_again_and_a_preview_does_not(slack, heard, question):
    await slack.edit(question, "<@BOT> See <https://a.example>")
    await slack.unfurl(question)

    assert kinds(heard) == ["message_changed", "app_mention", "message_changed"]
    assert "edited" in heard[1]
    assert heard[2]["message"]["attachments"][0]["from_url"] == "https://a.example"


async def test_a_deleted_parent_with_replies_becomes_a_tombstone(
    slack, heard, ana, channel, question
):
    follow_up = await slack.say(ana, channel, "And Canada?", thread=question, deliver=False)
    await slack.delete(question)
    await slack.delete(follow_up)

    assert heard[0]["message"]["subtype"] == "tombstone"
    assert heard[1]["deleted_ts"] == follow_up.ts


async def test_other_bots_departures_and_group_changes_are_announced(slack, heard, ana, channel):
    await slack.bot_says(channel, "Build passed")
    await slack.deactivate(ana)
    await slack.set_group_members(slack.add_group("legal", [ana]), [])

    assert heard[0]["bot_id"] != slack.bot_id
    assert heard[1]["user"]["deleted"]
    assert heard[2]["removed_users"] == [ana.id]


async def test_opening_home_lets_the_app_publish(slack, app, ana):
    @app.event("app_home_opened")
    async def publish(event, client):
        home = {"type": "home", "blocks": [section("Presets")]}
        await client.views_publish(user_id=event["user"], view=home)

    await slack.open_home(ana)

    assert slack.home(ana).shown == "Presets"


async def test_typed_text_comes_with_its_rich_text_tree(slack, ana, channel):
    text = "*<@BOT>* R&amp;D `--x`\n&gt; quoted\n```a &lt; b```"
    message = await slack.say(ana, channel, text, deliver=False)
    prose, quote, fence = (part["elements"] for part in message.blocks[0]["elements"])

    assert prose[:3] == [
        {"type": "user", "user_id": slack.bot_user_id, "style": {"bold": True}},
        {"type": "text", "text": " R&D "},
        {"type": "text", "text": "--x", "style": {"code": True}},
    ]
    assert (quote[0]["text"], fence[0]["text"]) == ("quoted", "a < b")


async def test_pasted_cells_are_only_in_an_attachment(slack, ana, channel):
    message = await slack.say(ana, channel, "Sum?", table=[["Price"], [12]], deliver=False)
    event = slack.events_for(message)[0]["event"]

    assert event["text"] == "Sum?"
    assert event["attachments"][0]["blocks"][0]["rows"][1] == [{"type": "raw_text", "text": "12"}]


async def test_an_event_that_nobody_listens_to_is_not_acknowledged(slack, app, question):
    slack.ack_seconds = 0.1

    with pytest.raises(NoAck):
        await slack.deliver(slack.events_for(question)[0])


async def test_the_sdk_reconnects_on_request(slack, socket_app):
    await slack.refresh_sockets()
    await slack.connected()

    assert len(slack.calls_to("apps.connections.open")) == 2


async def test_a_dropped_socket_stays_down_while_sockets_are_refused(slack, socket_app):
    slack.refuse_sockets = True
    slack.drop_sockets()
    await slack.until(lambda: len(slack.calls_to("apps.connections.open")) > 1)
    await asyncio.sleep(0.05)
    assert slack.sockets == 0

    slack.refuse_sockets = False
    await slack.connected()


async def test_sockets_share_the_traffic(slack, socket_app, ana, channel):
    taken_by_second = []

    @socket_app.event("message")
    async def ignore():
        pass

    async def count(client, request):
        taken_by_second.append(request)

    second = AsyncSocketModeHandler(socket_app, slack.app_token)
    second.client.proxy = None
    second.client.socket_mode_request_listeners.insert(0, count)
    await second.connect_async()
    await slack.connected(sockets=2)
    for _ in range(4):
        await slack.say(ana, channel, "Hello")
    await second.close_async()

    assert len(taken_by_second) == 2
