"""What a Python caller may rely on: mappings, closeness, hypotheses of any type, and what is public."""

import ast
import copy
import pickle
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

import dsaudit
from dsaudit import (
    THETA,
    InputError,
    Joint,
    Mass,
    Network,
    Not,
    combine,
    condition,
    decide,
    decompose,
    discount,
    expect,
)

X, XY = frozenset("x"), frozenset("xy")
M = Mass({("x", "y"): 0.25, "x": 0.5})
JOINT = decompose({"e": 0.5, "v": (0.25, 0.25)}, "nested")


def test_a_mass_is_a_mapping():
    assert isinstance(M, Mapping)
    assert M == {X: 0.5, XY: 0.25, THETA: 0.25} == dict(M) == {**M}
    assert (list(M.keys()), list(M.values())) == ([X, XY, THETA], [0.5, 0.25, 0.25])
    assert ("x", 0.5) in M.items()
    assert ("y", 0) not in M.items()
    assert M.keys() - {THETA} == {X, XY}
    assert (M["y"], M.get("y"), M.get("y", 1), M.get("x"), "y" in M) == (0, None, 1, 0.5, False)
    assert Mass(M) == M != {X: 0.5}
    assert max(M, key=M.get) == X


def test_outside_a_closed_frame_nothing_is_a_key():
    closed = M.on("xyz")
    assert "w" not in closed
    assert closed.get("w") is None
    with pytest.raises(InputError, match="not in the frame"):
        closed["w"]


def test_a_joint_mass_is_a_mapping_of_rows():
    met = frozenset(["met"])
    assert dict(JOINT) == {
        (met, met): 0.25,
        (met, THETA): 0.25,
        (THETA, THETA): 0.25,
        (THETA, Not("met")): 0.25,
    }
    assert JOINT["met", THETA] == JOINT[{"e": "met"}] == 0.25
    assert Joint(JOINT.variables, JOINT) == JOINT
    assert "e" not in JOINT


def test_isclose():
    both = combine(Mass({"x": 0.1}), Mass({"x": 0.2}))
    assert both.isclose(Mass({"x": 0.28}))
    assert both.isclose({"x": 0.28, "y": 1e-12})
    assert not both.isclose({"x": 0.281})
    assert both.isclose({"x": 0.281}, abs_tol=0.01)
    assert not both.isclose({"y": 0.28})
    assert JOINT.isclose(decompose({"v": (0.25, 0.25 + 1e-11), "e": 0.5}, "nested"))
    assert not JOINT.isclose(decompose({"e": 0.5, "v": (0.25, 0.25)}, "independent"))


def test_a_tuple_that_the_frame_lists_is_a_hypothesis():
    cells = [(0, 0), (0, 1), (1, 1)]
    m = Mass({(0, 1): 0.5, ((0, 1), (1, 1)): 0.25}, cells)
    assert (m[0, 1], m.pl((1, 1)), m.bel([(0, 1), (1, 1)]), m.bel(Not([(0, 0)]))) == (0.5, 0.5, 0.75, 0.75)
    assert eval(repr(m)) == m == Mass(m, cells)
    assert condition(m, (1, 1)) == {frozenset([(1, 1)]): 1}
    assert discount(m, 0.5, (0, 0)).bel((0, 1)) == 0.25
    assert expect(m, dict(zip(cells, (0, 4, 8), strict=True))).lower == 3
    assert Joint.single("cell", m).bel({"cell": (0, 1)}) == 0.5


def test_on_an_open_frame_a_tuple_is_a_set_and_never_flattened_inside_one():
    assert Mass({(0, 1): 1}) == {frozenset([0, 1]): 1}
    with pytest.raises(InputError, match="frame that lists it"):
        Mass({frozenset([(0, 1)]): 1})


def test_text_is_taken_apart_only_as_a_frame_of_letters():
    assert M.on("xyz").frame == ("x", "y", "z")
    for use in lambda: M.on("x, y"), lambda: Mass({"x": 0.5}, "x y"), lambda: M.measure("pl", "foul"):
        with pytest.raises(InputError, match="list"):
            use()


def test_a_variable_cannot_take_its_values_from_a_set_which_has_no_first():
    with pytest.raises(InputError, match="not a list"):
        Network({"Weather": {"foul", "fair"}}, {"Lookout": {"Weather": 0.5}})


@pytest.mark.parametrize(
    "use",
    [
        *(dsaudit.all_met, dsaudit.any_met, dsaudit.probability, dsaudit.weights, dsaudit.entropy),
        *(combine, dsaudit.conflict, dsaudit.blame, dsaudit.chi_square),
        lambda odd: discount(odd, 0.5),
        lambda odd: condition(odd, "x"),
        lambda odd: dsaudit.distance(M, odd),
        lambda odd: expect(odd, {"x": 1}),
        lambda odd: Joint.single("e", odd),
    ],
)
def test_what_is_no_mass_is_an_input_error(use):
    for odd in {"x": 0.5}, [M, M], 0.5:
        with pytest.raises(InputError, match=r"Mass|Joint"):
            use(odd)


def test_a_mass_and_a_joint_are_not_taken_for_each_other():
    for use in dsaudit.probability, dsaudit.weights, M.isclose, lambda _: dsaudit.chi_square(M):
        with pytest.raises(InputError, match="Joint"):
            use(JOINT)


def test_values_and_errors_survive_a_copy_and_a_pickle():
    with pytest.raises(InputError) as in_source:
        Network(["A"], {"Source": {"B": 1}})
    with pytest.raises(InputError) as in_question:
        Network(["A"], {}).bel("B")
    rules = dsaudit.RuleBase([dsaudit.Rule("R", "a", M)])
    for value in M, M.on("xyz"), JOINT, rules, in_source.value, in_question.value:
        for again in copy.deepcopy(value), pickle.loads(pickle.dumps(value)):
            assert (type(again), str(again)) == (type(value), str(value))


def test_bit_masks_are_private():
    def public(kind):
        return {name for name in dir(kind) if not name.startswith("_")} - {"get", "items", "keys", "values"}

    shared = {"bel", "pl", "q", "measure", "certain", "isclose", "signed", "require_beliefs"}
    assert public(Mass) == shared | {"binary", "frame", "on"}
    assert public(Joint) == shared | {"single", "marginal", "variables"}
    assert public(dsaudit.RuleBase) == {
        "rules",
        "links",
        "hypothesis_links",
        "adjust",
        "adjusted",
        "fire",
        "gaps",
    }


@pytest.mark.parametrize("folder", ["belief", "rules", "network", "audit"])
def test_no_python_error_names_a_worksheet_function(folder):
    for path in (Path(dsaudit.__file__).parent / folder).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [
            str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
        ]
        assert not [text for text in texts if "DS_" in text], path


@pytest.mark.parametrize("exact", [Decimal, Fraction])
def test_a_decimal_or_a_fraction_serves_as_a_float(exact):
    half, quarter = exact("0.5"), exact("0.25")
    assert Mass({("x", "y"): quarter, "x": half}) == M
    assert decompose({"e": half, "v": (quarter, quarter)}, "nested") == JOINT
    assert M.isclose({"x": half}, abs_tol=half, rel_tol=quarter)
    assert discount(M, half) == {X: 0.25, XY: 0.125, THETA: 0.625}
    assert discount(Mass({"x": 1}), half, "y") == {X: 0.5, XY: 0.5}
    bet = {"x": exact(8), "y": exact(0)}
    (choice,) = decide(M, {"bet": bet}, "hurwicz", quarter)
    assert expect(M, bet) == choice.expectation == (4, 6, 8)
    assert (choice.score, type(choice.score)) == (5, float)


@pytest.mark.parametrize("odd", [Decimal("NaN"), Decimal("sNaN"), Fraction(10**400), "0.5", None, True, 1j])
def test_what_is_no_finite_number_is_an_input_error(odd):
    for use in (
        lambda: Mass({"x": odd}),
        lambda: discount(M, odd),
        lambda: expect(M, {"x": odd, "y": 0}),
        lambda: decide(M, {"bet": {"x": 1, "y": 0}}, "hurwicz", odd),
    ):
        with pytest.raises(InputError, match="finite number"):
            use()
