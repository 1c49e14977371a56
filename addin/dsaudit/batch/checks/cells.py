"""From one recalculation to the cells that a reader should know about."""

from collections.abc import Iterator

from dsaudit.batch.checks.noise import noise
from dsaudit.batch.outcome import Remark, RemarkKind
from dsaudit.calc import Cell, Recalculation
from dsaudit.xlsx.book import Book
from dsaudit.xlsx.formula_text import reference
from dsaudit.xlsx.freeze.record import BANNER_NAME
from dsaudit.xlsx.values import plain

_CLOCK = "It depends on the clock or on a random number."


def failed(result: Recalculation) -> Iterator[Remark]:
    """The DS_ calls that failed."""
    for cell in result.failed:
        causes = dict.fromkeys(f"{failure.function}: {failure.cause}" for failure in cell.failures)
        yield _remark_on(cell, "error", " ".join(causes))


def skipped(result: Recalculation, verifying: bool) -> Iterator[Remark]:
    """Every figure that was not calculated from what is in the file."""
    for cell in result.listed:
        cause = f"{cell.listed}".rstrip(".") + "."
        if verifying:
            yield _remark_on(cell, "listed", f"Not checked. {cause}")._replace(value=None)
        else:
            fate = "Kept, not checked." if cell.kept else "It becomes #N/A."
            yield _remark_on(cell, "listed", f"{cause} {fate}")
    for cell in result.unchecked:
        yield _remark_on(
            cell, "listed", "Not checked. It uses values that were copied from another workbook."
        )
    book = result.book
    for tab in book.tabs:
        for _ in book.package.related(tab.part, "pivotTable") if tab.part else ():
            yield Remark("listed", tab.name, "Not checked. Only Excel can refresh a pivot table.")
    if any(link.kind.lower().endswith("macrosheet") for link in book.package.relationships(book.part)):
        yield Remark("listed", "Macro sheet", "Not checked. Only Excel can run an Excel 4 macro sheet.")


def from_archives(book: Book) -> Iterator[Remark]:
    """The sheets that have an archive's banner, in a workbook that is no archive."""
    banner = f'name="{BANNER_NAME}"'.encode()
    for tab in book.tabs:
        drawings = book.package.related(tab.part, "drawing") if tab.part else []
        if any(part in book.package and banner in book.package.read(part) for part in drawings):
            cause = (
                "Not checked. The sheet is from an archive copy, but the record of its formulas is not here."
            )
            yield Remark("listed", tab.name, cause)


def changed(result: Recalculation) -> Iterator[Remark]:
    """What `recalc` gives a new value or a new size."""
    yield from (_remark_on(cell, "changed", _why(cell)) for cell in result.changed() if not cell.listed)
    yield from _resized(result, "changed")


def different(result: Recalculation) -> Iterator[Remark]:
    """The saved values that do not follow from the formulas."""
    # Some programs save an empty text as no value.
    cells = [cell for cell in result.changed() if not cell.listed and (cell.saved, cell.value) != (None, "")]
    only_noise = noise(result, cells)
    for cell in cells:
        if cell.volatile and cell.saved is not None:
            yield _remark_on(cell, "listed", f"Not checked. {_CLOCK}")
        elif cell not in only_noise:
            yield _remark_on(cell, "different", _why(cell))
    yield from _resized(result, "different")


def _resized(result: Recalculation, kind: RemarkKind) -> Iterator[Remark]:
    for spill in result.spills:
        if spill.resized and spill.saved:  # a plain formula with no saved value has no size to compare
            where = reference(spill.sheet, f"{spill.address}#")
            yield Remark(
                kind, where, "The formula's table has another size.", "", str(spill.saved), str(spill.area)
            )


def _why(cell: Cell) -> str:
    if cell.saved is None:
        return "The file had no saved value."
    if cell.value is None:
        return f"The table at {cell.anchor} does not reach this cell."
    return _CLOCK if cell.volatile else "The saved value is not what the formula gives."


def _remark_on(cell: Cell, kind: RemarkKind, cause: str) -> Remark:
    """A remark with the cell's formula and both of its values."""
    where = reference(cell.sheet, cell.address)
    return Remark(kind, where, cause, cell.formula, plain(cell.saved), plain(cell.value))
