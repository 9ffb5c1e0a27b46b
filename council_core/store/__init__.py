"""The tables, their migrations, and transactions that behave alike on SQLite and PostgreSQL."""

from council_core.store.columns import new_id, now, select_as
from council_core.store.database import Database, DatabaseAway, Session, table_of

__all__ = ["Database", "DatabaseAway", "Session", "new_id", "now", "select_as", "table_of"]
