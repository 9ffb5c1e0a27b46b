"""The running totals beside the ledger. Every call moves them, so the statements are built once."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Insert, Table, bindparam, case, func
from sqlmodel import delete, insert, select, update

from council_core.store import Database, Session, table_of
from council_core.store.tables import Charge, Grant, Hold, Month, Tally


def month_of(at: datetime) -> str:
    return f"{at:%Y-%m}"


def total(column: Any, *conditions: ColumnElement[bool]) -> ColumnElement[int]:
    return select(func.coalesce(func.sum(column), 0)).where(*conditions).scalar_subquery()


_GRANT, _HOLD, _MONTH, _TALLY = table_of(Grant), table_of(Hold), table_of(Month), table_of(Tally)
_OF_RUN = _HOLD.c.run_id == bindparam("run")
_LEFT = _HOLD.c.amount - bindparam("used")

_RECORD = insert(table_of(Charge))
_HELD = select(_HOLD.c.amount).where(_OF_RUN)
_USE_HOLD = update(_HOLD).where(_OF_RUN).values(amount=case((_LEFT > 0, _LEFT), else_=0))
_RELEASE = delete(_HOLD).where(_OF_RUN)
_ACCOUNT = select(
    total(_GRANT.c.amount),
    total(_MONTH.c.spent, _MONTH.c.month == bindparam("month")),
    total(_HOLD.c.amount),
)


class Totals:
    def __init__(self, db: Database, allowance: int) -> None:
        def adding(table: Table, column: str, **also: int) -> Insert:
            new = db.insert(table)
            summed = {column: table.c[column] + new.excluded[column]}
            return new.on_conflict_do_update(index_elements=table.primary_key, set_=summed | also)

        self._add_to_hold = adding(_HOLD, "amount")
        self._add_to_tally = adding(_TALLY, "spent")
        self._add_to_month = adding(_MONTH, "spent", allowance=allowance)
        self._allowance = allowance

    async def granted_spent_held(self, session: Session, month: str) -> list[int]:
        return list(map(int, (await session.exec(_ACCOUNT, params={"month": month})).one()))

    async def held_by(self, session: Session, run_id: str) -> int:
        return await session.scalar(_HELD, {"run": run_id}) or 0

    async def add_to_hold(self, session: Session, run_id: str, person_id: str, amount: int) -> None:
        hold = {"run_id": run_id, "person_id": person_id, "amount": amount}
        await session.exec(self._add_to_hold, params=hold)

    async def release(self, session: Session, run_id: str) -> None:
        await session.exec(_RELEASE, params={"run": run_id})

    async def charge(self, session: Session, charge: Charge, period: str) -> None:
        await session.exec(_RECORD, params=charge.model_dump())
        if not (amount := charge.amount):
            return
        tally = {"person_id": charge.person_id, "period": period, "spent": amount}
        month = {"month": month_of(charge.at), "allowance": self._allowance, "spent": amount}
        await session.exec(_USE_HOLD, params={"run": charge.run_id, "used": amount})
        await session.exec(self._add_to_tally, params=tally)
        await session.exec(self._add_to_month, params=month)
