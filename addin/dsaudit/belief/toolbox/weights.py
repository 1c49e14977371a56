"""The canonical conjunctive decomposition, and the cautious rule that is built on it (Denoeux 2008).

A mass function with mass on Θ is the combination of simple ones, each with a weight w on Θ and 1 - w on one
set. The logarithms of the weights are the Möbius inverse of minus the logarithms of the commonalities.
"""

from collections.abc import Hashable, Iterable, Sequence
from math import exp, fsum, log

from dsaudit.belief.core.assignment import check_beliefs
from dsaudit.belief.core.bits import Focal
from dsaudit.belief.core.mass import Mass
from dsaudit.belief.core.space import Domain
from dsaudit.belief.kernels.lattice import MAX_CLOSURE, closure, masses_with
from dsaudit.belief.kernels.switch import commonalities, invert
from dsaudit.belief.uncommitted import uncommitted_set, within
from dsaudit.errors import LimitError, NoAnswerError
from dsaudit.tolerances import NOISE


def weights(mass: Mass) -> dict[Hashable, float]:
    """The weight of each set whose weight is not 1. One above 1 is belief that has been taken away.

    Raises NoAnswerError if no mass is on Θ, or on the set of all the named hypotheses.
    """
    return {mass._domain.subset(mask): weight for mask, weight in weights_by_mask(mass).items()}


def weights_by_mask(mass: Mass) -> dict[int, float]:
    """`weights`, by bit mask and with small sets first."""
    check_beliefs(mass, Mass)
    frame = mass._domain
    logs = _log_weights(mass._focal, frame, _top(frame, [mass._focal]), with_empty_set=False)
    try:
        return {mask: exp(logs[mask]) for mask in frame.in_order(logs)}
    except OverflowError:
        raise NoAnswerError("A weight is too large for a number. Leave more mass on Θ.") from None


def cautious(focals: Sequence[Focal], domain: Domain, normalise: bool = True) -> Focal:
    """The mass function that has each set's smallest weight, so that shared evidence counts once."""
    top = _top(domain, focals)
    each = [_log_weights(within(focal, top, domain), domain, top, not normalise) for focal in focals]
    least = {mask: min([logs.get(mask, 0.0) for logs in each]) for mask in set().union(*each)}
    sets = _closure([top, *least], domain, not normalise)
    logs = [-value for value in commonalities(least, sets)]
    highest = max(logs)
    masses = masses_with([exp(value - highest) for value in logs], sets, NOISE)
    total = fsum(masses.values())
    return {mask: mass / total for mask, mass in masses.items()}


def _top(domain: Domain, focals: Sequence[Focal]) -> int:
    tops = {uncommitted_set(domain, focal, focals) for focal in focals} - {domain.theta}
    if None in tops or len(tops) > 1:
        raise NoAnswerError(
            "A table leaves nothing uncommitted, so it has no weights, and the cautious rule needs them. "
            "Leave some mass on Θ, or discount it first."
        )
    return next(iter(tops), None) or domain.theta


def _closure(sets: Iterable[int], domain: Domain, with_empty_set: bool) -> list[int]:
    found = closure(sets, domain.alive)
    if found is None:
        raise LimitError(f"The sets have more than {MAX_CLOSURE:,} different intersections. Merge some.")
    return [*found, 0] if with_empty_set else found


def _log_weights(focal: Focal, domain: Domain, top: int, with_empty_set: bool) -> dict[int, float]:
    sets = _closure(focal, domain, with_empty_set)
    values = [-log(q) for q in commonalities(focal, sets)]
    floor = NOISE * max(1.0, *values) / 10
    return {mask: value for mask, value in invert(values, sets).items() if mask != top and abs(value) > floor}
