"""The declaration of a column, and the tests of whether a column that we do not know could be that one."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from dsaudit.tables.reading.cells import header_word, is_number, number_if_any, shown, text
from dsaudit.tables.reading.vocabulary import YES_OR_NO
from dsaudit.tolerances import NOISE, SLACK

Resemblance = Callable[[Collection[object]], bool]
"""Judges a column by its cells that are neither blank nor a dash. There is at least one."""

AS_BLANK = object()
_TICK = re.compile("[^2-9]\N{VARIATION SELECTOR-16}?")
"""One sign that is no count. A check mark may come with the selector that makes it an emoji."""


class ColumnSpec(NamedTuple):
    """One column of a table.

    `read` turns a cell into a value or raises InputError, and must accept a blank. `synonyms` are headers
    besides the vocabulary's, and so is any that matches `pattern`, in lower case.

    In a table that lacks the column, every row has the value `absent`. That table is refused if `could_be`
    holds for a column that we do not know, or that column's header starts with this one's name. So it is if
    a filled column that is not read, even one headed Notes, passes `must_be` or has the pattern
    `sounds_like` in its header.
    """

    name: str
    read: Callable[[object], Any] = text
    required: bool = False
    synonyms: tuple[str, ...] = ()
    could_be: Resemblance | None = None
    must_be: Resemblance | None = None
    pattern: str = ""
    sounds_like: str = ""
    absent: object = AS_BLANK


def holds_text(cells: Collection[object]) -> bool:
    """Some cell is text or a logical, or all are 1 or 0, which is how some type logicals."""
    has_words = any(isinstance(cell, str | bool) and not is_number(cell) for cell in cells)
    return has_words or all(number_if_any(cell) in (0, 1) for cell in cells)


def holds_shares(cells: Collection[object]) -> bool:
    """Some number is between 0 and 1, or all are 0 or 1. So a count that is sometimes 1 is no share."""
    numbers = [value for value in map(number_if_any, cells) if value is not None]
    return any(0 < value < 1 for value in numbers) or (
        bool(numbers) and all(-NOISE <= value <= 1 + SLACK for value in numbers)
    )


def holds_words(*words: str) -> Resemblance:
    """Some cell is one of these words or patterns, in any case, and nothing more."""
    known = re.compile("|".join(words), re.IGNORECASE)
    return lambda cells: any(known.fullmatch(header_word(shown(cell))) for cell in cells)


def marks_rows(*words: str) -> Resemblance:
    """Some cell is Yes, No or one of these words; or the column only ticks rows, with one sign such as X."""
    says_so = holds_words(*YES_OR_NO, *words)

    def marks(cells: Collection[object]) -> bool:
        signs = {shown(cell).casefold() for cell in cells} - {"0"}
        return (len(signs) == 1 and all(map(_TICK.fullmatch, signs))) or says_so(cells)

    return marks


STATUS = ColumnSpec("Status", could_be=holds_text, must_be=holds_words("Planned", "Withdrawn", "Prior year"))
