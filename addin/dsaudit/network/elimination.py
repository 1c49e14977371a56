"""The order in which tables are multiplied and variables summed out, costed before anything is allocated."""

from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from math import inf, prod
from string import ascii_lowercase
from typing import NamedTuple

from dsaudit.errors import LimitError

MAX_TABLE = 20_000_000
MAX_ENTRIES = 100_000_000
TOO_LARGE = f"The network needs a table of over {MAX_TABLE:,} entries, or over {MAX_ENTRIES:,} in all."

# No order has been seen to beat the first by a factor of over a few hundred, so past this none is tried.
_HOPELESS = 10_000 * MAX_ENTRIES
# Below this many entries for each variable, a better order saves less than it costs to find.
_CHEAP = 3_000

Variables = tuple[int, ...]
"""The variables of one table, by number."""
Graph = list[set[int]]
Order = list[tuple[int, set[int]]]
"""Each variable in its turn, with the neighbours that it has by then."""
Heuristic = Callable[[set[int], Graph, Sequence[int]], int]
"""Scores a variable, given its neighbours, the graph and the numbers of states. The lowest goes next."""


class Contraction(NamedTuple):
    """Each step multiplies two tables into a new one, which takes the next number. The last is the total.

    `axes` are each table's einsum subscripts. All begin with `M`, which is never summed. `sizes` are the
    tables' entries, and `products` the multiplications of each step.
    """

    steps: list[tuple[int, int]]
    axes: list[str]
    sizes: list[int]
    products: list[int]

    @property
    def entries(self) -> int:
        """What the steps cost together."""
        return sum(self.products)


def elimination_order(scopes: Sequence[Variables], sizes: Sequence[int]) -> Order:
    """A cheap order in which to sum out the variables. Raises LimitError past MAX_TABLE or MAX_ENTRIES."""
    graph: Graph = [set() for _ in sizes]
    for scope in scopes:
        for variable in scope:
            graph[variable].update(scope)
    for variable, around in enumerate(graph):
        around.discard(variable)
    best = _eliminate(graph, sizes, None, _HOPELESS)
    if best is None:
        raise LimitError(TOO_LARGE)
    for heuristic in _new_links, _neighbours, _weighted_links:  # none is best on every network
        if best[0] > min(_CHEAP * len(sizes), MAX_ENTRIES):
            best = _eliminate(graph, sizes, heuristic, min(best[0], MAX_ENTRIES)) or best
    cost, order = best
    if cost > MAX_ENTRIES:
        raise LimitError(TOO_LARGE)
    return order


def contraction(scopes: Sequence[Variables], sizes: Sequence[int]) -> Contraction:
    """The sum of a product of tables, in which each variable is in at least two. Raises LimitError."""
    found = _steps(scopes, sizes, elimination_order(scopes, sizes))
    if found.entries > MAX_ENTRIES:
        raise LimitError(TOO_LARGE)
    return found


def _neighbours(around: set[int], graph: Graph, sizes: Sequence[int]) -> int:
    return len(around)


def _new_links(around: set[int], graph: Graph, sizes: Sequence[int]) -> int:
    """The links that eliminating the variable would add."""
    return sum([len(around - graph[other]) - 1 for other in around])


def _weighted_links(around: set[int], graph: Graph, sizes: Sequence[int]) -> int:
    return sum([sizes[a] * sizes[b] for a in around for b in around - graph[a] if a < b])


def _eliminate(
    graph: Graph, sizes: Sequence[int], score: Heuristic | None, most: int
) -> tuple[int, Order] | None:
    """The cost of the greedy order under `score`, and that order; or None if it would cost over `most`.

    The size of the table that a variable leaves breaks ties, or decides alone if there is no `score`. A
    variable that cannot be afforded waits, unscored.
    """
    graph = [set(around) for around in graph]
    tables = [prod(map(sizes.__getitem__, around)) for around in graph]
    largest = min(most, MAX_TABLE) if score else most

    def rate(variable: int) -> float:
        table = tables[variable]
        if sizes[variable] * table > largest:
            return inf
        return score(graph[variable], graph, sizes) + table / MAX_TABLE if score else table

    scores = [rate(variable) for variable in range(len(sizes))]
    queue = [(value, variable) for variable, value in enumerate(scores)]
    heapify(queue)
    order, cost = [], 0
    while queue:
        value, variable = heappop(queue)
        if value != scores[variable]:
            if value < scores[variable]:  # a score that rises is queued again only when its old turn comes
                heappush(queue, (scores[variable], variable))
            continue
        size = sizes[variable] * tables[variable]
        cost += size if size <= MAX_TABLE else size + MAX_ENTRIES  # so that one limit stands for both
        if cost > most:
            return None
        around = graph[variable]
        order.append((variable, around))
        scores[variable] = -1
        for other in around:
            linked, table = graph[other], tables[other] // sizes[variable]
            linked.remove(variable)
            for new in around - linked:
                if new != other:
                    linked.add(new)
                    table *= sizes[new]
            tables[other] = table
        for other in around:
            if (value := rate(other)) < scores[other]:
                heappush(queue, (value, other))
            scores[other] = value
    return cost, order


def _steps(scopes: Sequence[Variables], sizes: Sequence[int], order: Order) -> Contraction:
    # From here on a variable is known by its turn. Variables that never meet in a table share a letter.
    turn = {variable: place for place, (variable, _) in enumerate(order)}
    states = [sizes[variable] for variable, _ in order]
    letters = [""] * len(order)
    for variable, around in reversed(order):
        taken = {letters[turn[other]] for other in around}
        letters[turn[variable]] = next(letter for letter in ascii_lowercase if letter not in taken)

    tables = [[turn[variable] for variable in scope] for scope in scopes]
    entries = [prod([states[variable] for variable in table]) for table in tables]
    holders = [0] * len(order)
    # A table waits with the first of its variables to go. The last bucket is for those that have none left.
    buckets: list[list[tuple[int, int]]] = [[] for _ in range(len(order) + 1)]
    for number, table in enumerate(tables):
        for variable in table:
            holders[variable] += 1
        buckets[min(table, default=-1)].append((entries[number], number))

    steps, products = [], []
    for bucket in filter(None, buckets):
        heapify(bucket)
        # The two smallest first, so that a long product ends in one matrix product of its two halves.
        while len(bucket) > 1:
            (_, left), (_, right) = heappop(bucket), heappop(bucket)
            union = {*tables[left], *tables[right]}
            products.append(size := prod([states[variable] for variable in union]))
            for variable in tables[right]:
                if variable in tables[left]:
                    holders[variable] -= 1
                    if holders[variable] == 1:
                        union.remove(variable)
                        size //= states[variable]
            steps.append((left, right))
            heappush(bucket, (size, len(tables)))
            tables.append(sorted(union))
            entries.append(size)
        if bucket is not buckets[-1]:
            buckets[min(tables[bucket[0][1]], default=-1)].append(bucket[0])
    axes = ["M" + "".join([letters[variable] for variable in table]) for table in tables]
    return Contraction(steps, axes, entries, products)
