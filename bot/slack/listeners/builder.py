"""The agent builder: identity, then behavior, then knowledge and access."""

from typing import Unpack

from bot.slack.listeners.agents import details_of, overview
from bot.slack.listeners.audience import audience_of, entered_audience
from bot.slack.listeners.routes import Routes
from bot.slack.views import agents as views
from bot.slack.views.agents import COUNCIL, Form, Part
from bot.slack.views.fields import Menu
from bot.slack.views.kit import Page
from bot.slack.views.presets import NAME
from bot.slack.visit import Visit, blame
from council_core.access import Audience, require_owner
from council_core.errors import Conflict
from council_core.names import MAX_NAME_CHARACTERS, checked_name
from council_core.roster.agents import AgentFields
from council_core.roster.choice import check_size
from council_core.store.tables import Agent

routes = Routes()


@routes.verb("agents create", "[HANDLE]")
async def begin(visit: Visit, handle: str = "") -> None:
    await visit.show(views.identity_form(None, handle[:MAX_NAME_CHARACTERS]))


@routes.verb("agents edit", "HANDLE")
async def edit_identity(visit: Visit, handle: str) -> None:
    await visit.show(views.identity_form(await _managed(visit, handle)))


@routes.verb("agents behavior", "HANDLE")
async def edit_behavior(visit: Visit, handle: str) -> None:
    await visit.show(await _behavior_form(visit, await _managed(visit, handle)))


@routes.verb("agents access", "HANDLE")
async def edit_access(visit: Visit, handle: str) -> None:
    await visit.show(views.access_form(await details_of(visit, await _managed(visit, handle))))


@routes.form(Form.IDENTITY)
async def save_identity(visit: Visit) -> Page:
    name = checked_name(visit.entered(NAME), "agent")
    persona = visit.entered(Part.PERSONA) or ""
    if visit.state:
        return await overview(visit, await _change(visit, name=name, persona=persona), "Saved.")
    with blame(Part.HANDLE):
        agent = await visit.services.agents.create(
            visit.person,
            visit.entered(Part.HANDLE),
            name=name,
            persona=persona,
            model=visit.entered(Menu.MODEL),
            audience=Audience(),  # private until the last step says otherwise
        )
    return await _behavior_form(visit, agent, is_new=True)


@routes.click(Part.ANSWER_MODE, within=Form.BEHAVIOR)
@routes.click(Menu.PRESET, within=Form.BEHAVIOR)
async def redraw_behavior(visit: Visit, _: str) -> None:
    preset_id = visit.entered(Menu.PRESET)
    council = await visit.services.presets.get(preset_id) if preset_id else None
    is_council = visit.entered(Part.ANSWER_MODE) == COUNCIL
    model = await _entered_model(visit)
    await visit.show(views.behavior_form(visit.state, model, council, is_council=is_council))


@routes.click(Part.NEW_COUNCIL, within=Form.BEHAVIOR)
async def offer_new_council(visit: Visit, _: str) -> None:
    await visit.open(views.new_council_form(visit.state, await _entered_model(visit)))


@routes.form(Form.NEW_COUNCIL)
async def create_council(visit: Visit) -> None:
    with blame(Menu.MODELS):
        check_size(models := visit.entered(Menu.MODELS))
    council = await visit.services.presets.create(visit.person, visit.entered(NAME), models)
    visit.has_changed_home = True
    page = views.behavior_form(
        visit.state["behavior"], visit.state["model"], council, is_council=True
    )
    visit.redraw_below(page)


@routes.form(Form.BEHAVIOR)
async def save_behavior(visit: Visit) -> Page:
    council = visit.entered(Menu.PRESET) if visit.entered(Part.ANSWER_MODE) == COUNCIL else None
    agent = await _change(visit, model=visit.entered(Menu.MODEL), council=council)
    if visit.state.get("is_new"):
        return views.access_form(await details_of(visit, agent))
    return await overview(visit, agent, "Saved.")


@routes.form(Form.ACCESS)
async def save_access(visit: Visit) -> Page:
    before = await audience_of(visit, await _managed(visit, visit.state["handle"]))
    audience, owner = await entered_audience(visit, before)
    fields = AgentFields(knowledge=visit.entered(Menu.COLLECTIONS) or [], audience=audience)
    if owner:
        fields["owner"] = owner
    return await overview(visit, await _change(visit, **fields), "Saved.")


async def _behavior_form(visit: Visit, agent: Agent, *, is_new: bool = False) -> Page:
    state = {"handle": agent.handle, "version": agent.version} | ({"is_new": 1} if is_new else {})
    council = (await details_of(visit, agent)).council
    return views.behavior_form(state, agent.model, council, is_council=bool(agent.preset_id))


async def _entered_model(visit: Visit) -> str:
    return visit.entered(Menu.MODEL) or (await _managed(visit, visit.state["handle"])).model


async def _managed(visit: Visit, handle: str) -> Agent:
    agent = await visit.services.agents.get(visit.person, handle)
    require_owner(visit.person, agent.owner_id, "change an agent")
    return agent


async def _change(visit: Visit, **fields: Unpack[AgentFields]) -> Agent:
    state = visit.state
    try:
        return await visit.services.agents.change(
            visit.person, state["handle"], state["version"], **fields
        )
    except Conflict as conflict:
        raise Conflict(f"{conflict} Copy what you typed, and open this form again.") from None
