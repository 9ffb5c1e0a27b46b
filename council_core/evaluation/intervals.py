"""How far a result on these questions may be from the result on all questions like them."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def share_interval(right: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval, which holds up for few questions and for shares near 0 or 1."""
    middle = right + _Z**2 / 2
    reach = _Z * sqrt(right * (total - right) / total + _Z**2 / 4)
    return max((middle - reach) / (total + _Z**2), 0), min((middle + reach) / (total + _Z**2), 1)


def difference_interval(won: int, lost: int, total: int) -> tuple[float, float]:
    """For two contestants on the same questions, of which only one had `won` or `lost` right.

    A normal 95% interval with a win and a loss added, a continuity correction, and the variance of
    an even match. It errs wide: it leaves out zero only where the exact sign test agrees.
    """
    padded, lead = total + 2, won - lost
    reach = _Z * sqrt(won + lost + 2) + 1
    return max((lead - reach) / padded, -1), min((lead + reach) / padded, 1)
