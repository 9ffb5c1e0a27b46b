import pytest

from tests.fake_slack.samples import (
    actions,
    button,
    error_of,
    field,
    modal,
    option,
    plain,
    section,
)


@pytest.fixture
def opened(slack, app, ana, channel):
    """Opens a modal the way a person would, by running a command."""

    async def opened(view):
        @app.command("/open")
        async def open_modal(ack, body, client):
            await ack()
            await client.views_open(trigger_id=body["trigger_id"], view=view)

        await slack.command(ana, channel, "/open")
        return slack.modal(ana)

    return opened


@pytest.fixture
def trigger(slack, app, ana, channel):
    triggers = []

    @app.command("/trigger")
    async def keep_trigger(ack, body):
        triggers.append(body["trigger_id"])
        await ack()

    async def trigger():
        await slack.command(ana, channel, "/trigger")
        return triggers[-1]

    return trigger


async def test_a_commands_ack_and_responses_are_ephemeral_and_run_out(slack, app, ana, channel):
    statuses = []

    @app.command("/council")
    async def council(ack, command, respond):
        await ack(f"You said {command['text']}")
        statuses.extend([(await respond(f"More {n}")).status_code for n in range(6)])

    await slack.command(ana, channel, "/council", "list")

    assert statuses == [200] * 5 + [404]
    assert "You said list" in [message.shown for message in slack.ephemerals(ana)]
    assert slack.messages(channel) == []


@pytest.mark.parametrize(("replace", "card"), [(None, "Noted"), (False, "Card\nOpen")])
async def test_a_buttons_response_overwrites_its_message_unless_told_not_to(
    slack, app, client, ana, channel, replace, card
):
    @app.action("press")
    async def press(ack, respond):
        await ack()
        await respond("Noted", replace_original=replace)

    blocks = [section("Card", accessory=button("Open"))]
    await client.chat_postMessage(channel=channel.id, text="Card", blocks=blocks)
    [message] = slack.messages(channel)
    await slack.click(ana, message, "Open")

    assert message.shown == card


async def test_overflow_options_and_feedback_buttons_can_be_clicked(
    slack, app, client, ana, channel
):
    pressed = []

    @app.action("press")
    async def press(ack, action):
        pressed.append(action.get("selected_option", action)["value"])
        await ack()

    menu = {"type": "overflow", "action_id": "press", "options": [option("Export")]}
    thumbs = {
        "type": "feedback_buttons",
        "action_id": "press",
        "positive_button": option("Good"),
        "negative_button": option("Bad"),
    }
    blocks = [actions(menu), {"type": "context_actions", "elements": [thumbs]}]
    await client.chat_postEphemeral(channel=channel.id, user=ana.id, text="Rate", blocks=blocks)
    [message] = slack.ephemerals(ana)
    await slack.click(ana, message, "Export")
    await slack.click(ana, message, "Bad")

    assert message.buttons == ["Export", "Good", "Bad"]
    assert pressed == ["export", "bad"]


async def test_a_shortcut_carries_its_message(slack, app, ana, question):
    @app.shortcut("ask")
    async def ask(ack, shortcut, respond):
        await ack()
        await respond(shortcut["message"]["ts"])

    await slack.shortcut(ana, question, "ask")

    assert slack.ephemerals(ana)[0].shown == question.ts


async def test_a_trigger_works_once_and_for_three_seconds(slack, client, trigger):
    def open_with(trigger_id):
        return client.views_open(trigger_id=trigger_id, view=modal())

    used, late = await trigger(), await trigger()
    await open_with(used)
    slack.advance(3.1)

    assert await error_of(open_with(used)) == "exchanged_trigger_id"
    assert await error_of(open_with(late)) == "expired_trigger_id"
    assert await error_of(open_with("made-up")) == "invalid_trigger_id"


async def test_modals_stack_three_deep(client, trigger):
    await client.views_open(trigger_id=await trigger(), view=modal())
    for _ in range(2):
        await client.views_push(trigger_id=await trigger(), view=modal())

    fourth = client.views_push(trigger_id=await trigger(), view=modal())
    assert await error_of(fourth) == "push_limit_reached"


async def test_an_update_needs_the_current_hash_and_an_open_view(slack, client, ana, opened):
    view = await opened(modal())
    stale = view.hash
    await client.views_update(view_id=view.id, hash=stale, view=modal(section("New")))

    again = client.views_update(view_id=view.id, hash=stale, view=modal())
    assert await error_of(again) == "hash_conflict"
    await slack.close_modal(ana)
    assert await error_of(client.views_update(view_id=view.id, view=modal())) == "not_found"


async def test_an_update_keeps_the_inputs_whose_ids_are_unchanged(slack, client, opened):
    view = await opened(modal(field("kept"), field("reset")))
    slack.type(view, "kept", "typed")
    slack.type(view, "reset", "typed")

    kept = field("kept", initial_value="new")
    reset = field("reset", initial_value="new", block={"block_id": "reset-2"})
    await client.views_update(view_id=view.id, view=modal(kept, reset))

    assert (view.value("kept"), view.value("reset")) == ("typed", "new")


async def test_a_submission_carries_every_kind_of_input(slack, app, ana, channel, opened):
    values = {}

    @app.options("members")
    async def members(ack, payload):
        await ack(options=[option(name) for name in ("Alpha", "Beta") if payload["value"] in name])

    @app.view("form")
    async def submitted(ack, view):
        values.update({name: block[name] for name, block in view["state"]["values"].items()})
        await ack()

    view = await opened(
        modal(
            field("members", "multi_external_select"),
            field("depth", "radio_buttons", options=[option("Quick")]),
            field("place", "conversations_select"),
            field("papers", "file_input"),
            field("note", block={"optional": True}),
        )
    )
    with pytest.raises(AssertionError, match="'members' is required"):
        await slack.submit(ana, view)
    await slack.select(ana, view, "members", ["Beta", "Alpha"])
    await slack.select(ana, view, "depth", "Quick")
    await slack.select(ana, view, "place", channel)
    slack.attach(view, "papers", [slack.add_file("terms.txt", b"Terms")])
    await slack.submit(ana, view)

    assert values["members"]["selected_options"] == [option("Beta"), option("Alpha")]
    assert values["depth"]["selected_option"] == option("Quick")
    assert values["place"]["selected_conversation"] == channel.id
    assert values["papers"]["files"][0]["name"] == "terms.txt"
    assert values["note"]["value"] is None
    assert slack.modal(ana) is None


async def test_a_choice_in_an_input_is_reported_only_with_dispatch_action(slack, app, ana, opened):
    reported = []

    @app.action({"type": "block_actions", "action_id": "loud"})
    async def loud(ack, action):
        reported.append(action["selected_options"])
        await ack()

    ticks = {"kind": "checkboxes", "options": [option("On")]}
    view = await opened(
        modal(field("quiet", **ticks), field("loud", block={"dispatch_action": True}, **ticks))
    )

    assert await slack.select(ana, view, "quiet", ["On"]) is None
    await slack.select(ana, view, "loud", ["On"])
    assert reported == [[option("On")]]


async def test_response_actions_are_applied(slack, app, ana, opened):
    responses = [
        {"response_action": "errors", "errors": {"name": "Taken"}},
        {"response_action": "update", "view": modal(title=plain("Updated"))},
        {"response_action": "push", "view": modal(title=plain("Pushed"))},
        {"response_action": "clear"},
    ]

    @app.view("form")
    async def submitted(ack):
        await ack(**responses.pop(0))

    view = await opened(modal(field("name", initial_value="legal")))
    await slack.submit(ana, view)
    assert view.errors == {"name": "Taken"}
    await slack.submit(ana, view)
    assert (view.title, view.errors) == ("Updated", {})
    await slack.submit(ana, view)
    assert slack.modal(ana).title == "Pushed"
    await slack.submit(ana, slack.modal(ana))
    assert slack.modal(ana) is None


async def test_bad_payloads_in_acks_are_rejected(slack, app, ana, opened):
    @app.options("members")
    async def too_many(ack):
        await ack(options=[option(f"Model {n}") for n in range(101)])

    @app.view("form")
    async def misplaced_error(ack):
        await ack(response_action="errors", errors={"elsewhere": "No"})

    view = await opened(modal(field("members", "external_select", block={"optional": True})))
    with pytest.raises(AssertionError, match="101 items"):
        await slack.suggest(ana, view, "members", "Model")
    with pytest.raises(AssertionError, match="invalid_errors"):
        await slack.submit(ana, view)

    assert [call.method for call in slack.rejected] == ["block_suggestion", "view_submission"]
