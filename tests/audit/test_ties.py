"""Verdicts at an exact tie with a limit, and a cent either side of it, against exact fractions.

A cell holds the float nearest to the exact amount, or what a formula makes of it. Rows come in any order.
"""

import random
from fractions import Fraction
from itertools import permutations
from math import floor, nextafter

import pytest

from dsaudit import Assertion, Engagement, Evidence
from dsaudit.audit import Balance, Misstatement, project, review, sample_attribute, sample_mus
from dsaudit.audit.sampling.workpaper.inputs import ItemTest, LedgerItem, UnitSample
from dsaudit.audit.sampling.workpaper.monetary import UnitResult
from dsaudit.audit.sampling.workpaper.population import Population
from tests.audit import oracle
from tests.audit.sampling.papers import CLEARED, STRONG, Paper

CENT = Fraction(1, 100)
LINE = "Receivables", "Existence"
SCOPE = [Assertion(*LINE)]
WORK = [Evidence("Test", *LINE, 0.99)]
SIZES = [1, 10**3, 10**6, 10**10, 10**12]


def split(rng, total, count):
    """So many amounts of whole cents that add up to the total."""
    cuts = [0, *sorted(rng.sample(range(1, int(total / CENT)), count - 1)), total / CENT]
    return [(cuts[place + 1] - cuts[place]) * CENT for place in range(count)]


def near(rng, size):
    """A limit, and totals a cent short of it, at it and a cent over."""
    limit = rng.randint(100 * size, 200 * size) * CENT
    return [(limit, limit + step * CENT) for step in (-1, 0, 1)]


def says(words, *engagement, **money):
    return any(words in finding.problem for finding in review(*engagement, **money))


def hairs(value):
    return nextafter(value, 0), value, nextafter(value, 2 * value)


@pytest.mark.parametrize("size", SIZES)
def test_misstatements_and_balances_against_materiality(size):
    rng = random.Random(size)
    for limit, total in (pair for _ in range(20) for pair in near(rng, size)):
        amounts = [float(amount) * rng.choice([1, -1]) for amount in split(rng, total, rng.randint(1, 30))]
        errors = [Misstatement("Test", *LINE, amount) for amount in amounts]
        found = Engagement(SCOPE, WORK, errors, performance=float(limit))
        assert (found.line(*LINE).status == "Misstated") == (total >= limit)
        found = Engagement(SCOPE, WORK, errors, materiality=float(limit))
        assert found.totals.material == (total >= limit)
        ledger = [Balance("Receivables", 10.0 * size), *(Balance("Other", amount) for amount in amounts)]
        for words, name in ("is not in scope", "performance"), ("left out of scope", "materiality"):
            assert says(words, SCOPE, WORK, balances=ledger, **{name: float(limit)}) == (total >= limit)


def test_a_misstatement_that_a_formula_takes_from_two_large_amounts():
    rng = random.Random(0)
    for limit, amount in (pair for _ in range(50) for pair in near(rng, 5_000)):
        book = rng.randint(10**10, 10**11) * CENT
        errors = [Misstatement("Test", *LINE, float(book) - float(book - amount))]
        found = Engagement(SCOPE, WORK, errors, performance=float(limit))
        assert (found.line(*LINE).status == "Misstated") == (amount >= limit)


@pytest.mark.parametrize("performance", hairs(0.3))
def test_performance_materiality_that_equals_materiality(performance):
    assert says("equals materiality", SCOPE, WORK, materiality=0.3, performance=performance)


def test_materiality_that_equals_one_side_of_the_ledger_can_be_reached():
    rng = random.Random(0)
    for limit, side in (pair for _ in range(50) for pair in near(rng, 1_000)):
        ledger = [Balance("Other", sign * float(part)) for sign in (1, -1) for part in split(rng, side, 3)]
        found = says("more than the whole", SCOPE, WORK, balances=ledger, materiality=float(limit))
        assert found == (limit > side)


def test_a_ledger_that_is_half_a_cent_out():
    for cents in range(100_000, 100_050):
        ledger = [Balance("Receivables", float(amount * CENT)) for amount in (cents + Fraction(1, 2), -cents)]
        assert says("not zero", SCOPE, WORK, balances=ledger)


@pytest.mark.parametrize("method", oracle.METHODS)
def test_a_risk_at_its_target(method):
    rng = random.Random(method)
    names = [("Receivables", "All"), LINE, ("Receivables", "Valuation")]
    for _ in range(60):
        sources = [
            [(node, rng.randint(10, 16) / 20, rng.choice([0, 0, 0.05, 0.2])) for node in nodes]
            for nodes in [[1, 2], *rng.choices([[0], [1], [2], [1, 2]], k=3)]
        ]
        risk, _ = oracle.solve([-1, 0, 0], sources, method)[1]
        rows = [
            Evidence(f"S{number}", *names[node], *rating, cleared=True, resolution="Explained.")
            for number, source in enumerate(sources)
            for node, *rating in source
        ]
        for target, status in (risk, "Met"), (risk - 1e-11, "More work"):
            rng.shuffle(rows)
            scope = [Assertion(*LINE, target_risk=target), Assertion(*names[2])]
            assert Engagement(scope, rows).line(*LINE, method).status == status


def test_conflict_of_just_a_half_is_not_over_a_half():
    """The conflict is (1 - 0.625 x 0.6) x (1 - 0.625 x 0.32) = 5/8 x 4/5."""
    for ratings in permutations([(0.375, 0), (0.4, 0), (0, 0.375), (0, 0.68)]):
        rows = [Evidence(f"S{number}", *LINE, *rating) for number, rating in enumerate(ratings)]
        assert not says("conflict", SCOPE, rows)


def test_rounding_neither_hides_a_certainty_nor_makes_a_target_stricter():
    assert says("certainty", SCOPE, [Evidence("Test", *LINE, 0.7 + 0.2 + 0.1)])
    blank = Assertion("Receivables", "Valuation", target_left_blank=True)
    assert not says("blank Target", [Assertion(*LINE, target_risk=0.15 - 0.1), blank], WORK)


def sample(rng, projected, *settings):
    """A sample of 100 units whose taints, times the interval, and key item's error give just so much."""
    interval = (floor(projected / CENT / 1000) or 1) * 10 * CENT * rng.randint(5, 9)
    ledger = {f"I{number}": interval / 2 for number in range(180)} | {"Key": 10 * interval}
    paper = Paper({item: float(book) for item, book in ledger.items()}, STRONG, {"Units selected": 100})
    paper.set({"Tolerable misstatement": float(50 * interval)})
    items = [item for item, _ in rng.sample(paper.sampled(), 40)]
    errors = {item: rng.randint(1, int(interval / CENT / 4)) * CENT for item in items[:10]}
    rest = projected - 2 * sum(errors.values())  # each book value is half an interval
    audited = {item: float(ledger[item] - error) for item, error in (errors | {"Key": rest}).items()}
    paper.tested(**audited).set(*settings)
    paper.tests = dict(rng.sample(list(paper.tests.items()), len(paper.tests)))
    rng.shuffle(paper.population)
    return paper


@pytest.mark.parametrize("size", SIZES[1:-1])
def test_a_projection_against_the_tolerable_amount(size):
    rng = random.Random(size)
    for limit, projected in (pair for _ in range(8) for pair in near(rng, size)):
        paper = sample(rng, projected, CLEARED, {"Tolerable misstatement": float(limit)})
        assert paper["Status"] == ("Misstated" if projected >= limit else "Met")


@pytest.mark.parametrize("error", range(50, 600, 30))
def test_a_projection_against_the_expected_amount(error):
    """It is twice the error. The upper limit is about 1,400 more at 50%, and over 3,200 more at 80%."""
    plan = {"Level wanted": 0.5, "Size the samples by": "confidence", "Units selected": 100}
    paper = Paper({f"I{number}": 1_000 for number in range(200)}, STRONG, plan)
    paper.set({"Tolerable misstatement": 2 * error + 2_000})
    items = [item for item, _ in paper.sampled()]
    paper.tested(**{items[0]: 990, items[1]: 1_010 - error})
    assert paper.set({"Expected misstatement": 2 * error})["Status"] == "Met"
    assert paper.set({"Expected misstatement": 2 * error - 0.01})["Status"] == "Contradicted"


def test_a_projection_that_ends_in_half_a_cent_goes_to_the_engagement_rounded_up():
    """An error of an odd number of cents, in an item of two thirds of the interval."""
    ledger = [LedgerItem(f"I{number}", 2_000.0) for number in range(150)]
    plan = UnitSample(ledger=300_000, tolerable=30_000, seed="1", units=100)
    item = UnitResult(plan, Population(ledger), [], "belief").items[0].item
    for cents in range(100_001, 100_100, 2):
        tests = [ItemTest(item, audited_value=float(2_000 - cents * CENT))]
        _, rest = UnitResult(plan, Population(ledger), tests, "belief").misstatements(WORK[0])
        assert rest.amount == float((cents + 1) // 2 * CENT)


def test_an_upper_limit_a_cent_above_a_large_tolerable_amount():
    """With no errors the upper limit is ln 20 = 2.99573227355399 intervals."""
    ledger = {f"I{number}": 5e8 for number in range(200)}
    for tolerable, status in (2_995_732_273.54, "Contradicted"), (2_995_732_273.56, "Met"):
        paper = Paper(ledger, STRONG, {"Units selected": 100, "Tolerable misstatement": tolerable})
        assert paper.tested()["Status"] == status


def test_an_estimate_at_the_tolerable_value_speaks_for_neither_side_in_a_sample_of_any_size():
    for count in (3, 70, *range(7_000, 700_000, 7_000)):
        for rate in hairs(0.07):
            assert sample_attribute(100 * count, 7 * count, rate) == (0, 0)
            assert sample_mus(100 * count, 7 * count, rate, 1) == (0, 0)
    for hits in range(9_000, 9_020):
        assert project([(3, 2.1, hits)], 10.1, float(Fraction("3.03") * hits))[-2:] == (0, 0)


@pytest.mark.parametrize("size", SIZES[:-1])
def test_an_item_a_cent_below_the_interval_is_no_key_item(size):
    """Wholly wrong, it takes the upper limit to the factor 4.7439; as a key item, to 1 + 2.9957."""
    for interval, book in near(random.Random(size), size):
        found = project([(float(book), 0)], float(interval), float(5 * interval))
        assert round(found.upper_limit / interval, 1) == (4.0 if book >= interval else 4.7)
