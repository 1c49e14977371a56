"""Where each value stands in a range, so that criteria and look-ups need not go through its cells."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key, lru_cache
from itertools import chain

from dsaudit.calc.builtins.convert import read_number, round15
from dsaudit.calc.builtins.operators import fold, loose, order
from dsaudit.calc.builtins.values import Unsure, Value


def has_wildcards(text: str) -> bool:
    return "*" in text or "?" in text or "~" in text


@lru_cache(maxsize=1024)
def wildcards(pattern: str) -> re.Pattern[str]:
    """`*`, `?` and `~` as a regular expression for folded text. It never backtracks far."""
    if "~" in re.sub(r"~[*?~]", "", pattern):
        raise Unsure("a ~ that is not before * or ?")
    parts = [""]
    for piece in re.findall(r"~.|.", fold(pattern), re.DOTALL):
        if piece == "*":
            parts.append("")
        else:
            parts[-1] += "." if piece == "?" else re.escape(piece[-1])
    middle = "".join(f"(?>.*?{part})" for part in parts[1:-1])
    return re.compile(parts[0] + middle + (f".*{parts[-1]}" if len(parts) > 1 else ""), re.DOTALL)


class Index:
    """The places of some cells, counted from 0 and in rising order, under their values. It can grow."""

    def __init__(self, cells: Sequence[Value] = ()) -> None:
        self.cells: list[Value] = []
        self.numbers: dict[float, list[int]] = {}
        """Under their first 15 digits."""
        self.texts: dict[str, list[int]] = {}
        """Under their folded text."""
        self.others: dict[Value, list[int]] = {}
        self._forms: dict[str, set[str]] = {}
        """The texts that are not ASCII, under their loose form."""
        self._unread: list[str] = []
        """The texts that `numeric_texts` has yet to sort into the next two."""
        self._readings: dict[float, list[str]] = {}
        self._doubtful: list[str] = []
        self._joined = ""
        """All the texts, each between two NULs. Empty until it is needed, and once a text is added."""
        self._ranked: list[float] = []
        self._ranked_texts: list[str] | None = []
        self._by_place = array("d")
        self.extend(cells)

    def extend(self, cells: Sequence[Value]) -> None:
        start, numbers, texts = len(self.cells), self.numbers, self.texts
        self.cells += cells
        for place, cell in enumerate(cells, start):
            if type(cell) is float:
                numbers.setdefault(round15(cell), []).append(place)
            elif type(cell) is not str:
                self.others.setdefault(cell, []).append(place)
            elif places := texts.get(text := fold(cell)):
                places.append(place)
            else:
                texts[text] = [place]
                self._unread.append(text)
                self._joined = ""
                if not text.isascii():
                    self._forms.setdefault(loose(text), set()).add(text)

    def ranked(self) -> list[float]:
        """The distinct numbers, in rising order."""
        if len(self._ranked) < len(self.numbers):
            self._ranked = sorted(self.numbers)
        return self._ranked

    def ranked_texts(self) -> list[str] | None:
        """The distinct texts in rising order, or None if that order is not certain."""
        if self._ranked_texts is not None and len(self._ranked_texts) < len(self.texts):
            try:  # the plain order is nearly right, which saves most comparisons
                self._ranked_texts = (
                    None if self._forms else sorted(sorted(self.texts), key=cmp_to_key(order))
                )
            except Unsure:
                self._ranked_texts = None
        return self._ranked_texts

    def numbers_by_place(self) -> "array[float]":
        """The numbers to 15 digits, with NaN for any other cell."""
        new = self.cells[len(self._by_place) :]
        self._by_place.extend(round15(cell) if type(cell) is float else math.nan for cell in new)
        return self._by_place

    def numeric_texts(self) -> tuple[dict[float, list[str]], list[str]]:
        """The texts that read as a number, under that number; and those whose reading is in doubt."""
        for text in self._unread:
            try:
                value = read_number(text)
            except Unsure:
                self._doubtful.append(text)
                continue
            if value is not None and text != text.strip():
                self._doubtful.append(text)
            elif value is not None:
                self._readings.setdefault(round15(value), []).append(text)
        self._unread.clear()
        return self._readings, self._doubtful

    def text(self, text: str) -> list[int]:
        """The places of a text, whatever its letter case."""
        folded = fold(text)
        form = folded if folded.isascii() else loose(folded)
        if (form in self._forms and self._forms[form] != {folded}) or (form != folded and form in self.texts):
            raise Unsure(f"'{text[:30]}' among texts that differ from it only in their form")
        return self.texts.get(folded, [])

    def matching(self, pattern: str) -> list[int]:
        """The places of a text that may hold wildcards."""
        if len(pattern) > 255:
            raise Unsure("text of over 255 characters")
        if not has_wildcards(pattern):
            return self.text(pattern)
        piece = fold(pattern).strip("*")
        if piece and not has_wildcards(piece) and "\0" not in piece and self._join():
            start, end = ("" if edge == "*" else "\0" for edge in (pattern[0], pattern[-1]))
            return self.places_of(self._holding(start + piece + end))
        return self.places_of(filter(wildcards(pattern).fullmatch, self.texts))

    def _join(self) -> bool:
        """Whether the texts can be searched as one: not if any holds a NUL itself."""
        if not self._joined and "\0" not in "".join(self.texts):
            self._joined = "\0".join(["", *self.texts, ""])
        return bool(self._joined)

    def _holding(self, piece: str) -> Iterator[str]:
        """The texts that hold a piece, in which a NUL stands for their start or their end."""
        joined, end = self._joined, 0
        while (at := joined.find(piece, end)) >= 0:
            end = joined.index("\0", at + 1)
            yield joined[joined.rindex("\0", 0, at + 1) + 1 : end]

    def places_of(self, texts: Iterable[str]) -> list[int]:
        return sorted(chain.from_iterable(map(self.texts.__getitem__, texts)))
