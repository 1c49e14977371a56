"""An archive with its recorded formulas back in place, and the frozen figures as their saved values."""

from collections.abc import Iterator
from typing import NamedTuple

from dsaudit.xlsx.book import Book
from dsaudit.xlsx.dynamic import dynamic_mark
from dsaudit.xlsx.formula_text import as_typed, reference
from dsaudit.xlsx.freeze.parts import WORKBOOK_ORDER, cell_elements, new_child, only_child, top_of_sheet
from dsaudit.xlsx.freeze.record import LOGICALS, FreezeRecord, Removed, check_code, read_record
from dsaudit.xlsx.package import Element, Package, damaged
from dsaudit.xlsx.values import Area, escape


class Alteration(NamedTuple):
    """A way in which an archive is not as it was made."""

    where: str
    problem: str


class Restored(NamedTuple):
    """`data` can be recalculated like the original. It is only for reading, and never to be saved."""

    data: bytes
    record: FreezeRecord
    alterations: list[Alteration]


def restore(data: bytes, as_made: bool = False) -> Restored | None:
    """None if the file is no archive. Raises UnreadableError.

    If the file is known to be byte for byte `as_made`, its sheets need not be read for their check codes.
    """
    book = Book(Package(data))
    if not (record := read_record(book)):
        return None
    alterations = list(_alterations(book, record, as_made))
    cells: dict[int, dict[Area, Removed]] = {}
    root = book.package.xml(book.part)
    for entry in record.entries:
        index, area = book.sheet_index.get(entry.sheet.lower()), _area(entry.place)
        if index is None and (entry.sheet or area):
            alterations.append(Alteration(entry.sheet, "The sheet has been deleted or renamed."))
        elif index is not None and area:
            cells.setdefault(index, {})[area] = entry
        elif not entry.place.startswith("["):  # a table's column is only a pattern for new rows
            _restore_name(root, index, entry)
    book.package.write_xml(book.part, root)
    mark = dynamic_mark(book)
    for index, entries in cells.items():
        try:
            tab = book.tabs[index]
            with top_of_sheet(book.package, tab.part or "", max(area.bottom for area in entries)) as sheet:
                alterations += _restore_cells(tab.name, sheet, entries, mark)
        except (ValueError, IndexError):
            raise damaged(f"the cells of the sheet '{book.tabs[index].name}' cannot be read") from None
    return Restored(book.package.to_bytes(), record, list(dict.fromkeys(alterations)))


def _alterations(book: Book, record: FreezeRecord, as_made: bool) -> Iterator[Alteration]:
    if not record.intact:
        yield Alteration(record.title, "The record has been changed since the archive was made.")
    if as_made or record.is_first:
        return
    sheets = {tab.name: index for index, tab in enumerate(book.tabs) if tab.part and tab.name != record.title}
    for name in record.codes | sheets:
        if name not in sheets:
            yield Alteration(name, "The sheet has been deleted or renamed.")
        elif name not in record.codes:
            yield Alteration(name, "The sheet was not in the archive when it was made.")
        elif all(record.codes[name] != check_code(book, sheets[name], literal) for literal in (False, True)):
            yield Alteration(name, "Something on the sheet has been changed since the archive was made.")


def _area(place: str) -> Area | None:
    try:
        return Area.parse(place)
    except ValueError:
        return None


def _put_back(element: Element, entry: Removed) -> None:
    """A live formula that someone has changed is reperformed as it stands."""
    found, expected = (
        as_typed(text).replace("'", "").upper() for text in (element.text or "", entry.now[1:])
    )
    if found == expected:
        element.text = escape(entry.formula[1:])


def _restore_name(root: Element, sheet: int | None, entry: Removed) -> None:
    defined = only_child(root, "definedNames", WORKBOOK_ORDER)
    attributes = {"name": entry.place} | ({} if sheet is None else {"localSheetId": str(sheet)})
    key = entry.place, attributes.get("localSheetId")
    same = [name for name in defined if (name.get("name"), name.get("localSheetId")) == key]
    _put_back(same[0] if same else new_child(defined, "definedName", (), **attributes), entry)


def _unwrap_logicals(root: Element, frozen: list[Area]) -> None:
    """Make them constants again: as formulas they would block the spill that they are part of."""
    for place, cell in cell_elements(root):
        if (formula := cell.find("{*}f")) is not None and formula.text in LOGICALS:
            unchanged = cell.findtext("{*}v") == f"{LOGICALS[formula.text]:d}"
            if unchanged and any(area.holds(*place) for area in frozen):
                cell.remove(formula)
                cell.set("t", "b")


def _restore_cells(name: str, root: Element, entries: dict[Area, Removed], mark: str) -> Iterator[Alteration]:
    if any(formula.text in LOGICALS for formula in root.iter("{*}f")):
        _unwrap_logicals(root, [area for area, entry in entries.items() if entry.kind != "Live"])
    cells = dict(cell_elements(root, {row for area in entries for row in (area.top, area.bottom)}))
    for area, entry in entries.items():
        cell = cells.get(area[:2])
        formula = None if cell is None else cell.find("{*}f")
        if entry.kind == "Live":
            if formula is not None:
                _put_back(formula, entry)
        elif cell is None or formula is not None:
            problem = "has been deleted" if cell is None else "has been replaced by a formula"
            yield Alteration(reference(name, area), f"The frozen figure {problem}.")
        else:
            # Format 1 does not say, but only a fixed array is padded with #N/A.
            last = cells.get(area[2:])
            padded = last is not None and last is not cell and last.findtext("{*}v") == "#N/A"
            kind = entry.kind or ("Array" if padded else "Spill")
            array = {} if kind == "Formula" else {"t": "array", "ref": str(area)}
            new_child(cell, "f", ["f"], **array).text = escape(entry.formula[1:])
            if kind == "Spill":
                cell.set("cm", mark)
