"""Managing collections and their documents."""

from bot.slack.asking.jobs import DOOR, Ingestion
from bot.slack.listeners.audience import audience_of, entered_audience
from bot.slack.listeners.routes import Routes
from bot.slack.views import knowledge as views
from bot.slack.views.kit import Page, actions, command
from bot.slack.views.presets import NAME
from bot.slack.visit import Visit
from council_core.access import may_manage, require_owner
from council_core.store import new_id
from council_core.store.columns import Json
from council_core.store.tables import Collection
from council_core.wording import counted

routes = Routes()


@routes.verb("knowledge")
@routes.verb("knowledge list")
async def list_collections(visit: Visit) -> None:
    collections = visit.services.knowledge.collections
    open_ones = await collections.open_to(visit.person)
    counts = await collections.counts(each.id for each in open_ones)
    await visit.show(views.listing(open_ones, counts, visit.page))


@routes.verb("knowledge show", "COLLECTION")
async def show(visit: Visit, name: str) -> None:
    await visit.show(await _contents(visit, name))


@routes.verb("knowledge create", "[COLLECTION]")
async def create(visit: Visit, name: str = "") -> None:
    await visit.show(await _created(visit, name) if name else views.collection_form())


@routes.form(views.Form.COLLECTION)
async def create_entered(visit: Visit) -> Page:
    return await _created(visit, visit.entered(NAME))


@routes.verb("knowledge add", "COLLECTION")
async def add(visit: Visit, name: str) -> None:
    collection = await _managed(visit, name)
    await visit.show(
        await _adding(visit, collection, visit.files)
        if visit.files
        else views.upload_form(collection)
    )


@routes.form(views.Form.UPLOAD)
async def add_entered(visit: Visit) -> Page:
    return await _adding(
        visit, await _managed(visit, visit.state["name"]), visit.entered(views.FILES)
    )


@routes.verb("knowledge remove", "COLLECTION DOCUMENT")
async def remove(visit: Visit, name: str, document: str) -> None:
    removed = await visit.services.knowledge.collections.remove_document(
        visit.person, name, document
    )
    await visit.show(await _contents(visit, name, f"Removed {removed.name}."))


@routes.verb("knowledge audience", "COLLECTION")
async def edit_audience(visit: Visit, name: str) -> None:
    collection = await _managed(visit, name)
    await visit.show(views.readers_form(collection, await audience_of(visit, collection)))


@routes.form(views.Form.READERS)
async def save_audience(visit: Visit) -> Page:
    name, collections = visit.state["name"], visit.services.knowledge.collections
    before = await audience_of(visit, await _managed(visit, name))
    audience, owner = await entered_audience(visit, before)
    await collections.set_audience(visit.person, name, audience)
    if owner is None:
        return await _contents(visit, name, "Saved.")
    await collections.hand_over(visit.person, name, owner)
    return Page.saying(f'"{name}" now belongs to {owner.name}.')


@routes.verb("knowledge delete", "COLLECTION")
async def delete(visit: Visit, name: str, confirmation: str = "") -> None:
    collection = await _managed(visit, name)
    if confirmation != "confirm":
        text = f'Delete "{collection.name}" and its documents? This cannot be undone.'
        sure = command("Delete", "knowledge", "delete", collection.name, "confirm", style="danger")
        await visit.show(Page.saying(text, actions(sure)))
        return
    await visit.services.knowledge.collections.delete(visit.person, name)
    await visit.show(Page.saying(f'Deleted "{collection.name}".'))


async def _created(visit: Visit, name: str) -> Page:
    collection = await visit.services.knowledge.collections.create(visit.person, name)
    return await _contents(visit, collection.name, f'Created "{collection.name}".')


async def _adding(visit: Visit, collection: Collection, files: list[Json]) -> Page:
    job = Ingestion(user=visit.slack_id, collection=collection.name, files=files)
    await visit.workspace.desk.accept(f"{DOOR}:{new_id()}", job)
    text = f"Adding {counted(len(files), 'file')}. You get a DM when that is done."
    return Page.saying(text, actions(command("Show it", "knowledge", "show", collection.name)))


async def _managed(visit: Visit, name: str) -> Collection:
    collection = await visit.services.knowledge.collections.require(visit.person, name)
    require_owner(visit.person, collection.owner_id, "change a collection")
    return collection


async def _contents(visit: Visit, name: str, news: str = "") -> Page:
    collections = visit.services.knowledge.collections
    collection = await collections.require(visit.person, name)
    return views.contents(
        collection,
        await audience_of(visit, collection),
        await collections.documents(visit.person, name),
        visit.page,
        can_manage=may_manage(visit.person, collection.owner_id),
        news=news,
    )
