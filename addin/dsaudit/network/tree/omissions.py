"""The chance that no source takes a given side on given nodes, from a model of the contested nodes alone.

Only masses change from one such question to the next: each source loses the joint focal sets that would take
that side. So the model's total is worked again for many questions at once, along the steps that change.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from dsaudit.belief.binary import Method
from dsaudit.belief.coupling import UNIT
from dsaudit.network.arithmetic import Floats, affected, again
from dsaudit.network.tree import draws
from dsaudit.network.tree.model import Model, Skeleton
from dsaudit.network.tree.passes import marginals, surviving
from dsaudit.network.tree.relevance import Part, Relevance

# So many entries of a table stay in the processor's cache.
_AT_ONCE = 2**16
# A matrix product does about this many multiplications in the time of one entry written.
_MATRIX_SPEED = 16


class Contested:
    """The contested nodes and their kin, laid out once for all the methods that come to need them.

    The figures of the `lost` nodes depend on sources that have been left out.
    """

    def __init__(self, relevance: Relevance, lost: frozenset[int] = frozenset()) -> None:
        self.relevance, self.lost = relevance, lost
        self.untangled: Contested | None = None
        self._own: dict[int, tuple[Part, Skeleton]] = {}

    @cached_property
    def part(self) -> Part:
        return self.relevance.part(self.relevance.contested)

    @cached_property
    def skeleton(self) -> Skeleton:
        return Skeleton(self.part.parents, self.part.sources, hidden=True)

    @cached_property
    def groups(self) -> list[list[int]]:
        """The contested nodes in groups that do not bear on each other, the largest last."""
        groups, left = [], set(self.relevance.contested)
        while left:
            groups.append(sorted(self.relevance.bearing_on([min(left)])))
            left.difference_update(groups[-1])
        return sorted(groups, key=len)

    def without(self, numbers: set[int]) -> "Contested":
        """The same without these sources."""
        relevance = self.relevance
        rated = {row[0] for number in numbers for row in relevance.sources[number]}
        rest = [() if number in numbers else rows for number, rows in enumerate(relevance.sources)]
        return Contested(Relevance(relevance.parents, rest), self.lost.union(*map(relevance.kin, rated)))

    def bearing_on(self, node: int) -> tuple[Part, Skeleton]:
        """All that a node's figure depends on, and its layout."""
        if node not in self._own:
            part = self.relevance.part(self.relevance.bearing_on([node]))
            self._own[node] = part, Skeleton(part.parents, part.sources)
        return self._own[node]


class Omissions:
    """The questions for one method, given that there is no conflict. Raises LimitError."""

    def __init__(self, contested: Contested, method: Method) -> None:
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. That halves the time.
        np.empty(32 * _AT_ONCE)
        self._relevance, self._part, self._method = contested.relevance, contested.part, method
        self._factors: dict[int, int] = {}
        if self._part.nodes:
            self._model = Model(contested.skeleton, [method])
            self._done = surviving(self._model, self._part.sources)
            numbers, first = contested.skeleton.sources.numbers, len(self._part.nodes)
            self._factors = {number: at for at, number in enumerate(numbers, first)}

    @cached_property
    def _spans(self) -> list[dict[int, draws.Spans]]:
        return [
            {node: draws.spans(support, against, self._method) for node, support, against in source}
            for source in self._relevance.sources
        ]

    def contested_beliefs(self) -> dict[int, Floats]:
        """The risk and the belief against, on the contested nodes and those below them."""
        if not self._factors:
            return {}
        (found,) = marginals(self._model, self._done._replace(tables=list(self._done.tables)))
        whole = {low for node in self._relevance.contested for low in (node, *self._relevance.below[node])}
        return {node: found[place] for place, node in enumerate(self._part.nodes) if node in whole}

    def work(self, nodes: Iterable[int]) -> int:
        """About how many entries one question on these nodes writes."""
        return sum(
            self._made(step) + self._model.plan.products[step] // _MATRIX_SPEED
            for step in self._steps(self._raters(nodes))
        )

    def chances(self, nodes: Sequence[int], side: int, asked: draws.Flags) -> Floats:
        """For each row of `asked`, the chance that no source takes `side` on a node that the row marks."""
        raters = self._raters(nodes)
        cuts, before = self._silences(raters, nodes, side, asked)

        def between(places: Sequence[int] | draws.Units) -> Floats:
            return np.diff(before[:, cuts.searchsorted(places)]) / UNIT

        apart = [place for place, number in enumerate(raters) if number not in self._factors]
        found: Floats = between(np.arange(len(raters) + 1) * UNIT)[:, apart].prod(1)
        factors = {
            self._factors[number]: between(np.array([*self._states(number), UNIT]) + place * UNIT)
            for place, number in enumerate(raters)
            if number in self._factors
        }
        if factors:
            plan, steps, (arithmetic, tables) = self._model.plan, self._steps(raters), self._done
            largest = max(map(self._made, steps))
            for start in range(0, len(asked), count := max(_AT_ONCE // largest, 1)):
                some = slice(start, start + count)
                total = again(plan, tables, {at: new[some] for at, new in factors.items()}, steps, arithmetic)
                found[some] *= arithmetic.divide(total, tables[-1])
        return found

    def _silences(
        self, raters: list[int], nodes: Sequence[int], side: int, asked: draws.Flags
    ) -> tuple[draws.Units, draws.Units]:
        """The raters' draws laid end to end and cut wherever something changes. And for each row of `asked`,
        how much of that line before each cut is silent.
        """
        offsets = {number: place * UNIT for place, number in enumerate(raters)}
        rows = [
            (column, offsets[number], *self._spans[number][node][side])
            for column, node in enumerate(nodes)
            for number in self._relevance.raters[node]
        ]
        columns, offset, *ends = np.array(rows, np.int64).reshape(-1, 4).T
        spans = offset + np.array(ends)
        states = [at + begin for number, at in offsets.items() for begin in self._states(number)]
        cuts = np.unique(np.append(spans, [*states, len(raters) * UNIT]))
        changes = np.zeros((len(nodes), len(cuts)))
        np.add.at(changes, (columns, cuts.searchsorted(spans)), [[1.0], [-1.0]])
        silent = asked @ changes.cumsum(1)[:, :-1] == 0
        before = np.zeros((len(asked), len(cuts)), np.int64)
        np.cumsum(silent * np.diff(cuts), 1, out=before[:, 1:])
        return cuts, before

    def _states(self, number: int) -> list[int]:
        return self._model.begins[number][0] if number in self._factors else [0]

    def _made(self, step: int) -> int:
        return self._model.plan.sizes[step - len(self._model.plan.steps)]

    def _raters(self, nodes: Iterable[int]) -> list[int]:
        return sorted({number for node in nodes for number in self._relevance.raters[node]})

    def _steps(self, raters: Iterable[int]) -> list[int]:
        changed = [self._factors[number] for number in raters if number in self._factors]
        return affected(self._model.plan, changed) if changed else []
