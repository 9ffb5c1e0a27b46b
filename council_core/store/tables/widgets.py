from datetime import datetime

from sqlmodel import Field, SQLModel

from council_core.store.columns import amount_column, json_column, new_id


class Widget(SQLModel, table=True):
    """An agent on a website."""

    handle: str = Field(primary_key=True, foreign_key="agent.handle")
    person_id: str = Field(foreign_key="person.id")
    """Who its visitors ask as, and so whose spending the daily cap counts."""
    is_on: bool = True
    origins: list[str] = json_column(list)
    questions_per_hour: int
    daily_amount: int = amount_column()
    capped_on: str = ""
    """The last day on which the admins were told that it had reached its cap."""
    salt: str = Field(default_factory=new_id)


class WidgetQuestion(SQLModel, table=True):
    """A question that counts against its visitor's rate limit, until it is an hour old."""

    __tablename__ = "widget_question"

    idempotency_key: str = Field(primary_key=True)
    conversation_id: str = Field(index=True)
    network: str = Field(index=True)
    """A digest of the visitor's address and the widget's salt."""
    at: datetime = Field(index=True)
