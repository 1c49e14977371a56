"""Whose edit a difference from the base is, and which edits of one row stand together.

A copy does not record when it was taken. So only another copy can show what the base had then.
"""

from collections.abc import Collection, Sequence
from itertools import combinations, product

from dsaudit.workpapers.contents import FROM_FILE, Cells
from dsaudit.workpapers.matching import keys
from dsaudit.workpapers.original import Original
from dsaudit.workpapers.versions import Version

_APART: dict[tuple[str, str], tuple[str, ...]] = {
    ("Evidence", "Ref"): (),
    ("Evidence", "Hours"): (),
    ("Scope", "Cycle"): (),
    ("Misstatements", "Description"): ("Type", "Amount"),
    ("Balances", "Account"): ("Reason left out",),
}
"""The columns that are no part of a row's judgement, each with those that it still speaks of."""


def in_doubt(base: Version, copies: Sequence[Version], heirs: Collection[Original]) -> list[Version]:
    """The copies that may have what the base had before it was edited.

    An edit is taken for a copy's own if another copy still has what the base has, or if one of the `heirs`,
    which were made from the base as it is now, has the edit.
    """
    if all(each.rows == base.rows for each in copies):  # as most are
        return []
    by_cell = all(len(each.rows) == 1 for each in (base, *copies))
    for header in [h for h in base.headers if h != FROM_FILE] if by_cell else [None]:
        part = base._replace(headers=[header]) if header else base
        having = [each for each in copies if not header or header in each.headers]
        edited = [each for each in having if not each.agrees(part)]
        for one in edited if len(edited) == len(having) else ():
            alike = [each for each in edited if each.agrees(one._replace(headers=part.headers))]
            # Edits that differ are a plain clash, unless one has all the rows of the other.
            rivals = by_cell and len(alike) == 1 and len(edited) > 1
            if not (rivals or any(each.original in heirs for each in alike)):
                return alike
    return []


def combined(
    table: str, base: Version, edited: Sequence[Version], own: Collection[tuple[str, str]]
) -> Version | None:
    """The base's row with the edits of all these copies, or None if that would be nobody's judgement.

    A rating with another's Done, or an amount with another's Corrected, was never seen by either.
    """
    if any(len(each.rows) != 1 for each in (base, *edited)):
        return None
    [was] = base.rows
    edits: dict[frozenset[tuple[str, ...]], Version] = {}
    for each in edited:
        cells = ((h, *keys(each.rows[0], h)) for h in each.headers if keys(each.rows[0], h) != keys(was, h))
        edits.setdefault(frozenset(cell for cell in cells if cell[0] != FROM_FILE), each)

    def stands_apart(header: str, other: str) -> bool:
        return (table, header) in own or other not in _APART.get((table, header), (other,))

    pairs = ((a[0], b[0]) for one, other in combinations(edits, 2) for a, b in product(one, other))
    if not all(a != b and (stands_apart(a, b) or stands_apart(b, a)) for a, b in pairs):
        return None
    first, *others = edits.values()
    row: Cells = {header: value for header, value in was.items() if header not in first.headers}
    row |= first.rows[0]
    for cells_edited, each in edits.items():
        row |= {header: each.rows[0].get(header) for header, _ in cells_edited}
    headers = dict.fromkeys(header for each in (base, *edited) for header in each.headers)
    if others:
        row[FROM_FILE] = " and ".join(each.original.label for each in edits.values())
    return Version(first.original, list(headers), [{h: v for h, v in row.items() if v is not None}])
