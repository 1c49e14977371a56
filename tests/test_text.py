"""When two names are nearly the same."""

import itertools
import random

import pytest

from dsaudit.text import alike_sources, near_miss, near_misses, nearest

SLIPS = [
    ("frawd", "fraud"),
    ("frad", "fraud"),
    ("fruad", "fraud"),
    ("mte", "met"),
    ("'western'", "western"),
    ("Confirmatons", "Confirmations"),
    ("Confirmation", "Confirmations"),
    ("Confirmatoin", "Confirmations"),
    ("Confirmations (2)", "Confirmations"),
    ("Bank letter (v2)", "Bank letter"),
    ("Confirmations 2", "Confirmations"),
    ("Confirmations [2]", "Confirmations"),
    ("Confirmations (copy 2)", "Confirmations"),
    ("Confirmations - Copy (2)", "Confirmations"),
    ("Confirmations_v2", "Confirmations"),
    ("Confirmations - Copy", "Confirmations"),
    ("Copy of Confirmations", "Confirmations"),
    ("Cut-off test", "Cutoff test"),
    ("fairly_stated", "fairly stated"),
    ("Créances", "Creances"),
    ("Tset 1", "Test 1"),
    ("fraud.", "fraud"),
    ("\N{MATHEMATICAL ITALIC CAPITAL A}", "A"),
]
DIFFERENT = [
    ("h3", "h1"),
    ("h", "h1"),
    ("h12", "h21"),
    ("Sample 1", "Sample 2"),
    ("Model v1", "Model v2"),
    ("Sample 1", "Sample 12"),
    ("Sample (1)", "Sample (2)"),
    ("Site A", "Site B"),
    ("ClassA", "ClassB"),
    ("Type I", "Type II"),
    ("A+", "A-"),
    ("x", "x'"),
    ("AB", "BA"),
    ("1.5", "15"),
    ("-1", "1"),
    ("cat", "car"),
    ("east", "west"),
    ("material", "immaterial"),
    ("Internal confirmation", "External confirmation"),
    ("FRAUD", "fraud"),
]


@pytest.mark.parametrize(("a", "b"), SLIPS)
def test_slips(a, b):
    assert near_miss(a, ["other", b]) == nearest(a, ["other", b]) == b
    assert near_miss(b, [a]) == a
    assert [set(pair) for pair in near_misses([a, "other", b])] == [{a, b}]


@pytest.mark.parametrize(("a", "b"), DIFFERENT)
def test_different_names(a, b):
    assert near_miss(a, [b]) is near_miss(b, [a]) is None
    assert not list(near_misses([a, b]))


@pytest.mark.parametrize(
    ("a", "b", "alike"),
    [
        *((a, b, True) for a, b in SLIPS),
        *((a, b, False) for a, b in DIFFERENT),
        ("Bank letter", "Letter, bank", True),
        ("Bank letter", "Letters (bank)", True),
        ("Bank letter", "Letter from the bank", True),
        ("Q4 sales cutoff test", "Test of cutoff - sales Q4", True),
        ("Bank letter", "Bank letter*", True),
        ("Stock count", "[Stock count]?", True),
        ("Debts > limit", "Debts < limit", False),
        ("Floor to sheet", "Sheet to floor", False),
        ("Floor -> sheet", "Sheet -> floor", False),
        ("Floor → sheet", "Sheet → floor", False),
        ("Floor → sheet", "Floor to sheet", True),
        ("Bank letter £", "Bank letter $", False),
        ("Confirmations (€)", "Confirmations (₹)", False),
        ("Site 1, count 2", "Site 2, count 1", False),
        ("Bank letter", "Legal letter", False),
    ],
)
def test_sources_are_alike_in_any_order_of_their_words(a, b, alike):
    assert [set(pair) for pair in alike_sources([a, "other", b])] == [{a, b}] * alike


def test_the_index_finds_what_comparing_every_pair_finds():
    rng = random.Random(1)
    for _ in range(1500):
        names = {"".join(rng.choices("aabbs 1", k=rng.randint(2, 7))).strip() or "c" for _ in range(4)}
        near = any(near_miss(a, [b]) for a, b in itertools.permutations(names, 2))
        assert bool(list(near_misses(names))) == near, names
