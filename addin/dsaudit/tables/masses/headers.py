"""The headers of tables of masses and of For/Against rows, none of which needs one."""

import re
from collections.abc import Sequence
from functools import lru_cache

from dsaudit.belief.core.mass import MET
from dsaudit.tables.masses.sets import label_in
from dsaudit.tables.reading.cells import header_word, is_no_number, is_number, number_in, shown
from dsaudit.tables.reading.column import ColumnSpec
from dsaudit.tables.reading.grid import Grid, Row
from dsaudit.tables.reading.layout import SAMPLED_ROWS, Layout
from dsaudit.tables.reading.spec import TableSpec
from dsaudit.tables.reading.vocabulary import DASHES, NUMBERING, YES_OR_NO

MASS_ROLES = ("Mass", "Belief")
RATING_ROLES = ("For", "Against")
NAME_ROLES = ("Variable", "Assertion", "Source")
_NUMBER_ROLES = frozenset((*MASS_ROLES, *RATING_ROLES))
NAMED_MASS = r"(m|mass) ?(\(.*\)|\d+)"
_SPEAKER = "source|evidence|sensor|expert|witness|classifier|auditor|reviewer|assessor|rater|observer|doctor"
_OVER_SOURCES = re.compile(rf"([a-z]+ )?({_SPEAKER}|procedure)(e?s)?( name| id| no\.?| #)?")
_ONE_SOURCE = re.compile(rf"(m|mass|bpa|bba|{_SPEAKER}) ?([\d₀-₉]+|\b\w)( ?\(.*\))?")


def _mass(cell: object) -> float | None:
    """A number that could be a mass, as the year in a title could not."""
    return value if abs(value := number_in(cell)) <= 1 else None


MASSES = TableSpec(
    "mass",
    ColumnSpec("Set"),
    ColumnSpec("Mass", _mass, synonyms=("signed mass",)),
    ColumnSpec("Belief", _mass, pattern=NAMED_MASS),
    ColumnSpec("For", _mass),
    ColumnSpec("Against", _mass),
    ColumnSpec("Uncommitted"),
    ColumnSpec("Variable"),
    ColumnSpec("Assertion"),
    ColumnSpec("Source", synonyms=("evidence", "item", "procedure")),
    ColumnSpec("Step", synonyms=("result",)),
    ColumnSpec("No.", synonyms=NUMBERING),
    within=SAMPLED_ROWS,
)

WORKED_OUT = re.compile(
    r"(bel|belief|pls?|plausibility|q|commonality|betp|pignistic|probability|lower|upper)( ?\(.*\))?|"
    r".*[⊕⊗].*|(combin|fus|result|posterior|dempster|yager|murphy|pcr|average|mean|conflict|cumulative|"
    r"normali[sz]|weighted|discounted)(ed|ion|ation|s|\d)?\b.*"
)
"""The headers of figures that come from the masses."""
BESIDE_MASSES = TableSpec(
    "sources",
    ColumnSpec(
        "Measure",
        synonyms=("status", "weight", "credibility", "conflict"),
        pattern=r"(bel|belief|pl|plausibility)( ?\(.*\))?|(.* )?(for|against|reliability)",
    ),
    ColumnSpec("Result", pattern=rf"{WORKED_OUT.pattern}|(reliab|credib|weight|discount)(ility|s|\d)?\b.*"),
)
"""What papers print beside their masses. A result's name, such as Average, may also be that of a set."""


def find_layout(grid: Grid) -> Layout | None:
    """The layout of a range, or None if it is blank. A row is a header only by its known words."""
    layout = MASSES.locate(grid, _is_header)
    return layout if layout.used else None


@lru_cache(maxsize=1024)
def heads_sources(cell: object) -> bool:
    """Whether a header says that the names under it are sources: `Source`, `Experts`, `Sensor ID`."""
    return bool(_OVER_SOURCES.fullmatch(header_word(cell)))


@lru_cache(maxsize=1024)
def names_source(cell: object) -> bool:
    """Whether a name is like those that papers give their sources: `m1`, `m_2(.)`, `Sensor A`."""
    return bool(_ONE_SOURCE.fullmatch(header_word(cell)))


def source_columns(header: Sequence[object], rows: Sequence[Sequence[object]]) -> list[int]:
    """The columns of what looks like a joint table that may list sources, and not the sets of a variable."""
    return [
        place
        for place, heading in enumerate(header if rows else ())
        if (heads_sources(heading) or names_source(rows[0][place]))
        and not any(_is_no_source(row[place]) for row in rows)
    ]


def _is_no_source(cell: object) -> bool:
    """Θ, a `not` set, a set in braces, `met`, Yes or No."""
    typed = label_in(cell)
    return bool(typed and (typed.negated or shown(cell)[0] == "{" or typed.meaning in (MET, *YES_OR_NO)))


def heading_of(variable: str) -> str:
    """A variable's header in a result. One called Hypothesis is in quotes, or it would name no variable."""
    return f'"{variable}"' if MASSES.role(variable) in ("Set", "Variable") else variable


def variable_in(heading: str) -> str:
    """The variable that a header names."""
    return heading[1:-1] if heading.startswith('"') and heading_of(heading[1:-1]) == heading else heading


def refuse_numbering(layout: Layout, places: list[int]) -> None:
    """A column that numbers the rows must not pass for a variable, or for the names of variables."""
    for place in places:
        if layout.header and layout.roles[place] == "No." and layout.is_numeric(place):
            raise layout.header.error(f"'{shown(layout.heading(place))}' numbers the rows. Leave it out.")


def _is_header(rows: list[Row], index: int, roles: list[str]) -> bool:
    """Tells `Set | m` from a row of data about a hypothesis that is called m."""
    if _NUMBER_ROLES.isdisjoint(roles):
        return False
    cells = rows[index].cells
    numbers = [number_in(cell) for cell in cells if is_number(cell)]
    filled = rows[index].filled()
    is_joint = "Mass" in roles and (roles[filled[-1]] == "Mass" or all(map(float.is_integer, numbers)))
    if numbers and not is_joint:  # variables may be numbered, even 1.1
        return False
    first = filled[0]
    if not _NUMBER_ROLES.isdisjoint(roles[first + 1 :]):
        return True
    column = [row.cells[first] for row in rows[index + 1 : index + 1 + SAMPLED_ROWS]]
    if any(map(is_number, column)):
        return True
    # A header may have nothing under it, but so has a last row such as `m(y) | -`.
    above = (cell for row in rows[:index] for cell in row.cells)
    is_data = numbers or not DASHES.isdisjoint(cells) or any(map(_mass, above))
    return all(map(is_no_number, column)) and not is_data
