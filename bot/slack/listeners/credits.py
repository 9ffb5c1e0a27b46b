"""The balance, the spending, and grants."""

from collections.abc import Sequence

from bot.slack.listeners.routes import Routes
from bot.slack.views import reports
from bot.slack.views.kit import Page
from bot.slack.visit import Visit, number_in
from council_core.access import require_admin
from council_core.credits.amounts import in_words

routes = Routes()


async def _is_a_month(_: Visit, words: Sequence[str]) -> bool:
    return words[0][:4].isdigit()


@routes.verb("credits", "[YYYY-MM]", fits=_is_a_month)
async def statement(visit: Visit, month: str | None = None) -> None:
    await visit.show(await _page(visit, month))


@routes.verb("credits csv", "[YYYY-MM]")
async def export(visit: Visit, month: str | None = None) -> None:
    sheet = await visit.services.statements.as_csv(visit.person, month)
    direct = await visit.workspace.directory.direct_channel(visit.slack_id)
    await visit.workspace.sender.upload(
        f"council-credits-{month or 'now'}.csv", sheet, direct, None
    )
    await visit.say(Page.saying("The CSV file is in your DM with Council.").as_message())


@routes.verb("credits grant", "AMOUNT")
async def grant(visit: Visit, amount: str | None = None, *more: str) -> None:
    require_admin(visit.person, "grant credits")
    if amount is None:
        await visit.show(reports.grant_form())
    else:  # commas part a command's words, so "5,000" comes as two
        await visit.show(await _granted(visit, ",".join([amount, *more])))


@routes.form(reports.GRANT_FORM)
async def grant_entered(visit: Visit) -> Page:
    return await _granted(visit, visit.entered(reports.AMOUNT))


async def _granted(visit: Visit, typed: str) -> Page:
    credits = number_in(typed)
    await visit.services.ledger.grant(visit.person, credits)
    return await _page(visit, None, f"Granted {in_words(credits)}.")


async def _page(visit: Visit, month: str | None, news: str = "") -> Page:
    figures = await visit.services.statements.for_month(visit.person, month)
    return reports.credits(figures, is_admin=visit.person.is_admin, news=news)
