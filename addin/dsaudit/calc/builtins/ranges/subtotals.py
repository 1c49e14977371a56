"""What SUBTOTAL and AGGREGATE pass over: other subtotals, hidden or filtered rows, and errors."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from dsaudit.calc.builtins.convert import whole
from dsaudit.calc.builtins.values import (
    VALUE,
    ComesFrom,
    Error,
    Fail,
    Matrix,
    Tally,
    Unsure,
    Value,
    ValueRows,
)
from dsaudit.xlsx.formula_text import calls
from dsaudit.xlsx.sheet import Sheet
from dsaudit.xlsx.values import Area, Place

_FUNCTIONS = (
    *("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP"),
    *("MEDIAN", "MODE", "LARGE", "SMALL", "PERCENTILE", "QUARTILE", "PERCENTILE.EXC", "QUARTILE.EXC"),
)


class _Exceptions:
    """The cells of a sheet that a subtotal may pass over."""

    def __init__(self, sheet: Sheet) -> None:
        self.hidden = sorted(sheet.hidden_rows)
        self.subtotals: dict[Place, str | None] = {}
        """The function in each cell that holds one. None in an array of them."""
        self.rows: dict[int, list[int]] = {}
        for formula in sheet.formulas:
            if name := _subtotal_in(formula.text):
                places = formula.area.places() if formula.area else [(formula.row, formula.column)]
                self.subtotals |= dict.fromkeys(places, name if len(places) == 1 else None)
        for row, column in sorted(self.subtotals):
            self.rows.setdefault(column, []).append(row)

    def any_in(self, area: Area) -> bool:
        """Whether the area has a hidden row or a subtotal."""
        lists = [self.hidden, *(rows for at, rows in self.rows.items() if area.left <= at <= area.right)]
        return any(bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1) for rows in lists)


_KNOWN: WeakKeyDictionary[Sheet, _Exceptions] = WeakKeyDictionary()


def _exceptions_of(sheet: Sheet) -> _Exceptions:
    return _KNOWN.get(sheet) or _KNOWN.setdefault(sheet, _Exceptions(sheet))


@lru_cache(maxsize=256)
def _subtotal_in(formula: str) -> str | None:
    named = [name for name in ("SUBTOTAL", "AGGREGATE") if name in formula.upper()]
    return next((name for name in named if formula.startswith(f"{name}(") or name in calls(formula)), None)


def _without_errors(grid: Matrix) -> Matrix:
    return Matrix([[None, *(cell for cell in grid.cells() if type(cell) is not Error)]], ComesFrom.CELLS)


class Subtotal(NamedTuple):
    """A function, and what it passes over."""

    function: str
    aggregate: bool
    skips_hidden: bool
    skips_errors: bool = False
    skips_subtotals: bool = True

    @classmethod
    def of(cls, *settings: Any) -> "Subtotal":
        """From SUBTOTAL's first argument, or AGGREGATE's first two."""
        if any(isinstance(setting, Matrix) for setting in settings):
            raise Unsure("an array of functions")
        number, *options = map(whole, settings)
        if not options:
            hundreds, number = divmod(number, 100)
            if hundreds not in (0, 1) or not 1 <= number <= 11:
                raise Fail(VALUE)
            return cls(_FUNCTIONS[number - 1], False, bool(hundreds))
        if not (1 <= number <= len(_FUNCTIONS) and 0 <= (flags := options[0]) <= 7):
            raise Fail(VALUE)
        return cls(_FUNCTIONS[number - 1], True, bool(flags & 1), bool(flags & 2), not flags & 4)

    @property
    def ranked(self) -> bool:
        return self.function in _FUNCTIONS[13:]

    def counted(self, grid: Matrix, cells: tuple[Sheet, Area] | None) -> Matrix:
        """The values that count, of these cells or else of an array."""
        if not cells and (grid.size == 1 or grid.blanks()):
            raise Unsure("one value, or blanks in an array")
        has_errors = self.skips_errors and grid.tally().error
        if cells and (has_errors or _exceptions_of(cells[0]).any_in(cells[1])):
            sheet, (top, left, _, _) = cells
            return grid.memo(self[1:], lambda: _Sieve(self, sheet, top, left, grid.stored[1]).sifted(grid))
        return grid.memo("without errors", lambda: _without_errors(grid)) if has_errors else grid

    def skips(self, sheet: Sheet, hidden_row: int) -> bool:
        if self.skips_hidden:
            return True
        if not self.aggregate and any(area.top < hidden_row <= area.bottom for area in sheet.filtered):
            return True
        if sheet.filtered or sheet.in_filter_mode:
            raise Unsure("a hidden row that may or may not be filtered out")
        return False


class _Sifted(Matrix):
    """The cells that count among those `seen`, as one row. It stays as it is when the list `kept` grows."""

    def __init__(self, seen: int, kept: list[Value], tally: Tally) -> None:
        self.seen, self.kept = seen, kept
        self._set_up(ComesFrom.CELLS, (1, len(kept)), 1, len(kept))
        self.memos["tally"] = tally

    @cached_property
    def rows(self) -> ValueRows:  # type: ignore[override]
        return [self.kept[: self.width]]


@dataclass(frozen=True)
class _Sieve:
    """Finds the cells that count in a range. A running subtotal goes on from the row above."""

    total: Subtotal
    sheet: Sheet
    top: int
    left: int
    width: int

    def sifted(self, grid: Matrix) -> Matrix:
        start = _Sifted(0, [None], Tally())
        return grid.carried(self, start) or self(start, grid.cells())

    def __call__(self, before: _Sifted, cells: list[Value]) -> _Sifted:
        total, sheet, top, left, width = self.total, self.sheet, self.top, self.left, self.width
        hidden, subtotals, more = sheet.hidden_rows, _exceptions_of(sheet).subtotals, []
        for place, value in enumerate(cells, before.seen):
            if (row := top + place // width) in hidden and total.skips(sheet, row):
                continue
            name = subtotals.get((row, left + place % width), "")
            if name == "" or not total.skips_subtotals:
                if not (total.skips_errors and type(value) is Error):
                    more.append(value)
            elif name is None or (name == "AGGREGATE" and not total.aggregate):
                raise Unsure("AGGREGATE or an array of subtotals in its range")
        before.kept.extend(more)
        return _Sifted(before.seen + len(cells), before.kept, before.tally().extended(more))
