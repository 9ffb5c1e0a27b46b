"""Makes a deliberation's calls: on the clock, within the hold, and on the record."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from functools import partial

from council_core.credits.ledger import Ledger
from council_core.credits.refusals import Shortfall
from council_core.deliberation.calling import Call, Outcome, Phase
from council_core.errors import TooFewCredits
from council_core.models.calls import Cause, Failure, ModelError
from council_core.models.model import Model
from council_core.models.providers import Providers
from council_core.names import storable
from council_core.runs import metrics
from council_core.runs.budget import SPARED_HOLDS, Round, stated_hold
from council_core.runs.claim import Claim
from council_core.runs.journal import INTERRUPTED, Journal
from council_core.runs.pace import ANSWERED, OUTRUN, Pace
from council_core.runs.plan import Plan
from council_core.runs.race import Race, Runner
from council_core.runs.snapshot import AccessChanged
from council_core.store import Database, Session
from council_core.store.tables import Attempt
from council_core.tasks import cut_short_by

_SKIPPED = Failure(Cause.SKIPPED, "had not finished when the answer was called for")
_CUT_FOR_CREDITS = Failure(
    Cause.TOKEN_LIMIT,
    "its reply ran past what the credits left could pay for",
    "Use a lower depth, or ask an admin to grant more credits.",
)


@dataclass
class Lines:
    """What the calls of all runs in a process share."""

    db: Database
    ledger: Ledger
    providers: Providers
    calls_per_provider: int
    on_unknown_model: Callable[[Model], object]
    pace: Pace = field(default_factory=Pace)
    closing: bool = False
    """Set when the process is stopping: open calls may finish, and no new one begins."""

    def __post_init__(self) -> None:
        self._slots: dict[tuple[str, str | None], asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(self.calls_per_provider)
        )

    def slot(self, model: Model) -> asyncio.Semaphore:
        return self._slots[model.provider, model.base_url]


class HandedOver(Exception):
    """The process is stopping, so the next call is left to whoever resumes the run."""


class Attempts:
    def __init__(
        self,
        lines: Lines,
        claim: Claim,
        plan: Plan,
        journal: Journal,
        still_allowed: Callable[[Session], Awaitable[bool]],
    ) -> None:
        self.unaffordable: TooFewCredits | None = None
        """Set if even the seats' first answers could not be paid for."""
        self._lines, self._claim, self._plan, self._journal = lines, claim, plan, journal
        self._still_allowed = still_allowed
        self._open: dict[Runner, tuple[Attempt, int]] = {}
        """Each open call's row, and the most that it can cost."""
        self._cramped: set[str] = set()
        """The seats that a lowered token limit has cut off. They need more, spare or not."""

    async def call(self, call: Call) -> Outcome:
        if replayed := self._journal.replay(call):
            return replayed
        if call.skip and call.skip.is_set():
            return Outcome(failure=_SKIPPED)
        tempo = self._lines.pace.tempo(call.seat.model.name, call.thinking, call.prompt.tokens)
        race = Race(partial(self._attempt, call), tempo, call.on_text)
        outcome = None
        try:
            outcome = await self._on_the_clock(call, race)
        finally:
            await self._close(race, outcome)
        if outcome.failure and outcome.failure.cause is Cause.UNKNOWN_MODEL:
            self._lines.on_unknown_model(call.seat.model)
        return outcome

    async def _on_the_clock(self, call: Call, race: Race) -> Outcome:
        started = time.monotonic()
        try:
            async with cut_short_by(call.skip), self._lines.slot(call.seat.model):
                if self._lines.closing:
                    raise HandedOver
                started = time.monotonic()
                async with asyncio.timeout(call.seconds):
                    await asyncio.sleep(call.delay)
                    await race.run()
            failure = race.leader.failure
        except TimeoutError:
            failure = _SKIPPED if call.skip and call.skip.is_set() else self._timed_out(call)
        return Outcome(storable(race.leader.reply.text), failure, time.monotonic() - started)

    async def _attempt(self, call: Call, runner: Runner, on_text: Callable[[], None]) -> None:
        attempt = self._journal.new_attempt(call, is_hedge=runner.is_hedge)
        model = await self._lines.db.insist(partial(self._begin, call, runner, attempt))
        if isinstance(model, Shortfall):
            if not (self._open or self._journal.amounts):
                self.unaffordable = model
            raise ModelError(Failure(Cause.NO_CREDITS, "too few credits were left", str(model)))
        runner.started_at = time.monotonic()
        try:
            await self._lines.providers.complete(
                model,
                call.prompt,
                thinking=call.thinking,
                reply=runner.reply,
                on_text=on_text,
                cache_through=self._shared_prefix(call),
            )
        except ModelError as error:
            if error.failure.cause is not Cause.TOKEN_LIMIT or model == call.seat.model:
                raise
            self._cramped.add(call.seat.id)
            raise ModelError(_CUT_FOR_CREDITS) from None

    async def _begin(
        self, call: Call, runner: Runner, attempt: Attempt, session: Session
    ) -> Model | Shortfall:
        """Stores the attempt, and returns its model with a token limit that the hold covers."""
        await self._claim.write(session)
        plan = self._plan
        others = sum(most for each, (_, most) in self._open.items() if each is not runner)
        round_ = Round(
            call.seat.model, call.peers, attempt.prompt_tokens, others, plan.dollars_per_credit
        )
        spare = 0 if call.seat.id in self._cramped else SPARED_HOLDS * stated_hold(plan)
        held = await self._lines.ledger.cover(
            session, attempt.run_id, plan.payer, least=round_.least, most=round_.most, spare=spare
        )
        if isinstance(held, Shortfall):
            return held
        model = round_.model_within(held)
        await self._lines.db.insert_new(session, attempt)
        self._open[runner] = (attempt, round_.ceiling(model))
        return model

    async def _close(self, race: Race, outcome: Outcome | None) -> None:
        """With no outcome, the call was interrupted, and a recovery makes it again."""
        closed = [
            (_completed(self._open[runner][0], runner, race, outcome), runner.reply.usage)
            for runner in race.runners
            if runner in self._open
        ]
        if not closed:
            return

        async def record(session: Session) -> bool:
            await self._claim.write(session, **({"idle_recoveries": 0} if outcome else {}))
            for attempt, usage in closed:
                await self._journal.close(session, attempt, usage)
            return await self._still_allowed(session)

        allowed = await self._lines.db.insist(record)
        for runner in race.runners:
            self._open.pop(runner, None)
        for attempt, _ in closed:
            self._journal.count(attempt)
            self._lines.pace.learn(attempt)
            metrics.count_call(attempt)
        if outcome and not allowed:
            raise AccessChanged

    def _shared_prefix(self, call: Call) -> int | None:
        """A seat's opening message comes again in its debate turn."""
        return 0 if call.peers or call.phase is Phase.DEBATE else None

    def _timed_out(self, call: Call) -> Failure:
        depth = self._plan.depth
        allowed = {Phase.SEATS: depth.seat_seconds, Phase.DEBATE: depth.debate_seconds}
        seconds = allowed.get(call.phase, depth.merge_seconds)
        advice = "Ask again, or allow more time with a greater depth."
        return Failure(Cause.TIMED_OUT, f"timed out after {seconds:g} s", advice)


def _completed(attempt: Attempt, runner: Runner, race: Race, outcome: Outcome | None) -> Attempt:
    if runner is not race.leader:
        attempt.outcome = OUTRUN
    elif outcome is None:
        attempt.outcome = INTERRUPTED
    else:
        attempt.text = outcome.text
        attempt.outcome = outcome.failure.cause if outcome.failure else ANSWERED
        attempt.failure = asdict(outcome.failure) if outcome.failure else {}
    attempt.first_token_seconds = runner.reply.first_token_seconds
    attempt.longest_silence_seconds = runner.reply.longest_silence_seconds
    attempt.output_tokens = runner.reply.usage.output_tokens
    attempt.seconds = (runner.ended_at or time.monotonic()) - runner.started_at
    return attempt
