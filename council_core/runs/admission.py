"""Turns a stored request into a plan, and checks later that its agents may still take part."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from council_core.access import Place
from council_core.credits.amounts import to_amount
from council_core.credits.ledger import Ledger, Payer
from council_core.deliberation.notes import listed
from council_core.knowledge import Knowledge
from council_core.models.catalog import Catalog
from council_core.roster.choosing import Chooser
from council_core.roster.lineup import Lineup
from council_core.roster.seating import Seating
from council_core.runs import attachments
from council_core.runs.evidence import Search
from council_core.runs.history import history_of
from council_core.runs.plan import Plan
from council_core.runs.request import Request
from council_core.settings import Config
from council_core.store import Database, Session, now
from council_core.store.tables import Person


@dataclass(frozen=True)
class Admission:
    db: Database
    config: Config
    catalog: Catalog
    ledger: Ledger
    knowledge: Knowledge

    async def lineup(self, session: Session, request: Request) -> Lineup:
        asker = await session.get_one(Person, request.asker_id)
        seating = await Seating.load(session, self.catalog)
        chooser = Chooser(session, seating, self.config, asker, request.place)
        return await chooser.lineup(request.choice, request.conversation_id)

    async def plan(self, request: Request, asked_at: datetime) -> Plan:
        async with self.db.read(brief=True) as session:
            lineup = await self.lineup(session, request)
            depth = self.config.depths[lineup.depth]
            history = await history_of(session, request, asked_at, depth.input_tokens)
            stored, too_old = await attachments.of_conversation(
                session, request.conversation_id, asked_at
            )
        search = Search(self.knowledge, request.question, history)
        evidence = await search.gather(lineup, stored, depth.input_tokens)
        notes = [*request.notes, *evidence.notes]
        if too_old:
            limit = attachments.MOST_IN_A_CONVERSATION
            notes.append(f"Only the newest {limit} attachments were read, not {listed(too_old)}.")
        payer = self.ledger.payer(request.asker_id)
        if request.daily_cap is not None:
            payer = Payer(request.asker_id, to_amount(request.daily_cap), daily=True)
        return Plan(
            lineup=lineup,
            depth=depth,
            history=history,
            evidence=evidence.model_copy(update={"notes": tuple(notes)}),
            payer=payer,
            dollars_per_credit=self.config.credits.dollars_per_credit,
            today=now().date(),
            seed=secrets.randbits(32),
        )

    async def still_allows(
        self, session: Session, lineup: Lineup, asker_id: str, place: Place
    ) -> bool:
        if not lineup.roles:
            return True
        asker = await session.get_one(Person, asker_id)
        seating = await Seating.load(session, self.catalog)
        return all(seating.allows(role, asker, place) for role in lineup.roles)
