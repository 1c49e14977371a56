"""A source's joint mass as one draw on [0, 1]. Each row is met on one interval of it, and not met on another.

A row's intervals depend on its own rating alone, so leaving rows out marginalises the joint mass.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dsaudit.belief.binary import Method
from dsaudit.belief.core.mass import Mass
from dsaudit.belief.coupling import UNIT, column
from dsaudit.network.arithmetic import Floats

Source = Sequence[tuple[int, float, float]]
"""One item of evidence. Each row has a different node, the mass for it and the mass against."""

FOR, AGAINST = SIDES = 0, 1

Units = NDArray[np.int64]
Spans = tuple[tuple[int, int], tuple[int, int]]
Flags = NDArray[np.bool_]


def intervals(source: Source, method: Method) -> Units:
    """Where the source speaks, by row, side and end. Under `independent` that only holds row by row."""
    return np.array(edges(source, method), np.int64).reshape(-1, 2, 2)


def edges(source: Source, method: Method) -> list[int]:
    """The same as one list."""
    return [
        edge for _, support, against in source for span in spans(support, against, method) for edge in span
    ]


@lru_cache(maxsize=8192)
def spans(support: float, against: float, method: Method) -> Spans:
    """The same for one row."""
    found, start = {1: (0, 0), ~1: (0, 0)}, 0  # by the masks of met and not met
    for mask, units in column(Mass.binary(support, against), "nested" if method == "independent" else method):
        found[mask] = start, (start := start + units)
    return found[1], found[~1]


def starts(cuts: Iterable[int]) -> list[int]:
    """Where each joint focal set begins, given the ends of the intervals."""
    return sorted({0, *cuts} - {UNIT})


def masses(begins: Units) -> Floats:
    """The mass of the joint focal sets that begin at these places, along the last axis."""
    ends = np.full_like(begins, UNIT)
    ends[..., :-1] = begins[..., 1:]
    return (ends - begins) / UNIT


def speaks(spans: Units, begins: Units) -> Flags:
    """Whether each joint focal set takes each side of each row: by set, row and side."""
    at = begins[..., None, None]
    return (spans[..., None, :, :, 0] <= at) & (at < spans[..., None, :, :, 1])


def silence(source: Source, method: Method, sides: Sequence[int] = SIDES) -> float:
    """The mass on which the source takes none of these sides on any of its rows."""
    if method == "independent" and len(source) > 1:
        return float(np.prod([silence([row], method, sides) for row in source]))
    spans = intervals(source, method)[:, list(sides)]
    begins = np.array(starts(spans.ravel().tolist()), np.int64)
    return float(masses(begins)[~speaks(spans, begins).any((1, 2))].sum())
