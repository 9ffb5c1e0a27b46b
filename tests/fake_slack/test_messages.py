import pytest

from tests.fake_slack.samples import error_of, markdown, rich, section

NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}


@pytest.fixture
def reply(slack, client, question):
    async def reply(text="Fallback", **args):
        await client.chat_postMessage(
            channel=question.channel, thread_ts=question.ts, text=text, **args
        )
        return slack.replies(question)[-1]

    return reply


@pytest.fixture
def stream_args(slack, ana, question):
    return {
        "channel": question.channel,
        "thread_ts": question.ts,
        "recipient_user_id": ana.id,
        "recipient_team_id": slack.team_id,
    }


@pytest.fixture
async def streamed(client, stream_args):
    """The address of a stream that has just begun."""
    started = await client.chat_startStream(markdown_text="Yes", **stream_args)
    return {"channel": started["channel"], "ts": started["ts"]}


async def test_a_message_keeps_its_versions(client, reply):
    message = await reply(blocks=[section("Running")])
    await client.chat_update(channel=message.channel, ts=message.ts, markdown_text="**Done**")

    assert (message.versions, message.edits) == (["Running", "Done"], 1)
    assert message.markdown == "**Done**"


async def test_edits_that_slack_refuses(client, question, reply):
    def edit(message, text="New", **args):
        return error_of(
            client.chat_update(channel=message.channel, ts=message.ts, text=text, **args)
        )

    message = await reply(blocks=[rich({"type": "text", "text": "Old"})])

    assert await edit(question) == "cant_update_message"
    assert await edit(message, "x" * 4001) == "msg_too_long"
    assert await edit(message, markdown_text="New") == "markdown_text_conflict"
    assert await edit(message, blocks=[section("New")]) == "block_mismatch"
    await client.chat_delete(channel=message.channel, ts=message.ts)
    assert await edit(message) == "message_not_found"


@pytest.mark.parametrize(
    ("private", "error"), [(False, "not_in_channel"), (True, "channel_not_found")]
)
async def test_posting_needs_membership(slack, client, private, error):
    channel = slack.add_channel("other", private=private, bot_is_member=False)

    assert await error_of(client.chat_postMessage(channel=channel.id, text="Hi")) == error


async def test_a_deleted_parent_unthreads_posts_and_refuses_streams(
    slack, client, channel, question, stream_args
):
    await slack.delete(question, deliver=False)
    posted = await client.chat_postMessage(channel=channel.id, thread_ts=question.ts, text="Late")

    assert "thread_ts" not in posted["message"]
    assert [message.shown for message in slack.messages(channel)] == ["Late"]
    assert await error_of(client.chat_startStream(**stream_args)) == "invalid_thread_ts"


async def test_a_thread_is_paged_and_gives_metadata_on_request(client, question, reply):
    metadata = {"event_type": "answer", "event_payload": {"run": "1"}}
    for n in range(3):
        await reply(f"Part {n}", metadata=metadata)
    thread = {"channel": question.channel, "ts": question.ts}

    pages = [
        page["messages"] async for page in await client.conversations_replies(limit=2, **thread)
    ]
    whole = await client.conversations_replies(include_all_metadata=True, **thread)

    assert [[m["text"] for m in page[1:]] for page in pages] == [["Part 0", "Part 1"], ["Part 2"]]
    assert "event_payload" not in pages[0][1]["metadata"]
    assert whole["messages"][1]["metadata"] == metadata


async def test_the_sdks_stream_builds_one_message(slack, client, question, stream_args):
    stream = await client.chat_stream(buffer_size=1, **stream_args)
    await stream.append(markdown_text="Yes, ")
    [message] = slack.replies(question)
    assert message.streaming
    await stream.append(markdown_text="refund.")
    await stream.stop(blocks=[section("Card")])

    assert not message.streaming
    assert (message.markdown, message.shown) == ("Yes, refund.", "Yes, refund.\nCard")


@pytest.mark.parametrize("recipient", ["recipient_user_id", "recipient_team_id"])
async def test_a_stream_in_a_channel_needs_its_recipient(client, stream_args, recipient):
    del stream_args[recipient]

    assert await error_of(client.chat_startStream(**stream_args)) == f"missing_{recipient}"


async def test_a_stream_refuses_edits_other_modes_and_too_much(slack, client, question, streamed):
    chunks = [{"type": "markdown_text", "text": "x"}]
    calls = {
        "streaming_state_conflict": client.chat_update(text="No", **streamed),
        "streaming_mode_mismatch": client.chat_appendStream(chunks=chunks, **streamed),
        "msg_too_long": client.chat_appendStream(markdown_text="é" * 5300, **streamed),
    }

    assert [await error_of(call) for call in calls.values()] == list(calls)
    assert slack.replies(question)[0].versions == ["Yes"]


@pytest.mark.parametrize("expire", [lambda s: s.expire_streams(), lambda s: s.advance(300)])
async def test_an_expired_stream_can_only_be_edited(slack, client, streamed, expire):
    expire(slack)

    assert await error_of(client.chat_stopStream(**streamed)) == "message_not_in_streaming_state"
    assert (await client.chat_update(text="Whole", **streamed))["ok"]


@pytest.mark.parametrize(
    ("args", "pings"),
    [
        ({"text": "<!channel> @here"}, ["<!channel>"]),
        ({"text": "@here", "link_names": True}, ["@here"]),
        ({"blocks": [section("@here <@U1|ana>")]}, ["<@U1|ana>", "@here"]),
        ({"blocks": [markdown("`<!subteam^S1>` _@everyone_")]}, ["<!subteam^S1>", "@everyone"]),
        ({"blocks": [rich({"type": "broadcast", "range": "here"})]}, ["<!here>"]),
        ({"blocks": [rich({"type": "text", "text": "<!here> @here"})]}, []),
        ({"blocks": [markdown("&lt;!channel&gt; ana@here.example")]}, []),
    ],
)
async def test_live_mentions_are_recorded(slack, reply, args, pings):
    await reply(**args)

    assert slack.pings == pings


async def test_a_mention_split_over_chunks_is_recorded_once(slack, client, streamed):
    for chunk in (" <!chan", "nel>", " and more"):
        await client.chat_appendStream(markdown_text=chunk, **streamed)

    assert slack.pings == ["<!channel>"]


async def test_links_are_fetched_unless_both_flags_are_off_and_images_always(slack, reply):
    image = {"type": "image", "image_url": "https://c.example/i.png", "alt_text": "Chart"}
    await reply(blocks=[markdown("[a](https://a.example/1)")], unfurl_links=False)
    await reply(blocks=[markdown("https://b.example/2"), image], **NO_PREVIEWS)

    assert slack.previews == ["https://a.example/1", "https://c.example/i.png"]
