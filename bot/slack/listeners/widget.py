"""An admin turns an agent's widget on and off."""

from bot.slack.listeners.routes import Routes
from bot.slack.views.kit import Page
from bot.slack.views.widget import WIDGET_FORM, Part, widget_form, widget_page
from bot.slack.visit import Visit, blame, number_in
from council_core.access import require_admin

routes = Routes()


@routes.verb("widget on", "HANDLE")
async def offer(visit: Visit, handle: str) -> None:
    require_admin(visit.person, "put an agent on a website")
    agent = await visit.services.agents.get(visit.person, handle)
    sites = {site.agent.handle: site for site in await visit.services.widgets.all()}
    await visit.show(widget_form(agent, sites.get(agent.handle)))


@routes.verb("widget off", "HANDLE")
async def turn_off(visit: Visit, handle: str) -> None:
    await visit.services.widgets.turn_off(visit.person, handle)
    await visit.show(Page.saying("The widget is off."))


@routes.form(WIDGET_FORM)
async def turn_on(visit: Visit) -> Page:
    with blame(Part.PER_HOUR):
        per_hour = int(number_in(visit.entered(Part.PER_HOUR)))
    with blame(Part.DAILY_CREDITS):
        daily = number_in(visit.entered(Part.DAILY_CREDITS))
    site = await visit.services.widgets.turn_on(
        visit.person,
        visit.state["handle"],
        [visit.entered(Part.ORIGINS)],
        questions_per_hour=per_hour,
        daily_credits=daily,
    )
    return widget_page(site, visit.workspace.site)
