"""Make a call in the quickest way that gives the same value."""

from collections.abc import Callable, Sequence

from dsaudit.calc.builtins.calling import Evaluated
from dsaudit.calc.builtins.table import UNCONVERTED, Builtin
from dsaudit.calc.builtins.values import Fail, Matrix, Unsure
from dsaudit.calc.compiling.reading import Evaluate
from dsaudit.calc.store import Store

Calculate = Callable[..., Evaluated]

_SLOW_GROUPS = frozenset({"text", "formats", "dates"})


def calling(call: Calculate, args: Sequence[Evaluate], function: Builtin | None = None) -> Evaluate:
    """Most calls are on two values that need no converting, and can go straight to the `function`."""
    if len(args) == 1:
        (only,) = args
        return lambda row, column: call(only(row, column))
    if len(args) == 3:
        first, second, third = args
        return lambda row, column: call(first(row, column), second(row, column), third(row, column))
    if len(args) != 2:
        return lambda row, column: call(*[arg(row, column) for arg in args])
    first, second = args
    if not function:
        return lambda row, column: call(first(row, column), second(row, column))
    body, (firsts, seconds) = function.body, (UNCONVERTED.get(kind, ()) for kind in function.kinds(2))
    if function.one_by_one:
        plain, body = function.one_by_one
        firsts = seconds = {plain}

    def run(row: int, column: int) -> Evaluated:
        a, b = first(row, column), second(row, column)
        if type(a) in firsts and type(b) in seconds:
            try:
                result = body(a, b)
            except (Fail, Unsure, OverflowError):
                return call(a, b)
            if (type(result) is float and not result - result) or type(result) in (bool, str):
                return result  # type: ignore[no-any-return]
        return call(a, b)

    return run


def repeats(function: Builtin, ranges_stay: Sequence[bool]) -> bool:
    """Whether to remember a call: row after row, a ledger asks about the same few dates, names and tables."""
    return all(ranges_stay) if ranges_stay else function.module in _SLOW_GROUPS


def shared(store: Store, call: Calculate) -> Calculate:
    """Formulas that do the same to the same long arrays do it once. Arrays count as the same by identity."""

    def once(*values: Evaluated) -> Evaluated:
        if not any(isinstance(value, Matrix) and value.is_large for value in values):
            return call(*values)
        return store.results.fetch((call, values, tuple(map(type, values))), lambda: call(*values))

    return once
