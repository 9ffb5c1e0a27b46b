"""The index of the passages' terms, which each database has its own way to keep."""

from alembic import op

revision = "0002"
down_revision = "0001"

_SQLITE_INDEX = (
    """CREATE VIRTUAL TABLE passage_terms
    USING fts5(terms, content=passage, content_rowid=id, tokenize=ascii, detail=none,
               columnsize=0)""",
    """CREATE TRIGGER passage_added AFTER INSERT ON passage BEGIN
        INSERT INTO passage_terms (rowid, terms) VALUES (new.id, new.terms);
    END""",
    """CREATE TRIGGER passage_removed AFTER DELETE ON passage BEGIN
        INSERT INTO passage_terms (passage_terms, rowid, terms)
        VALUES ('delete', old.id, old.terms);
    END""",
)
# Every lookup reads the whole pending list, so it is kept short.
_POSTGRES_INDEX = (
    """CREATE INDEX passage_terms ON passage
    USING gin (array_to_tsvector(string_to_array(terms, ' ')))
    WITH (gin_pending_list_limit = 256)""",
)


def upgrade() -> None:
    is_postgres = op.get_bind().dialect.name == "postgresql"
    for statement in _POSTGRES_INDEX if is_postgres else _SQLITE_INDEX:
        op.execute(statement)
