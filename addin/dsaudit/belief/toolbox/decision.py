"""Expected payoffs, and the choice among acts."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Mapping, Sequence
from math import fsum
from typing import Literal, NamedTuple, get_args

from dsaudit.belief.core.assignment import as_float, check_beliefs, check_choice
from dsaudit.belief.core.mass import Mass
from dsaudit.errors import InputError
from dsaudit.tolerances import NOISE

Criterion = Literal["maximin", "maximax", "pignistic", "hurwicz", "dominance"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)


class Expectation(NamedTuple):
    """The expected payoff when each set's mass goes to its worst, its average and its best member."""

    lower: float
    pignistic: float
    upper: float


class Choice(NamedTuple):
    """An act's place: 1, plus the number of acts that beat it."""

    act: Hashable
    rank: int
    score: float
    expectation: Expectation


def expect(mass: Mass, payoffs: Mapping[Hashable, float]) -> Expectation:
    """The expected payoff. `payoffs` has a value for each hypothesis, and so gives the frame."""
    return _expectations(mass, [_in_floats(payoffs)])[0]


def _in_floats(payoffs: Mapping[Hashable, float]) -> dict[Hashable, float]:
    return {name: as_float(value, "Every payoff") for name, value in payoffs.items()}


def _expectations(mass: Mass, acts: Sequence[Mapping[Hashable, float]]) -> list[Expectation]:
    check_beliefs(mass, Mass)
    mass = mass.on(acts[0])
    sets = [(mass._domain.hypotheses(mask), share) for mask, share in mass._focal.items()]

    def expectation(payoffs: Mapping[Hashable, float]) -> Expectation:
        inside = [(list(map(payoffs.__getitem__, names)), share) for names, share in sets]
        terms = [(m * min(values), m * sum(values) / len(values), m * max(values)) for values, m in inside]
        return Expectation(*map(fsum, zip(*terms, strict=True)))

    return list(map(expectation, acts))


def decide(
    mass: Mass,
    acts: Mapping[Hashable, Mapping[Hashable, float]],
    criterion: Criterion = "maximin",
    optimism: float = 0.5,
) -> list[Choice]:
    """The acts, best first, given each one's payoffs. Acts that tie share a rank.

    The score is the lower expectation for `maximin`, the upper for `maximax`, and `optimism` of the way
    between them for `hurwicz`. Under `dominance` the score is the lower expectation, and an act beats another
    only if that reaches the other's upper expectation.
    """
    check_choice("criterion", criterion, CRITERIA)
    optimism = as_float(optimism, "The optimism")
    if not 0 <= optimism <= 1:
        raise InputError(f"The optimism is {optimism}. Give a number from 0 to 1.")
    if len({frozenset(payoffs) for payoffs in acts.values()}) != 1:
        raise InputError("Give one or more acts, each with a payoff for the same hypotheses.")
    acts = {act: _in_floats(payoffs) for act, payoffs in acts.items()}
    expected = _expectations(mass, list(acts.values()))
    way = {"maximax": 1.0, "hurwicz": optimism}.get(criterion, 0.0)
    scores = [
        e.pignistic if criterion == "pignistic" else (1 - way) * e.lower + way * e.upper for e in expected
    ]
    tie = NOISE * max(abs(value) for payoffs in acts.values() for value in payoffs.values())

    order = sorted(range(len(scores)), key=scores.__getitem__)
    ascending = [scores[place] for place in order]

    def rank(own: Expectation, score: float) -> int:
        bar = own.upper if criterion == "dominance" else score
        above = bisect_right(ascending, bar + tie)
        # An act that only reaches another's best dominates it, unless both are the same sure thing.
        level = order[bisect_left(ascending, bar - tie) : above] if criterion == "dominance" else []
        return 1 + len(scores) - above + sum(expected[place].upper > own.lower + tie for place in level)

    choices = [Choice(act, rank(e, s), s, e) for act, s, e in zip(acts, scores, expected, strict=True)]
    return sorted(choices, key=lambda choice: choice.rank)
