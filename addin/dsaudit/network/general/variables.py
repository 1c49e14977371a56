"""The variables of a network and their values."""

import re
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral

from dsaudit.belief.core.frame import THETA
from dsaudit.belief.core.mass import MET
from dsaudit.errors import InputError, LimitError
from dsaudit.network.general.valuation import Dimension
from dsaudit.text import clip, key, nearest

MAX_VALUES = 2_000
MAX_VALUES_IN_ALL = 100_000
KEYWORDS = frozenset(("and", "or", "not", "if", "then", "in"))
WORD = r"[^\s()\[\]{}<>=!≤≥≠+−,;\"“”&|*/~¬^-]+"
"""A name that needs no brackets."""

_WHOLE = r"[-+−]?(?:0|[1-9][0-9]{0,11})"
_RANGE = re.compile(rf"({_WHOLE}) ?(?:\.\.\.?|…) ?({_WHOLE})")
_FALSE_FIRST = ("0", "1"), ("no", "yes"), ("false", "true")
"""Standing alone, such a variable would say the opposite of what it reads as."""

Values = str | Iterable[str | int] | None
"""A list, or text such as `foul, fair` or `0..6`. With none, the values are `met` and `not met`."""


@lru_cache(maxsize=4096)
def value_of(typed: str) -> str | int:
    """A whole number as a number, and anything else as it is."""
    return int(typed.replace("−", "-")) if re.fullmatch(_WHOLE, typed) else typed


def listed_values(items: Iterable[object]) -> list[str | int]:
    """The values in a list, where an item such as `0..6` stands for several."""
    values: list[str | int] = []
    for item in items:
        typed = " ".join(str(item).split())
        if ends := _RANGE.fullmatch(typed):
            low, high = (int(value_of(end)) for end in ends.groups())
            if low > high:
                raise InputError(f"{typed} runs backwards. Put the lower number first.")
            values += range(low, high + 1)[: MAX_VALUES + 1]
        else:
            values.append(value_of(typed))
        if len(values) > MAX_VALUES:
            raise LimitError(f"a list has over {MAX_VALUES:,} values. Group some of them.")
    return values


def _items(typed: str) -> list[str]:
    """The items of a list in one cell. Semicolons part them where it has any, and otherwise commas."""
    listed = typed[1:-1] if typed.startswith("{") and typed.endswith("}") else typed
    if ", " in listed and re.search(r"\d,\d{3}\b", listed):
        raise InputError("a comma could mark thousands. Leave it out, or put a space after it.")
    return listed.split(";" if ";" in listed else ",") if typed else []


def written(name: object) -> str:
    """A name or a value as a statement must spell it."""
    words = str(name)
    is_plain = isinstance(name, Integral) or (re.fullmatch(WORD, words) and key(words) not in KEYWORDS)
    return clip(words, 40) if is_plain else f"[{clip(words, 40)}]"


class NetworkVariable:
    """A variable with two or more values. Names and values are the same in any letter case."""

    __slots__ = ("dimension", "is_numeric", "name", "places", "values")

    def __init__(self, number: int, name: str, values: Values) -> None:
        if not isinstance(name, str) or not name.strip() or "[" in name or "]" in name:
            raise InputError("a variable needs a name, with no square brackets in it.")
        if isinstance(values, str):
            values = _items(values.strip()) or None
        elif isinstance(values, set | frozenset) or not isinstance(values, Iterable | None):
            # A variable that stands alone has its first value, and a set has no first.
            raise InputError("the values are not a list. Give one such as foul, fair or 0..6.")
        self.name = name
        self.values = (MET, f"not {MET}") if values is None else tuple(listed_values(values))
        self.places = {key(str(value)): place for place, value in enumerate(self.values)}
        if "" in self.places or key(THETA) in self.places or re.search(r"[\[\]]", "".join(self.places)):
            raise InputError(f"a value is blank, is {THETA} or has a square bracket. Remove it.")
        if len(self.places) < max(len(self.values), 2):
            raise InputError("a variable needs two or more values, each once, such as foul, fair or 0..6.")
        self.is_numeric = all(isinstance(value, int) for value in self.values)
        self.dimension = Dimension(number, len(self.values))

    def has(self, value: object) -> bool:
        """Whether this is one of its values."""
        return key(str(value_of(str(value)))) in self.places

    def place(self, value: object) -> int:
        """Where a value comes. Raises InputError, with the nearest, for one that it lacks."""
        if not self.has(value):
            raise InputError(self.lacks(str(value)))
        return self.places[key(str(value_of(str(value))))]

    def lacks(self, value: str, others: Iterable[str] = ()) -> str:
        """What to say of a value that it does not have. One of `others` may be what was meant."""
        names = [*(known for known in self.values if isinstance(known, str)), *others]
        near = nearest(value, names) if isinstance(value_of(value), str) else None
        values = clip(", ".join(map(str, self.values)), 50)
        cure = f"Did you mean {written(near)}?" if near else f"Use one of: {values}."
        return f"{written(self.name)} has no value '{clip(value, 40)}'. {cure}"

    def require_truth(self) -> None:
        """Raise InputError unless it can stand alone, to say that it has the first of its two values."""
        if len(self.values) > 2 or tuple(self.places) in _FALSE_FIRST:
            name = written(self.name)
            raise InputError(f"say which value {name} has, as in {name} = {written(self.values[-1])}.")

    def places_of(self, hypothesis: object) -> set[int]:
        """The values that a hypothesis of a mass table stands for. `met` is the variable standing alone."""
        name = str(hypothesis).strip('"')
        opposite = f"not {name}"
        if self.has(opposite):
            if self.has(name) and len(self.values) > 2:
                raise InputError(f"in a table, '{opposite}' could be one value or several. Rename the value.")
            return set(range(len(self.values))) - {self.place(opposite)}
        if key(name) == MET and not self.has(name) and len(self.values) == 2:
            self.require_truth()
            return {0}
        return {self.place(name)}


class NetworkVariables(dict[str, NetworkVariable]):
    """The variables of a network, by the keys of their names."""

    _values = 0

    def add(self, name: str, values: Values) -> None:
        """Declare one more."""
        variable = NetworkVariable(len(self), name, values)
        if self.setdefault(key(name), variable) is not variable:
            raise InputError("this variable is there twice. List it once.")
        self._values += len(variable.values)
        if self._values > MAX_VALUES_IN_ALL:
            raise LimitError(f"the variables have over {MAX_VALUES_IN_ALL:,} values in all. Use fewer.")

    def named(self, name: str) -> NetworkVariable:
        """The variable of this name. Raises InputError, with the nearest, if there is none."""
        if found := self.get(key(name)):
            return found
        if owner := next((variable for variable in self.values() if variable.has(name)), None):
            cure = f"For the value, write {written(owner.name)} = {written(value_of(name))}."
        elif near := nearest(name, [variable.name for variable in self.values()]):
            cure = f"Did you mean {written(near)}?"
        else:
            cure = "Add it to the variables."
        raise InputError(f"there is no variable '{clip(name, 40)}'. {cure}")
