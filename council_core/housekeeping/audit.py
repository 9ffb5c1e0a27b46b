"""Who changed what."""

from datetime import datetime

from pydantic import BaseModel
from sqlmodel import col, select

from council_core.access import require_admin
from council_core.store import Database
from council_core.store.tables import AuditEntry, Person


class Change(BaseModel):
    at: datetime
    by: str
    change: str


async def latest_changes(db: Database, viewer: Person, limit: int) -> list[Change]:
    """Oldest first."""
    require_admin(viewer, "read the log of changes")
    query = select(AuditEntry.at, Person.name, AuditEntry.change).join(Person)
    async with db.read() as session:
        newest = await session.exec(query.order_by(col(AuditEntry.id).desc()).limit(limit))
        return [Change(at=at, by=by, change=change) for at, by, change in newest][::-1]
