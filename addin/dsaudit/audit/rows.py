"""The rows that describe an engagement, and what can be found wrong with them."""

from collections.abc import Iterable
from math import nan
from typing import Any, Literal, NamedTuple, TypeVar

from dsaudit.belief.binary import Rating
from dsaudit.belief.core.assignment import as_float
from dsaudit.errors import InputError
from dsaudit.text import clip, key
from dsaudit.tolerances import NOISE

ALL = "All"
STATEMENTS = "Financial statements"
DEFAULT_TARGET_RISK = 0.05

DONE, PLANNED, WITHDRAWN, PRIOR_YEAR = WORK_STATUSES = "Done", "Planned", "Withdrawn", "Prior year"
RISK_ASSESSMENT, CONTROL, INQUIRY, ANALYTICAL, DETAILS = KINDS = (
    "Risk assessment",
    "Control",
    "Inquiry",
    "Analytical",
    "Details",
)
SUBSTANTIVE = ANALYTICAL, DETAILS
FACTUAL, JUDGEMENTAL, PROJECTED = TYPES = "Factual", "Judgemental", "Projected"

TableName = Literal["Scope", "Evidence", "Misstatements", "Balances", "Materiality", "Ratings", "Scale"]
Severity = Literal["Error", "Open point"]


class Assertion(NamedTuple):
    """A row of the scope. `row` is its number in messages; by default, its place in the list.

    `significant` marks a significant risk, fraud included. `reason` says why the target is what it is.
    `target_left_blank` marks a target that is the default, perhaps only because its cell is merged.
    """

    account: str
    assertion: str
    cycle: str = ""
    target_risk: float = DEFAULT_TARGET_RISK
    row: int = 0
    target_left_blank: bool = False
    significant: bool = False
    reason: str = ""


class Evidence(NamedTuple):
    """What one source says of one assertion, or of `All` of an account, a cycle or the statements.

    A row whose `support` and `against` are both None is not rated yet. `row` is as for `Assertion`.
    None in `kind`, `cleared` or `basis` means that the table has no such column. Once one row has a `kind`,
    every Done or Planned row needs one; a Done row whose `basis` is not None needs that and a `ref`.
    `reliability_typed` tells a reliability of 1 that is meant from one that was left out.
    """

    source: str
    account: str
    assertion: str
    support: float | None = None
    against: float | None = None
    reliability: float = 1.0
    status: str = DONE
    resolution: str = ""
    row: int = 0
    kind: str | None = None
    cleared: bool | None = None
    hours: float | None = None
    ref: str = ""
    basis: str | None = None
    by: str = ""
    date: object = None
    reliability_typed: bool = False

    @property
    def rated(self) -> bool:
        """Whether the row holds a number."""
        return self.support is not None or self.against is not None

    @property
    def rating(self) -> Rating:
        """The masses for and against, after the reliability."""
        reliability = float(self.reliability)
        return float(self.support or 0.0) * reliability, float(self.against or 0.0) * reliability

    @property
    def certain(self) -> bool:
        """Whether the row gives 100% to one side. In floats, 0.7 + 0.2 + 0.1 is a little under that."""
        return max(self.rating) > 1 - NOISE

    @property
    def adverse(self) -> bool:
        """Whether the row is a finding, whatever its reliability. High inherent risk is none."""
        return bool(self.against) and self.kind != RISK_ASSESSMENT

    @property
    def resolved(self) -> bool:
        """Whether the row is marked as cleared and says how. What it says decides nothing."""
        return bool(self.cleared) and says_something(self.resolution)

    @property
    def contradicts(self) -> bool:
        """Whether the row is a finding of this year that is not resolved."""
        return self.adverse and self.status in (DONE, WITHDRAWN) and not self.resolved


class Misstatement(NamedTuple):
    """One misstatement (ISA 450). `amount` is positive where the account is overstated.

    One of the `prior_year` is shown beside this year's total, and is not in it.
    """

    source: str
    account: str
    assertion: str
    amount: float
    type: str = FACTUAL
    corrected: bool = False
    description: str = ""
    prior_year: bool = False
    row: int = 0


class Balance(NamedTuple):
    """A line of the trial balance, debits positive. `account` maps it to the scope."""

    account: str
    balance: float
    code: str = ""
    name: str = ""
    reason: str = ""
    row: int = 0


InputRow = Assertion | Evidence | Misstatement | Balance
_Row = TypeVar("_Row", Assertion, Evidence, Misstatement, Balance)


def float_or_nan(value: object) -> float:
    """A caller's number. Anything else is NaN, which no range holds, so that its own check names it."""
    try:
        return as_float(value, "It")
    except InputError:
        return nan


def in_floats(row: _Row, *fields: str) -> _Row:
    """The row with floats in those of these fields that are not None."""
    for field in fields:
        if (value := getattr(row, field)) is not None and type(value) not in (float, int):
            changed: dict[str, Any] = {field: float_or_nan(value)}
            row = row._replace(**changed)
    return row


class Finding(NamedTuple):
    """An input error or an open point. `row` is 0 where it is about no single row.

    A finding that stands for many of one kind has the first of them as its `row`, and all as its `rows`.
    """

    kind: Severity
    table: TableName
    row: int
    source: str
    account: str
    assertion: str
    problem: str
    rows: tuple[int, ...] = ()

    def error(self) -> InputError:
        """The finding as an error that names its row."""
        names = ", ".join(short(name) for name in (self.source, self.account, self.assertion) if name)
        place = f"{self.table} row {self.row}" + (f" ({names})" if names else "")
        return InputError(f"{place}: {self.problem}" if self.row else self.problem)


def about(row: InputRow, problem: str, kind: Severity = "Error") -> Finding:
    """A finding about a row."""
    if isinstance(row, Assertion):
        return Finding(kind, "Scope", row.row, "", row.account, row.assertion, problem)
    if isinstance(row, Balance):
        return Finding(kind, "Balances", row.row, f"{row.code} {row.name}".strip(), row.account, "", problem)
    table: TableName = "Evidence" if isinstance(row, Evidence) else "Misstatements"
    return Finding(kind, table, row.row, row.source, row.account, row.assertion, problem)


def about_table(table: TableName, problem: str, kind: Severity = "Error") -> Finding:
    """A finding about no single row."""
    return Finding(kind, table, 0, "", "", "", problem)


def says_something(words: str) -> bool:
    """Whether a reason was given: a blank or a dash is none, and no word is better than another."""
    return any(map(str.isalnum, words))


def is_mark(value: object) -> bool:
    """Whether a value can stand for yes or no. The text `No` cannot, as Python takes it for true."""
    return value in (True, False, None)


def blank_names(row: Evidence | Misstatement) -> list[str]:
    """Which of Source, Account and Assertion the row leaves blank."""
    names = ("Source", row.source), ("Account", row.account), ("Assertion", row.assertion)
    return [column for column, name in names if not name.strip()]


def not_among(word: str | None, column: str, words: Iterable[str]) -> str:
    """The problem with a word that is not on its column's list."""
    problem = f"'{short(word)}' is not a {column.lower()}." if word else f"The {column} is blank."
    return f"{problem} Use one of: {', '.join(words)}."


def spelt(word: str, words: Iterable[str]) -> str:
    """The one of `words` that was meant, whatever the case or the hyphens; or else the word as it is."""
    typed = key(word.replace("-", " ").replace("_", " "))
    return next((known for known in words if key(known) == typed), word)


def short(name: str, length: int = 28) -> str:
    """A name cut so that a message of several still has room for its advice."""
    return clip(name, length)


def quoted(names: Iterable[str], most: int | None = None) -> str:
    """Names in quotes, for a message. Those beyond the `most` are only counted."""
    listed = [f"'{short(name)}'" for name in names]
    more = len(listed) - len(listed[:most])
    return ", ".join(listed[:most]) + (f" and {more:,} more" if more else "")


def in_figures(amount: float) -> str:
    """An amount for a message, with cents only where it has any."""
    return f"{round(amount, 2) + 0.0:,.2f}".removesuffix(".00")


def in_percent(share: float) -> str:
    """A share that someone typed, for a message, with all its digits."""
    return f"{100 * share:g}%"
