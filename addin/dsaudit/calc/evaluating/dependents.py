"""Which formulas depend on which cells. It is only built when some cell is listed or volatile."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import TypeVar

from dsaudit.xlsx.cells import Formula
from dsaudit.xlsx.values import Region

_Origin = TypeVar("_Origin")
_Block = list[list[Formula]]
"""The readers of each area that holds the block."""
_Grid = dict[tuple[int, int], _Block]
Visited = set[int]
"""The blocks that one search has come to, and the readers that it has given."""


class Readers:
    """An index from areas to the formulas that read them.

    An area is cut into blocks whose sides are powers of two, and the blocks of one size make a grid. So a
    cell lies in one block of each grid, and all who read that block read the cell.
    """

    def __init__(self, reads: Iterable[tuple[Formula, Region]], anything: Iterable[Formula] = ()) -> None:
        self._anything = list(anything)
        """The formulas that may read any cell."""
        areas: dict[Region, list[Formula]] = defaultdict(list)
        for formula, region in reads:
            areas[region].append(formula)
        self._grids: dict[int, dict[tuple[int, int], _Grid]] = defaultdict(lambda: defaultdict(dict))
        for (sheet, (top, left, bottom, right)), formulas in areas.items():
            for (down, row), (across, column) in product(_cut(top, bottom), _cut(left, right)):
                self._grids[sheet][down, across].setdefault((row, column), []).append(formulas)

    def downstream(
        self, sources: Mapping[_Origin, list[Region]], fills: Callable[[Formula], list[Region]]
    ) -> dict[Formula, _Origin]:
        """Every formula that depends on a source's cells, however far away, with that source.

        `fills` gives the cells that a formula fills.
        """
        reached: dict[Formula, _Origin] = {}
        waiting, anything, visited = list(sources.items())[::-1], self._anything, Visited()
        while waiting:
            source, regions = waiting.pop()
            for formula in (*anything, *(f for region in regions for f in self.meeting(region, visited))):
                if formula not in reached:
                    reached[formula] = source
                    waiting.append((source, fills(formula)))
            anything = []
        return reached

    def meeting(self, region: Region, visited: Visited) -> Iterator[Formula]:
        """Those that read these cells."""
        for block in self._blocks(region):
            if block and id(block) not in visited:
                visited.add(id(block))
                for formulas in block:
                    if id(formulas) not in visited:
                        visited.add(id(formulas))
                        yield from formulas

    def _blocks(self, region: Region) -> list[_Block | None]:
        sheet, (top, left, bottom, right) = region
        grids = self._grids[sheet].items()
        if top == bottom and left == right:
            return [grid.get((top >> down, left >> across)) for (down, across), grid in grids]
        found: list[_Block | None] = []
        for (down, across), grid in grids:
            rows = range(top >> down, (bottom >> down) + 1)
            columns = range(left >> across, (right >> across) + 1)
            places = product(rows, columns) if len(rows) * len(columns) <= len(grid) else grid
            found += (grid.get((row, column)) for row, column in places if row in rows and column in columns)
        return found


@lru_cache(1024)
def _cut(first: int, last: int) -> list[tuple[int, int]]:
    """A stretch as the fewest blocks: for each, the power of two that is its length, and its place."""
    blocks, end, power = [], last + 1, 0
    while first < end:
        if first & 1:
            blocks.append((power, first))
        if end & 1:
            blocks.append((power, end - 1))
        first, end, power = (first + 1) >> 1, end >> 1, power + 1
    return blocks
