"""Ways to a clean review that follow the letter of the rules, and that an inspector would reject."""

import pytest

from dsaudit.audit import Assertion, Engagement, Evidence
from dsaudit.audit.rows import KINDS
from dsaudit.errors import InputError
from tests.audit.sheets import problems, records, table

LINE = {"Account": "Revenue", "Assertion": "Occurrence"}
DONE = {"Status": "Done"}
SCOPE = table(LINE | {"Significant": "Yes"})


def work(source, kind, support, **more):
    return {"Source": source, **LINE, "Kind": kind, "For": support, "Status": "Done"} | more


CLEAN = work("Vouching", "Details", 0.96)
LETTER = work("Representation letter", "Inquiry", 0.96)


@pytest.mark.parametrize(
    ("rows", "token"),
    [
        ([work("Vouching", "Details", 0.001)], True),
        ([work("Vouching", "Details", 0.9, Reliability=0.01)], True),
        ([work("Vouching", "Details", 0.05), work("Trend", "Analytical", 0.6)], True),
        ([work("Vouching", "Details", 0.1)], False),
        ([work("Vouching", "Details", 0.06), work("Cutoff", "Details", 0.06)], False),
    ],
)
def test_a_token_test_of_details_does_not_carry_a_significant_risk(rows, token):
    found = problems(SCOPE, table(LETTER, *rows))
    assert ["tests of details give under 10%" in problem for problem in found] == [True] * token


@pytest.mark.parametrize(("name", "open_"), [("Confirmatons", True), ("Confirmations by post", False)])
def test_a_slip_in_a_name_does_not_save_a_row_from_its_sources_withdrawal(name, open_):
    forged = work("Confirmations", "Details", 0.9, Status="Withdrawn", Resolution="Forged.")
    found = problems(SCOPE, table(forged, work(name, "Details", 0.96)))
    assert ["which row 2 withdraws" in problem for problem in found] == [True] * open_


@pytest.mark.parametrize(("status", "point"), [("Done", "counted twice"), ("Withdrawn", "row 2 withdraws")])
def test_the_same_words_in_another_order_are_one_source(status, point):
    first = work("Bank letter", "Details", 0.9, Status=status, Resolution="Forged.")
    [problem] = problems(SCOPE, table(first, work("Letter, bank", "Details", 0.96)))
    assert point in problem


def test_a_row_that_only_tells_of_a_finding_is_not_passed_over():
    [found] = records("DS_REVIEW", SCOPE, table(CLEAN, {"Resolution": "Four invoices are fictitious."}))
    assert (found["Kind"], found["Row"]) == ("Open point", 3)


def test_balances_in_thousands_do_not_make_everything_immaterial():
    def review(scale):
        sizes = {"Revenue": -5_000, "Inventory": 5_000}
        lines = [{"Account": name, "Balance": size * scale} for name, size in sizes.items()]
        return problems(SCOPE, table(CLEAN), None, table(*lines), 600_000)

    assert ["same units" in problem for problem in review(1)] == [True]
    assert review(1000) and not any("same units" in problem for problem in review(1000))


def test_no_reason_turns_an_adverse_word_into_support():
    ratings = [["Strength", "Typed for", "Typed against", "For", "Against"], ["Adverse", None, None, 0.5, 0]]
    [found] = records("DS_RATINGS", ratings, [["Strength", "For", "Against"], ["Adverse", 0.5, 0]], "Ours.")
    assert (found["Kind"], found["Table"]) == ("Open point", "Scale")


def test_one_object_listed_twice_is_a_repeat():
    row = Evidence("Vouching", *LINE.values(), 0.8, row=1)
    with pytest.raises(InputError, match="counts this source here too"):
        Engagement([Assertion(*LINE.values())], [row, row])


VOUCHED = [["Source", *LINE, "For", "Kind"], ["Vouching", *LINE.values(), 0.99, "Analytical"]]


@pytest.mark.parametrize("header", ["Fraud risk", "Significant?", "Risk of fraud", "Significance"])
@pytest.mark.parametrize("mark", ["X", "✓", "High", 1])
def test_a_significant_risk_marked_in_another_column_is_refused(header, mark):
    scope = [[*LINE, "Target risk", header], [*LINE.values(), 0.05, mark]]
    [found] = records("DS_REVIEW", scope, VOUCHED)
    assert found["Kind"] == "Error" and "Significant" in found["Problem"]


@pytest.mark.parametrize("marks", [("X", None), ("x", "X"), ("✔️", "-"), ("S", None), (1, 0), ("*", "*")])
def test_a_column_of_ticks_could_be_significant_whatever_its_header(marks):
    scope = [
        LINE | {"Assertion": name, "Target risk": 0.05, "SR": mark}
        for name, mark in zip(("Occurrence", "Cutoff"), marks, strict=True)
    ]
    [found] = records("DS_REVIEW", table(*scope), VOUCHED)
    assert "no Significant column, but column 'SR'" in found["Problem"]


@pytest.mark.parametrize("cells", [("H", "L"), ("AB", None), (3, 3)])
def test_grades_initials_and_counts_are_no_ticks(cells):
    scope = [
        LINE | {"Assertion": name, "Mine": cell}
        for name, cell in zip(("Occurrence", "Cutoff"), cells, strict=True)
    ]
    assert records("DS_ASSESS", table(*scope), VOUCHED)[0]["Status"] == "Met"


def test_without_kinds_a_token_row_does_not_let_an_all_row_carry_the_assertion():
    rows = (
        LINE | {"Source": "Glance", "For": 0.001},
        LINE | {"Source": "Letter", "Assertion": "All", "For": 0.96},
    )
    assert ["direct evidence gives under 10%" in each for each in problems(table(LINE), table(*rows))] == [
        True
    ]


def test_performance_materiality_must_leave_a_margin():
    [problem] = problems(SCOPE, table(CLEAN), None, None, 600_000, 600_000)
    assert "equals materiality" in problem
    assert problems(SCOPE, table(CLEAN), None, None, 600_000, 599_000) == []


def test_other_marks_and_a_fraud_column_beside_significant_are_allowed():
    for columns in (
        {"Inherent risk": "High"},
        {"Fraud risk": None},
        {"Fraud risk": "Low", "Significant": "No"},
    ):
        line = LINE | columns
        assert records("DS_REVIEW", [[*line], [*line.values()]], VOUCHED)[0]["Kind"] == "OK"


def test_leaving_the_misstatements_out_does_not_hide_a_cleared_findings_amount():
    evidence = [
        ["Source", *LINE, "For", "Against", "Kind", "Cleared", "Resolution"],
        ["Vouching", *LINE.values(), 0.97, 0.01, "Details", "Yes", "Traced."],
    ]
    [found] = records("DS_REVIEW", [[*LINE], [*LINE.values()]], evidence, None, None, 600_000)
    assert "has no amount" in found["Problem"]


@pytest.mark.parametrize("header", ["Rel. %", "Contradicts (%)"])
def test_per_cents_under_a_sign_could_be_a_missing_column(header):
    [problem] = problems(SCOPE, table(CLEAN | {header: 30}))
    assert f"'{header}' could be one" in problem


@pytest.mark.parametrize("counted", ["Source", "Assertion", "Description", "Hours"])
def test_excels_total_row_may_count_any_column(counted):
    def totalled(row):
        return table({"Row": 2} | row | {counted: row.get(counted, 7)}, {"Row": "Total", counted: 1})

    error = {"Source": "Vouching", **LINE, "Amount": 5}
    assert records("DS_REVIEW", totalled(LINE), totalled(CLEAN), totalled(error), None, 100) == records(
        "DS_REVIEW", table(LINE), table(CLEAN), table(error), None, 100
    )


@pytest.mark.parametrize(
    "kind",
    [
        *KINDS,
        "Test of controls",
        "Tests of details",
        "Controls testing",
        "Substantive analytical procedures",
        "Analytical review",
        "Substantive",
        "Enquiries",
        "Risk assessment procedure",
        "ToC",
    ],
)
def test_a_kind_as_the_standards_call_it_could_be_kind(kind):
    [problem] = problems(
        table(LINE), table(LINE | {"Source": "Walkthrough", "For": 0.96} | DONE | {"Type": kind})
    )
    assert "no Kind column, but column 'Type'" in problem


@pytest.mark.parametrize("risk", ["Fraud", "Fraud risk", "Significant (fraud)", "Significant - fraud risk"])
def test_a_fraud_risk_under_any_header_could_be_significant(risk):
    [problem] = problems(table(LINE | {"Risk type": risk}), VOUCHED)
    assert "no Significant column, but column 'Risk type'" in problem


@pytest.mark.parametrize(
    ("header", "cell", "missing"),
    [
        ("Agianst", 40, "Against"),
        ("Against (pct)", "40% against", "Against"),
        ("Reliability rating", "Low", "Reliability"),
        ("Kind of work", "Walkthrough", "Kind"),
        ("Target risk (pct)", 2, "Target risk"),
    ],
)
def test_a_header_that_starts_with_a_missing_columns_name_could_be_it(header, cell, missing):
    evidence = LINE | {"Source": "Vouching", "For": 0.96, header: cell} | DONE
    [problem] = problems(table(LINE | {header: cell}), table(evidence))
    assert f"no {missing} column, but column '{header}'" in problem


@pytest.mark.parametrize(
    "column",
    [
        {"Type": "External"},
        {"Department": "Credit control"},
        {"Work done": "Agreed the details to invoices"},
        {"Tested against": "Invoices"},
        {"Reliability notes": "From the bank"},
        {"Target date": "March"},
        {"Why": "Significant judgement in the provision"},
    ],
)
def test_a_column_that_only_uses_such_a_word_is_allowed(column):
    evidence = LINE | {"Source": "Vouching", "For": 0.96} | DONE
    assert problems(table(LINE | column), table(evidence | column)) == []
