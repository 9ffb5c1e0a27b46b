"""Holds and charges. Each joins the caller's transaction, so that it stands or falls with it."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func
from sqlmodel import col, delete, select

from council_core.access import ADMINS_ID, log_change, require_admin
from council_core.credits.amounts import in_words, to_amount, to_credits
from council_core.errors import BadInput, TooFewCredits
from council_core.notices import notify
from council_core.settings.config import Credits
from council_core.store import Database, Session, now
from council_core.store.tables import Charge, Grant, Hold, Month, Person, Tally

_LARGEST_GRANT = 100_000_000


@dataclass(frozen=True)
class Payer:
    """Whose spending a run counts toward, and their own limit, if any."""

    person_id: str
    cap: int | None = None
    daily: bool = False

    def period(self, at: datetime) -> str:
        return f"{at:%Y-%m-%d}" if self.daily else month_of(at)


@dataclass(frozen=True)
class Account:
    allowance: int
    granted: int
    """What was left of all grants when the month began, and what was granted since."""
    spent: int
    held: int

    @property
    def balance(self) -> int:
        return self.allowance + self.granted - self.spent

    @property
    def free(self) -> int:
        return self.balance - self.held

    @property
    def warning_percent(self) -> int:
        budget = self.allowance + self.granted
        return next(level for level in (100, 80, 0) if self.spent * 100 >= budget * level)


def month_of(at: datetime) -> str:
    return f"{at:%Y-%m}"


class Ledger:
    def __init__(self, db: Database, config: Credits) -> None:
        self._db, self._config = db, config

    def payer(self, person_id: str) -> Payer:
        cap = self._config.per_person
        return Payer(person_id, None if cap is None or person_id == ADMINS_ID else to_amount(cap))

    async def account(self) -> Account:
        async with self._db.read() as session:
            return await self._account(session)

    async def grant(self, actor: Person, credits: float) -> Account:
        """A grant is used after each month's allowance, and what remains of it carries over."""
        require_admin(actor, "grant credits")
        if not 0 < credits <= _LARGEST_GRANT:
            raise BadInput(f"Grant more than 0 and at most {_LARGEST_GRANT:,} credits.")
        async with self._db.write(lock="credits") as session:
            session.add(Grant(granted_by=actor.id, amount=to_amount(credits)))
            log_change(session, actor, f"granted {in_words(credits)}")
            account = await self._account(session)
            month = await self._month(session, now())
            month.warned_percent = min(month.warned_percent, account.warning_percent)
            return account

    async def hold(
        self, session: Session, run_id: str, payer: Payer, amount: int
    ) -> TooFewCredits | None:
        """Raises the run's hold to `amount`, or says why it cannot.

        The refusal is returned, not raised, so that the admins' notice of it is committed.
        """
        await self._db.lock(session, "credits")
        hold = await session.get(Hold, run_id) or Hold(run_id=run_id, person_id=payer.person_id)
        if amount <= hold.amount:
            return None
        account = await self._account(session)
        if amount - hold.amount > account.free:
            if amount > account.balance:
                await self._warn(session, account, 100)
            return _refusal(amount, account.free + hold.amount, account.held - hold.amount)
        if payer.cap is not None:
            left = payer.cap - await _committed(session, payer) + hold.amount
            if amount > left:
                return _over_cap(amount, left, payer.cap)
        hold.amount = amount
        session.add(hold)
        return None

    async def charge(self, session: Session, payer: Payer, charge: Charge) -> None:
        await self._db.lock(session, "credits")
        session.add(charge)
        if not charge.amount:
            return
        if hold := await session.get(Hold, charge.run_id):
            hold.amount = max(hold.amount - charge.amount, 0)
        tally = Tally(person_id=payer.person_id, period=payer.period(charge.at))
        tally = await session.get(Tally, (tally.person_id, tally.period)) or tally
        tally.spent += charge.amount
        session.add(tally)
        (await self._month(session, charge.at)).spent += charge.amount

    async def release(self, session: Session, run_id: str) -> None:
        await self._db.lock(session, "credits")
        await session.exec(delete(Hold).where(col(Hold.run_id) == run_id))
        account = await self._account(session)
        if account.spent and account.warning_percent:
            await self._warn(session, account, account.warning_percent)

    async def _account(self, session: Session) -> Account:
        month = month_of(now())
        overspent = col(Month.spent) - Month.allowance
        totals = select(
            _total(col(Grant.amount)),
            _total(overspent, col(Month.month) < month, overspent > 0),
            _total(col(Month.spent), col(Month.month) == month),
            _total(col(Hold.amount)),
        )
        granted, used_before, spent, held = map(int, (await session.exec(totals)).one())
        return Account(to_amount(self._config.monthly), max(granted - used_before, 0), spent, held)

    async def _month(self, session: Session, at: datetime) -> Month:
        month = await session.get(Month, month_of(at)) or Month(month=month_of(at))
        month.allowance = to_amount(self._config.monthly)
        session.add(month)
        return month

    async def _warn(self, session: Session, account: Account, percent: int) -> None:
        month = await self._month(session, now())
        if percent <= month.warned_percent:
            return
        month.warned_percent = percent
        state = "80% of this month's credits are used"
        if percent == 100:
            state = "This month's credits are used up, so questions are being refused"
        left = _words(max(account.balance, 0))
        notify(session, ADMINS_ID, f"{state}: {left} left. Add more with /council credits grant.")


def _total(
    column: ColumnElement[int] | object, *conditions: ColumnElement[bool]
) -> ColumnElement[int]:
    return select(func.coalesce(func.sum(column), 0)).where(*conditions).scalar_subquery()


async def _committed(session: Session, payer: Payer) -> int:
    """What the payer has spent in this period, and has on hold."""
    this_period = (
        col(Tally.person_id) == payer.person_id,
        col(Tally.period) == payer.period(now()),
    )
    spent = _total(col(Tally.spent), *this_period)
    held = _total(col(Hold.amount), col(Hold.person_id) == payer.person_id)
    return int((await session.exec(select(spent + held))).one())


def _refusal(needed: int, left: int, held_by_others: int) -> TooFewCredits:
    remedy = "Try a lower depth or fewer members, or ask an admin to grant more."
    if left + held_by_others >= needed:
        remedy = f"Other runs hold {_words(held_by_others)}; try again when they finish."
    return TooFewCredits(
        f"This needs {_words(needed)} on hold, and the workspace has "
        f"{_words(max(left, 0))} left. {remedy}"
    )


def _over_cap(needed: int, left: int, cap: int) -> TooFewCredits:
    return TooFewCredits(
        f"This needs {_words(needed)} on hold, and you have {_words(max(left, 0))} left of your "
        f"own limit of {_words(cap)}."
    )


def _words(amount: int) -> str:
    return in_words(to_credits(amount))
