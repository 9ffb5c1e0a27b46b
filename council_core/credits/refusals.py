"""Why a hold cannot be placed."""

from dataclasses import dataclass

from council_core.credits.amounts import amount_in_words as words
from council_core.errors import TooFewCredits


@dataclass(eq=False)
class Shortfall(TooFewCredits):
    message: str
    missing: int
    capped_id: str | None = None
    """The person whose own limit is in the way. None when it is the workspace's balance."""

    def __str__(self) -> str:
        return self.message


def over_balance(needed: int, left: int, held_by_others: int) -> Shortfall:
    remedy = "Try a lower depth or fewer members, or ask an admin to grant more."
    if left + held_by_others >= needed:
        remedy = f"Other runs hold {words(held_by_others)}; try again when they finish."
    message = f"This needs {words(needed)} on hold, and the workspace has {words(left)} left."
    return Shortfall(f"{message} {remedy}", needed - left)


def over_cap(needed: int, left: int, cap: int, person_id: str, *, daily: bool) -> Shortfall:
    limit = "today's limit" if daily else "your own monthly limit"
    message = f"This needs {words(needed)} on hold, and you have {words(left)} left of {limit}"
    return Shortfall(f"{message} of {words(cap)}.", needed - left, person_id)
