"""The seats that one question gets."""

from pydantic import BaseModel, ConfigDict

from council_core.models.model import Model
from council_core.roster.choice import Choice
from council_core.settings import Depth
from council_core.store.tables import Agent

OUTSIDE_LEAD_ID = "lead"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Role(Frozen):
    """An agent as it was when the run began. The built-in one has no handle and no knowledge."""

    handle: str | None = None
    name: str = ""
    persona: str = ""
    collection_ids: tuple[str, ...] = ()

    @classmethod
    def of(cls, agent: Agent | None) -> "Role":
        return cls.model_validate(agent, from_attributes=True) if agent else cls()


class Chair(Frozen):
    id: str
    name: str
    model: Model
    role: Role


class Absence(Frozen):
    name: str
    reason: str
    private_reason: str = ""
    """The real cause, where only the asker may know it."""


class Lineup(Frozen):
    label: str
    origin: str
    """Why this council answers, as in "this channel's default"."""
    chairs: tuple[Chair, ...]
    lead: Chair
    agent: Role
    depth: Depth
    absent: tuple[Absence, ...] = ()
    caveat: str = ""
    remembered: Choice = Choice()
    """What the conversation falls back on next time."""
    recalled: tuple[Role, ...] = ()
    """The agents behind the earlier answers that the seats read."""

    @property
    def roles(self) -> set[Role]:
        """Every agent whose persona or knowledge can reach the answer."""
        seated = {chair.role for chair in (*self.chairs, self.lead) if chair.role.handle}
        return seated.union(self.recalled)
