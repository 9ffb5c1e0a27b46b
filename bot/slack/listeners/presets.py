"""Managing presets, by typing or through forms."""

from collections.abc import Sequence

from bot.slack.listeners.routes import Routes, is_one_word
from bot.slack.views import presets as views
from bot.slack.views.fields import Menu
from bot.slack.views.kit import Action, Page, actions, command
from bot.slack.visit import Visit, blame
from council_core.errors import BadInput, Conflict, NotFound, near_match
from council_core.names import checked_name
from council_core.roster.choice import MOST_SEATS, handle_of
from council_core.roster.saved import SavedCouncil

routes = Routes()


async def _names_one(visit: Visit, words: Sequence[str]) -> bool:
    names = (preset.name for preset in await visit.services.presets.all())
    return near_match(" ".join(words), names, cutoff=0.85) is not None


async def _names_the_kind(_: Visit, words: Sequence[str]) -> bool:
    return " ".join(words).casefold() in ("councils", "presets")


async def _finds_some(visit: Visit, words: Sequence[str]) -> bool:
    is_part_of_a_name = len(words) == 1 and bool(await visit.services.presets.all(words[0]))
    return is_part_of_a_name or await _names_the_kind(visit, words)


async def _starts_with_one(visit: Visit, words: Sequence[str]) -> bool:
    return len(words) <= 3 and await _names_one(visit, words[:1])


async def _lists_members(visit: Visit, words: Sequence[str]) -> bool:
    members = words[1:]
    known = sum(bool(visit.services.catalog.get(each) or handle_of(each)) for each in members)
    return 2 * known >= len(members) if members else await _names_one(visit, words)


async def _describes_one(visit: Visit, words: Sequence[str]) -> bool:
    return len(words) == 1 or await _lists_members(visit, words)


def _members(visit: Visit, words: Sequence[str]) -> Sequence[str]:
    return [word for word in words if word not in ("and", "&")] or visit.choice.members


@routes.verb("presets")
@routes.verb("list", "[TEXT]", fits=_finds_some)
async def list_presets(visit: Visit, *text: str) -> None:
    containing = "" if await _names_the_kind(visit, text) else " ".join(text)
    presets = await visit.services.presets.all(containing)
    await visit.show(views.listing(presets, visit.page, containing))


@routes.verb("show", "NAME", fits=_names_one)
async def show(visit: Visit, name: str, *more: str) -> None:
    preset = await visit.services.presets.get(" ".join([name, *more]))
    await visit.show(await _details(visit, preset))


@routes.verb("create", "NAME MEMBER…", fits=_describes_one)
async def create(visit: Visit, name: str = "", *words: str) -> None:
    if not (members := _members(visit, words)):
        await visit.show(views.preset_form(name and checked_name(name, "council"), {}, None))
        return
    preset = await visit.services.presets.create(visit.person, name, members)
    await visit.show(await _changed(visit, preset, "Created"))


@routes.verb("update", "NAME MEMBER…", fits=_lists_members)
async def update(visit: Visit, name: str, *words: str) -> None:
    if not (members := _members(visit, words)):
        preset = await visit.services.presets.get(name)
        seats = {seat.member: seat.name for seat in preset.seats[:MOST_SEATS]}
        await visit.show(views.preset_form(preset.name, seats, preset))
        return
    changed = await visit.services.presets.change(visit.person, name, members=members)
    await visit.show(await _changed(visit, changed.preset, "Updated"))


@routes.verb("rename", "NAME NEW-NAME", fits=_starts_with_one)
async def rename(visit: Visit, name: str, new_name: str, *more: str) -> None:
    words = [new_name, *more][bool(more) and new_name.casefold() == "to" :]
    if len(words) > 1:
        raise BadInput('Put a name that has spaces in quotes: rename "Deal desk" "Big deals"')
    changed = await visit.services.presets.change(visit.person, name, name=words[0])
    await visit.show(await _changed(visit, changed.preset, "Renamed it to"))


@routes.verb("delete", "NAME", fits=_names_one)
async def delete(visit: Visit, name: str, *more: str) -> None:
    deleted = await visit.services.presets.delete(visit.person, " ".join([name, *more]))
    visit.has_changed_home = True
    text = f'Deleted "{deleted.preset.name}". {deleted.dependents.sentence()}'.strip()
    await visit.show(Page.saying(text, actions(command("Undo", "restore", deleted.preset.id))))


@routes.verb("restore", "NAME", fits=is_one_word)
async def restore(visit: Visit, name: str, *more: str) -> None:
    preset = await visit.services.presets.restore(visit.person, " ".join([name, *more]))
    await visit.show(await _changed(visit, preset, "Restored"))


@routes.form(views.PRESET_FORM)
async def save(visit: Visit) -> Page:
    presets, state = visit.services.presets, visit.state
    name, members = visit.entered(views.NAME), visit.entered(Menu.MEMBERS)
    before = await presets.get(state["id"]) if state else None
    seating = await visit.services.seating()
    with blame(Menu.MEMBERS):
        seating.usable_members(members, visit.person, already=before.members if before else ())
    if before is None:
        return await _changed(visit, await presets.create(visit.person, name, members), "Created")

    owner_id = visit.entered(views.OWNER)
    is_handed_over = owner_id not in (None, before.owner.slack_id)
    owner = await visit.workspace.directory.person(owner_id) if is_handed_over else None
    try:
        changed = await presets.change(
            visit.person,
            before.id,
            name=name,
            members=members,
            owner=owner,
            version=state["version"],
        )
    except Conflict as conflict:
        if (current := await presets.get(before.id)).version == state["version"]:
            raise
        labels = {member: seating.name_of(member) for member in members}
        return views.preset_form(name, labels, current, f"{conflict} Save again to replace it.")
    return await _changed(visit, changed.preset, "Saved")


@routes.click(Action.REPLACE_SEAT)
async def offer_replacement(visit: Visit, value: str) -> None:
    preset_id, member = value.split(maxsplit=1)
    preset = await visit.services.presets.get(preset_id)
    seat = next((seat for seat in preset.seats if seat.member == member), None)
    if seat is None:
        raise NotFound(f'That member is no longer part of "{preset.name}".')
    await visit.show(views.replacement_form(preset, seat))


@routes.form(views.REPLACEMENT_FORM)
async def replace_seat(visit: Visit) -> Page:
    preset, chosen = await visit.services.presets.get(visit.state["id"]), visit.entered(Menu.MEMBER)
    if chosen in preset.members:
        raise Conflict(f'That one already sits in "{preset.name}".')
    members = [chosen if each == visit.state["member"] else each for each in preset.members]
    changed = await visit.services.presets.change(
        visit.person, preset.id, members=members, version=preset.version
    )
    return await _changed(visit, changed.preset, "Updated")


async def _changed(visit: Visit, preset: SavedCouncil, verb: str) -> Page:
    visit.has_changed_home = True
    return await _details(visit, preset, f'{verb} "{preset.name}".')


async def _details(visit: Visit, preset: SavedCouncil, news: str = "") -> Page:
    dependents = await visit.services.presets.dependents(preset)
    return views.details(preset, dependents.sentence(), news)
