"""Between an audience and the fields that show it."""

from bot.slack.views.audience import EVERYONE, Named, Part
from bot.slack.views.fields import Menu
from bot.slack.visit import Visit, blame
from council_core.access import Audience, require_member
from council_core.store.tables import Agent, Collection, Person


async def audience_of(visit: Visit, thing: Agent | Collection) -> Named:
    audience = Audience(**thing.audience)
    people = await visit.services.people.by_id([thing.owner_id, *audience.people])
    listed = sorted((people[id_] for id_ in audience.people if id_ in people), key=lambda p: p.name)
    return Named(audience, people[thing.owner_id], listed, visit.workspace.directory.group_handles)


async def entered_audience(visit: Visit, before: Named) -> tuple[Audience, Person | None]:
    """With the new owner, if there is one."""
    directory = visit.workspace.directory
    people = [await directory.person(slack_id) for slack_id in visit.entered(Part.PEOPLE) or ()]
    people += [each for each in before.people if not each.slack_id]  # the form cannot show them
    audience = Audience(
        everyone=visit.entered(Part.REACH) == EVERYONE,
        people=frozenset(each.id for each in people),
        groups=frozenset(visit.entered(Menu.GROUPS) or ()),
        channels=frozenset(visit.entered(Part.CHANNELS) or ()),
    )
    if visit.entered(Part.OWNER) in (None, before.owner.slack_id):
        return audience, None
    with blame(Part.OWNER):
        require_member(owner := await directory.person(visit.entered(Part.OWNER)))
    return audience, owner
