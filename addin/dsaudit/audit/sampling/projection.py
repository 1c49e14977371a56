"""From what a monetary-unit sample found to the population's overstatement.

The upper limit is Stringer's bound, as the AICPA's guide, Audit Sampling, gives it.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from math import fsum, isfinite, log1p
from typing import NamedTuple

from dsaudit.audit.money import reaches
from dsaudit.audit.sampling.arguments import positive, proportion, whole
from dsaudit.audit.sampling.likelihood import MOST_ADVERSE, poisson_belief
from dsaudit.audit.sampling.selection import MAX_DRAW
from dsaudit.errors import InputError, LimitError
from dsaudit.tolerances import NOISE

DEFAULT_LEVEL = 0.95


class Audited(NamedTuple):
    """An item that was tested. Its taint counts once for each of its `hits`.

    An item with no hits was tested outside the sample: as with a key item, its error is not projected.
    """

    book_value: float
    audited_value: float
    hits: float = 1


class Projection(NamedTuple):
    """The overstatement found, its estimate and upper limit, the understatement found, and the beliefs."""

    known: float
    projected: float
    upper_limit: float
    understated: float
    support: float
    against: float


def project(
    items: Iterable[Sequence[float]], interval: float, tolerable: float, level: float = DEFAULT_LEVEL
) -> Projection:
    """Evaluate a monetary-unit sample from each item's book and audited values. Clean items may be left out.

    An item at or above the interval was examined in full, so its overstatement is not projected.
    Understatements offset nothing.
    """
    interval, tolerable = positive(interval, "interval"), positive(tolerable, "tolerable")
    level = proportion(level, "level")
    over, under, unprojected = [], [], []
    taints: list[float] = []
    for item in items:
        book, audited, hits = checked(Audited(*item))
        error = overstatement(book, audited)
        if error <= 0:
            under.append(-error)
            continue
        over.append(error)
        if not hits or is_key(book, interval):
            unprojected.append(error)
        elif len(taints) + hits > MAX_DRAW:
            raise LimitError(f"The misstated items have over {MAX_DRAW:,} hits. Check the Hits column.")
        else:
            taints += [error / book] * int(hits)
    known, certain, taint = fsum(over), fsum(unprojected), fsum(taints)
    if reaches(known, tolerable):
        belief = MOST_ADVERSE
    else:
        belief = poisson_belief((tolerable - certain) / interval, taint)
    upper_limit = certain + interval * _stringer(taints, level)
    return Projection(known, certain + interval * taint, upper_limit, fsum(under), *belief)


def checked(item: Audited) -> Audited:
    """The item, if a monetary-unit sample could hold it."""
    if item.audited_value is None:
        raise InputError("An item has no audited value. Work that was not done is not a clean item.")
    if not (isfinite(item.book_value) and isfinite(item.audited_value)):
        raise InputError("A book value or an audited value is not a finite number.")
    hits = whole(item.hits, "Hits", 0)
    if hits and item.audited_value < item.book_value <= 0:
        raise InputError(
            f"A book value of {float(item.book_value):,.2f} has no monetary unit to select, so its error "
            "cannot be projected. Evaluate zero and credit balances apart."
        )
    return Audited(float(item.book_value), float(item.audited_value), hits)


def overstatement(book_value: float, audited_value: float) -> float:
    """The difference of the values as they were typed, without the trace that binary fractions leave."""
    return float(Decimal(f"{float(book_value):.15g}") - Decimal(f"{float(audited_value):.15g}"))


def is_key(book_value: float, interval: float) -> bool:
    """Whether an item is at or above the interval. The margin is narrow, as an interval is no whole cent."""
    return book_value >= interval * (1 - NOISE) and reaches(book_value, interval)


def _stringer(taints: Sequence[float], level: float) -> float:
    """The upper limit in intervals. Each taint, largest first, adds its share of the next factor's step."""
    basic_precision = -log1p(-level)
    if not taints:
        return basic_precision
    from scipy.special import gammaincinv

    factors = gammaincinv(range(1, len(taints) + 2), level).tolist()
    steps = (after - before for before, after in pairwise(factors))
    return basic_precision + fsum(
        t * step for t, step in zip(sorted(taints, reverse=True), steps, strict=True)
    )
