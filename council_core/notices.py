"""An outbox. A notice is stored with the change that causes it, and kept until it is sent."""

from collections.abc import Iterable
from datetime import timedelta

from sqlmodel import col, delete, select

from council_core.store import Database, Session, now
from council_core.store.tables import Notice

_FIRST_PAUSE = timedelta(seconds=15)
_LONGEST_PAUSE = timedelta(hours=1)


def notify(session: Session, recipient_id: str, text: str, **offer: str) -> None:
    """`offer` names what a door can offer to do about it, such as the preset to repair."""
    session.add(Notice(recipient_id=recipient_id, text=text, offer=offer, due_at=now()))


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def take(self) -> Notice | None:
        """The oldest that is due. It falls due again, ever later, until it is marked as sent."""
        due = select(Notice).where(Notice.due_at <= now()).order_by(col(Notice.id)).limit(1)
        async with self._db.read() as session:
            if (await session.exec(due)).first() is None:
                return None
        async with self._db.write(lock="notices") as session:
            if notice := (await session.exec(due)).first():
                pause = min(_FIRST_PAUSE * 2 ** min(notice.tries, 10), _LONGEST_PAUSE)
                notice.due_at, notice.tries = now() + pause, notice.tries + 1
            return notice

    async def sent(self, notice: Notice, *, pass_on_to: Iterable[str] = ()) -> None:
        """Copies that are passed on are sent, and tried again, each on its own."""
        async with self._db.write() as session:
            removed = await session.exec(delete(Notice).where(col(Notice.id) == notice.id))
            for recipient_id in pass_on_to if removed.rowcount else ():
                notify(session, recipient_id, notice.text, **notice.offer)
