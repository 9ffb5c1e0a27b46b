"""One claim on a run, from admission or recovery to settlement."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial

from council_core.credits.refusals import Shortfall
from council_core.deliberation.council import Deliberation
from council_core.deliberation.positions import Answer
from council_core.errors import CouncilError
from council_core.roster.conversations import remember
from council_core.runs import attachments, budget, metrics
from council_core.runs.admission import Admission
from council_core.runs.attempts import Attempts, HandedOver, Lines
from council_core.runs.claim import Claim, Superseded
from council_core.runs.describing import Describer
from council_core.runs.journal import Journal
from council_core.runs.plan import Plan
from council_core.runs.records import bare_snapshot, ending, request_of
from council_core.runs.snapshot import AccessChanged, Problem, Snapshot, State
from council_core.store import DatabaseAway, Session, now
from council_core.store.tables import Attempt, Run
from council_core.tasks import cut_short_by

log = logging.getLogger(__name__)

current_run_id: ContextVar[str | None] = ContextVar("current_run_id", default=None)

_MOST_IDLE_RECOVERIES = 3
_HOLD_RETRY_SECONDS = 1


class Broken(CouncilError):
    code = "internal"


class Execution:
    def __init__(
        self, run: Run, lines: Lines, admission: Admission, on_change: Callable[[], None]
    ) -> None:
        self.claim = Claim(run.id, run.epoch)
        self.is_saved = True
        self._run, self._request = run, request_of(run)
        self._lines, self._admission, self._on_change = lines, admission, on_change
        self._bare = bare_snapshot(run)
        self._describer: Describer | None = None
        self._attempts: Attempts | None = None
        self._stopped = asyncio.Event()
        self._hurried = False
        self.signal(stop=run.stop, answer_now=run.answer_now)

    def signal(self, *, stop: bool, answer_now: bool) -> None:
        if stop:
            self._stopped.set()
        self._hurried |= answer_now
        if self._hurried and self._describer:
            self._describer.deliberation.answer_now()

    def snapshot(self) -> Snapshot:
        return self._described(State.RUNNING)

    async def execute(self) -> None:
        """Settles the run, unless the process stops or the run becomes another's to finish."""
        current_run_id.set(self._run.id)
        try:
            await self._settle(await self._conclude())
        except (Superseded, DatabaseAway, HandedOver) as error:
            log.info("Left for another execution to finish: %r", error)

    async def _conclude(self) -> Snapshot:
        try:
            deliberation = await (self._recover() if self._run.plan else self._admit())
            async with cut_short_by(self._stopped):
                return self._described(State.ANSWERED, answer=await deliberation.run())
        except (Superseded, DatabaseAway, HandedOver):
            raise
        except AccessChanged:
            return self._described(State.FAILED).withheld()
        except CouncilError as error:
            if self._attempts and self._attempts.unaffordable:
                return self._described(State.REFUSED, error=self._attempts.unaffordable)
            return self._described(State.FAILED if self._attempts else State.REFUSED, error=error)
        except Exception:
            if self._stopped.is_set():
                return self._described(State.STOPPED)
            log.exception("The run broke")
            broken = Broken(f"Something went wrong in Council. Its log has run {self._run.id}.")
            return self._described(State.FAILED, error=broken)

    async def _admit(self) -> Deliberation:
        self._give_up_if_stuck()
        async with cut_short_by(self._stopped):
            plan = await self._admission.plan(self._request, self._run.created_at)
            await self._place_hold(plan)
        return await self._convene(plan, Journal(self._run.id, plan, self._lines.ledger))

    async def _place_hold(self, plan: Plan) -> None:
        """Waits for credits that other runs hold only for their worst case."""
        lineup, hold = plan.lineup, budget.stated_hold(plan)

        async def freeze(session: Session) -> tuple[Shortfall, bool] | None:
            await self.claim.write(session)
            if refusal := await self._lines.ledger.hold(session, self._run.id, plan.payer, hold):
                return refusal, await budget.only_extensions_stand_in_the_way(session, refusal)
            await self.claim.write(session, council=lineup.label, plan=plan.model_dump(mode="json"))
            await remember(session, self._run.conversation_id, lineup.remembered)
            return None

        while refused := await self._lines.db.insist(freeze):
            refusal, will_pass = refused
            if not will_pass:
                raise refusal
            await asyncio.sleep(_HOLD_RETRY_SECONDS)

    async def _recover(self) -> Deliberation:
        plan = Plan.model_validate(self._run.plan)
        journal = Journal(self._run.id, plan, self._lines.ledger)

        async def take_stock(session: Session) -> tuple[bool, Sequence[Attempt]]:
            await self.claim.write(session)
            return await self._still_allowed(plan, session), await journal.recover(session)

        allowed, attempts = await self._lines.db.insist(take_stock)
        journal.resume_from(attempts)
        log.info("Recovered, with %d stored calls", len(attempts))
        deliberation = await self._convene(plan, journal)
        if not allowed:
            raise AccessChanged
        self._give_up_if_stuck()
        return deliberation

    async def _convene(self, plan: Plan, journal: Journal) -> Deliberation:
        chairs, lead = plan.lineup.chairs, plan.lineup.lead
        models = [chair.model for chair in (*chairs, lead)]
        await self._lines.providers.prepare(models)
        async with self._lines.db.read() as session:
            images = await attachments.images(session, plan.evidence.pictures)
            await self._lines.pace.recall(
                session, {model.name for model in models}, plan.depth.thinking
            )
        still_allowed = partial(self._still_allowed, plan)
        self._attempts = Attempts(self._lines, self.claim, plan, journal, still_allowed)
        deliberation = Deliberation(
            plan.brief(self._run.question, images),
            [plan.seat(chair) for chair in chairs],
            plan.seat(lead),
            self._attempts.call,
            self._changed,
        )
        self._describer = Describer(plan, deliberation, journal)
        self.signal(stop=False, answer_now=self._hurried)
        self._changed()
        return deliberation

    async def _settle(self, final: Snapshot) -> None:
        async def settle(session: Session) -> None:
            await self.claim.write(session, **ending(final))
            await self._lines.ledger.release(session, self._run.id)

        await self._lines.db.insist(settle)
        metrics.count_run(final)
        log.info("Ended %s after %.1f s and %g credits", final.state, final.seconds, final.credits)

    def _described(
        self, state: State, *, answer: Answer | None = None, error: CouncilError | None = None
    ) -> Snapshot:
        seconds = round((now() - self._run.created_at).total_seconds(), 1)
        problem = Problem.of(error) if error else None
        bare = self._bare.model_copy(update={"state": state, "error": problem, "seconds": seconds})
        return self._describer.describe(bare, answer) if self._describer else bare

    async def _still_allowed(self, plan: Plan, session: Session) -> bool:
        asker_id, place = self._request.asker_id, self._request.place
        return await self._admission.still_allows(session, plan.lineup, asker_id, place)

    def _give_up_if_stuck(self) -> None:
        if self._run.attended and self._run.idle_recoveries:
            raise Broken("The command that asked this ended before the answer came.")
        if self._run.idle_recoveries > _MOST_IDLE_RECOVERIES:
            raise Broken(
                f"Council was restarted {_MOST_IDLE_RECOVERIES} times without getting further "
                "with this question, so it gave up. Please ask again."
            )

    def _changed(self) -> None:
        self.is_saved = False
        self._on_change()
