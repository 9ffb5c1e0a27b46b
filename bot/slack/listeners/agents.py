"""Finding agents, switching them, trying them, and consenting to their reach."""

from contextlib import suppress

from bot.slack.asking.jobs import Composed
from bot.slack.listeners.audience import audience_of
from bot.slack.listeners.routes import Routes
from bot.slack.listeners.sending import send_question
from bot.slack.views import agents as views
from bot.slack.views.kit import Action, Page, actions, command
from bot.slack.views.presets import preset_form
from bot.slack.visit import Visit
from council_core.access import may_manage, require_owner
from council_core.errors import NotFound
from council_core.roster import consent
from council_core.roster.choice import AGENT_PREFIX, Choice
from council_core.store.tables import Agent

routes = Routes()


@routes.verb("agents")
@routes.verb("agents list")
async def list_agents(visit: Visit) -> None:
    agents = await visit.services.agents.visible_to(visit.person)
    await visit.show(views.listing(agents, await visit.services.seating(), visit.page))


@routes.verb("agents show", "HANDLE")
async def show(visit: Visit, handle: str) -> None:
    await visit.show(await overview(visit, await visit.services.agents.get(visit.person, handle)))


@routes.verb("agents on", "HANDLE")
async def turn_on(visit: Visit, handle: str) -> None:
    agent = await visit.services.agents.change(visit.person, handle, is_on=True)
    await visit.show(await overview(visit, agent, f"{agent.name} is on."))


@routes.verb("agents off", "HANDLE")
async def turn_off(visit: Visit, handle: str) -> None:
    agent = await visit.services.agents.change(visit.person, handle, is_on=False)
    news = f"{agent.name} is off, and set aside in every preset."
    await visit.show(await overview(visit, agent, news))


@routes.verb("agents remove", "HANDLE")
async def remove(visit: Visit, handle: str) -> None:
    agent = await visit.services.agents.remove(visit.person, handle)
    undo = actions(command("Undo", "agents", "restore", agent.handle))
    await visit.show(Page.saying(f"Removed {agent.name}. It is set aside in every preset.", undo))


@routes.verb("agents restore", "HANDLE")
async def restore(visit: Visit, handle: str) -> None:
    agent = await visit.services.agents.restore(visit.person, handle)
    await visit.show(await overview(visit, agent, f"Restored {agent.name}."))


@routes.verb("agents preset", "HANDLE")
async def make_preset(visit: Visit, handle: str) -> None:
    agent = await visit.services.agents.get(visit.person, handle)
    await visit.show(preset_form("", {AGENT_PREFIX + agent.handle: agent.name}, None))


@routes.verb("agents try", "HANDLE")
async def offer_trial(visit: Visit, handle: str) -> None:
    await visit.show(views.trial_form(await visit.services.agents.get(visit.person, handle)))


@routes.form(views.Form.TRIAL)
async def try_question(visit: Visit) -> Page:
    handle = visit.state["handle"]
    composed = Composed(question=visit.entered(views.Part.QUESTION), choice=Choice(agent=handle))
    await send_question(visit, composed, None)
    agent = await visit.services.agents.get(visit.person, handle)
    return await overview(visit, agent, "Asked. The answer comes in your DM with Council.")


@routes.click(Action.REVIEW_CONSENT)
async def review_consent(visit: Visit, value: str) -> None:
    handle, collection_id = value.split()
    seating = await visit.services.seating()
    agent, collection = seating.agents.get(handle), seating.collections.get(collection_id)
    if not (agent and collection and consent.awaiting_consent(agent, [collection])):
        raise NotFound("This no longer needs an answer.")
    require_owner(visit.person, collection.owner_id, "open a collection")
    audience = await audience_of(visit, agent)
    await visit.show(views.consent_page(agent, collection, audience, consent.fingerprint(agent)))


@routes.click(Action.ANSWER_CONSENT)
async def answer_consent(visit: Visit, value: str) -> None:
    handle, collection_id, shown, answer = value.split()
    outcome = await consent.answer_request(
        visit.services.db, visit.person, handle, collection_id, shown, agree=answer == "yes"
    )
    await visit.show(Page.saying(outcome))


async def overview(visit: Visit, agent: Agent, news: str = "") -> Page:
    can_manage = may_manage(visit.person, agent.owner_id)
    details, is_admin = await details_of(visit, agent), visit.person.is_admin
    return views.overview(details, can_manage=can_manage, is_admin=is_admin, news=news)


async def details_of(visit: Visit, agent: Agent) -> views.Details:
    seating, council = await visit.services.seating(), None
    with suppress(NotFound):
        council = await visit.services.presets.get(agent.preset_id) if agent.preset_id else None
    collections = [each for each in seating.collections.values() if each.id in agent.collection_ids]
    return views.Details(
        agent,
        council,
        collections,
        consent.awaiting_consent(agent, collections),
        await audience_of(visit, agent),
        seating.why_out_of_service(AGENT_PREFIX + agent.handle),
    )
