"""The right to execute a run. A newer claim raises the epoch, and so ends every older one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import col, update

from council_core.runs.snapshot import State
from council_core.store import Database, Session, now
from council_core.store.tables import Run

LEASE = timedelta(seconds=12)
RENEWAL_SECONDS = 3


class Superseded(Exception):
    """Another process has taken the work over, so this one may write and deliver nothing more."""


def lease_end() -> datetime:
    return now() + LEASE


@dataclass(frozen=True)
class Claim:
    run_id: str
    epoch: int

    async def write(self, session: Session, **values: Any) -> None:
        """Comes first in each transaction of an execution, and renews its lease."""
        if not await self.try_write(session, **values):
            raise Superseded

    async def try_write(self, session: Session, **values: Any) -> bool:
        still_ours = (
            col(Run.id) == self.run_id,
            col(Run.epoch) == self.epoch,
            col(Run.state) == State.RUNNING,
        )
        statement = update(Run).where(*still_ours).values({"lease_until": lease_end()} | values)
        options = {"synchronize_session": False}
        return bool((await session.exec(statement, execution_options=options)).rowcount)


async def claim(db: Database, run_id: str, *, own: bool = False) -> Run | None:
    """None if it is not due, or is leased. An attended run's first lease is its submitter's own."""
    async with db.write() as session:
        run = await session.get(Run, run_id, with_for_update=True)
        if run is None or run.state != State.RUNNING:
            return None
        if run.lease_until and not own:
            if run.lease_until > now():
                return None
            run.idle_recoveries += 1  # a clean hand-over leaves no lease behind
        run.epoch, run.lease_until = run.epoch + 1, lease_end()
        return run
