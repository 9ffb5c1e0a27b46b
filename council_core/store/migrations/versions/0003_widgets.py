"""Widgets, and the questions that count against their rate limits."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "widget",
        sa.Column("handle", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), nullable=False),
        sa.Column("is_on", sa.Boolean(), nullable=False),
        sa.Column("origins", sa.JSON(), nullable=False),
        sa.Column("questions_per_hour", sa.Integer(), nullable=False),
        sa.Column("daily_amount", sa.BigInteger(), nullable=False),
        sa.Column("salt", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["handle"], ["agent.handle"], name="fk_widget_handle"),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], name="fk_widget_person_id"),
        sa.PrimaryKeyConstraint("handle", name="pk_widget"),
    )
    op.create_table(
        "widget_question",
        sa.Column("idempotency_key", sa.String(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("network", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("idempotency_key", name="pk_widget_question"),
    )
    for column in ("conversation_id", "network", "at"):
        op.create_index(f"ix_widget_question_{column}", "widget_question", [column])
