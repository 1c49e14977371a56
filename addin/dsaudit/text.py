"""The names that people give things: when two are the same or nearly so, their order, and their quoting."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_ACCENTS = re.compile("[\u0300-\u036f]")
_CYRILLIC = str.maketrans("авекмнорстух", "abekmhopctyx")  # letters that look like Latin ones
_LETTERED = re.compile(r"(?<=[a-z])(?=[A-Z]\b)")  # ClassA is Class A
_PLURAL = re.compile(r"(?<=[a-z]{3})'?s(?![^\W_])")
# Quotes round a word, and what joins or ends words. A sign, a prime and a decimal point mean something.
_SPACING = re.compile(
    r"""["“”‘`_]|^'|(?<=\w\w)'$|(?<=[^\W\d])[-–/](?=\w)| [-–] |(?<!\d)[.,:;]|[.,:;](?!\d)"""
)
_COPY = re.compile(r"^copy of |(?<=[^\W\d]{3}) *(\(?copy[ (]*\d*\)?|(#|\bv)?\d{1,2})$| *[(\[]v?\d{1,2}[)\]]$")
# Signs beside a word, but for those that compare or name a unit, as in `Debts > limit` and `Bank letter €`.
_SIGN = r"[^\w<>≤≥=+%$¢-¥₠-⃀]"
_DECORATION = re.compile(rf"(?<=[^\W\d]{{3}}){_SIGN}+|{_SIGN}+(?=[^\W\d]{{3}})|[()]")
_ARROW = re.compile("[-=]+>|[→⇒➔]")
_LINKING = {"of", "from", "the"}
_LONG_WORD = re.compile(r"[a-zα-ωа-я]{4,}")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What decides whether two names are the same: case, spacing and curly apostrophes do not."""
    return " ".join(name.split()).casefold().replace("’", "'")


def squeezed(word: str) -> str:
    """What decides whether two options are the same: `PCR 5`, `pcr-5` and `pcr_5:` are."""
    return re.sub(r"[ _–-]", "", key(word)).rstrip(":")


def reading_order(name: object) -> tuple[str, str]:
    """A sort key that puts R9 before R10, whatever the letter case."""
    return _padded(str(name)), str(name)


@lru_cache(maxsize=4096)
def _padded(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def clip(words: str, length: int = 255) -> str:
    """Text cut to a length, with a mark. The default is what a cell can take from a function."""
    return words if len(words) <= length else words[: length - 1] + "…"


def near_miss(name: str, names: Iterable[str]) -> str | None:
    """The first of `names` that is not `name`, but so like it that one is probably a slip for the other.

    They differ by quotes, accents, spacing, a plural, a copy's mark such as `(2)`, two letters swapped, or
    one letter in a word of four or more. `h3` and `h1`, `Site A` and `Site B`, `A+` and `A-` are different.
    """
    letters = set(_outline(name).stem)  # a slip has all of them but one, which is quick to test
    alike = (other for other in names if len(letters.difference(other.lower())) < 2 or not other.isascii())
    return next((other for other in alike if key(other) != key(name) and _is_slip(name, other)), None)


def near_misses(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name that is a near miss of another, with that other. The time is linear in the names."""
    filed: dict[str, list[str]] = {}
    for name in sorted({key(name): name for name in names}.values(), key=lambda n: len(_outline(n).plain)):
        stem, clues = _clues(name)
        shared = sorted(filed.keys() & {stem, *clues})
        if shared and (other := near_miss(name, (found for clue in shared for found in filed[clue]))):
            yield name, other
        for clue in clues:
            filed.setdefault(clue, []).append(name)


def alike_sources(names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each name that may be another's source, with that other: a near miss, or its words in another order."""
    slips = dict(near_misses(names))
    yield from slips.items()
    firsts: dict[object, str] = {}
    for name in names:
        first = firsts.setdefault(wording(name), name)
        if key(first) != key(name) and name not in slips and slips.get(first) != name:
            yield name, first


@lru_cache(maxsize=4096)
def wording(name: str) -> object:
    """What `Bank letter`, `Letter, bank` and `Letter from the bank` share.

    Order does count in `Floor to sheet`, and among the numbers and letters of `Site 1, count 2`.
    """
    words = _DECORATION.sub(" ", _outline(_ARROW.sub(" to ", name)).words)
    sides = (tuple(sorted(set(side.split()) - _LINKING)) for side in words.split(" to "))
    return *sides, *(word for word in words.split() if len(word) < 2 or not word.isalpha())


@lru_cache(maxsize=4096)
def _clues(name: str) -> tuple[str, set[str]]:
    """A name's stem, and its outline whole and less each letter. A near miss has one of these too."""
    plain, stem, *_ = _outline(name)
    return stem, {plain, *[plain[:at] + plain[at + 1 :] for at, char in enumerate(plain) if char.isalpha()]}


def nearest(name: str, names: Iterable[str]) -> str | None:
    """What to suggest for a name that is not among `names`: a near miss, or else the most like it."""
    from difflib import get_close_matches

    known, typed = {key(other): other for other in names}, key(name)[:100]
    if slip := near_miss(name, known.values()):
        return slip
    close = get_close_matches(typed, known, n=1) or [
        k for k in known if min(len(k), len(typed)) > 2 and (typed in k or k in typed)
    ]
    return known[close[0]] if close else None


class _Outline(NamedTuple):
    """A name without what people vary, that without a copy's mark, and where a letter in it may slip."""

    plain: str
    stem: str
    loose: frozenset[int]
    words: str


@lru_cache(maxsize=4096)
def _outline(name: str) -> _Outline:
    words = key(_LETTERED.sub(" ", name[:100]))
    if not words.isascii():
        words = _ACCENTS.sub("", unicodedata.normalize("NFKD", words)).lower().translate(_CYRILLIC)
    words = _SPACING.sub(" ", _PLURAL.sub("", words)).strip() or words
    loose: set[int] = set()
    for word in _LONG_WORD.finditer(words):
        start = word.start() - words.count(" ", 0, word.start())
        loose.update(range(start, start + len(word[0])))
    return _Outline(words.replace(" ", ""), _COPY.sub("", words).replace(" ", ""), frozenset(loose), words)


def _is_slip(name: str, other: str) -> bool:
    short, long = sorted((_outline(name), _outline(other)), key=lambda outline: len(outline.plain))
    a, b = short.plain, long.plain
    if a in (b, long.stem):
        return True
    at = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), len(a))
    if len(a) < len(b):
        return at in long.loose and a[at:] == b[at + 1 :]
    if a[at + 1 :] == b[at + 1 :]:
        return at in short.loose and at in long.loose
    swapped = a[at : at + 2] == b[at : at + 2][::-1] and a[at + 2 :] == b[at + 2 :]
    return swapped and len(a) > 2 and a[at : at + 2].isalpha()
