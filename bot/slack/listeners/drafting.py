"""The clicks inside the picker, which change its draft and draw it again."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.slack.listeners.routes import Routes
from bot.slack.views import picker as views
from bot.slack.views.fields import Menu
from bot.slack.views.kit import Page
from bot.slack.views.picker import PICKER_FORM, Draft, Mode, Part
from bot.slack.views.presets import NAME
from bot.slack.visit import Visit
from council_core.errors import Conflict, CouncilError, NotFound
from council_core.roster.choice import MOST_SEATS, check_size
from council_core.roster.saved import SavedCouncil

routes = Routes()

Edit = Callable[[Visit, Draft, str], Awaitable[str | None]]
"""Changes the draft, and may return something to say about it."""


def draft_in(visit: Visit) -> Draft:
    entered = {
        "model": visit.entered(Menu.MODEL),
        "agent": visit.entered(Menu.AGENT),
        "depth": visit.entered(Part.DEPTH),
        "mode": visit.entered(Part.MODE) or visit.state.get("mode", Mode.DEFAULT),
    }
    return Draft(**visit.state | entered)


async def preset_of(visit: Visit, draft: Draft) -> SavedCouncil | None:
    with suppress(NotFound):
        return await visit.services.presets.get(draft.preset_id) if draft.preset_id else None
    return None


async def page_of(visit: Visit, draft: Draft, **texts: str) -> Page:
    draft.edition += 1
    preset, seating = await preset_of(visit, draft), await visit.services.seating()
    return views.picker(draft, preset, seating, visit.person, **texts)


def _edits(action: str) -> Callable[[Edit], Edit]:
    def register(edit: Edit) -> Edit:
        @routes.click(action, within=PICKER_FORM)
        async def click(visit: Visit, value: str) -> None:
            draft = draft_in(visit)
            try:
                note = await edit(visit, draft, value)
            except CouncilError as error:
                note = str(error)
            if action != Part.DELETE:
                draft.deleted_id = None
            question = visit.entered(Part.QUESTION) or ""
            await visit.show(await page_of(visit, draft, question=question, note=note or ""))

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
    draft = draft_in(visit)
    check_size(draft.members)
    await visit.open(views.naming_form(draft, None))


@routes.click(Part.RENAME, within=PICKER_FORM)
async def ask_for_a_new_name(visit: Visit, _: str) -> None:
    draft = draft_in(visit)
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
    visit.redraw_below(await page_of(visit, draft, note=f'Saved as "{preset.name}".'))
