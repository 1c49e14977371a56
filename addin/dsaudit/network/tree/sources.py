"""Sources as factors. A source's factor is its joint commonality on the nodes that it rates.

A narrow source is one table. A wide one becomes a hidden variable, with a state for each joint focal set and
a last state for having been withdrawn, and a small table for each of its rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from dsaudit.belief.binary import Method, commonality
from dsaudit.belief.coupling import UNIT
from dsaudit.errors import LimitError
from dsaudit.network.arithmetic import Floats
from dsaudit.network.elimination import Variables
from dsaudit.network.tree import draws
from dsaudit.network.tree.draws import Source
from dsaudit.network.tree.nodes import SUPPORTED

MAX_JOINT_CELLS = 2_000_000
"""The most that the wide sources' rows times their joint focal sets may add up to."""

# A source of up to this many rows is one table.
_NARROW = 4
# So are the wider ones within one account, if that is cheaper than this many states for each of them.
_STATES_EACH, _LARGEST_ACCOUNT = 16, 200_000

Begins = dict[int, list[list[int]]]
"""For each wide source and method, where each state of the hidden variable begins."""


class SourceFactors:
    """The factors of some sources: first each one's main factor, in the order of `numbers`, then the rest.

    The `scopes` are the same under every method. New variables are added to `sizes`, but for the hidden ones:
    those come last, and their states depend on the method. With `hidden`, every source is taken as wide.
    `views` save much where many wide sources meet, but now and then they lead the planner astray.
    """

    def __init__(
        self,
        sources: dict[int, Source],
        parents: Sequence[int],
        shared: Sequence[Variables],
        sizes: list[int],
        hidden: bool,
        views: bool,
    ) -> None:
        states = [sizes[variables[0]] if variables else 1 for variables in shared]
        self._wide = sources if hidden else _wide(sources, parents, states)
        self._narrow: dict[tuple[int, ...], dict[int, Source]] = defaultdict(dict)
        for number, source in sources.items():
            if number not in self._wide:
                rows = sorted(source, key=lambda row: states[row[0]])
                self._narrow[tuple([states[row[0]] for row in rows])][number] = rows
        narrow = {number: rows for alike in self._narrow.values() for number, rows in alike.items()}
        self.numbers = [*narrow, *self._wide]
        self.scopes: list[Variables] = [
            tuple([shared[row[0]][0] for row in rows]) for rows in narrow.values()
        ]

        # Rows with nothing against cannot tell {not met} from the frame. Where several wide sources have
        # such a row on a contested node, they share a view of it: a variable of two states, not three.
        plain = Counter(node for rows in self._wide.values() for node, _, against in rows if not against)
        viewed = [node for node, count in plain.items() if views and count > 1 and states[node] == 3]
        view = {node: len(sizes) + place for place, node in enumerate(viewed)}
        sizes += [2] * len(view)
        links: list[Variables] = []
        for variable, source in enumerate(self._wide.values(), len(sizes)):
            self.scopes.append((variable,))
            for node, _, against in source:
                links.append((variable, shared[node][0] if against else view.get(node, shared[node][0])))
        self.scopes += links + [(*shared[node], view[node]) for node in view]
        self._link_states, self._views = [sizes[seen] for _, seen in links], len(view)

    def begins(self, methods: Sequence[Method]) -> Begins:
        """The states of the hidden variables under these methods. Raises LimitError."""
        found = {number: _begins(source, methods) for number, source in self._wide.items()}
        if sum(len(self._wide[number]) * len(found[number][0]) for number in found) > MAX_JOINT_CELLS:
            raise LimitError(f"The wide sources' joint masses would have over {MAX_JOINT_CELLS:,} cells.")
        return found

    def tables(self, methods: Sequence[Method], begins: Begins) -> list[Floats]:
        """The factors, each with the method as its first axis."""
        tables: list[Floats] = []
        for shape, alike in self._narrow.items():
            masses, links = _terms(list(alike.values()), methods)
            # Two halves and a matrix product, so that no term is ever held at the table's full size.
            halves = [masses[..., None], np.ones((*masses.shape, 1))]
            for place, states in enumerate(shape):
                half = 2 * place // len(shape)
                grown = halves[half][..., None] * links[..., place, None, :states]
                halves[half] = grown.reshape(*masses.shape, -1)
            tables.extend((halves[0].swapaxes(2, 3) @ halves[1]).reshape(len(alike), -1, *shape))
        rows: list[Floats] = []
        for number, source in self._wide.items():
            (masses,), (links,) = _terms([source], methods, np.array([begins[number]], np.int64))
            tables.append(masses)
            rows.extend(np.moveaxis(links, 2, 0))
        tables += [row[..., :states] for row, states in zip(rows, self._link_states, strict=True)]
        return tables + [SUPPORTED[None]] * self._views

    def withdrawn(self, begins: Begins) -> Iterator[Floats]:
        """For each source, what stands in place of its main factor when it is withdrawn."""
        for shape, alike in self._narrow.items():
            yield from [np.ones((1, *shape))] * len(alike)
        for states, *_ in begins.values():
            yield np.eye(1, len(states), len(states) - 1)


def _wide(sources: dict[int, Source], parents: Sequence[int], states: Sequence[int]) -> dict[int, Source]:
    wide = {number: source for number, source in sources.items() if len(source) > _NARROW}
    homes = {number: {parents[row[0]] for row in source} for number, source in wide.items()}
    within = Counter(min(home) for home in homes.values() if len(home) == 1)

    def stays_wide(number: int) -> bool:
        room = min(_STATES_EACH ** (1 + min(within[min(homes[number])], 9)), _LARGEST_ACCOUNT)
        return len(homes[number]) > 1 or prod(states[row[0]] for row in wide[number]) > room

    return {number: source for number, source in wide.items() if stays_wide(number)}


def _begins(source: Source, methods: Sequence[Method]) -> list[list[int]]:
    """Past the end of the draw a source says nothing. Such states fill the rows, and the last is one."""
    found = [
        [0] if method == "independent" else draws.starts(draws.edges(source, method)) for method in methods
    ]
    count = max(map(len, found)) + 1
    return [begins + [UNIT] * (count - len(begins)) for begins in found]


def _terms(
    sources: Sequence[Source], methods: Sequence[Method], begins: draws.Units | None = None
) -> tuple[Floats, Floats]:
    """Sources of one width as sums of products: masses by source, method and term, and the commonalities
    by those, row and state.
    """
    rows = [row for source in sources for row in source]
    shape = len(sources), len(sources[0])
    spans = np.stack([draws.intervals(rows, method).reshape(*shape, 2, 2) for method in methods], 1)
    lone = begins is None and shape[1] == 1
    if begins is None:  # every end of an interval, though some terms then have no mass
        ends = spans[..., 1].reshape(len(sources), len(methods), -1)
        begins = np.sort(np.concatenate([0 * ends[..., :1], ends, spans[..., 0].reshape(ends.shape)], 2))
    silent = ~draws.speaks(spans, begins)
    masses = draws.masses(begins)
    links = np.stack([silent[..., draws.AGAINST], silent[..., draws.FOR], silent.all(-1)], -1).astype(float)
    for place, method in enumerate(methods):
        if method == "independent" or lone:
            masses[:, place] = np.arange(masses.shape[2]) == 0
            links[:, place, 0] = np.reshape([commonality(*row[1:]) for row in rows], (*shape, 3))
    return masses, links
