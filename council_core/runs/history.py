"""What was said before a question."""

from datetime import datetime

from sqlmodel import col, select

from council_core.deliberation.citations import drop_unknown
from council_core.deliberation.seats import Turn
from council_core.models.calls import estimate_tokens
from council_core.runs.request import Request
from council_core.runs.snapshot import State
from council_core.store import Session
from council_core.store.tables import Person, Run

COUNCIL = "Council"

# More than any depth's cap holds, short of one-line questions with one-line answers.
_MOST_RUNS = 1000


async def history_of(
    session: Session, request: Request, asked_at: datetime, most_tokens: int
) -> tuple[Turn, ...]:
    """Oldest first. It runs one turn past `most_tokens`, so that fitting sees that it was cut."""
    earlier = (
        select(Run.created_at, Person.name, Run.question, Run.answer)
        .join(Person)
        .where(Run.conversation_id == request.conversation_id, Run.created_at < asked_at)
        .where(Run.state != State.REFUSED)
        .order_by(col(Run.created_at).desc())
        .limit(_MOST_RUNS)
    )
    said = [(remark.at, [Turn(remark.author, remark.text)]) for remark in request.remarks]
    for at, asker, question, answer in await session.exec(earlier):
        said.append((at, [Turn(asker, question), *[Turn(COUNCIL, answer)] * bool(answer)]))

    kept: list[Turn] = []
    for _, turns in sorted(said, key=lambda each: each[0], reverse=True):
        for turn in reversed(turns):
            if most_tokens >= 0:
                kept.append(turn)
                most_tokens -= estimate_tokens(turn.text)
    return tuple(reversed(kept))


def for_history(answer: str, has_sources: bool) -> str:
    """The next run numbers its passages anew, so these numbers would point at the wrong ones."""
    return drop_unknown(answer, ()) if has_sources else answer
