"""Which waiting runs may start, and where the others stand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from council_core.runs.snapshot import State
from council_core.settings.config import Limits


class OpenRun(NamedTuple):
    id: str
    asker_id: str
    conversation_id: str
    state: str
    queue_place: int | None = None


@dataclass(frozen=True)
class Turns:
    start: list[str]
    places: dict[str, int | None]
    """For each run that has to wait. None if it waits for an answer in its own conversation."""


def take_turns(runs: Sequence[OpenRun], limits: Limits) -> Turns:
    """`runs` come oldest first. Everyone's first question goes before anyone's second."""
    running = [run for run in runs if run.state == State.RUNNING]
    busy_conversations = {run.conversation_id for run in running}
    claimed = Counter(run.asker_id for run in running)
    turns, line = Turns([], {}), []
    for run in runs:
        if run.state == State.RUNNING:
            continue
        if run.conversation_id in busy_conversations:
            turns.places[run.id] = None
            continue
        busy_conversations.add(run.conversation_id)
        line.append((claimed[run.asker_id], run))
        claimed[run.asker_id] += 1

    free, place = limits.runs - len(running), 0
    for ahead, run in sorted(line, key=lambda each: each[0]):
        if len(turns.start) < free and ahead < limits.runs_per_person:
            turns.start.append(run.id)
        else:
            turns.places[run.id] = place = place + 1
    return turns
