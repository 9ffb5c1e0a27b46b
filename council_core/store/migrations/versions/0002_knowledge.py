"""Documents, their passages, and the index of their terms."""

import sqlalchemy as sa
from alembic import op

from council_core.errors import BadSetting
from council_core.store.tables.knowledge import VECTOR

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
    if is_postgres:
        _enable_pgvector()
    _create_tables()
    for statement in _POSTGRES_INDEX if is_postgres else _SQLITE_INDEX:
        op.execute(statement)


def _enable_pgvector() -> None:
    try:
        op.execute("CREATE EXTENSION IF NOT EXISTS vector")
        op.execute("SELECT 'halfvec'::regtype")
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        raise BadSetting(
            f"PostgreSQL needs the pgvector extension, 0.7 or newer ({cause}). Install it on the "
            'server, then have a superuser run "CREATE EXTENSION vector" in this database.'
        ) from error


def _create_tables() -> None:
    op.create_table(
        "stock",
        sa.Column("collection_id", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("documents", sa.Integer(), nullable=False),
        sa.Column("passages", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collection.id"], name="fk_stock_collection_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection_id", name="pk_stock"),
    )
    op.create_table(
        "document",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("collection_id", sa.String(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("passages", sa.Integer(), nullable=False),
        sa.Column("added_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collection.id"], name="fk_document_collection_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_document"),
        sa.UniqueConstraint("collection_id", "name_key", name="uq_document_collection_id_name_key"),
    )
    op.create_index(
        "ix_document_collection_id_revision_id", "document", ["collection_id", "revision", "id"]
    )
    op.create_table(
        "passage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.String(), nullable=False),
        sa.Column("location", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("terms", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["document.id"], name="fk_passage_document_id"),
        sa.PrimaryKeyConstraint("id", name="pk_passage"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_passage_document_id_digest", "passage", ["document_id", "digest"])
    op.create_table(
        "embedding",
        sa.Column("passage_id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.String(), nullable=False),
        sa.Column("vector", VECTOR, nullable=False),
        sa.ForeignKeyConstraint(
            ["passage_id"], ["passage.id"], name="fk_embedding_passage_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("passage_id", name="pk_embedding"),
    )
    op.create_index("ix_embedding_document_id", "embedding", ["document_id"])
