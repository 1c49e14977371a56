"""Which files came from which, as their Origin sheets record it."""

import re
from collections.abc import Sequence
from itertools import combinations, permutations

from dsaudit.errors import InputError
from dsaudit.workpapers.contents import FROM_FILE, Cells, in_words, mark
from dsaudit.workpapers.original import Original

_ALREADY_IN = "{0} is already in {1}, and would undo what was changed there since. Leave it out."
_LATER_BASE = (
    "{0} and {1} come from a later file than the base, as their Origin sheets show, so the base cannot tell "
    "which made a change. Give the file that they were copied from as --base, or merge all their originals."
)


def copies_of(base: Original | None, engagements: Sequence[Original]) -> list[Original]:
    """A copy lists the files that were merged or rolled into its base, though they were upgraded apart."""
    if not base:
        return []
    needed = base.made_from() - base.made_from("upgrade")
    return [each for each in engagements if each is not base and needed <= each.made_from()]


def refuse_outdated_base(base: Original, copies: Sequence[Original]) -> None:
    """Between two files that parted after the base, an edit that was taken back looks like no edit."""
    known = {base.sha256, *base.made_from()}
    for one, other in permutations(copies, 2):
        if one.sha256 in other.made_from() - known:
            raise InputError(_ALREADY_IN.format(one.path, other.path))
    for one, other in combinations(copies, 2):
        if one.made_from() & other.made_from() - known:
            raise InputError(_LATER_BASE.format(one.path, other.path))


def sources(original: Original) -> set[str]:
    """The marks of the files that it has rows from, or once had."""
    rows = (row for table in original.paper.inputs.tables.values() for row in table.rows if FROM_FILE in row)
    return set(map(mark, original.made_from())).union(*map(marks, rows))


def marks(row: Cells) -> set[str]:
    """Those of the files that its From file names."""
    return set(re.findall(r" #(\w+)", in_words(row.get(FROM_FILE))))
