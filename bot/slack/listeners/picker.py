"""The picker's clicks, and what sending it does."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.slack.asking.conversation import conversation_at
from bot.slack.asking.jobs import Composed, place_of
from bot.slack.directory import is_direct
from bot.slack.listeners.routes import Routes
from bot.slack.listeners.sending import described, joined_channel, send_question
from bot.slack.views import picker as views
from bot.slack.views.fields import Menu
from bot.slack.views.kit import Message, Page
from bot.slack.views.picker import PICKER_FORM, Draft, Mode, Part
from bot.slack.views.presets import NAME
from bot.slack.visit import Visit, blame, tell
from council_core.errors import BadInput, Conflict, CouncilError, NotFound, OverLimit
from council_core.roster.choice import AGENT_PREFIX, MOST_SEATS, Choice, check_size, handle_of
from council_core.roster.saved import SavedCouncil

routes = Routes()

Edit = Callable[[Visit, Draft, str], Awaitable[str | None]]
"""Changes the draft, and may return something to say about it."""

_LONGEST_QUESTION = 3000


@routes.verb("pick")
async def pick(visit: Visit) -> None:
    await open_picker(visit)


async def open_picker(visit: Visit, question: str = "") -> None:
    if len(question) > _LONGEST_QUESTION:
        raise OverLimit(f"Mention @council to ask in more than {_LONGEST_QUESTION:,} characters.")
    channel = visit.channel if visit.thread_ts or not is_direct(visit.channel or "") else None
    here = await conversation_at(visit.workspace, visit.slack_id, channel, visit.thread_ts)
    choice = visit.choice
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
    await visit.show(await _page(visit, draft, question=question))


def _edits(action: str) -> Callable[[Edit], Edit]:
    def register(edit: Edit) -> Edit:
        @routes.click(action, within=PICKER_FORM)
        async def click(visit: Visit, value: str) -> None:
            draft = _draft_in(visit)
            try:
                note = await edit(visit, draft, value)
            except CouncilError as error:
                note = str(error)
            if action != Part.DELETE:
                draft.deleted_id = None
            question = visit.entered(Part.QUESTION) or ""
            await visit.show(await _page(visit, draft, question=question, note=note or ""))

        return edit

    return register


@_edits(Part.MODE)
async def set_mode(_: Visit, draft: Draft, mode: str) -> None:
    draft.mode = Mode(mode)


@_edits(Menu.MEMBER)
async def add_member(visit: Visit, draft: Draft, member: str) -> str | None:
    if member and member not in draft.members:
        draft.members.append(member)
    if len(draft.members) <= MOST_SEATS:
        return None
    oldest = (await visit.services.seating()).name_of(draft.members.pop(0))
    return f"A council holds up to nine members, so the oldest, {oldest}, was removed."


@_edits(Part.REMOVE)
async def remove_member(_: Visit, draft: Draft, member: str) -> None:
    draft.members = [each for each in draft.members if each != member]


@_edits(Menu.PRESET)
async def choose_preset(visit: Visit, draft: Draft, preset_id: str) -> None:
    draft.preset_id = None
    if preset_id:
        draft.take(await visit.services.presets.get(preset_id))


@_edits(Part.UPDATE)
async def update_preset(visit: Visit, draft: Draft, _: str) -> str:
    presets, preset_id = visit.services.presets, str(draft.preset_id)
    try:
        changed = await presets.change(
            visit.person, preset_id, members=draft.members, version=draft.preset_version
        )
    except Conflict as conflict:
        draft.preset_version = (await presets.get(preset_id)).version
        return f"{conflict} Update again to replace it."
    draft.take(changed.preset)
    visit.has_changed_home = True
    return f'Updated "{changed.preset.name}". {changed.dependents.sentence()}'


@_edits(Part.DELETE)
async def delete_preset(visit: Visit, draft: Draft, _: str) -> str:
    deleted = await visit.services.presets.delete(visit.person, str(draft.preset_id))
    draft.preset_id, draft.deleted_id = None, draft.preset_id
    visit.has_changed_home = True
    return f'Deleted "{deleted.preset.name}". {deleted.dependents.sentence()}'


@_edits(Part.UNDO)
async def restore_preset(visit: Visit, draft: Draft, _: str) -> str:
    draft.take(preset := await visit.services.presets.restore(visit.person, str(draft.deleted_id)))
    visit.has_changed_home = True
    return f'Restored "{preset.name}".'


@routes.click(Part.SAVE, within=PICKER_FORM)
async def ask_for_a_name(visit: Visit, _: str) -> None:
    draft = _draft_in(visit)
    check_size(draft.members)
    await visit.open(views.naming_form(draft, None))


@routes.click(Part.RENAME, within=PICKER_FORM)
async def ask_for_a_new_name(visit: Visit, _: str) -> None:
    draft = _draft_in(visit)
    await visit.open(
        views.naming_form(draft, await visit.services.presets.get(str(draft.preset_id)))
    )


@routes.form(views.NAMING_FORM)
async def name_preset(visit: Visit) -> None:
    draft, presets, name = (
        Draft(**visit.state["draft"]),
        visit.services.presets,
        visit.entered(NAME),
    )
    if visit.state["is_new"]:
        draft.take(preset := await presets.create(visit.person, name, draft.members))
    else:
        preset = (await presets.change(visit.person, str(draft.preset_id), name=name)).preset
        if draft.preset_version == preset.version - 1:  # else someone's change is still unseen
            draft.preset_version = preset.version
    draft.deleted_id, visit.has_changed_home = None, True
    page = await _page(visit, draft, note=f'Saved as "{preset.name}".')
    visit.workspace.background.start(visit.replace(visit.view["previous_view_id"], page))


@routes.form(PICKER_FORM)
async def send(visit: Visit) -> None:
    draft, conversations = _draft_in(visit), visit.services.conversations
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
    preset = await _preset_of(visit, draft)
    if preset and preset.members == draft.members:
        return choice.model_copy(update={"council": preset.id})
    return choice.model_copy(update={"members": tuple(draft.members)})


def _draft_in(visit: Visit) -> Draft:
    entered = {
        "model": visit.entered(Menu.MODEL),
        "agent": visit.entered(Menu.AGENT),
        "depth": visit.entered(Part.DEPTH),
    }
    return Draft(**visit.state | entered)


async def _preset_of(visit: Visit, draft: Draft) -> SavedCouncil | None:
    with suppress(NotFound):
        return await visit.services.presets.get(draft.preset_id) if draft.preset_id else None
    return None


async def _page(visit: Visit, draft: Draft, **texts: str) -> Page:
    draft.edition += 1
    preset, seating = await _preset_of(visit, draft), await visit.services.seating()
    return views.picker(draft, preset, seating, visit.person, **texts)
