"""Turn formulas into their saved values, and mend whatever referred to their spills."""

import re
from collections.abc import Collection, Mapping

from dsaudit.xlsx.book import Book
from dsaudit.xlsx.formula_text import (
    FORMULA_TAGS,
    calls,
    formula_elements,
    from_relative,
    names,
    one_reference,
    reference,
    relative_form,
    replace_spills,
)
from dsaudit.xlsx.freeze.parts import (
    FreezeError,
    cell_elements,
    describe,
    formula_parts,
    new_child,
    top_of_sheet,
)
from dsaudit.xlsx.freeze.record import Removed, RemovedKind
from dsaudit.xlsx.package import Element
from dsaudit.xlsx.values import Area, Place, address, column_letters, unescape

# Only to tell whether a part is worth parsing: a ledger's tree would take gigabytes.
_FORMULA_TEXTS = re.compile(rf"[<:](?:{'|'.join(FORMULA_TAGS)})(?:\s[^>]*)?>([^<]*(?:<!)?)".encode())
_CALCULATED = b"<f", b":f", b"cm=", b'"str"', b"'str'"
"""A cell that has none of these is a constant already."""
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def freeze(book: Book, cells: Mapping[str, Collection[Place]], functions: Collection[str]) -> list[Removed]:
    """Freeze the formulas at `cells`, which has their places under each sheet's name.

    References to their spills become ranges. Defined names and table columns that call one of `functions`
    lose their formulas. Raises FreezeError if anything else would stop working.
    """
    freezer = _Freezer(book, functions)
    for sheet, places in cells.items():
        freezer.freeze_cells(book.sheet_index[sheet.lower()], set(places))
    for part, owner in formula_parts(book).items():
        # Old-style drawings hold no spill or call, and are often not well-formed.
        if not part.endswith(".vml"):
            freezer.mend(part, owner)
    # Excel repairs a file whose calculation chain names a cell with no formula, but makes a missing one anew.
    for link in book.package.relationships(book.part):
        if link.kind == "calcChain" and cells:
            book.package.remove(link.target)
            book.package.unrelate(book.part, link.id)
    return freezer.entries


class _Freezer:
    def __init__(self, book: Book, functions: Collection[str]) -> None:
        self.book = book
        self.entries: list[Removed] = []
        self._functions = set(functions)
        self._areas: dict[tuple[int, Place], Area] = {}
        """What each frozen formula filled, under its sheet and its place."""
        self._calling: set[tuple[int | None, str]] = set()
        """The defined names that call one of the functions, directly or through other names."""
        while more := {
            key for key, text in book.names.items() if key not in self._calling and self._calls(text, key[0])
        }:
            self._calling |= more

    def freeze_cells(self, index: int, places: set[Place]) -> None:
        with top_of_sheet(self.book.package, self.book.tabs[index].part or "", last_of=_CALCULATED) as root:
            self._freeze_in(root, index, places)

    def _freeze_in(self, root: Element, index: int, places: set[Place]) -> None:
        name = self.book.tabs[index].name
        _unshare(root, places)
        filled: set[Place] = set()
        for place, cell in cell_elements(root):
            formula = cell.find("{*}f")
            if place in places and formula is not None:
                kind: RemovedKind = "Formula"
                area = Area(*place, *place)
                if formula.get("t") == "array":
                    kind = "Array" if cell.get("cm", "0") == "0" else "Spill"
                    area = Area.parse(formula.get("ref") or str(area))
                self._areas[index, place] = area
                self.entries.append(Removed(name, str(area), f"={unescape(formula.text or '')}", kind))
                filled.update(area.places())
            if place in filled:
                _make_constant(cell)

    def mend(self, part: str, owner: int | None) -> None:
        """Deal with the formulas that are left in a part."""
        if not self._may_need_mending(part):
            return
        root = self.book.package.xml(part)
        edited = _unshare(root, set())
        places = {cell: place for place, cell in cell_elements(root) if len(cell)}
        for element, text in formula_elements(root):
            scope = int(element.get("localSheetId", "")) if element.get("localSheetId") else owner
            try:
                if self._calls(text, scope):
                    self._drop(element, scope)
                    edited = True
                elif self._areas and _spills(text):
                    element.text = self._with_ranges(text, scope, _holds_for_one_cell(element))
                    if element.text != text:
                        edited = True
                        self._record_live(element, text, scope, places)
            except ValueError as why:
                where = describe(self.book, owner, element)
                raise FreezeError(f"{where} would stop working: {why}. Change it in the original.") from None
        for emptied in root.findall("{*}definedNames"):
            if not len(emptied):
                root.remove(emptied)
        if edited:
            self.book.package.write_xml(part, root)

    def _may_need_mending(self, part: str) -> bool:
        """Whether a formula in the part could name a spill or the add-in, or hides its text in CDATA."""
        texts = b" ".join(_FORMULA_TEXTS.findall(self.book.package.read(part))).lower()
        signs = {"anchorarray", "#", "<!"}
        signs |= {name[:3].lower() for name in self._functions} | {name for _, name in self._calling}
        return any(sign.encode() in texts or not sign.isascii() for sign in signs)

    def _record_live(
        self, element: Element, was: str, scope: int | None, places: dict[Element, Place]
    ) -> None:
        """Only a cell or a defined name bears on a figure, so only those are put back to reperform it."""
        cell = next((places[holder] for holder in element.iterancestors() if holder in places), None)
        if target := address(*cell) if cell else element.get("name"):
            self._record(scope, target, was, "Live", element.text or "")

    def _record(self, scope: int | None, target: str, text: str, kind: RemovedKind, now: str = "") -> None:
        sheet = "" if scope is None else self.book.tabs[scope].name
        self.entries.append(Removed(sheet, target, f"={unescape(text)}", kind, now and f"={unescape(now)}"))

    def _key(self, name: str, scope: int | None) -> tuple[int | None, str]:
        return (scope if (scope, name) in self.book.names else None), name

    def _calls(self, text: str, scope: int | None) -> bool:
        if self._calling and any(self._key(name, scope) in self._calling for name in names(text)):
            return True
        return not self._functions.isdisjoint(calls(text))

    def _drop(self, element: Element, scope: int | None) -> None:
        parent = element.getparent()
        if parent is None or not parent.tag.endswith(("}definedNames", "}tableColumn")):
            raise ValueError("it calls a function of the add-in")
        if name := element.get("name"):
            self._record(scope, name, element.text or "", "Name")
        else:
            self._record(scope, f"[{parent.get('name')}]", element.text or "", "Column")
        if element.tag.endswith("}totalsRowFormula"):
            parent.attrib.pop("totalsRowFunction", "")
        parent.remove(element)

    def _with_ranges(self, text: str, scope: int | None, one_cell: bool) -> str:
        def range_of(sheet: str | None, target: str, depth: int = 0) -> str | None:
            index = scope if sheet is None else self.book.sheet_index.get(sheet.lower())
            if sheet is not None and "[" in sheet:
                return None
            if (definition := self.book.names.get(self._key(target.lower(), index))) is not None:
                if not (plain := one_reference(definition)) or depth > len(self.book.names):
                    raise ValueError(f"it puts # after {target}, which is not a plain reference")
                return range_of(*plain, depth + 1)
            place = Area.parse(target)[:2]
            if index is None or not (area := self._areas.get((index, place))):
                return None
            if target.count("$") < 2 and (depth or not one_cell):
                raise ValueError(f"{target}# is relative, and so stands for several spills")
            corners = dict.fromkeys([area[:2], area[2:]])
            cells = ":".join(f"${column_letters(column)}${row}" for row, column in corners)
            return cells if sheet is None else reference(self.book.tabs[index].name, cells)

        return replace_spills(text, range_of)


def _spills(text: str) -> bool:
    return "#" in text or "anchorarray" in text.lower()


def _make_constant(cell: Element) -> None:
    cell.attrib.pop("cm", "")
    for formula in cell.findall("{*}f"):
        cell.remove(formula)
    if cell.get("t") == "str":  # the type of a formula's text, which is no place for a constant
        text = cell.findtext("{*}v") or ""
        del cell[:]
        cell.set("t", "inlineStr")
        new_child(new_child(cell, "is"), "t", (), **{_SPACE: "preserve"}).text = text


def _unshare(root: Element, frozen: set[Place]) -> bool:
    """Give cells their own text where the one that they share is frozen, or has `A1#`. True if any was."""
    if root.find("{*}sheetData/{*}row/{*}c/{*}f[@t='shared']") is None:
        return False
    groups: dict[str | None, list[tuple[Place, Element]]] = {}
    for place, cell in cell_elements(root):
        for formula in cell.findall("{*}f[@t='shared']"):
            groups.setdefault(formula.get("si"), []).append((place, formula))
    edited = False
    for group in groups.values():
        origin, text = next((place, formula.text) for place, formula in group if formula.text)
        if _spills(text) or any(place in frozen for place, _ in group):
            edited, form = True, relative_form(text, origin)
            for (row, column), formula in group:
                formula.attrib.clear()
                formula.text = from_relative(form)(row, column)
    return edited


def _holds_for_one_cell(element: Element) -> bool:
    """Whether it is a cell's formula, or a format's or validation's that covers a single cell."""
    for holder in element.iterancestors():
        if holder.tag.endswith("}c"):
            return True
        if cells := holder.get("sqref") or holder.findtext("{*}sqref"):
            return ":" not in cells and " " not in cells
    return False
