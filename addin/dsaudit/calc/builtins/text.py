"""Functions of text."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import permutations

from dsaudit.calc.builtins import convert
from dsaudit.calc.builtins.operators import fits, fold, join, loose
from dsaudit.calc.builtins.ranges.index import has_wildcards, wildcards
from dsaudit.calc.builtins.table import builtin
from dsaudit.calc.builtins.values import (
    MAX_TEXT,
    NA,
    VALUE,
    ComesFrom,
    Error,
    Fail,
    Matrix,
    Unsure,
    Value,
    ValueRows,
)


def _counted(text: str, *counts: int) -> str:
    """Text whose characters can be counted: versions of Excel differ over emoji and the like."""
    if min(counts, default=0) < 0:
        raise Fail(VALUE)
    if not text.isascii() and max(text) > "\uffff":
        raise Unsure("a character that Excel may count as two")
    return text


def _cased(text: str) -> str:
    """Text whose letters each have one plain partner in the other case."""
    if not text.isascii():
        for letter in set(text):
            lower, upper = letter.lower(), letter.upper()
            paired = letter in (lower, upper) and lower.upper() == upper and upper.lower() == lower
            if lower != upper and (not paired or letter > "\u052f" or letter == "Σ"):
                raise Unsure(f"the letter case of '{letter}'")
    return text


builtin("LEN", "text")(lambda text: len(_counted(text)))
builtin("LEFT", "text whole?")(lambda text, count=1: _counted(text, count)[:count])
builtin("RIGHT", "text whole?")(lambda text, count=1: _counted(text, count)[-count:] if count else "")
builtin("MID", "text whole whole")(
    lambda text, start, count: _counted(text, start - 1, count)[start - 1 :][:count]
)
builtin("UPPER", "text")(lambda text: _cased(text).upper())
builtin("LOWER", "text")(lambda text: _cased(text).lower())
builtin("TRIM", "text")(lambda text: " ".join(filter(None, _without(text, "\u3000").split(" "))))
builtin("CLEAN", "text")(lambda text: re.sub(r"[\x00-\x1f]", "", _without(text, "\x7f-\x9f")))
builtin("EXACT", "text text")(lambda a, b: a == b)
builtin("CONCATENATE", "text text...")(lambda *texts: join(*texts))


def _overlaps(mark: str, text: str) -> bool:
    """Whether two occurrences share a character, as those of `aa` do in `aaa`."""
    return len(re.findall(f"(?={re.escape(mark)})", text)) > text.count(mark)


def _without(text: str, letters: str) -> str:
    """The text, if it has none of these characters, of which it is not known how Excel treats them."""
    if found := re.search(f"[{letters}]", text):
        raise Unsure(f"the character U+{ord(found[0]):04X}")
    return text


@builtin("PROPER", "text")
def _proper(text: str) -> str:
    _without(_cased(text), "\xaa\xb2\xb3\xb9\xba\xbc-\xbe\u02b0-\u036f\u0530-\u1fff\u2070-\U0010ffff")
    return re.sub(r"[^\W\d_]+", lambda word: word[0].capitalize(), text)


@builtin("REPLACE", "text whole whole text")
def _replace(text: str, start: int, count: int, new: str) -> str:
    return fits(_counted(text, start - 1, count)[: start - 1] + new + text[start - 1 + count :])


@builtin("REPT", "text whole")
def _repeat(text: str, times: int) -> str:
    if times < 0 or len(text) * times > MAX_TEXT:
        raise Fail(VALUE)
    return fits(text * times)


@builtin("SUBSTITUTE", "text text text strict-whole?")
def _substitute(text: str, old: str, new: str, which: int | None = None) -> str:
    if which is not None and which < 1:
        raise Fail(VALUE)
    if not old:
        return text
    pieces = text.split(old)
    if len(text) + (len(pieces) - 1) * len(new) > 10 * MAX_TEXT:
        raise Unsure("so long a result")
    if which is None:
        return fits(new.join(pieces))
    if which > 1 and _overlaps(old, text):
        raise Unsure("occurrences that overlap")
    return fits(old.join(pieces[:which]) + new + old.join(pieces[which:])) if which < len(pieces) else text


def _position(found: int, wanted: str, text: str, start: int) -> int | Error:
    if not wanted and start == len(text) + 1:
        raise Unsure("empty text to find at the very end")
    if found < 0 or not 1 <= start <= len(_counted(text)):
        return VALUE  # most of a list of keywords miss, and to raise Fail would double their time
    return found + 1


builtin("FIND", "text text whole?")(
    lambda wanted, text, start=1: _position(text.find(wanted, start - 1), wanted, text, start)
)


def _folded(text: str) -> str:
    """Text in one letter case, with every character where it was."""
    if not text.isascii() and (
        len(fold(text)) != len(text) or loose(text) != fold(text).replace("\xa0", " ")
    ):
        raise Unsure("characters that have several forms")
    return fold(text)


@builtin("SEARCH", "text text whole?")
def _search(wanted: str, text: str, start: int = 1) -> int | Error:
    if len(wanted) > 255:
        raise Unsure("text of over 255 characters")
    if has_wildcards(wanted):
        match = wildcards(_folded(wanted)).search(_folded(text), max(start - 1, 0))
        return _position(match.start() if match else -1, wanted.strip("*"), text, start)
    return _position(_folded(text).find(_folded(wanted), start - 1), wanted, text, start)


def _texts(grids: Iterable[Matrix], blanks: bool) -> list[str]:
    texts: list[str] = []
    for grid in grids:
        cells = grid.all_cells() if blanks else grid.cells()
        if grid.source is ComesFrom.UNKNOWN and grid.size > 1 and None in cells:
            raise Unsure("a blank that another function passes on")
        texts += [cell if type(cell) is str else convert.text(cell) for cell in cells]
    return texts


builtin("CONCAT", "range range...")(lambda *grids: join(*_texts(grids, False)))


@builtin("TEXTJOIN", "range value range range...", skips=True)
def _text_join(between: Matrix, skip: Value = True, *grids: Matrix) -> str:
    if between.size > 1 or skip is None or isinstance(skip, str):
        raise Unsure("several delimiters, or a blank or text for its second argument")
    delimiter, texts = convert.text(between.at(0, 0)), _texts(grids, not skip)
    texts = [text for text in texts if text or not skip]
    if len(delimiter) * len(texts) > 10 * MAX_TEXT:
        raise Unsure("so long a result")
    return join(delimiter.join(texts))


def _beside(text: str, delimiter: Matrix, count: Value = None, *, after: bool) -> str:
    if count is not None and type(count) is not float:
        raise Unsure("a count that is not a number")
    mark, which = convert.text(delimiter.at(0, 0)), 1 if count is None else convert.whole(count)
    if count and len(mark) > len(text):  # #N/A without a count, but it may be #VALUE! with one
        raise Unsure("a count, and a delimiter longer than the text")
    if delimiter.size > 1 or not mark or not 0 < abs(which) <= len(text):
        raise Unsure("several delimiters, an empty one, or a count out of range")
    pieces = text.split(mark)
    if _overlaps(mark, text):
        raise Unsure("delimiters that overlap")
    if abs(which) >= len(pieces):
        raise Fail(NA)
    return mark.join(pieces[which:] if after else pieces[:which])


builtin("TEXTBEFORE", "text array anything?", skips=True)(partial(_beside, after=False))
builtin("TEXTAFTER", "text array anything?", skips=True)(partial(_beside, after=True))


@builtin("TEXTSPLIT", "text array array? logical? whole? anything?", gives="array", skips=True)
def _text_split(
    text: str,
    across: Matrix | None = None,
    down: Matrix | None = None,
    skip: bool = False,
    mode: int = 0,
    pad: Value = NA,
) -> ValueRows:
    def split(whole: str, delimiters: Matrix | None) -> list[str]:
        cut = re.split("|".join(map(re.escape, _texts([delimiters], True))), whole) if delimiters else [whole]
        return [piece for piece in cut if piece or not skip]

    marks = _texts(filter(None, (across, down)), True)
    overlap = any(a in b or ({*a} & {*b} and len(a + b) > 2) for a, b in permutations(marks, 2))
    if mode or not (text and marks and all(marks)) or overlap:
        raise Unsure("empty text, delimiters that are empty or may overlap, or a match in any letter case")
    rows = [split(line, across) for line in split(text, down)]
    if not (rows and all(rows)):
        raise Unsure("nothing but delimiters in a row")
    width = max(map(len, rows))
    return [[*row, *[pad] * (width - len(row))] for row in rows]


builtin("VALUE", "value")(lambda value: convert.strict_number(value))


@builtin("NUMBERVALUE", "text text? text?")
def _number_value(text: str, point: str = ".", group: str | None = None) -> float:
    """Only a plain number is read: digits, with marks of groups before the point, and perhaps a % sign."""
    if group is None:
        group = "," if point == "." else " "
    if point == group or point not in (".", ",") or group not in (".", ",", " ", "'"):
        raise Unsure("such separators")
    whole, mark, fraction = text.replace(" ", "").partition(point)
    plain = whole.replace(group, "") + "." * len(mark) + fraction
    if not re.fullmatch(r"-?\d+(?:\.\d+)?%?", plain, re.ASCII) or group in whole[:1]:
        raise Unsure(f"the text '{text[:30]}'")
    return convert.number(plain)


@builtin("CHAR", "whole")
def _character(code: int) -> str:
    if not 1 <= code <= 255:
        raise Fail(VALUE)
    if code > 127 and (code < 160 or convert.FROM_MAC.get()):
        raise Unsure("a code that Windows and macOS read differently")
    return chr(code)


@builtin("UNICHAR", "whole")
def _unicode_character(code: int) -> str:
    if not (1 <= code < 0xD800 or 0x10000 <= code < 0x1FFFE):
        raise Unsure(f"the code {code}")
    return chr(code)


@builtin("UNICODE", "text")
def _unicode(text: str) -> int:
    if not text:
        raise Fail(VALUE)
    return ord(text[0])


@builtin("CODE", "text")
def _code(text: str) -> int:
    """From the non-breaking space to ÿ, Windows has the codes of Unicode."""
    others = "\x80-\U0010ffff" if convert.FROM_MAC.get() else "\x80-\x9f\u0100-\U0010ffff"
    return _unicode(_without(text[:1], others))


@builtin("HYPERLINK", "value value?")
def _link_text(target: Value, *shown: Value) -> Value:
    """What the cell shows. Nothing is opened."""
    if not isinstance(target, str) or not 0 < len(target) <= 255 or None in shown:
        raise Unsure("a target that is not short text, or a blank to show")
    return shown[0] if shown else target
