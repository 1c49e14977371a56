"""The Scope, Evidence and Misstatements tables: their columns, and their rows as an engagement takes them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import nan
from typing import Any

from dsaudit.audit.rows import (
    DEFAULT_TARGET_RISK,
    DONE,
    FACTUAL,
    JUDGEMENTAL,
    KINDS,
    TYPES,
    Assertion,
    Evidence,
    Finding,
    Misstatement,
    TableName,
    about_table,
)
from dsaudit.errors import InputError
from dsaudit.tables.reading.cells import (
    amount,
    full_name,
    is_total,
    number_if_any,
    one_of,
    share,
    shown,
    text,
    yes_or_no,
)
from dsaudit.tables.reading.column import STATUS, ColumnSpec, holds_shares, holds_words, marks_rows
from dsaudit.tables.reading.grid import Grid, Row
from dsaudit.tables.reading.layout import Layout
from dsaudit.tables.reading.problems import AllProblems
from dsaudit.tables.reading.spec import TableSpec


def _words(cell: object) -> str:
    """Free text. The 0 or FALSE of a formula that found nothing is none."""
    return text(cell) if cell else ""


def remark(cell: object) -> str:
    """Free text that decides no status, so that an error in it stops nothing and reads as blank."""
    try:
        return _words(cell)
    except InputError:
        return ""


def _ticked(cell: object) -> bool:
    return bool(yes_or_no(cell))


_kind, _type = one_of(KINDS), one_of(TYPES, {"Judgmental": JUDGEMENTAL})
_marks_rows = marks_rows(r"((not |non )?(significant|fraud)( risks?)?\W*)+")
# The kinds as the standards call them too: tests of controls, substantive analytical procedures.
_holds_kinds = holds_words(
    r"(substantive )?(tests? of )?"
    r"(risk assessment|controls?|[ie]nquir(y|ies)|analytic(al|s)|details?|substantive)"
    r"( (procedures?|tests?|testing|review))?",
    "to[cd]",
)
_ACCOUNT, _ASSERTION, _SOURCE = (
    ColumnSpec(name, full_name, required=True) for name in ("Account", "Assertion", "Source")
)

SCOPE = TableSpec(
    "scope",
    _ACCOUNT,
    _ASSERTION,
    ColumnSpec("Cycle", full_name),
    ColumnSpec("Target risk", share, could_be=holds_shares),
    ColumnSpec("Significant", _ticked, could_be=_marks_rows, sounds_like="fraud|significan"),
    ColumnSpec("Reason for the target", remark, synonyms=("Reason", "Reason for target"), absent=None),
)
EVIDENCE = TableSpec(
    "evidence",
    _SOURCE,
    _ACCOUNT,
    _ASSERTION,
    ColumnSpec("For", share, required=True),
    ColumnSpec("Against", share, could_be=holds_shares),
    ColumnSpec("Reliability", share, could_be=holds_shares),
    STATUS._replace(read=full_name, absent=DONE),
    ColumnSpec("Resolution", _words),
    ColumnSpec("Kind", lambda cell: _kind(cell) or "", could_be=_holds_kinds, absent=None),
    ColumnSpec("Cleared", _ticked, absent=None),
    ColumnSpec("Hours", number_if_any),  # only a plan needs them, and it asks for those that are missing
    ColumnSpec("Ref", remark, synonyms=("Ref.", "Reference", "WP ref", "W/P ref"), absent=None),
    ColumnSpec("Basis of the rating", remark, absent=None),
    ColumnSpec("By", remark),
    ColumnSpec("Date", lambda cell: cell or None),
    descriptive=("Strength", "Typed for"),
)
MISSTATEMENTS = TableSpec(
    "misstatements",
    _SOURCE,
    _ACCOUNT,
    _ASSERTION,
    ColumnSpec("Amount", amount, required=True),
    ColumnSpec("Type", lambda cell: _type(cell) or "", absent=FACTUAL),
    ColumnSpec("Corrected", _ticked),
    ColumnSpec("Description", remark),
    ColumnSpec("Prior year", _ticked),
)


def find_table(
    find: Callable[[Grid], Layout], grid: Grid, table: TableName, errors: list[Finding]
) -> Layout | None:
    """The table in the range; or None, with the cause added to `errors`."""
    try:
        return find(grid)
    except InputError as error:
        errors.append(about_table(table, str(error)))
        return None


@contextmanager
def noting(layout: Layout, table: TableName, errors: list[Finding]) -> Iterator[AllProblems]:
    """Where to report the cells that cannot be read, so that they join `errors` in the order of the rows."""
    problems = AllProblems()
    yield problems
    for row, problem in sorted(problems.found, key=lambda found: found[0].place):
        source, account, assertion = (
            shown(layout.cell(row, name)) for name in ("Source", "Account", "Assertion")
        )
        errors.append(Finding("Error", table, row.place, source, account, assertion, problem))


def _records(
    spec: TableSpec, grid: Grid, table: TableName, errors: list[Finding], *summed: str
) -> Iterable[tuple[Row, tuple[Any, ...]]]:
    """Each row that is no total of the `summed` columns, with its values in their declared order."""
    if not (layout := find_table(spec.find, grid, table, errors)):
        return ()
    with noting(layout, table, errors) as problems:
        return layout.without_totals(*summed, problems=problems).records(problems)


def read_scope(grid: Grid, errors: list[Finding]) -> list[Assertion]:
    """The rows of a Scope table. What cannot be read goes to `errors`."""
    records = _records(SCOPE, grid, "Scope", errors)
    return [
        Assertion(
            account,
            assertion,
            cycle,
            DEFAULT_TARGET_RISK if target is None else target,
            row.place,
            # The templates' column of reasons marks an Excel table, which has no merged cells.
            target_left_blank=target is None and reason is None,
            significant=significant,
            reason=reason or "",
        )
        for row, (account, assertion, cycle, target, significant, reason) in records
        if (account or assertion or significant) and not _is_count(account, assertion)
    ]


def _is_count(account: str, assertion: str) -> bool:
    """Whether the row is the Total Row of an Excel table, which may count the assertions."""
    return (not assertion or assertion.isdigit()) and is_total(account)


def read_evidence(grid: Grid, errors: list[Finding]) -> list[Evidence]:
    """The rows of an Evidence table. What cannot be read goes to `errors`."""
    rows = []
    for row, values in _records(EVIDENCE, grid, "Evidence", errors, "For", "Against"):
        source, account, assertion, support, against, reliability, status, resolution = values[:8]
        kind, cleared, hours, ref, basis, by, date = values[8:]
        if source or account or assertion or support or against or resolution or basis:
            typed = reliability is not None
            rating = support, against, reliability if typed else 1.0, status, resolution
            # A basis is asked for only where the table has a column for its reference too.
            record = kind, cleared, hours, ref or "", None if ref is None else basis, by, date
            rows.append(Evidence(source, account, assertion, *rating, row.place, *record, typed))
    return rows


def read_misstatements(grid: Grid, errors: list[Finding]) -> list[Misstatement]:
    """The rows of a Misstatements table. What cannot be read goes to `errors`."""
    rows = []
    for row, values in _records(MISSTATEMENTS, grid, "Misstatements", errors, "Amount"):
        source, account, assertion, size, its_type, corrected, description, prior_year = values
        if source or account or assertion or size or description:
            facts = nan if size is None else size, its_type, corrected, description, prior_year
            rows.append(Misstatement(source, account, assertion, *facts, row.place))
    return rows
