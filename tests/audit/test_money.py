"""Misstatements against materiality, and the trial balance against the scope."""

from decimal import Decimal
from fractions import Fraction

import pytest

from dsaudit import Assertion, Engagement, Evidence, InputError
from dsaudit.audit import Balance, Misstatement, review
from tests.audit.sheets import failure, problems, records, table

LINES = [("Receivables", "Existence"), ("Receivables", "Valuation"), ("Revenue", "Cutoff")]
SCOPE = table(*({"Account": account, "Assertion": assertion} for account, assertion in LINES))
WORK = [
    {"Source": "Test", "Account": account, "Assertion": assertion, "For": 0.99, "Kind": "Details"}
    for account, assertion in LINES
]
EVIDENCE = table(*WORK)
HEADER = ["Source", "Account", "Assertion", "Type", "Amount", "Corrected", "Prior year"]
LEDGER = [
    ["Name", "Balance", "Account", "Reason left out"],
    ["Debtors", 5e6, "Receivables"],
    ["Sales", -5e6, "Revenue"],
]


def error(amount, on=0, corrected=None, prior=None, source="Test"):
    return [source, *(LINES[on] if isinstance(on, int) else on), "Factual", amount, corrected, prior]


def statuses(*errors, performance=450_000):
    lines = records("DS_ASSESS", SCOPE, EVIDENCE, None, None, [HEADER, *errors], performance)
    return "".join({"Met": ".", "Misstated": "M"}[line["Status"]] for line in lines[:3])


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ([], "..."),
        ([error(449_999.99)], "..."),
        ([error(450_000)], "M.."),
        ([error(300_000), error(-150_000, 1)], "MM."),
        ([error(300_000), error(300_000, 2)], "..."),
        ([error(500_000), error(0, 1), error(9, 1, "Yes")], "M.."),
        ([error(500_000, corrected="Yes")], "..."),
        ([error(500_000, corrected="No")], "M.."),
        ([error(500_000, prior="Yes")], "..."),
        ([error(400_000), error(50_000, ("Receivables", "All"))], "MM."),
        ([error(450_000, ("Financial statements", "All"))], "MMM"),
        ([error("(450,000.00)")], "M.."),
    ],
)
def test_misstated(errors, expected):
    assert statuses(*errors) == expected


def test_amounts_that_add_up_to_the_limit_reach_it_whatever_floats_make_of_them():
    assert statuses(error(0.1), error(0.7), performance=0.8) == "M.."


def test_until_materiality_is_given_no_amount_is_tolerable():
    assert statuses(error(1), performance=None) == "M.."
    assert "Materiality is blank" in problems(SCOPE, EVIDENCE, [HEADER, error(1)])[-1]


def test_clearing_three_findings_does_not_make_980000_vanish():
    cleared = {"Against": 0.1, "For": None, "Cleared": "Yes", "Resolution": "Client refuses to adjust"}
    evidence = table(*WORK, *(row | cleared | {"Source": f"Finding {n}"} for n, row in enumerate(WORK)))
    missing = problems(SCOPE, evidence, [HEADER], LEDGER, 600_000)
    assert ["has no amount" in problem for problem in missing] == [True] * 3

    errors = [error(size, n, source=f"Finding {n}") for n, size in enumerate([400_000, -30_000, 550_000])]
    money = [HEADER, *errors], LEDGER, 600_000
    assert "total 980,000 without offset, and materiality is 600,000" in problems(SCOPE, evidence, *money)[-1]
    overview = records("DS_SUMMARY", SCOPE, evidence, None, None, *money)
    assert [(row["Amount"], row["Status"]) for row in overview[:5]] == [
        (980_000, "Material"),
        (980_000, "Material"),
        (920_000, ""),
        (450_000, ""),
        (600_000, ""),
    ]
    nil = [HEADER, *(error(0, n, source=f"finding {n}") for n in range(3))]
    assert problems(SCOPE, evidence, nil, LEDGER, 600_000) == []


def test_small_misstatements_in_different_accounts_add_up():
    (problem,) = problems(SCOPE, EVIDENCE, [HEADER, error(300_000), error(-150_000, 2)], None, 600_000)
    assert "450,000 without offset, and performance materiality is 450,000" in problem


def test_last_years_misstatement_is_open_until_it_is_settled():
    assert "of last year" in problems(SCOPE, EVIDENCE, [HEADER, error(5, prior="Yes")], None, 100)[0]
    assert problems(SCOPE, EVIDENCE, [HEADER, error(5, corrected="Yes", prior="Yes")], None, 100) == []


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (error(None), "The Amount is missing"),
        (error("TBC"), "Under Amount"),
        (error(1e308), "The Amount"),
        (error(5, corrected="Agreed"), "Under Corrected"),
        (error(5, ("Recievables", "Existence")), "Did you mean 'Receivables'?"),
        (error(5, source=None), "The Source is blank"),
        (["Test", *LINES[0], None, 5], "The Type is blank"),
        (["Test", *LINES[0], "Known", 5], "Under Type"),
    ],
)
def test_a_bad_misstatement_names_its_row(cells, cause):
    message = failure("DS_ASSESS", SCOPE, EVIDENCE, None, None, [HEADER, cells], 100)[1]
    assert message.startswith("Misstatements row 2")
    assert cause in message
    (found,) = records("DS_REVIEW", SCOPE, EVIDENCE, [HEADER, cells], None, 100)
    assert (found["Kind"], found["Table"], found["Row"]) == ("Error", "Misstatements", 2)


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ((0, None), "above 0"),
        ((100, -1), "above 0"),
        ((100, 101), "Lower it"),
        (("TBC", None), "not a number"),
    ],
)
def test_bad_materiality_is_an_error(limits, cause):
    found = records("DS_REVIEW", SCOPE, EVIDENCE, None, None, *limits)[0]
    assert (found["Kind"], cause in found["Problem"]) == ("Error", True)


def outside(*lines):
    return [*LEDGER, *lines, ["More debtors", -sum(line[1] for line in lines), "Receivables"]]


@pytest.mark.parametrize(
    ("ledger", "expected"),
    [
        (LEDGER, []),
        (LEDGER[:1], ["There are no balances"]),
        ([*LEDGER, ["Cash", 0.01, "Receivables"]], ["total 0.01, not zero"]),
        (outside(["Cash", 5]), ["has no Account"]),
        (outside(["Cash", 449_999, "Cash"]), []),
        (outside(["Cash", 450_000, "Cash"]), ["at 450,000, reaches performance materiality"]),
        (outside(["Cash", 250_000, "Cash"], ["Overdraft", -250_000, "cash"]), ["at 500,000, reaches"]),
        (outside(["Cash", 450_000, "Cash"], ["Tills", 1, "Cash", "Audited by the group team"]), []),
        (
            outside(["Cash", 300_000, "Cash"], ["Loan", -300_000, "Loans", "Repaid"]),
            ["left out of scope total"],
        ),
    ],
)
def test_open_points_in_the_balances(ledger, expected):
    found = problems(SCOPE, EVIDENCE, None, ledger, 600_000)
    assert len(found) == len(expected)
    assert all(words in problem for words, problem in zip(expected, found, strict=True))


def test_a_line_is_named_by_the_sheets_own_row_number():
    ledger = [["Row", *LEDGER[0]], *([n, *line] for n, line in enumerate(outside(["Cash", 5])[1:], 11))]
    (found,) = records("DS_REVIEW", SCOPE, EVIDENCE, None, ledger, 600_000)
    assert (found["Table"], found["Row"], found["Source"]) == ("Balances", 13, "Cash")


def test_a_workpaper_with_balances_needs_its_materiality():
    assert problems(SCOPE, EVIDENCE, [HEADER], LEDGER, [[None]]) == [
        "Materiality is blank. Give it, so that amounts can be judged."
    ]
    assert problems(SCOPE, EVIDENCE, [[None]], [[None]], [[None]], [[None]]) == []


def test_the_same_in_python():
    scope, evidence = [Assertion("Cash", "Existence")], [Evidence("Count", "Cash", "Existence", 0.99)]
    errors = [
        Misstatement("Count", "Cash", "Existence", 50),
        Misstatement("Count", "Cash", "Existence", Decimal(-25)),
    ]
    ledger = [Balance("Cash", 900), Balance("Equity", -900, reason="Agreed to the register")]
    engagement = Engagement(scope, evidence, errors, ledger, materiality=Decimal(100))
    assert engagement.totals == (75, 25, 0, 100, 75)
    assert engagement.line("Cash", "Existence").status == "Misstated"
    assert engagement.accounts()[0] == ("Account", "Cash", 900, 75, 1, 0, pytest.approx(0.01), "Misstated")
    assert [point.table for point in engagement.review()] == ["Scope", "Misstatements", "Balances"]
    assert engagement.with_money(errors, materiality=200).line("Cash", "Existence").status == "Met"
    assert engagement.line("Cash", "Existence").status == "Misstated"
    with pytest.raises(InputError, match="True or False"):
        engagement.with_money([errors[0]._replace(corrected="No")])


@pytest.mark.parametrize("wrong", ["600.000", True, Decimal("sNaN"), Fraction(10**400)], ids=type)
def test_what_is_no_number_is_named_with_its_row(wrong):
    scope = [Assertion(*LINES[0]), Assertion("Cash", "Rights", target_risk=wrong)]
    amounts = [Misstatement("Count", *LINES[0], wrong)], [Balance("Cash", wrong)], wrong
    found = review(scope, [Evidence("Count", *LINES[0], wrong)], *amounts)
    assert [(each.table, each.row) for each in found if each.kind == "Error"] == [
        ("Scope", 2),
        ("Evidence", 1),
        ("Misstatements", 1),
        ("Balances", 1),
        ("Materiality", 0),
    ]
