"""Names as researchers type them: the set that was meant, or a message that says how to write each."""

import pytest

from tests.worksheet import call, failure, in_cells, masses, near

SEVENTHS = {"A": 3 / 7, "B": 2 / 7, "A, B": 2 / 7}
FRAUD = [["fraud", 0.6], ["error", 0.3]]


def pair(either):
    return [["A", 0.6], [either, 0.4]], [[either, 0.5], ["B", 0.5]]


@pytest.mark.parametrize(
    "either",
    [
        *("A U B", "A u B", "A ∨ B", "A∪B", "{A} U {B}", "{A U B}", "m(A U B)"),
        *("m(A, B) =", "⟨A, B⟩", "<A,B>", "｛A，B｝", "A, or B"),
        *("{'A', 'B'}", '["A", "B"]', "frozenset({'A', 'B'})", 'c("A", "B")', "(‘A’, ‘B’)"),
    ],
)
def test_a_union_in_any_notation(either):
    assert masses(call("DS_COMBINE", *pair(either))) == near(SEVENTHS)


@pytest.mark.parametrize(
    "either",
    ["AB", "BA", "A+B", "A + B", "A/B", "A and B", "A or B", "A & B", "A∩B", "A B", "AUB", "A v B", "A_B"],
)
def test_a_name_that_could_be_a_set_is_refused_until_it_is_quoted(either):
    error, cause = failure("DS_COMBINE", *pair(either))
    assert error == "#VALUE!"
    assert f'"{either}"' in cause
    assert "a, b" in cause.lower() or "b, a" in cause.lower()
    result = call("DS_COMBINE", *pair(f'"{either}"'))
    assert masses(result) == near({f'"{either}"': 1})


def test_blood_groups_keep_their_quotes_from_call_to_call():
    alone = call("DS_DISCOUNT", [['"AB"', 0.5]], 0.8)
    both = call("DS_COMBINE", alone, [["A", 0.5], ["B", 0.5]])
    assert masses(both) == near({"A": 0.5, "B": 0.5})
    table = [["A", 0.2], ["B", 0.2], ['"AB"', 0.2], ["O", 0.2]]
    assert call("DS_PL", call("DS_COMBINE", table), "AB") == near(0.4)
    assert masses(call("DS_PROBABILITY", table, None, "A, B, AB, O"))['"AB"'] == near(0.25)


@pytest.mark.parametrize(
    ("names", "advice"),
    [
        (["A", "AB"], "A, B"),
        (["AB", "BC"], "A, B"),
        (["A+B", "B+C"], "A, B"),
        (["H", "M", "HM"], "H, M"),
        (["h1", "h2", "h1h2"], "h1, h2"),
        (["fraud", "error", "fraud U error"], "fraud, error"),
        (["red", "blue", "red blue"], "red, blue"),
        *((["A", "B", both], "A, B") for both in ("A ⊔ B", "A＋B", "A^B", "(A)(B)", "A_or_B", "A oder B")),
        (["low", "medium", "low to medium"], "low, medium"),
        (["low risk", "high risk", "from low risk to high risk"], "low risk, high risk"),
        (["fraud", "error", "either fraud or error"], "fraud, error"),
        (["fraud", "error", "neither fraud nor error"], "not {fraud, error}"),
        (["x", "!x"], "not x"),
        (["A", "A^c"], "not A"),
        *((["A", other], "not A") for other in ("non-A", "Non A", "not-A", "A'", "A’", "A′", "-A")),
        (["fraud", "non-fraud", "error"], "not fraud"),
        (["not fraud", "nonfraud"], "not fraud"),
        (["é", "é^c"], "not é"),
        (["A", "Ā"], "not A"),
        (["A", "Θ\\A"], "not A"),
        (["A", "B and C", "B"], "B, C"),
        *(
            (["x", whole], "Θ")
            for whole in ("Omega", "Θ (ignorance)", "Unknown (Ω)", "mΘ", "Total ignorance")
        ),
        (["x", "\N{CYRILLIC CAPITAL LETTER BARRED O}"], "Θ"),
    ],
)
def test_names_in_doubt_in_one_table(names, advice):
    assert f"type {advice}." in failure("DS_COMBINE", [[name, 0.2] for name in names])[1]


def test_a_question_can_put_a_name_in_doubt():
    assert "two ways" in failure("DS_PL", [["HM", 0.5], ["H", 0.2]], "M")[1]
    assert "two ways" in failure("DS_BEL", [["A", 0.5], ["B", 0.2]], "AB")[1]
    assert "type not A" in failure("DS_BEL", [["not A", 0.5]], "non-A")[1]
    assert "type not A" in failure("DS_BEL", [["Ā", 0.5]], "A")[1]
    assert "type not current" in failure("DS_PL", [["current", 0.5], ["non-current", 0.2]], "other")[1]


def test_a_quoted_opposite_keeps_its_quotes():
    result = call("DS_COMBINE", [['"non-A"', 0.5]])
    assert call("DS_CONFLICT", result, [["A", 0.5]]) == 0.25


def test_a_word_and_its_opposite_alone_give_the_figures_of_a_negation():
    def figures(opposite):
        tables = [["fraud", 0.5], [opposite, 0.2]], [["fraud", 0.1], [opposite, 0.6]]
        combined = call("DS_COMBINE", *tables)
        return [call(name, combined, [["fraud", opposite, "not fraud"]]) for name in ("DS_BEL", "DS_PL")]

    assert figures("non-fraud") == figures("not fraud")


@pytest.mark.parametrize(
    "names",
    [
        ["A", "AA", "AAA", "BBB", "BB", "B"],
        ["A+", "A-", "A", "B+"],
        ["I", "II", "III", "IV", "V", "VI"],
        ["1", "2", "12", "21"],
        ["h1", "h2", "h12", "2"],
        ["DE", "BE", "FR", "ES", "AL", "AK"],
        ["material", "immaterial"],
        ["2023/24", "2024/25", "1/2", "1/3"],
        ["Class U shares", "Class A shares"],
        ["Rights and obligations", "Existence", "N/A"],
        ["fair", "fail"],
        ["Lease", "Asset", "Right-of-use lease asset"],
        ["UK", "US", "UK branch of US parent"],
        ["S", "M", "Men's M"],
        ["current", "non-current"],
        ["1", "-1"],
        ["non-A", "B"],
        ["D", "E", "None"],
        ["client's view", "'90s"],
    ],
)
def test_whole_names_stay_whole(names):
    result = masses(call("DS_COMBINE", [["Set", "Mass"], *([name, 0.1] for name in names)]))
    assert result.keys() == {*names, "Θ"}


@pytest.mark.parametrize(
    "typed", ["{'western'}", "('western',)", '"western"', "“western”", "frozenset({'western'})"]
)
def test_quotes_are_no_part_of_a_name(typed):
    assert in_cells('=DS_BEL({0},"western")', [[typed, 0.7]]) == 0.7
    assert call("DS_BEL", [["western", 0.7]], typed) == 0.7
    assert call("DS_COMBINE", [[typed, 1]])[1] == ["western", 1]


def test_a_list_inside_quotes_is_refused():
    assert "quote each name" in failure("DS_COMBINE", [['"a, b"', 0.5]])[1]


@pytest.mark.parametrize("slip", ["frawd", "frauds", "fruad", "not frawd", "frawd, error"])
@pytest.mark.parametrize("name", ["DS_BEL", "DS_PL", "DS_MASS", "DS_Q", "DS_CONDITION"])
def test_a_slip_in_a_question(name, slip):
    assert "Did you mean 'fraud'?" in failure(name, FRAUD, slip)[1]


@pytest.mark.parametrize(
    "opposite",
    ["No fraud", "without fraud", "absence of fraud", "other than fraud", "fraud-free", "not_fraud"],
)
def test_an_opposite_in_words_is_no_rival_of_the_other_names(opposite):
    assert "type not fraud." in failure("DS_PL", FRAUD, opposite)[1]
    assert "type not fraud." in failure("DS_COMBINE", FRAUD, [[opposite, 0.5]])[1]
    assert call("DS_PL", [["fraud", 0.6]], opposite) == near(0.4)
    assert call("DS_PL", [*FRAUD, [f'"{opposite}"', 0.1]], opposite) == near(0.1)


def test_a_new_name_may_be_asked_about():
    assert call("DS_PL", FRAUD, "theft") == call("DS_PL", FRAUD, '"frawd"') == near(0.1)
    assert call("DS_PL", [["h1", 0.6]], "h3") == call("DS_PL", [["ClassA", 0.6]], "ClassB") == near(0.4)
    assert call("DS_BEL", [["fair", 0.6]], [["fair", "fail"]]) == [[0.6, 0]]


def test_a_slip_between_tables():
    assert "Did you mean 'fraud'?" in failure("DS_COMBINE", FRAUD, [["frawd", 0.5]])[1]
    assert call("DS_CONFLICT", FRAUD, [['"frawd"', 0.5]]) == near(0.45)
    assert call("DS_CONFLICT", [["fair", 0.5], ["fail", 0.1]], [["fail", 0.5]]) == near(0.25)
    rules = [["Rule", "If", "Then", "Belief"], ["R1", "a", "fraud", 0.4], ["R2", "b", "frawd", 0.4]]
    assert "Did you mean 'fraud'?" in failure("DS_FIRE", rules, "a")[1]
    rules[2][2] = "fraud or error"
    assert "type fraud, error" in failure("DS_FIRE", rules, "a")[1]


def test_a_slip_within_a_list_or_between_alphabets():
    assert "Did you mean 'error'?" in failure("DS_PL", [*FRAUD, ["fraud, errer", 0.1]], "error")[1]
    assert "Did you mean" in failure("DS_PL", [["\u0412", 0.5]], "B")[1]
    result = call("DS_COMBINE", FRAUD, [['"frawd", error', 0.5]])
    assert call("DS_PL", result, "frawd") == near(0.1 / 0.7)


def test_different_names_are_different_variables():
    joint = [["Existence", "Valuation", "Mass"], ["met", "met", 0.5]]
    result = call("DS_COMBINE", joint, [["Valuation 2", "Mass"], ["met", 0.5]])
    assert result[0] == ["Existence", "Valuation", "Valuation 2", "Mass"]
    assert "Did you mean 'Existence'?" in failure("DS_MARGINAL", joint, "Existance")[1]
    assert "Did you mean 'met'?" in failure("DS_BEL", joint, "mett")[1]
