"""Opening the picker, and what sending it does."""

from contextlib import suppress

from bot.slack.asking.conversation import conversation_at
from bot.slack.asking.jobs import Composed, place_of
from bot.slack.directory import is_direct
from bot.slack.listeners.drafting import draft_in, page_of, preset_of
from bot.slack.listeners.routes import Routes
from bot.slack.listeners.sending import described, joined_channel, send_question
from bot.slack.text.mrkdwn import utf16_length
from bot.slack.views.fields import MOST_TYPED, Menu
from bot.slack.views.kit import Message
from bot.slack.views.picker import PICKER_FORM, Draft, Mode, Part
from bot.slack.visit import Visit, blame, tell
from council_core.errors import BadInput, NotFound, OverLimit
from council_core.roster.choice import AGENT_PREFIX, Choice, check_size, handle_of

routes = Routes()


@routes.verb("pick")
async def pick(visit: Visit) -> None:
    await open_picker(visit)


async def open_picker(visit: Visit, question: str = "") -> None:
    if utf16_length(question) > MOST_TYPED:
        raise OverLimit(f"Mention @council to ask in more than {MOST_TYPED:,} characters.")
    channel = visit.channel if visit.thread_ts or not is_direct(visit.channel or "") else None
    here = await conversation_at(visit.workspace, visit.slack_id, channel, visit.thread_ts)
    choice = await visit.services.conversations.checked(visit.person, visit.choice)
    if choice == Choice() and (visit.thread_ts or not channel):
        choice = await visit.services.conversations.pick_of(here)
    draft = Draft(
        conversation_id=here,
        channel=channel,
        thread_ts=visit.thread_ts,
        model=choice.model or choice.lead,
        agent=choice.agent and AGENT_PREFIX + choice.agent,
        depth=choice.depth,
        mode=Mode.OFF if choice.model else Mode.ON if choice.members else Mode.DEFAULT,
        members=list(choice.members),
    )
    if choice.council:
        with suppress(NotFound):
            draft.take(await visit.services.presets.get(choice.council))
    await visit.show(await page_of(visit, draft, question=question))


@routes.form(PICKER_FORM)
async def send(visit: Visit) -> None:
    draft, conversations = draft_in(visit), visit.services.conversations
    with blame(Menu.MEMBER if draft.mode is Mode.ON else Menu.MODEL):
        choice = await _choice(visit, draft)
        question = (visit.entered(Part.QUESTION) or "").strip()
        destination, as_default = visit.entered(Part.DESTINATION), visit.entered(Part.AS_DEFAULT)
        if not (question or destination or as_default):
            choice = await conversations.pick(visit.person, draft.conversation_id, choice)
            where = "This conversation" if draft.thread_ts else "Your DM"
            _confirm(visit, draft, f"{where} now uses {await described(visit, choice)}.")
            return
        choice = await conversations.checked(visit.person, choice)
    with blame(Part.DESTINATION):
        if as_default and not destination:
            raise BadInput("Choose the channel whose default this is.")
        channel = destination and await joined_channel(visit, destination)
    with blame(Part.QUESTION):
        if question:
            await send_question(visit, Composed(question=question), channel, pick=choice)
        elif not as_default:
            raise BadInput("Type a question, or clear the channel to keep this for your DM.")
    if as_default:
        label = f"#{channel.name}"
        await conversations.set_channel_default(visit.person, place_of(channel.id), label, choice)
        _confirm(visit, draft, f"{label} now uses {await described(visit, choice)}.")


def _confirm(visit: Visit, draft: Draft, text: str) -> None:
    telling = tell(
        visit.workspace, visit.slack_id, Message.saying(text), draft.channel, draft.thread_ts
    )
    visit.workspace.background.start(telling)


async def _choice(visit: Visit, draft: Draft) -> Choice:
    agent = handle_of(draft.agent or "")
    if draft.mode is Mode.OFF:
        seating = await visit.services.seating()
        own = seating.agent_of(draft.agent or "")
        if not (model := draft.model or (own and own.model)):
            raise BadInput("With Council off, choose the model that answers.")
        return Choice(model=model, agent=agent, depth=draft.depth)
    choice = Choice(lead=draft.model, agent=agent, depth=draft.depth)
    if draft.mode is Mode.DEFAULT:
        return choice
    check_size(draft.members)
    preset = await preset_of(visit, draft)
    if preset and preset.members == draft.members:
        return choice.model_copy(update={"council": preset.id})
    return choice.model_copy(update={"members": tuple(draft.members)})
