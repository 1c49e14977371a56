"""What a user put on a template's sheets outside its inputs, which has no place in another workbook."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from dsaudit.calc.parsing.shapes import own_text
from dsaudit.templates.cells import BookCells
from dsaudit.templates.seal import RECORD, Imprint, digest, imprint
from dsaudit.workpapers.contents import in_words
from dsaudit.workpapers.matching import naming_columns, row_name
from dsaudit.workpapers.reading.filled import FilledTemplate
from dsaudit.workpapers.reading.tables import PlacedRows
from dsaudit.workpapers.reading.tampering import Flaw, imprint_of
from dsaudit.xlsx.package import Element, Package
from dsaudit.xlsx.values import Area, Place, address

_PARTS = {
    "vbaProject": "macros",
    "chartsheet": "a chart sheet",
    "pivotCacheDefinition": "a pivot table",
    "connections": "a query or a connection",
}
_BANNER = "Archive copy"
_OBJECTS = {"pic": "A picture", "sp": "A shape or a text box"}
_BEFORE_A_THREAD = re.compile(r"\A\[Threaded comment\].*?\nComment:\s*", re.DOTALL)
"""Excel also saves a thread as a plain comment, after a paragraph for its older versions."""


def stray_cells(paper: FilledTemplate) -> Iterator[Flaw]:
    """Each cell of the template's sheets that is not the template's own, nor an input, nor a result."""
    cells, seal = paper.cells, paper.seal
    inputs = [found for name in (*seal.inputs, RECORD) if (found := cells.locate(name))]
    inputs += [(placed.table.sheet, placed.area) for placed in paper.tables.values()]
    for title, index in paper.comparison.sheets.items():
        formulas, own = cells.formulas(index), paper.comparison.formulas[index]
        known = [area for sheet, area in inputs if sheet == index]
        places = [place for place, _ in cells.constants(index, known)]
        places += (place for place in formulas.keys() - own if not any(area.holds(*place) for area in known))
        for placed in (placed for placed in paper.tables.values() if placed.table.sheet == index):
            places += _in_no_row(cells, placed)
        labels = Counter(seal.labels[title])
        for place in sorted(places):
            [[value]] = cells.rows(index, Area(*place, *place))
            if formula := formulas.get(place):
                words = f"={own_text(formula)}, giving {in_words(value)}"
                yield Flaw(cells.title(index), address(*place), words)
            elif place not in own and labels[digest(value)]:
                labels[digest(value)] -= 1
            elif in_words(value).strip():
                yield Flaw(cells.title(index), address(*place), in_words(value))


def _in_no_row(cells: BookCells, placed: PlacedRows) -> Iterator[Place]:
    """What is in a table or below it, but in none of its inputs: a total, or a remark under Row."""
    index, area = placed.table.sheet, placed.area
    formulas, sheet = cells.formulas(index), cells.sheet(index)
    unread = set(range(area.top + 1, area.bottom + 1)).difference(placed.numbers)
    below = [number for number in placed.numbers if number > placed.table.area.bottom]
    for header, column in placed.columns.items():
        usual = formulas.get((placed.first_row, column))
        for row in unread.union(below) if header == "Row" else unread:
            if formula := formulas.get((row, column)):
                if not usual or imprint_of(formula).digest != imprint_of(usual).digest:
                    yield row, column
            elif isinstance(sheet.at(row, column), str) or (header != "Row" and sheet.at(row, column)):
                yield row, column


def attachments(paper: FilledTemplate) -> Iterator[Flaw]:
    """Comments, links and pictures on the template's sheets, and a workbook's other parts."""
    cells, package = paper.cells, paper.cells.book.package
    for built, index in paper.comparison.sheets.items():
        title, part = cells.title(index), cells.book.tabs[index].part or ""
        yield from comments_and_links(paper, index)
        yield from (Flaw(title, "", thing) for thing in _drawn(package, part, paper.seal.charts[built]))
    kinds = {link.kind for link in package.relationships(cells.book.part)}
    yield from (
        Flaw("", "The workbook", f"It has {thing}.") for kind, thing in _PARTS.items() if kind in kinds
    )


def comments_and_links(paper: FilledTemplate, index: int) -> Iterator[Flaw]:
    """Those of one sheet. In a table of inputs each names its row, which stands elsewhere in another file."""
    cells, package = paper.cells, paper.cells.book.package
    for comments in package.related(cells.book.tabs[index].part or "", "comments"):
        for comment in package.xml(comments).iter("{*}comment"):
            place, words = comment.get("ref", ""), "".join(run.text or "" for run in comment.iter("{*}t"))
            words = _BEFORE_A_THREAD.sub("", words)
            yield Flaw(cells.title(index), place, f"The comment{_on(paper, index, place)}: {words}")
    for place, end in _links(cells, index):
        yield Flaw(cells.title(index), place, f"The link{_on(paper, index, place)} to {end}")


def _on(paper: FilledTemplate, index: int, place: str) -> str:
    """` on Count / Cash / Existence, Strength`, or nothing outside the rows of inputs."""
    for name, placed in paper.tables.items():
        with suppress(ValueError):
            row, column = Area.parse(place)[:2]
            if placed.table.sheet == index:
                cells = placed.content.rows[placed.numbers.index(row)]
                [header] = (header for header, at in placed.columns.items() if at == column)
                return f" on {row_name(cells, naming_columns(name, placed.content.headers))}, {header}"
    return ""


def _links(cells: BookCells, index: int) -> Iterator[tuple[str, str]]:
    """Each hyperlink's cell, and where it leads."""
    part = cells.book.tabs[index].part or ""
    targets = {link.id: link.target for link in cells.book.package.relationships(part)}
    for link in cells.sheet(index).frame.iter("{*}hyperlink"):
        ends = (targets.get(str(value)) for name, value in link.items() if str(name).endswith("}id"))
        yield link.get("ref", ""), unquote(next(ends, None) or link.get("location", ""))


def _drawn(package: Package, part: str, charts: int) -> Iterator[str]:
    for drawing in package.related(part, "drawing"):
        root = without_banner(package.xml(drawing))
        for tag, thing in _OBJECTS.items():
            for element in root.iter("{*}" + tag):
                words = " ".join(run.text or "" for run in element.iter("{*}t"))
                yield f"{thing}: {words}" if words else thing
        yield from ["A chart of your own"] * (len(package.related(drawing, "chart")) - charts)
    if package.related(part, "oleObject") or package.related(part, "package"):
        yield "An embedded file"


def own_formulas(paper: FilledTemplate, index: int) -> dict[Place, Imprint]:
    """Those of a user's sheet, as they are compared: each program spells them in its own way."""
    return {place: imprint(own_text(formula)) for place, formula in paper.cells.formulas(index).items()}


def pictures_and_remarks(paper: FilledTemplate, index: int) -> list[Hashable]:
    """What tells two sheets with the same cells apart: links, pictures, charts, shapes and comments."""
    package, part = paper.cells.book.package, paper.cells.book.tabs[index].part or ""
    found: list[Hashable] = [flaw[1:] for flaw in comments_and_links(paper, index)]
    for holder in package.related(part, "drawing"):
        found += (run.text or "" for run in without_banner(package.xml(holder)).iter("{*}t"))
        found += map(package.read, package.related(holder, "image"))
        found += ["chart"] * len(package.related(holder, "chart"))
    return found


def without_banner(drawing: Element) -> Element:
    """A sheet's drawing, less the shape that marks an archive."""
    drawing[:] = [anchor for anchor in drawing if anchor.find(f".//{{*}}cNvPr[@name='{_BANNER}']") is None]
    return drawing
