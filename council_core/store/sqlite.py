"""SQLite's connections.

aiosqlite makes four trips to a thread for a statement that takes microseconds, and each trip waits
for a turn of the event loop. With one writer, those waits would set the pace of a busy server.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

import aiosqlite
from sqlalchemy import URL, Connection, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

_LOCK_SECONDS = 30
_FREE_STEPS = {"Connection.cursor", "Connection.rollback", "Cursor.close"}
_STATEMENT_STEPS = {"Cursor.execute", "Cursor.fetchall"}

_is_brief = ContextVar("is_brief", default=False)


@contextmanager
def brief_statements() -> Iterator[None]:
    """Runs statements on the event loop. Each must touch few rows."""
    token = _is_brief.set(True)
    try:
        yield
    finally:
        _is_brief.reset(token)


class _Connection(aiosqlite.Connection):
    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        super().__init__(connect, iter_chunk_size=64)
        self._thread.daemon = True  # or one left open would keep the process from ending

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        step = getattr(fn, "__qualname__", "")
        if step == "Cursor.execute" and args[0].startswith("BEGIN"):
            with suppress(sqlite3.OperationalError), self._waiting_for_no_lock():
                return fn(*args, **kwargs)
        elif step in _FREE_STEPS or (step in _STATEMENT_STEPS and _is_brief.get()):
            return fn(*args, **kwargs)
        return await super()._execute(fn, *args, **kwargs)  # type: ignore[no-untyped-call]

    @contextmanager
    def _waiting_for_no_lock(self) -> Iterator[None]:
        """If another process has it, the wait belongs in the thread."""
        self._conn.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self._conn.execute(f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}")


def sqlite_engine(url: URL, *, begin: str, **options: Any) -> AsyncEngine:
    connect = partial(
        sqlite3.connect,
        str(url.database),
        _LOCK_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )

    async def open_connection() -> aiosqlite.Connection:
        connection = await _Connection(connect)
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
            await connection.execute_fetchall(f"PRAGMA {pragma}")
        return connection

    engine = create_async_engine(url, async_creator=open_connection, **options)

    @event.listens_for(engine.sync_engine, "begin")
    def start(connection: Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine
