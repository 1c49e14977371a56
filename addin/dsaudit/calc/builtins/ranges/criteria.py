"""Which cells meet a criterion such as 5, ">5", "<>x" or "a*"."""

import math
import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import chain, compress
from typing import Any

from dsaudit.calc.builtins.convert import read_number, round15
from dsaudit.calc.builtins.operators import COMPARISONS, fold, order
from dsaudit.calc.builtins.ranges.index import Index, has_wildcards
from dsaudit.calc.builtins.values import ERRORS, LARGE, Unsure, Value

_SIGNS = ("<=", ">=", "<>", "<", ">", "=", "")
_DIGITS = re.compile(r"\d+")


class Selection:
    """Places in an index: as a rising list, or as a numpy `mask` where they may be most of a long range."""

    def __init__(self, places: list[int] | None = None, mask: Any = None) -> None:
        self._places, self.mask = places, mask

    @property
    def places(self) -> Any:
        return self.mask.nonzero()[0] if self._places is None else self._places

    @cached_property
    def _members(self) -> frozenset[int]:
        return frozenset(self.places)

    def among(self, places: list[int]) -> list[int]:
        """Those of some places that it holds too."""
        if self.mask is not None:
            return list(compress(places, self.mask[places].tolist()))
        own = self.places
        if len(places) * 50 < len(own):  # too few to repay making a set
            return [place for place in places if bisect_left(own, place) < bisect_right(own, place)]
        return list(filter(self._members.__contains__, places))


def in_all(selections: Sequence[Selection]) -> Selection:
    shortest, *others = sorted(
        selections, key=lambda each: len(each.places) if each.mask is None else math.inf
    )
    if shortest.mask is not None:
        return Selection(mask=reduce(operator.and_, (each.mask for each in others), shortest.mask))
    places = shortest.places
    for other in others:
        places = other.among(places)
    return Selection(places)


def sign_and_rest(criterion: str) -> tuple[str, str]:
    sign = next(filter(criterion.startswith, _SIGNS))
    return sign, criterion[len(sign) :]


def meeting(index: Index, criterion: Value) -> Selection:
    """The cells that meet a criterion. A blank one means 0."""
    if not isinstance(criterion, str):
        exact = 0.0 if criterion is None else criterion
        return Selection(_equal(index, round15(exact) if type(exact) is float else exact))
    sign, rest = sign_and_rest(criterion)
    if sign not in ("", "=", "<>"):
        return _beyond(index, sign, _operand(rest)) if rest else Selection([])
    if not rest:
        found = _merged(index.others.get(None, []), [] if sign else index.texts.get("", []))
    else:
        try:
            operand = _operand(rest)
        except Unsure:
            if not _stands_apart(index, rest):
                raise
            found = index.text(rest)
        else:
            if sign == "<>" and type(operand) is float:  # the text "3" is both equal to 3 and unequal to it
                found = index.numbers.get(operand, [])
            else:
                found = _equal(index, operand)
    return _all_but(found, len(index.cells)) if sign == "<>" else Selection(found)


def _operand(text: str) -> Value:
    if text.upper() in ("TRUE", "FALSE"):
        return text.upper() == "TRUE"
    if text.strip().upper() in ("TRUE", "FALSE", *ERRORS) and text.upper() not in ERRORS:
        raise Unsure(f"the criterion '{text}'")
    value = read_number(text)
    return ERRORS.get(text.upper(), text) if value is None else round15(value)


def _merged(first: list[int], second: list[int]) -> list[int]:
    return sorted(first + second) if second else first


def _all_but(places: list[int], size: int) -> Selection:
    if size < LARGE:
        return Selection(sorted(set(range(size)).difference(places)))
    import numpy as np

    mask = np.ones(size, dtype=np.bool_)
    mask[places] = False
    return Selection(mask=mask)


def _equal(index: Index, operand: Value) -> list[int]:
    if isinstance(operand, str):
        return index.matching(operand)
    if type(operand) is not float:
        return index.others.get(operand, [])
    readings, doubtful = index.numeric_texts()
    for text in doubtful:
        if _may_read_as(text, operand):
            raise Unsure(f"the text '{text[:30]}', which Excel may or may not read as that number")
    return _merged(index.numbers.get(operand, []), index.places_of(readings.get(operand, ())))


def _may_read_as(text: str, value: float) -> bool:
    """Whether some regional setting could read a text such as `10-20` or `€5` as this number."""
    digits = "".join(_DIGITS.findall(text)).strip("0")
    same_digits = digits == f"{abs(value):.14e}".partition("e")[0].replace(".", "").strip("0")
    as_date = 10_000 < value < 80_000 or ("19" in text and value > 366)
    as_time_or_fraction = re.search(r"[:a-z]|\d \d+/", text) is not None
    return same_digits or as_date or as_time_or_fraction


def _stands_apart(index: Index, text: str) -> bool:
    """Whether a text such as `10-20` can match only itself, however it is read."""
    readings, doubtful = index.numeric_texts()
    if not (parts := {int(part) % 100 for part in _DIGITS.findall(text)}):
        return False
    for other in doubtful:
        others = {int(part) % 100 for part in _DIGITS.findall(other)}
        if other != fold(text) and (parts <= others or others <= parts):
            return False
    return not any(_may_read_as(fold(text), value) for value in chain(index.numbers, readings))


def _beyond(index: Index, sign: str, operand: Value) -> Selection:
    """The cells of the operand's own type that are above or below it."""
    test = COMPARISONS[sign]
    if isinstance(operand, str) and not has_wildcards(operand):
        if not (operand.isascii() and (texts := index.ranked_texts())):
            return Selection(index.places_of(text for text in index.texts if test(order(text, operand), 0)))
        return Selection(index.places_of(_passing(texts, sign, 0, lambda text: order(text, operand))))
    if isinstance(operand, bool):
        lists = (index.others.get(value, []) for value in (False, True) if test(value, operand))
        return Selection(sorted(chain.from_iterable(lists)))
    if type(operand) is not float:
        raise Unsure("a wildcard or an error in a comparison")
    # `">"&A1` cuts A1 to 15 digits, and reports differ over whether A1 itself then passes.
    if float(f"{operand:.13g}") != operand:
        level: list[Any] = [index.cells[place] for place in index.numbers.get(operand, ())]
        if any(test(cell, operand) != test(operand, operand) for cell in level):
            raise Unsure("a bound that was cut to 15 digits from a number in its range")
    if len(index.cells) >= LARGE:
        import numpy as np

        numbers: Any = np.frombuffer(index.numbers_by_place(), dtype=np.float64)
        return Selection(mask=test(numbers, operand))
    passing = _passing(index.ranked(), sign, operand)
    return Selection(sorted(chain.from_iterable(map(index.numbers.__getitem__, passing))))


def _passing(
    ranked: list[Any], sign: str, bound: float, key: Callable[[Any], int] | None = None
) -> list[Any]:
    cut = (bisect_right if sign in (">", "<=") else bisect_left)(ranked, bound, key=key)
    return ranked[cut:] if sign[0] == ">" else ranked[:cut]
