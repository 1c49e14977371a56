"""What the passes over one model give: every node's beliefs, a risk without each source, or the conflict."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from dsaudit.belief.binary import Commonality, Method, multiply
from dsaudit.errors import TotalConflictError
from dsaudit.network.arithmetic import Array, Floats
from dsaudit.network.tree.draws import Source, silence
from dsaudit.network.tree.model import Model, Skeleton, Sweep

_MOST_NAMED = 4


class ConflictingSourcesError(TotalConflictError):
    """Under `method`, no mass survives. `sources` are the places of those to blame, or of the first few."""

    def __init__(self, method: Method, sources: list[int]) -> None:
        super().__init__(f"Under {method}, the sources at {sources} are in total conflict.")
        self.method, self.sources = method, sources


def skeleton_for(parents: Sequence[int], sources: Sequence[Source], methods: Sequence[Method]) -> Skeleton:
    """The cheapest skeleton for these methods: under `independent` alone, each row is a source of its own."""
    apart = set(methods) == {"independent"}
    return Skeleton(parents, [[row] for rows in sources for row in rows] if apart else sources, whole=True)


def surviving(model: Model, sources: Sequence[Source]) -> Sweep:
    """The forward pass. Raises ConflictingSourcesError, with places in `sources`."""
    done = model.forward(model.weights)
    for method, survives in zip(model.methods, done.survives, strict=False):
        if not survives:
            raise ConflictingSourcesError(method, _culprits(model.skeleton.parents, sources, method))
    return done


def marginals(model: Model, done: Sweep) -> Floats:
    """By method and node, the plausibility and the belief that it is not met. The pass is used up."""
    lift, einsum, divide = done.arithmetic
    total = done.tables[-1]
    shares = divide(einsum("nMs,ns->Mns", model.backward(done)[0], lift(model.weights)), total[:, None, None])
    found = np.stack([shares[..., 1], shares[..., 1] + shares[..., 2]], -1)
    return np.broadcast_to(found, (len(model.methods), *found.shape[1:]))


def risks_without_each(model: Model, sources: Sequence[Source], target: int) -> Floats:
    """By method, the plausibility that `target` is not met without each source, then with them all."""
    done = surviving(model, sources)
    not_met = np.ones_like(model.weights)
    not_met[target] = 0.0, 1.0, 0.0
    below = _totals_without(model, done, np.ones_like(not_met))
    above = _totals_without(model, model.forward(model.weights * not_met, done.arithmetic), not_met)
    shares = done.arithmetic.divide(above, below)
    # A source without rows changes nothing, as the last of the totals does.
    risks = np.tile(shares[-1], (len(sources) + 1, 1))
    numbers = [number for rows in model.skeleton.folded.values() for number, _ in rows]
    risks[numbers + model.skeleton.sources.numbers] = shares[:-1]
    return np.broadcast_to(risks.T, (len(model.methods), len(risks)))


def _culprits(parents: Sequence[int], sources: Sequence[Source], method: Method) -> list[int]:
    """A least set of sources in total conflict, by bisection: the one that completes it, then the next."""
    suspects = [number for number, source in enumerate(sources) if source and not silence(source, method)]
    found: list[int] = []

    def conflicts(count: int) -> bool:
        some = [sources[number] for number in found + suspects[:count]]
        model = Model(skeleton_for(parents, some, [method]), [method])
        return not model.forward(model.weights).survives[0]

    while len(found) < _MOST_NAMED and (count := bisect_left(range(len(suspects)), True, key=conflicts)):
        found.append(suspects[count - 1])
        del suspects[count - 1 :]
    return sorted(found)


def _totals_without(model: Model, done: Sweep, mask: Floats) -> Array:
    """The total without each folded source, without each other source, and with them all."""
    lift, einsum, _ = done.arithmetic
    total = done.tables[-1]
    rests, without = model.backward(done, sources=True)
    by_node = model.skeleton.folded
    nodes = [node for node, rows in by_node.items() for _ in rows]
    others = [weight for rows in by_node.values() for weight in _all_but_each([row for _, row in rows])]
    folded = einsum("nMs,ns->nM", rests[nodes], lift(np.reshape(others, (-1, 3)) * mask[nodes]))
    return np.concatenate([folded, np.array([*without, total])])


def _all_but_each(ratings: list[Commonality]) -> list[Commonality]:
    """The product of the other ratings, for each rating. A rating may hold zeros, so nothing is divided."""
    before, after = [(1.0, 1.0, 1.0)], [(1.0, 1.0, 1.0)]
    for first, last in zip(ratings[:-1], ratings[:0:-1], strict=True):
        before.append(multiply(before[-1], first))
        after.append(multiply(after[-1], last))
    return list(map(multiply, before, reversed(after)))
