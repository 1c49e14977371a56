"""A network laid out as factors, with the plan that multiplies them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from dsaudit.belief.binary import Commonality, Method, commonality, multiply
from dsaudit.errors import LimitError
from dsaudit.network.arithmetic import PLAIN, WIDE, Arithmetic, Array, Floats, backward, forward
from dsaudit.network.elimination import TOO_LARGE, Contraction, Variables, contraction
from dsaudit.network.tree.draws import Source
from dsaudit.network.tree.nodes import link_nodes
from dsaudit.network.tree.sources import SourceFactors

# One-row sources are multiplied into their node's weights while those stay above this, or at zero.
_SMALLEST_WEIGHT = 1e-100
# No table holds much more than 1, so what floats lose to underflow cannot matter beside a total above this.
_SMALLEST_TOTAL = 1e-200


class Sweep(NamedTuple):
    """Every table of one forward pass, and the arithmetic that they are in."""

    arithmetic: Arithmetic
    tables: list[Array]

    @property
    def survives(self) -> list[bool]:
        """For each method, whether any mass is left."""
        total = self.tables[-1]
        return [bool(value > 0) for value in (total["mantissa"] if self.arithmetic is WIDE else total)]


class Skeleton:
    """The factors of a tree and its sources, as far as they are the same under every method.

    With `hidden`, every source is a hidden variable, whose masses can then be replaced.

    Near the limits, what the planner finds depends on the layout. A `whole` tree is laid out as release 0.1.0
    did it, so that all it solved stays within reach. Any other layout is the same in any order of the rows.
    """

    def __init__(
        self, parents: Sequence[int], sources: Sequence[Source], *, hidden: bool = False, whole: bool = False
    ) -> None:
        self.parents = parents
        weights: list[Commonality] = [(1.0, 1.0, 1.0)] * len(parents)
        self.folded: dict[int, list[tuple[int, Commonality]]] = {}
        apart: dict[int, Source] = {}
        listed = [(source, number) for number, source in enumerate(sources) if source]
        for source, number in listed if whole else sorted(listed):
            if len(source) == 1 and not hidden:
                node, support, against = source[0]
                rating = commonality(support, against)
                weight = multiply(weights[node], rating)
                least = weight[2] or min(filter(None, weight + rating), default=1.0)  # the frame's, unless 0
                if least > _SMALLEST_WEIGHT:
                    weights[node] = weight
                    self.folded.setdefault(node, []).append((number, rating))
                    continue
            apart[number] = source

        gains = [not_met / frame if frame else inf for _, not_met, frame in weights]
        seen: dict[int, int] = {}
        for source in apart.values():
            for node, _, against in source:
                seen.setdefault(node, 2)
                if against:
                    seen[node], gains[node] = 3, inf
        sizes = list(seen.values())
        shared: list[Variables] = [()] * len(parents)
        for variable, node in enumerate(seen):
            shared[node] = (variable,)

        self.groups, scopes = link_nodes(parents, gains, shared, sizes)
        self.sources = SourceFactors(apart, parents, shared, sizes, hidden, views=not whole)
        self._scopes, self._sizes = scopes + self.sources.scopes, sizes
        self._plans: dict[tuple[int, ...], Contraction | None] = {}
        self.weights = np.array(weights)
        surviving = self.weights @ [1.0, 1.0, -1.0]
        self.weights /= np.where(surviving > 0, surviving, 1.0)[:, None]

    def plan(self, hidden: tuple[int, ...]) -> Contraction:
        """The plan when the hidden variables have so many states. Raises LimitError.

        Methods mostly agree on those, so each plan is kept, and so is each failure.
        """
        if hidden not in self._plans:
            self._plans[hidden] = None
            with suppress(LimitError):
                self._plans[hidden] = contraction(self._scopes, [*self._sizes, *hidden])
        if (plan := self._plans[hidden]) is None:
            raise LimitError(TOO_LARGE)
        return plan


class Model:
    """A skeleton under several methods at once. Raises LimitError."""

    def __init__(self, skeleton: Skeleton, methods: Sequence[Method]) -> None:
        self.skeleton, self.methods, self.weights = skeleton, methods, skeleton.weights
        self.begins = skeleton.sources.begins(methods)
        self.plan = skeleton.plan(tuple([len(begins[0]) for begins in self.begins.values()]))

    @cached_property
    def _source_tables(self) -> list[Floats]:
        return self.skeleton.sources.tables(self.methods, self.begins)

    def forward(self, weights: Floats, arithmetic: Arithmetic | None = None) -> Sweep:
        """The pass with these weights on the nodes' states; by default in floats, if they will do."""
        groups = self.skeleton.groups
        factors = [table for nodes, basis in groups for table in np.tensordot(weights[nodes, None], basis, 1)]
        factors += self._source_tables
        if arithmetic is None:
            with np.errstate(under="ignore"):
                tables = forward(self.plan, factors, PLAIN)
            if tables[-1].min() > _SMALLEST_TOTAL:
                return Sweep(PLAIN, tables)
        return Sweep(arithmetic or WIDE, forward(self.plan, factors, arithmetic or WIDE))

    def backward(self, done: Sweep, sources: bool = False) -> tuple[Array, list[Array]]:
        """What each node's weights multiply, by node, method and state; and the total without each source
        that has a factor, if `sources` is true. The pass is used up.
        """
        lift, einsum, _ = done.arithmetic
        withdrawn = list(self.skeleton.sources.withdrawn(self.begins)) if sources else []
        rests = backward(self.plan, done.tables, len(self.weights) + len(withdrawn), done.arithmetic)
        by_group, start = [], 0
        for nodes, basis in self.skeleton.groups:
            stacked = np.array([rests[number] for number in range(start, start + len(nodes))])
            flat = stacked.reshape(*stacked.shape[:2], -1)
            by_group.append(einsum("nMk,sk->nMs", flat, lift(basis.reshape(3, -1))))
            start += len(nodes)
        places = np.argsort([node for nodes, _ in self.skeleton.groups for node in nodes])
        without = [
            einsum(f"{self.plan.axes[number]},{self.plan.axes[number]}->M", rests[number], lift(table))
            for number, table in enumerate(withdrawn, start)
        ]
        return np.concatenate(by_group)[places], without
