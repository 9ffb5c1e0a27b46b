"""Which earlier answers a question may build on.

An answer holds what its agents knew, so it goes no further than they may. Nor does an answer that
was written from it: each run records the agents that it recalled, and counts them as its own.
"""

from dataclasses import dataclass

from sqlmodel import col, select

from council_core.access import Place
from council_core.roster.lineup import Lineup, Role
from council_core.roster.reach import Reach
from council_core.store import Session
from council_core.store.tables import Person, Run

# More than any depth's cap holds, short of one-line questions with one-line answers.
MOST_RUNS = 1000


@dataclass(frozen=True)
class Recall:
    barred_run_ids: frozenset[str] = frozenset()
    roles: frozenset[Role] = frozenset()
    """The agents behind the answers that are not barred."""


async def recall(
    session: Session, reach: Reach, conversation_id: str, asker: Person, place: Place
) -> Recall:
    if not reach.agents:
        return Recall()
    answered = (
        select(Run.id, Run.plan["lineup"])
        .where(Run.conversation_id == conversation_id, Run.answer != "")
        .order_by(col(Run.created_at).desc())
        .limit(MOST_RUNS)
    )
    behind = {id_: Lineup(**lineup).roles for id_, lineup in await session.exec(answered)}
    used = {role for roles in behind.values() for role in roles}
    allowed = {role for role in used if reach.allows(role, asker, place)}
    barred = frozenset(id_ for id_, roles in behind.items() if not roles <= allowed)
    return Recall(barred, frozenset(role for id_ in behind.keys() - barred for role in behind[id_]))
