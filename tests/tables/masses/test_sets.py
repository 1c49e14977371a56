import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsaudit import InputError
from dsaudit.tables.masses.hypotheses import hypotheses_of
from dsaudit.tables.masses.sets import label, show


def shown(typed):
    named = hypotheses_of([label(typed)])
    return show(named.frame, named.masks[label(typed)])


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["x", " x ", "\u00a0x\u200b", "{x}", "(x)", "x, X", "not not x", "~~x"], "x"),
        (
            [
                "x, y",
                "x;y",
                "{x, y}",
                "(x; y)",
                "[x,y]",
                "y, x",
                "{x}, {y}",
                "x ∪ y",
                "x|y",
                "m({x,y})",
                "m1(x; y)",
                "x，y",
            ],
            "x, y",
        ),
        (["not x", "NOT  x", "~x", "~ x", "¬x", "not(x)", "{~x}", "not {x, y}, y"], "not x"),
        (["not {x, y}", "~(x; y)", "not{y,x}"], "not {x, y}"),
        (["Θ", "θ", "*", "{e, ~e}", "not e; E", "Ω", "Theta", "Uncommitted"], "Θ"),
        (["\U0001d6e9", "\U0001d703", "\U0001d6fa"], "Θ"),  # the italic Θ, θ and Ω of an equation
        (["{}", "∅", "not Θ"], "{}"),
        (["fairly  stated", "fairly\u00a0stated"], "fairly stated"),
        (["m₁(x)", "m'(x)", "m^Ω(x)", "\U0001d45a(x)", "m[x]", "m{x}", "bpa(x)", "$x$", "$m_1(x)$"], "x"),
        ([r"$\Theta$", r"$\Omega$", "m₂(Θ)"], "Θ"),
        ([r"\neg x", r"$\lnot x$", "˜x", "￢x"], "not x"),
        (["ø", r"\varnothing"], "{}"),
        (["US$/A$"], "US$/A$"),
        (["$5-$10 (net)"], "$5-$10 (net)"),
        (["ω, ω+, ω-, θ1, θ > 0"], "θ > 0, θ1, ω, ω+, ω-"),
        (["nothing"], "nothing"),
        (["not-for-profit"], "not-for-profit"),
        (["stock (raw, finished)"], "stock (raw, finished)"),
        (["(a) or (b)"], "(a) or (b)"),
        (["évalué", "e\u0301value\u0301"], "évalué"),
        (["h10, h2"], "h2, h10"),
        ([1, 1.0, "1"], "1"),
        (["{total}"], "{total}"),
    ],
)
def test_spellings(spellings, expected):
    assert [shown(typed) for typed in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    "typed",
    [
        "",
        None,
        "x,",
        "x,,y",
        "{x",
        "x)",
        "(x}",
        "not",
        "not x, y",
        "~x, ~y",
        "a*b",
        "{1, 2, …, 20}",  # as Deng prints the sets of his entropy
        "{1,...,4}",
        "{1..4}",
        "a, . . . , z",
        r"1, \ldots, 4",
        "Bel(x)",
        "a~b",
        "✓",
        True,
        "#N/A",
        " #NUM!",
        "{#VALUE!}",
        "(" * 99 + "x" + ")" * 99,
    ],
)
def test_what_is_not_a_set(typed):
    with pytest.raises(InputError):
        label(typed)


@given(st.lists(st.sampled_from([*"xyX{}()[],;~* Θ.-", "not", "not ", "total"]), max_size=9).map("".join))
def test_a_set_is_refused_or_reads_back_as_shown(typed):
    try:
        first = shown(typed)
    except InputError:
        return
    assert shown(first) == first
    assert not set(first) & set("*~")
