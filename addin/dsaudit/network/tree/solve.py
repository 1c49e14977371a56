"""The questions that a tree answers.

`parents` gives each node's parent, which comes before it, or -1 for a root. A node with
children is met just when they all are. Sources are independent of each other.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from dsaudit.belief.binary import Method
from dsaudit.errors import LimitError
from dsaudit.network.arithmetic import Floats
from dsaudit.network.tree.draws import Source
from dsaudit.network.tree.model import Model, Skeleton
from dsaudit.network.tree.omissions import Contested
from dsaudit.network.tree.passes import marginals, risks_without_each, skeleton_for, surviving
from dsaudit.network.tree.piecewise import line_by_line
from dsaudit.network.tree.relevance import Relevance

# Past this many entries for each node, numpy's work outweighs its calls, and methods are solved in turn.
_CHEAP_ENTRIES = 3_000
# A belief is a difference of plausibilities, so one as small as this is rounding error.
_NOISE = 1e-13


def beliefs(
    parents: Sequence[int], sources: Sequence[Source], methods: Sequence[Method], leaves_only: bool = False
) -> list[list[tuple[float, float]]]:
    """For each method and node, the plausibility that it is not met and the belief that it is not.

    Both are NaN for a node that is out of reach. With `leaves_only`, no effort is spent on the others.
    """
    skeleton = skeleton_for(parents, sources, methods)
    if model := _cheap(skeleton, methods):
        found = marginals(model, surviving(model, sources))
    else:
        contested = Contested(Relevance(parents, sources))
        found = np.array([_alone(skeleton, contested, method, leaves_only) for method in methods])
    risk, against = _tidy(found[..., 0]), found[..., 1]
    against = np.where(against < _NOISE, 0.0, np.minimum(_tidy(against), risk))
    return [
        _no_less_than_children(parents, *row) for row in zip(risk.tolist(), against.tolist(), strict=True)
    ]


def risks_without(
    parents: Sequence[int], sources: Sequence[Source], methods: Sequence[Method], target: int
) -> list[list[float]]:
    """For each method, the plausibility that `target` is not met without each source, then with them all.

    Raises LimitError if it is out of reach.
    """
    relevance = Relevance(parents, sources)
    # Conflict that is total anywhere leaves no answer, so all that could cause it is kept.
    contested = relevance.contested if relevance.may_rule_out_all(methods) else []
    part = relevance.part(relevance.bearing_on([target, *contested]))
    try:
        models = _models(Skeleton(part.parents, part.sources), methods)
        sources, target = part.sources, part.nodes.index(target)
    except LimitError:
        models = _models(Skeleton(parents, sources, whole=True), methods)
    found = [risks_without_each(model, sources, target) for model in models]
    risks: list[list[float]] = _tidy(np.concatenate(found)).tolist()
    return risks


def _models(skeleton: Skeleton, methods: Sequence[Method]) -> list[Model]:
    together = _cheap(skeleton, methods)
    return [together] if together else [Model(skeleton, [method]) for method in methods]


def _cheap(skeleton: Skeleton, methods: Sequence[Method]) -> Model | None:
    """One model for all the methods, unless it costs so much that it pays to solve each in its own way."""
    with suppress(LimitError):
        model = Model(skeleton, methods)
        if model.plan.entries <= _CHEAP_ENTRIES * len(skeleton.parents):
            return model
    return None


def _alone(skeleton: Skeleton, contested: Contested, method: Method, leaves_only: bool) -> Floats:
    """One method's figures: from a model of the whole tree, or line by line where that costs too much."""
    parents, sources = skeleton.parents, contested.relevance.sources
    tied = method != "independent"
    try:
        model = Model(skeleton if tied else skeleton_for(parents, sources, [method]), [method])
    except LimitError:
        if not tied:
            raise
        return line_by_line(contested, method, leaves_only)
    if tied and leaves_only and not _cheap(skeleton, [method]):
        with suppress(LimitError):
            lines = line_by_line(contested, method, leaves_only)
            leaves = np.delete(lines, [parent for parent in parents if parent >= 0], 0)
            if not np.isnan(leaves).any():
                return lines
    found: Floats = marginals(model, surviving(model, sources))[0]
    return found


def _tidy(shares: Floats) -> Floats:
    return np.where(shares > 1.0 - _NOISE, 1.0, np.where(shares <= 0.0, 0.0, shares))


def _no_less_than_children(
    parents: Sequence[int], risks: list[float], against: list[float]
) -> list[tuple[float, float]]:
    """A subtraction can round a tiny risk to zero, but an AND is never safer than one of its parts."""
    for node in range(len(parents) - 1, 0, -1):
        if parents[node] >= 0 and risks[node] > risks[parents[node]]:
            risks[parents[node]] = risks[node]
    return list(zip(risks, against, strict=True))
