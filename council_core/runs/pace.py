"""How long each model is usually silent, and so when a silence means that a call has stalled."""

import math
import statistics
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlmodel import col

from council_core.store import Session, select_as
from council_core.store.tables import Attempt

ANSWERED = "answered"
OUTRUN = "outrun"

_REMEMBERED_CALLS = 200
_FEWEST_CALLS = 8
_SHORTEST_WAIT_SECONDS = 2.0
_SILENT_THINKER_SECONDS = 30
_MOST_WASTED_SHARE = 0.025
_MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True)
class Patience:
    """Seconds of silence to bear before a second attempt is raced against the first."""

    at_first: float = math.inf
    midway: float = math.inf


class Timing(NamedTuple):
    model: str
    thinking: str
    prompt_tokens: int
    outcome: str | None
    is_hedge: bool
    first_token_seconds: float | None
    longest_silence_seconds: float


class Pace:
    def __init__(self) -> None:
        self._samples: dict[tuple[str, str, int], deque[Timing]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED_CALLS)
        )
        self._recalled: set[str] = set()

    async def recall(self, session: Session, models: set[str]) -> None:
        """Reads each model's stored calls, the first time that it is about to be used."""
        for model in models - self._recalled:
            self._recalled.add(model)
            calls = select_as(Timing, Attempt).where(col(Attempt.model) == model)
            newest = calls.order_by(col(Attempt.started_at).desc()).limit(3 * _REMEMBERED_CALLS)
            for row in reversed((await session.exec(newest)).all()):
                self.learn(Timing(*row))

    def learn(self, call: Timing | Attempt) -> None:
        """A call that was outrun says nothing of how long a healthy one takes."""
        if call.outcome == ANSWERED or (call.outcome == OUTRUN and call.is_hedge):
            timing = Timing(*(getattr(call, name) for name in Timing._fields))
            self._samples[_kind(call.model, call.thinking, call.prompt_tokens)].append(timing)

    def patience(self, model: str, thinking: str, prompt_tokens: int) -> Patience:
        """Endless until enough is known, and while racing this model has been a waste."""
        samples = self._samples[_kind(model, thinking, prompt_tokens)]
        answered = [sample for sample in samples if sample.outcome == ANSWERED]
        wasted = len(samples) - len(answered)
        if len(answered) < _FEWEST_CALLS or wasted > max(_MOST_WASTED_SHARE * len(samples), 1):
            return Patience()
        return Patience(
            at_first=_unusually_long([sample.first_token_seconds or 0 for sample in answered]),
            midway=_unusually_long([sample.longest_silence_seconds for sample in answered]),
        )


def _kind(model: str, thinking: str, prompt_tokens: int) -> tuple[str, str, int]:
    """A long prompt is slow to read, so it is compared only with others of about its size."""
    return model, thinking, sum(prompt_tokens > size for size in (8_000, 32_000, 100_000))


def _unusually_long(seconds: Sequence[float]) -> float:
    """Latencies are about log-normal. Medians keep past stalls from stretching the estimate."""
    logs = sorted(math.log(max(each, 0.001)) for each in seconds)
    middle = statistics.median(logs)
    if math.exp(middle) > _SILENT_THINKER_SECONDS:
        return math.inf
    sigma = _MAD_TO_SIGMA * statistics.median(abs(each - middle) for each in logs)
    slow_but_common = math.exp(logs[int(0.85 * (len(logs) - 1))])
    return max(math.exp(middle + 2.5 * sigma), 1.5 * slow_but_common, _SHORTEST_WAIT_SECONDS)
