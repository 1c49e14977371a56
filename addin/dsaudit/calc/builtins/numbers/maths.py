"""Rounding, which Excel does on the 15 decimal digits that it shows, and functions of one or two numbers."""

import math
import random
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Context, Decimal
from functools import lru_cache, partial
from typing import Any

from dsaudit.calc.builtins.convert import decimal15, round15
from dsaudit.calc.builtins.numbers.domains import require
from dsaudit.calc.builtins.operators import divide, power
from dsaudit.calc.builtins.table import builtin
from dsaudit.calc.builtins.values import DIV0, NUM, Fail, Unsure, flushed

_WIDE = Context(prec=700)
SCALES = {float(digits): 10.0**digits for digits in range(7)}


@lru_cache(maxsize=64)
def _last_place(digits: int) -> Decimal:
    return Decimal(1).scaleb(-max(-320, min(digits, 340)))


def rounded(value: float, digits: int, way: str = ROUND_HALF_UP) -> Decimal:
    return decimal15(value).quantize(_last_place(digits), way, _WIDE)


def _places(digits: float) -> int:
    if abs(digits) % 1 > 0.999999 or abs(digits) > 300:
        raise Unsure(f"{digits!r} digits")
    return int(digits)


def far_from_a_tie(scaled: Any) -> Any:
    """Whether floats round a number, or each of an array, as decimals do. They are much the quicker."""
    return (scaled < 1e11) & (abs(scaled % 1 - 0.5) > 1e-3)


@builtin("ROUND", "number number")
def _round(value: float, digits: float) -> float:
    if (scale := SCALES.get(digits)) and far_from_a_tie(scaled := abs(value) * scale):
        return math.copysign(math.floor(scaled + 0.5) / scale, value)
    return float(rounded(value, _places(digits)))


def _cut(way: str, value: float, digits: float = 0) -> float:
    return float(rounded(value, _places(digits), way))


builtin("ROUNDUP", "number number")(partial(_cut, ROUND_UP))
builtin("ROUNDDOWN", "number number")(partial(_cut, ROUND_DOWN))
builtin("TRUNC", "number number?")(partial(_cut, ROUND_DOWN))


@builtin("INT", "number")
def _floor(value: float) -> float:
    if value == int(value):
        return value
    if abs(value) > 1e12 and math.floor(value) != math.floor(round15(value)):
        raise Unsure("a fraction beyond the 15th digit")
    return float(math.floor(round15(value)))


def _multiple(value: float, step: float = 1.0, *, up: bool) -> float:
    """The next multiple of `step` above or below."""
    if not step or not value:
        return 0.0
    count = value / abs(step)
    if not 1e-300 < abs(count) < 1e15 or 0 < abs(round15(count) - round(count)) < 1e-13 * abs(count):
        raise Unsure("a number within rounding error of a multiple, or very far from it")
    return round15((-_floor(-count) if up else _floor(count)) * abs(step))


def _signed_multiple(value: float, step: float, *, up: bool) -> float:
    require(not value > 0 > step)
    if value and not step and not up:
        raise Fail(DIV0)
    return _multiple(value, step, up=up != (step < 0))


def _multiple_by_mode(value: float, step: float = 1.0, mode: float = 0, *, up: bool) -> float:
    """Any mode but 0 turns the direction round for a negative number."""
    return _multiple(value, step, up=up != bool(mode and value < 0))


for _name, _up in (("CEILING", True), ("FLOOR", False)):
    builtin(_name, "number number")(partial(_signed_multiple, up=_up))
    builtin(f"{_name}.PRECISE", "mere-number mere-number?", skips=True)(partial(_multiple, up=_up))
    builtin(f"{_name}.MATH", "mere-number mere-number? number?", skips=True)(
        partial(_multiple_by_mode, up=_up)
    )
builtin("ISO.CEILING", "mere-number mere-number?", skips=True)(partial(_multiple, up=True))


def _parity(value: float, odd: int) -> float:
    if round15(value) != value and round15(value) % 1 == 0:
        raise Unsure("a number within rounding error of a whole one")
    size = math.ceil(abs(value))
    return float(size + (size - odd) % 2) * (-1 if value < 0 else 1)


builtin("EVEN", "number")(lambda value: _parity(value, 0))
builtin("ODD", "number")(lambda value: _parity(value, 1))


@builtin("MROUND", "strict-number strict-number")
def _mround(value: float, step: float) -> float:
    if not value or not step:
        return 0.0
    require((value < 0) == (step < 0))
    count = value / step
    if count > 1e12 or (abs(count % 1 - 0.5) < 1e-9 * max(count, 1) and (count % 1 != 0.5 or step * 4 % 1)):
        raise Unsure("a number half way between two multiples")
    return round15(math.floor(count + 0.5) * step)


def _quotient(value: float, divisor: float) -> float:
    count = divide(value, divisor)
    if abs(count) >= 1e12 or (value % divisor and abs(count - round(count)) < 1e-14 * abs(count)):
        raise Unsure("a quotient that is very large, or within rounding error of a whole number")
    return count


@builtin("MOD", "number number")
def _mod(value: float, divisor: float) -> float:
    _quotient(value, divisor)
    return value % divisor


builtin("QUOTIENT", "strict-number strict-number")(lambda value, divisor: int(_quotient(value, divisor)))
builtin("POWER", "number number")(lambda base, exponent: power(base, exponent))
builtin("ABS", "number")(lambda value: abs(value))
builtin("SIGN", "number")(lambda value: (value > 0) - (value < 0))
builtin("PI", "")(lambda: math.pi)
builtin("RAND", "")(lambda: random.random())


@builtin("RANDBETWEEN", "strict-whole strict-whole")
def _randbetween(low: int, high: int) -> int:
    require(low <= high)
    return random.randint(low, high)


def _real(name: str, takes: str, function: Callable[..., float], limit: float = math.inf) -> None:
    """Enter a function that gives #NUM! outside its domain, and is trusted with arguments up to `limit`."""

    @builtin(name, takes)
    def body(*values: float) -> float:
        if max(map(abs, values)) >= limit:
            raise Unsure("so large a number")
        try:
            return flushed(float(function(*values)))
        except (ValueError, OverflowError):
            raise Fail(NUM) from None
        except ZeroDivisionError:
            raise Fail(DIV0) from None


def _factorial(value: float, step: int) -> int:
    if value % 1 > 0.999999 or (step == 2 and -1 <= value < 0):
        raise Unsure(f"{value!r}")
    require(0 <= value < 400)
    return math.prod(range(int(value), 0, -step))


def _choices(count: Callable[[int, int], int]) -> Callable[[float, float], int]:
    def function(total: float, chosen: float) -> int:
        if max(total % 1, chosen % 1) > 0.999999 or 0 < chosen - total < 1 or -1 < min(total, chosen) < 0:
            raise Unsure("fractions that may be cut in either of two ways")
        require(min(total, chosen) >= 0 and int(chosen) <= total)
        return count(int(total), int(chosen))

    return function


def _angle(x: float, y: float) -> float:
    if not (x or y):
        raise Fail(DIV0)
    return math.atan2(y + 0.0, x + 0.0)


def _off_poles(ratio: Callable[[float], float], below: Callable[[float], float]) -> Callable[[float], float]:
    """Where the sine or cosine `below` a ratio is near zero, Excel's own value of pi shows in the result."""

    def function(angle: float) -> float:
        if abs(below(angle)) < 1e-9 * max(1.0, abs(angle)) and abs(angle) > 1:
            raise Unsure("an angle so near a pole")
        return ratio(angle)

    return function


for _name in ("ASIN", "ACOS", "ATAN", "SINH", "COSH", "TANH", "ATANH", "DEGREES", "RADIANS"):
    _real(_name, "number", getattr(math, _name.lower()))
_real("EXP", "number", math.exp)
_real("SQRT", "number", math.sqrt)
_real("LOG10", "number", math.log10)
_real("SIN", "number", math.sin, 1e6)
_real("COS", "number", math.cos, 1e6)
_real("ASINH", "number", math.asinh, 1e3)
_real("ACOSH", "number", math.acosh, 1e150)
_real("TAN", "number", _off_poles(math.tan, math.cos), 1e6)
_real("COT", "number", _off_poles(lambda x: 1 / math.tan(x), math.sin), 1e6)
_real("CSC", "number", _off_poles(lambda x: 1 / math.sin(x), math.sin), 1e6)
_real("SEC", "number", _off_poles(lambda x: 1 / math.cos(x), math.cos), 1e6)
_real("COTH", "number", lambda x: 1 / math.tanh(x), 700)
_real("CSCH", "number", lambda x: 1 / math.sinh(x), 700)
_real("SECH", "number", lambda x: 1 / math.cosh(x), 700)
_real("ACOT", "number", lambda x: math.atan2(1, x))
_real("ACOTH", "number", lambda x: math.atanh(1 / x if x else 1), 1e6)
_real("ATAN2", "number number", _angle)
_real("LN", "number", math.log)
_real("LOG", "number number?", lambda x, b=10.0: math.log10(x) if b == 10 else math.log(x) / math.log(b))
_real("SQRTPI", "strict-number", lambda x: math.sqrt(x * math.pi), 1e300)
_real("FACT", "number", lambda x: _factorial(x, 1))
_real("FACTDOUBLE", "strict-number", lambda x: _factorial(x, 2))
_real("COMBIN", "mere-number mere-number", _choices(math.comb), 1e5)
_real("PERMUT", "mere-number mere-number", _choices(math.perm), 1e5)
_real("ERF ERF.PRECISE", "strict-number", math.erf)
_real("ERFC ERFC.PRECISE", "strict-number", math.erfc)
_real("GAMMALN GAMMALN.PRECISE", "mere-number", lambda x: math.lgamma(max(x, 0)), 1e300)
_real("GAMMA", "mere-number", math.gamma, 170)
_real("FISHER", "mere-number", math.atanh)
_real("FISHERINV", "mere-number", math.tanh, 300)
