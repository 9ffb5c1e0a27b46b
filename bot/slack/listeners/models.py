"""Models: their prices, their switches, and how they have done."""

from bot.slack.listeners.routes import Routes, is_one_word
from bot.slack.views import reports
from bot.slack.visit import Visit
from council_core.evaluation.stats import seat_stats

routes = Routes()


@routes.verb("models")
async def list_models(visit: Visit) -> None:
    await _show(visit)


@routes.verb("models on", "NAME")
async def turn_on(visit: Visit, name: str) -> None:
    model = await visit.services.switches.turn(visit.person, name, on=True)
    why = (await visit.services.seating()).why_out_of_service(model.name)
    await _show(visit, f"{model.name} is on, but it {why}." if why else f"{model.name} is on.")


@routes.verb("models off", "NAME")
async def turn_off(visit: Visit, name: str) -> None:
    model = await visit.services.switches.turn(visit.person, name, on=False)
    await _show(visit, f"{model.name} is off, and set aside in every preset.")


@routes.verb("stats", "[PRESET]", fits=is_one_word)
async def stats(visit: Visit, *name: str) -> None:
    figures = await seat_stats(visit.services.db, visit.person, council=" ".join(name) or None)
    await visit.show(reports.stats(figures, visit.page, name))


async def _show(visit: Visit, news: str = "") -> None:
    rates, seating = visit.services.statements.rate_card(), await visit.services.seating()
    can_switch = visit.person.is_admin
    await visit.show(reports.models(rates, seating, visit.page, can_switch=can_switch, news=news))
