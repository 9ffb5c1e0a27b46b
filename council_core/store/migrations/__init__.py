"""Brings a database up to this version's schema. Revisions are numbered: 0001, 0002 and so on."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from council_core.errors import BadSetting

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(__file__).parent


def is_current(connection: Connection) -> bool:
    """Checks without Alembic, which takes longer to import than most commands take to run."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    stored = connection.scalar(text("SELECT version_num FROM alembic_version")) or ""
    newest = max(path.name[:4] for path in _FOLDER.glob("versions/[0-9]*.py"))
    if stored > newest:
        raise BadSetting("The database was written by a newer version of Council. Upgrade first.")
    return stored == newest


def upgrade(connection: Connection) -> None:
    from alembic import command

    command.upgrade(alembic_config(connection), "head")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config
