"""Saving, changing and deleting presets from the picker."""

from fastapi import APIRouter
from pydantic import BaseModel

from bot.web.chat.session import SignedIn
from bot.web.context import Body, TheWeb
from council_core.roster.presets import Changed
from council_core.roster.saved import PresetSeat, SavedCouncil


class PresetView(BaseModel):
    id: str
    name: str
    version: int
    seats: tuple[PresetSeat, ...]

    @classmethod
    def of(cls, preset: SavedCouncil) -> "PresetView":
        return cls(id=preset.id, name=preset.name, version=preset.version, seats=preset.seats)


class Outcome(BaseModel):
    preset: PresetView
    dependents: str = ""

    @classmethod
    def of(cls, changed: Changed) -> "Outcome":
        return cls(preset=PresetView.of(changed.preset), dependents=changed.dependents.sentence())


class NewPreset(Body):
    name: str
    members: list[str]


class Edit(Body):
    version: int
    name: str | None = None
    members: list[str] | None = None


router = APIRouter(prefix="/presets")


@router.post("", status_code=201)
async def save(web: TheWeb, person: SignedIn, new: NewPreset) -> Outcome:
    preset = await web.services.presets.create(person, new.name, new.members)
    return Outcome(preset=PresetView.of(preset))


@router.patch("/{preset_id}")
async def change(web: TheWeb, person: SignedIn, preset_id: str, edit: Edit) -> Outcome:
    changed = await web.services.presets.change(
        person, preset_id, name=edit.name, members=edit.members, version=edit.version
    )
    return Outcome.of(changed)


@router.delete("/{preset_id}")
async def delete(web: TheWeb, person: SignedIn, preset_id: str) -> Outcome:
    return Outcome.of(await web.services.presets.delete(person, preset_id))


@router.post("/{preset_id}/restore")
async def restore(web: TheWeb, person: SignedIn, preset_id: str) -> Outcome:
    return Outcome(preset=PresetView.of(await web.services.presets.restore(person, preset_id)))
