"""Shortlists by terms on PostgreSQL, with a GIN index."""

import math
from collections.abc import Collection, Sequence

from sqlalchemy import text

from council_core.knowledge.search.scoring import Matches, parsed_ids
from council_core.store import Database
from council_core.store.tables import Stock

_COMMON = 1000
"""Each match costs a visit to its row, so a term is not followed past this many."""

_IN_SCOPE = "document_id IN (SELECT id FROM document WHERE collection_id = ANY(:scope))"
_MATCHES = text(f"""
    SELECT term, array_to_string(ARRAY(
        SELECT id FROM (
            SELECT id, document_id FROM passage
            WHERE array_to_tsvector(string_to_array(terms, ' ')) @@ quote_literal(term)::tsquery
            OFFSET 0  -- keeps the planner from starting with the scope
        ) AS holding
        WHERE ({_IN_SCOPE}) IS TRUE LIMIT {_COMMON}
    ), ',') AS ids
    FROM unnest(CAST(:terms AS text[])) AS term
""")
_SETTINGS = text("SELECT set_config('jit', 'off', true), set_config('enable_seqscan', 'off', true)")


class PostgresIndex:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def matches(self, scope: Sequence[Stock], terms: Collection[str]) -> dict[str, Matches]:
        passages = sum(stock.passages for stock in scope)
        values = {"scope": [stock.collection_id for stock in scope], "terms": list(terms)}
        async with self._db.read() as session:
            connection = await session.connection()
            await connection.execute(_SETTINGS)
            found = await connection.execute(_MATCHES, values)
        return {row.term: _matches(row.ids, passages) for row in found}


def _matches(listed: str, passages: int) -> Matches:
    ids = parsed_ids(listed)
    if len(ids) < _COMMON:
        return Matches(len(ids), ids)
    # A common term shortlists nothing, and is taken to be midway between common and everywhere.
    return Matches(math.sqrt(_COMMON * passages), ids[:0])
