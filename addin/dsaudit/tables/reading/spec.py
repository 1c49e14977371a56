"""The declaration of a table, and the one finder of headers."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from dsaudit.errors import InputError
from dsaudit.tables.reading.cells import header_word, is_fraction, is_number, number_in, shown
from dsaudit.tables.reading.column import ColumnSpec
from dsaudit.tables.reading.grid import Grid, Row, filled_rows, used_columns
from dsaudit.tables.reading.layout import Layout
from dsaudit.tables.reading.vocabulary import DESCRIPTIVE, NUMBERING, SYNONYMS
from dsaudit.text import near_miss

HeaderTest = Callable[[list[Row], int, list[str]], bool]
"""Whether, of these filled rows, the one at this index is the header, given the roles of its cells."""


class TableSpec:
    """A kind of table, whose columns are found by their headers: in any order and case, below any title.

    `name` is what messages call it. `descriptive` adds to the headers of columns that only describe a row.
    The header is among the first `within` filled rows. `renumber` lets a column headed Row number the rows.
    """

    def __init__(
        self,
        name: str,
        *columns: ColumnSpec,
        descriptive: Iterable[str] = (),
        within: int = 100,
        renumber: bool = True,
    ) -> None:
        self.name, self._within, self._renumber = name, within, renumber
        self.columns = {column.name: column for column in columns}
        self._required = [column.name for column in columns if column.required]
        self._mistakable = [c for c in columns if c.could_be or c.must_be or c.sounds_like]
        self._descriptive = {*DESCRIPTIVE, *map(header_word, descriptive)}
        self._roles = {
            header_word(word): column.name
            for column in columns
            for word in (*SYNONYMS.get(column.name, ()), *column.synonyms)
        } | {header_word(name): name for name in self.columns}
        self._role = lru_cache(maxsize=1024)(self._look_up)

    def role(self, cell: object) -> str:
        """The declared column that a header cell stands for, or ""."""
        return self._role(cell) if isinstance(cell, str) else ""

    def _look_up(self, cell: str) -> str:
        word = header_word(cell)
        matches = (c.name for c in self.columns.values() if c.pattern and re.fullmatch(c.pattern, word))
        return self._roles.get(word) or next(matches, "")

    def find(self, grid: Grid, top: int = 1) -> Layout:
        """The table under the first row that has every required header. Raises InputError if there is none.

        A column's own name outranks its synonyms. Rows that have nothing in a declared column are left out,
        and so is a repeat of the header, as between printed pages. Messages call the first row `top`.
        """
        return self.settle(self.locate(grid, top=top))

    def locate(self, grid: Grid, is_header: HeaderTest | None = None, top: int = 1) -> Layout:
        """The layout of a range that need have no header, and may have a column twice.

        A lone word above a fuller header is a title. Raises InputError for a row of data among the titles.
        """
        rows = filled_rows(grid, top)
        header, roles, start = None, [""] * len(grid[0]), 0
        for index, row in enumerate(rows[: self._within]):
            found = [self._role(cell) if isinstance(cell, str) else "" for cell in row.cells]
            if is_header(rows, index, found) if is_header else any(found) and not self._lacking(found):
                header, roles, start = row, found, index + 1
                if len(row.filled()) > 1:
                    break
        titles = rows[: max(start - 1, 0)]
        layout = Layout(self.columns, header, roles, titles, rows[start:], used_columns(rows[len(titles) :]))
        for title in titles:
            if _is_data(title, layout):
                raise title.error(
                    "this looks like data, but is above the header. Move it, or select one table."
                )
        return layout

    def read_as(self, layout: Layout) -> Layout:
        """A table that was located as another kind, with the roles that its header has in this one."""
        roles = [self.role(layout.heading(place)) for place in range(len(layout.roles))]
        return layout._replace(columns=self.columns, roles=roles)

    def settle(self, layout: Layout) -> Layout:
        """A located table with each column once, and none that could be mistaken. See `find`."""
        if not layout.header:
            raise self._no_header(layout.rows)
        roles = list(layout.roles)
        for name in [name for name in self.columns if roles.count(name) > 1]:
            places = layout.having(name)
            exact = [place for place in places if layout.word(place) == header_word(name)]
            if len(exact) != 1:
                raise layout.error(f"the {self.name} table has two '{name}' columns. Rename one.")
            for place in set(places).difference(exact):
                roles[place] = ""
        rows = [row for row in layout.rows if row.cells != layout.header.cells]
        layout = layout._replace(roles=roles, rows=rows)
        layout = layout.renumbered() if self._renumber else layout
        self._refuse_unknown(layout)
        return layout.filled_in(layout.having(*self.columns))

    def _refuse_unknown(self, layout: Layout) -> None:
        """Refuse a column that we do not know if it could be one that the table lacks."""
        lacking = [column for column in self._mistakable if not layout.has(column.name)]
        for place in layout.used if lacking else ():
            if layout.roles[place] or not (cells := layout.distinct(place)):
                continue
            word = layout.word(place)
            if "%" in shown(layout.heading(place)):  # 30 under `Rel. %` is a share
                cells += [number_in(cell) / 100 for cell in cells if number_in(cell) > 1]
            # Shares under No are not the rows' numbers, but the opposite of Yes.
            known = word in self._descriptive and not (word in NUMBERING and any(map(is_fraction, cells)))
            like = [
                column.name
                for column in lacking
                if (column.sounds_like and re.search(column.sounds_like, word))
                or (column.must_be and column.must_be(cells))
                or (column.could_be and not known and (column.could_be(cells) or _is_called(word, column)))
            ]
            if like:
                heading = shown(layout.heading(place))
                which = f"'{heading}'" if heading else f"{place + 1}, with no header,"
                raise InputError(
                    f"The {self.name} table has no {like[0]} column, but column {which} could be one. "
                    f"Rename it {' or '.join(like)}, add what is missing, or leave it out of the range."
                )

    def _lacking(self, roles: list[str]) -> list[str]:
        return [name for name in self._required if name not in roles]

    def _no_header(self, rows: list[Row]) -> InputError:
        nearly = (self._lacking(list(map(self.role, row.cells))) for row in rows[: self._within])
        lacking = min(nearly, key=len, default=self._required)
        if len(self._required) - len(lacking) >= min(2, max(len(self._required) - 1, 1)):
            return InputError(
                f"The {self.name} table's header lacks: {', '.join(lacking)}. Add it, or widen the range."
            )
        return InputError(
            f"The {self.name} table needs a header row with {', '.join(self._required)}. Include it in the "
            f"range; an Excel table's name leaves it out, so pass {self.name.capitalize()}[#All]."
        )


def _is_called(heading: str, column: ColumnSpec) -> bool:
    """Whether a header starts with a column's name or a slip for it, and is no note on it."""
    words, name = heading.split(), column.name.casefold()
    start = " ".join(words[: name.count(" ") + 1])
    return (start == name or bool(near_miss(start, [name]))) and words[-1] not in DESCRIPTIVE


def _is_data(title: Row, layout: Layout) -> bool:
    """Whether a row reads as the table's rows do. A sort that takes in the header leaves some above it."""
    telling = False
    for place in layout.having(*layout.columns):
        column, cell = layout.columns[layout.roles[place]], title.cells[place]
        is_name = column.required and column.read(None) == ""
        try:
            value = column.read(cell)
        except InputError:
            if column.required and not is_name:
                return False
            continue
        if is_name and not value:
            return False
        if is_name:
            telling = telling or any(row.cells[place] == cell for row in layout.rows)
        elif isinstance(value, float) and is_number(cell):
            telling = True
    return telling
