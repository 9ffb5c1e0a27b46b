"""The buttons on a run's progress and card."""

from bot.slack.asking.conversation import conversation_at
from bot.slack.asking.jobs import message_of
from bot.slack.directory import is_direct
from bot.slack.listeners.routes import Routes
from bot.slack.views.card import member_page
from bot.slack.views.kit import Action, Message
from bot.slack.visit import Visit
from council_core.errors import NotAllowed, NotFound
from council_core.runs.markdown import transcript
from council_core.runs.records import NoSuchRun
from council_core.runs.service import Signal, Summary
from council_core.runs.snapshot import OPEN, Snapshot
from council_core.wording import counted

routes = Routes()

_MOST_OPEN_RUNS = 50


@routes.click(Action.STOP)
async def stop(visit: Visit, run_id: str) -> None:
    await visit.services.runs.signal(run_id, Signal.STOP, visit.person)


@routes.click(Action.ANSWER_NOW)
async def answer_now(visit: Visit, run_id: str) -> None:
    await visit.services.runs.signal(run_id, Signal.ANSWER_NOW, visit.person)
    if not any(member.initial for member in (await visit.services.runs.read(run_id)).members):
        await visit.say(Message.saying("No seat has finished yet. You get the first that does."))


@routes.verb("stop")
async def stop_mine(visit: Visit) -> None:
    """In a thread, those of its conversation. Outside one, all in the channel or DM."""
    place = (visit.slack_id, visit.channel, visit.thread_ts)
    here = await conversation_at(visit.workspace, *place) if visit.thread_ts else None
    mine = await visit.services.runs.asked_by(
        visit.person, limit=_MOST_OPEN_RUNS, conversation_id=here
    )
    if not (running := [r.id for r in mine if r.state in OPEN and _channel_of(r) == visit.channel]):
        raise NotFound("You have no question running here.")
    for run_id in running:
        await stop(visit, run_id)
    await visit.say(Message.saying(f"Stopped {counted(len(running), 'question')}."))


@routes.click(Action.MEMBER)
async def show_member(visit: Visit, value: str) -> None:
    run_id, member_id, page = value.split()
    run = await _readable(visit, run_id)
    member = next(each for each in run.members if each.id == member_id)
    await visit.show(member_page(run, member, int(page)))


@routes.click(Action.HELPFUL)
async def helpful(visit: Visit, run_id: str) -> None:
    await _rate(visit, run_id, helpful=True)


@routes.click(Action.UNHELPFUL)
async def unhelpful(visit: Visit, run_id: str) -> None:
    await _rate(visit, run_id, helpful=False)


@routes.click(Action.EXPORT)
async def export(visit: Visit, run_id: str) -> None:
    run = await _readable(visit, run_id)
    name = f"council-{run.created_at:%Y-%m-%d}-{run.id[:8]}.md"
    await visit.workspace.sender.upload(name, transcript(run), str(visit.channel), visit.thread_ts)


async def _rate(visit: Visit, run_id: str, *, helpful: bool) -> None:
    await _readable(visit, run_id)
    await visit.services.runs.rate(run_id, visit.person, helpful=helpful)
    await visit.say(Message.saying(f"Noted as {'helpful' if helpful else 'not helpful'}."))


async def _readable(visit: Visit, run_id: str) -> Snapshot:
    """For its asker, and for whoever can see where it was asked."""
    summary = await visit.services.runs.summary(run_id)
    if summary.asker_id != visit.person.id:
        channel = _channel_of(summary)
        if not channel or is_direct(channel):
            raise NoSuchRun
        # A click in the channel is proof. A modal can stay open after one has left.
        directory = visit.workspace.directory
        if visit.channel != channel and not await directory.can_see(visit.person, channel):
            raise NoSuchRun
    run = await visit.services.runs.read(run_id)
    if run.error and run.error.is_private:
        raise NotAllowed(run.error.message)
    return run


def _channel_of(run: Summary) -> str | None:
    message = message_of(run.idempotency_key)
    return message[0] if message else None
