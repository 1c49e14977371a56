"""The closures that read a range: one that the formula names, one that it works out, or another file's."""

from collections.abc import Callable

from dsaudit.calc.builtins.calling import Evaluated
from dsaudit.calc.builtins.values import NO_CELLS, VALUE, ComesFrom, Fail, Matrix, Tally, Unsure, check_size
from dsaudit.calc.parsing.references import Linked, Ref, Varying
from dsaudit.calc.store import PENDING, WORTH_SHARING, Range, Store, Waiting
from dsaudit.xlsx.values import MAX_ROW, Area, Region

PLAIN_ARRAY = "It has an array where a plain formula takes one value. Enter it again in Excel."

Evaluate = Callable[[int, int], Evaluated]
"""Gives an expression's value, for the formula in this row and column."""

Locate = Callable[[int, int], Region]
"""Gives the cells that an expression refers to, for the formula in this row and column. It may raise Fail."""


def varying_cell(store: Store, cell: Varying) -> Evaluate:
    columns, places = store.sheets[cell.sheet], cell.operands

    def read(row: int, column: int) -> Evaluated:
        row, column = places[row, column]
        values = columns[column].values
        if (value := values[row] if row < len(values) else None) is PENDING:
            raise Waiting(columns[column].awaited(row))
        return value

    return read


def cells(store: Store, ref: Ref, box: Area) -> Evaluate:
    """A range, for the formulas in `box`. One that moves down shares the indexes of its `whole`."""
    sheet, sideways, uses = ref.sheet, ref.left.moves or ref.right.moves, box.height * box.width
    known: dict[int, Range] = {}

    def still(row: int, column: int) -> Evaluated:
        """The same cells for a whole column of formulas, or for a row of them, as a timeline is."""
        found = known.get(line := row if ref.top.moves else column * sideways)
        if found is None or found.stale:
            found = known[line] = store.read(sheet, ref.area(row, column))
            found.uses += uses
        return found if found.size > 1 else found.at(0, 0)

    def growing_across(row: int, column: int) -> Evaluated:
        """A running total along a timeline goes on from where the cell before it left off."""
        area, line = ref.area(row, column), known.get(row)
        if line is None or line.stale:
            line = known[row] = store.view(sheet, ref.hull(box._replace(top=row, bottom=row)))
        done, tally = line.memos.get("across", (area.left, Tally()))
        if done > area.right:
            return moving(row, column)
        tally = tally.extended(store.read(sheet, area._replace(left=done), shared=False).cells())
        found = Range((sheet, area), line.columns[: area.width])
        found.uses = uses
        found.memos["tally"], line.memos["across"] = tally, (area.right + 1, tally)
        return found if found.size > 1 else found.at(0, 0)

    def moving(row: int, column: int) -> Evaluated:
        found = store.read(sheet, ref.area(row, column), shared=False)
        found.uses = uses
        if found.height >= WORTH_SHARING:
            whole = known.get(column)
            if whole is None or whole.stale:
                hull = ref.hull(box._replace(left=column, right=column))
                whole = known[column] = store.view(sheet, hull)
            found.whole, found.above = whole, found.top - whole.top
        return found if found.size > 1 else found.at(0, 0)

    if ref.top == ref.bottom and not ref.left.moves and box.width >= WORTH_SHARING:
        return growing_across if sideways else still
    return moving if ref.top.moves or ref.bottom.moves else still


def located(store: Store, locate: Locate) -> Evaluate:
    """Cells that are only known when the formula runs."""
    before: Region = -1, Area(0, 0, 0, 0)

    def read(row: int, column: int) -> Evaluated:
        nonlocal before
        try:
            sheet, area = region = locate(row, column)
        except Fail as stop:
            return NO_CELLS if stop.fault == NO_CELLS else stop.fault
        long = area.height >= WORTH_SHARING
        grows = long and region != before and (sheet, area._replace(bottom=before[1].bottom)) == before
        found = store.read(sheet, area, shared=(long or area.width >= WORTH_SHARING) and not grows)
        before, found.uses = region, found.uses + 1
        if grows:  # a running total
            found.whole = store.view(sheet, area._replace(bottom=MAX_ROW))
        store.trace.reads.append(region)
        return found if found.size > 1 else found.at(0, 0)

    return read


def in_line(locate: Locate, nested: bool) -> Locate:
    """Implicit intersection: the cell of a range that is in the formula's own row or column."""

    def narrow(row: int, column: int) -> Region:
        sheet, area = locate(row, column)
        if nested and not area.is_cell:
            raise Unsure(PLAIN_ARRAY)
        row, column = area.top if area.height == 1 else row, area.left if area.width == 1 else column
        if not area.holds(row, column):
            raise Fail(VALUE)
        return sheet, Area(row, column, row, column)

    return narrow


def linked(store: Store, link: Linked, locate: Locate) -> Evaluate:
    """Cells of another workbook, as this file last saw them. Excel keeps no blanks of a range."""
    kept = link.values

    def grid_of(area: Area) -> Matrix:
        small = area.height * area.width < len(kept)
        places = [p for p in area.places() if p in kept] if small else [p for p in kept if area.holds(*p)]
        if not places:
            raise Unsure("It reads cells of another workbook, whose values the file does not hold.")
        bottom, right = map(max, zip(*places, strict=True))
        check_size(bottom - area.top + 1, right - area.left + 1)
        rows = [[kept.get((r, c)) for c in range(area.left, right + 1)] for r in range(area.top, bottom + 1)]
        return Matrix(rows, ComesFrom.CELLS, area.height, area.width)

    def read(row: int, column: int) -> Evaluated:
        try:
            _, area = locate(row, column)
        except Fail as stop:
            return stop.fault
        store.trace.linked = True
        found = store.results.fetch((id(kept), area), lambda: grid_of(area))
        return found if found.size > 1 else found.at(0, 0)

    return read
