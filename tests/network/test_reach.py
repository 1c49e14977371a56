"""Engagements near the limits, where the layout decides what the planner finds."""

import random
from math import isnan

import pytest

from dsaudit.audit import Assertion, Engagement, Evidence
from dsaudit.network.tree.model import Model, Skeleton


def near_the_limits(seed, count, sources):
    """Sources of up to six rows anywhere, with one row in ten against."""
    rng = random.Random(seed)
    scope = [Assertion(f"Account {n // 6}", f"a{n % 6}") for n in range(count)]
    rows = [
        Evidence(f"P{n}", *at[:2], rng.randint(5, 80) / 100, 0.1 * (rng.random() < 0.1))
        for n in range(sources)
        for at in rng.sample(scope, rng.randint(2, 6))
    ]
    return scope, rows


@pytest.mark.parametrize("case", [(17, 18, 30), (30, 24, 22)])
def test_what_the_first_release_solved_is_within_reach(case):
    engagement = Engagement(*near_the_limits(*case))
    assert not any(isnan(line.risk) for line in engagement.assess("nested"))
    assert len(engagement.impact("Financial statements", method="nested")) == case[2]


def test_a_part_costs_the_same_in_any_order_of_the_sources():
    rng = random.Random(0)
    sources = [[(node, 0.5, 0.1) for node in sorted(rng.sample(range(1, 30), 3))] for _ in range(25)]
    costs = {
        Model(Skeleton([-1, *[0] * 29], rng.sample(sources, 25), hidden=True), ["nested"]).plan.entries
        for _ in range(5)
    }
    assert len(costs) == 1
