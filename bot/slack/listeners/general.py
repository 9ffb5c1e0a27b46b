"""Help, starting afresh, a channel's default, and the way to the web chat."""

from bot.slack.asking.conversation import direct_key
from bot.slack.asking.jobs import place_of
from bot.slack.directory import is_direct
from bot.slack.listeners.routes import Routes, is_one_word
from bot.slack.listeners.sending import described, joined_channel
from bot.slack.views.home import help_page
from bot.slack.views.kit import Page, actions, link
from bot.slack.visit import Visit
from council_core.errors import BadInput
from council_core.roster.choice import Choice, handle_of
from council_core.roster.conversations import channel_scope
from council_core.tokens import SIGN_IN_MINUTES

routes = Routes()


@routes.verb("help")
async def show_help(visit: Visit) -> None:
    await visit.show(help_page(visit.workspace.installation.bot_name))


@routes.verb("new")
async def start_afresh(visit: Visit) -> None:
    if not is_direct(visit.channel or ""):
        raise BadInput(
            "In a channel, each thread is a conversation. Start another to begin afresh."
        )
    await visit.services.conversations.start_over(direct_key(visit.slack_id))
    await visit.show(Page.saying("Started a new conversation. Earlier messages are left out."))


@routes.verb("default", "[NAME | agent:HANDLE | off]", fits=is_one_word)
async def channel_default(visit: Visit, *words: str) -> None:
    if not visit.channel or is_direct(visit.channel):
        raise BadInput('Only a channel has a default. For your DM, use "pick".')
    channel, conversations = (
        await joined_channel(visit, visit.channel),
        visit.services.conversations,
    )
    place, label, name = place_of(channel.id), f"#{channel.name}", " ".join(words)
    choice = visit.choice
    if not name and choice == Choice():
        choice = await conversations.pick_of(channel_scope(place))
        await visit.show(Page.saying(f"{label} uses {await described(visit, choice)}."))
        return
    if name and name.casefold() != "off":
        named = {"agent": handle} if (handle := handle_of(name)) else {"council": name}
        choice = Choice.model_validate(choice.model_dump() | named)
    choice = await conversations.set_channel_default(visit.person, place, label, choice)
    await visit.show(Page.saying(f"{label} now uses {await described(visit, choice)}."))


@routes.verb("web")
async def web_link(visit: Visit) -> None:
    url = await visit.services.tokens.sign_in_link(visit.person, visit.workspace.site)
    text = f"This signs you in to the web chat. It works once, within {SIGN_IN_MINUTES} minutes."
    await visit.show(Page.saying(text, actions(link("Open the web chat", url))))
