"""Everything that a run freezes at admission, so that a recovery deliberates on the same terms."""

from collections.abc import Mapping
from datetime import date

from pydantic import BaseModel, ConfigDict

from council_core.credits.ledger import Payer
from council_core.deliberation.seats import Brief, Passage, Seat, Turn
from council_core.models.calls import Image
from council_core.roster.lineup import Chair, Lineup
from council_core.settings import DepthConfig


class Evidence(BaseModel):
    """Passages are numbered from 1, in the order of `passages`."""

    model_config = ConfigDict(frozen=True)

    passages: tuple[Passage, ...] = ()
    attached: tuple[int, ...] = ()
    found: dict[str, tuple[int, ...]] = {}
    """By seat."""
    pictures: dict[int, int] = {}
    """The attachment that each picture's passage stands for."""
    excerpted: frozenset[str] = frozenset()
    searched: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def numbered(self, numbers: tuple[int, ...]) -> tuple[Passage, ...]:
        return tuple(self.passages[number - 1] for number in numbers)


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    lineup: Lineup
    depth: DepthConfig
    history: tuple[Turn, ...]
    evidence: Evidence
    payer: Payer
    dollars_per_credit: float
    today: date
    seed: int

    def brief(self, question: str, images: Mapping[int, Image]) -> Brief:
        evidence = self.evidence
        return Brief(
            question=question,
            today=self.today,
            depth=self.depth,
            seed=self.seed,
            attached=evidence.numbered(evidence.attached),
            images=images,
            excerpted=evidence.excerpted,
            searched=evidence.searched,
        )

    def seat(self, chair: Chair) -> Seat:
        found = self.evidence.numbered(self.evidence.found.get(chair.id, ()))
        return Seat(chair.id, chair.name, chair.model, chair.role.persona, self.history, found)
