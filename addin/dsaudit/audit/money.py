"""Amounts: the misstatements against materiality (ISA 450), and the trial balance against the scope."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import fsum
from typing import NamedTuple

from dsaudit.audit.rows import (
    TYPES,
    Balance,
    Misstatement,
    about,
    about_table,
    blank_names,
    float_or_nan,
    in_figures,
    in_floats,
    is_mark,
    not_among,
    spelt,
)
from dsaudit.audit.scope import Scope
from dsaudit.text import key
from dsaudit.tolerances import SLACK

PERFORMANCE_SHARE = 0.75
"""Performance materiality as a share of materiality, where it is not given."""

MAX_AMOUNT = 1e20
HALF_A_CENT = 0.005
_TENTH_OF_A_CENT = 0.001
_LAST_DIGIT = 1e-15


class Totals(NamedTuple):
    """Uncorrected misstatements: this year's without offset, their net, and last year's without offset."""

    uncorrected: float
    net: float
    prior_year: float
    materiality: float | None
    performance: float | None

    @property
    def material(self) -> bool:
        """Whether this year's reach materiality."""
        return self.materiality is not None and reaches(self.uncorrected, self.materiality)


def reaches(amount: float, limit: float) -> bool:
    """Whether an amount is at or above a limit, as it would be in exact arithmetic.

    A formula may have taken either as the difference of far larger amounts, with their rounding error. So the
    margin is wide, but it stays below a cent for as long as a float can hold one.
    """
    return amount >= limit - min(limit * SLACK, _TENTH_OF_A_CENT) - limit * _LAST_DIGIT


def exceeds(amount: float, limit: float) -> bool:
    """Whether an amount is above a limit by more than rounding error."""
    return not reaches(limit, amount)


def without_offset(amounts: Iterable[float]) -> float:
    """The amounts' total, with none allowed to hide another of the opposite sign."""
    return fsum(map(abs, amounts))


class Money:
    """An engagement's amounts, checked and placed on its scope. A table that was not given is None."""

    def __init__(
        self,
        scope: Scope,
        misstatements: Iterable[Misstatement] | None = None,
        balances: Iterable[Balance] | None = None,
        materiality: float | None = None,
        performance: float | None = None,
    ) -> None:
        self.scope = scope
        materiality, performance = (
            None if limit is None else float_or_nan(limit) for limit in (materiality, performance)
        )
        self.errors = [about_table("Materiality", cause) for cause in _bad_limits(materiality, performance)]
        if self.errors:
            materiality = performance = None
        elif performance is None and materiality is not None:
            performance = PERFORMANCE_SHARE * materiality
        self.misstatements = None if misstatements is None else list(self._placed(misstatements))
        self.balances = None if balances is None else list(self._lines(balances))
        standing = [(node, row) for node, row in self.misstatements or () if row.amount and not row.corrected]
        self.uncorrected = [(node, row) for node, row in standing if not row.prior_year]
        self.brought_forward = [row for _, row in standing if row.prior_year]
        amounts = [row.amount for _, row in self.uncorrected]
        earlier = without_offset(row.amount for row in self.brought_forward)
        self.totals = Totals(without_offset(amounts), fsum(amounts), earlier, materiality, performance)

    def misstated(self) -> dict[int, float]:
        """The nodes that bear a misstatement of an account whose total is too high, with that total.

        Until there is a performance materiality, no amount is known to be tolerable.
        """
        scope = self.scope
        accounts: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for node, row in self.uncorrected:
            accounts[scope.parents[node] if node in scope.assertions else node].append((node, row.amount))
        found: dict[int, float] = {}
        for rows in accounts.values():
            total = without_offset(amount for _, amount in rows)
            if reaches(total, self.totals.performance or 0.0):
                found |= {node: total for node, _ in rows}
        return found

    def left_out(self) -> list[list[Balance]]:
        """The lines of each Account that is not in scope. Those with no Account come as one."""
        accounts: dict[str, list[Balance]] = defaultdict(list)
        for line in self.balances or ():
            if self.scope.account(line.account) is None:
                accounts[key(line.account)].append(line)
        return list(accounts.values())

    def _placed(self, rows: Iterable[Misstatement]) -> Iterator[tuple[int, Misstatement]]:
        for place, row in enumerate(rows, 1):
            row = in_floats(row, "amount")._replace(row=row.row or place, type=spelt(row.type, TYPES))
            if (node := self.scope.place(row, _problems(row), self.errors)) is not None:
                yield node, row

    def _lines(self, rows: Iterable[Balance]) -> Iterator[Balance]:
        for place, row in enumerate(rows, 1):
            row = in_floats(row if row.row else row._replace(row=place), "balance")
            if abs(row.balance) < MAX_AMOUNT:
                yield row
            else:
                self.errors.append(about(row, "The Balance is not an amount. Correct it."))


def _bad_limits(materiality: float | None, performance: float | None) -> Iterator[str]:
    for name, limit in ("Materiality", materiality), ("Performance materiality", performance):
        if limit is not None and not 0 < limit < MAX_AMOUNT:
            yield f"{name} must be an amount above 0. Correct it."
            return
    if materiality is not None and performance is not None and exceeds(performance, materiality):
        limits = f"{in_figures(performance)} is above materiality of {in_figures(materiality)}"
        yield f"Performance materiality of {limits}. Lower it."


def _problems(row: Misstatement) -> Iterator[str]:
    for column in blank_names(row):
        yield f"The {column} is blank. Fill it in on every row, unmerged."
    if not abs(row.amount) < MAX_AMOUNT:
        yield "The Amount is missing. Type it, or 0 if the finding was no misstatement."
    if row.type not in TYPES:
        yield not_among(row.type, "Type", TYPES)
    if not (is_mark(row.corrected) and is_mark(row.prior_year)):
        yield "Corrected and Prior year must each be True or False."
