"""The parts of a statement as the parser meets them, and what comparing two of them means.

A name is a variable or a value according to what it is compared with, so it stays a name until it is used.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar, cast

from dsaudit.errors import InputError
from dsaudit.network.general.statements import Score, Statement, SumTest, among, negation
from dsaudit.network.general.variables import NetworkVariable, NetworkVariables, value_of, written
from dsaudit.text import clip, key

T = TypeVar("T")


class PlacedError(InputError):
    """A fault at one character of a statement, counted from 0."""

    def __init__(self, at: int, problem: object) -> None:
        super().__init__(at, str(problem))  # a copy or a pickle is made again from these

    def __str__(self) -> str:
        return f"at character {self.args[0] + 1}, {self.args[1]}"


def placed(at: int, look_up: Callable[..., T], *arguments: object) -> T:
    """The result of a look-up, whose error is given a place."""
    try:
        return look_up(*arguments)
    except InputError as error:
        raise PlacedError(at, error) from None


class Name(NamedTuple):
    """A word or a number. `mark` is the bracket or the quote before it, if any."""

    at: int
    words: str
    mark: str = ""


class Amount(NamedTuple):
    """A sum of signed terms and a constant."""

    at: int
    terms: tuple[tuple[int, Statement], ...]
    constant: int = 0


class Clause(NamedTuple):
    """A statement. It `compares` if it is made only of comparisons.

    A `loose` one equates two truths, with no brackets round it: in `A = B and C`, that is ambiguous.
    """

    at: int
    statement: Statement
    compares: bool = False
    loose: bool = False


Operand = Name | Amount | Clause


class Meanings:
    """Reads operands against the variables of one network."""

    def __init__(self, variables: NetworkVariables) -> None:
        self._variables = variables

    def variable(self, operand: Operand) -> NetworkVariable | None:
        """The variable that an operand names, if it names one."""
        if not isinstance(operand, Name) or operand.mark == '"':
            return None
        found = self._variables.get(key(operand.words))
        if found and not operand.mark and isinstance(number := value_of(operand.words), int):
            raise PlacedError(operand.at, f'write [{number}] for the variable, or "{number}" for the number.')
        return found

    def _required(self, name: Name) -> NetworkVariable:
        if name.mark == '"':
            raise PlacedError(name.at, "quotes mark a value. Compare it with a variable, or use [ ].")
        return self.variable(name) or placed(name.at, self._variables.named, name.words)

    def truth(self, operand: Operand) -> Statement:
        """An operand as a statement."""
        if isinstance(operand, Clause):
            return operand.statement._replace(at=operand.at)
        if isinstance(operand, Amount) or self._number(operand) is not None:
            raise PlacedError(operand.at, "a number is no statement. Compare it with something.")
        variable = self._required(operand)
        placed(operand.at, variable.require_truth)
        return among(variable.dimension, [0], operand.at)

    def _number(self, name: Name) -> int | None:
        number = value_of(name.words)
        return number if isinstance(number, int) and not self.variable(name) else None

    def amount(self, operand: Operand) -> Amount:
        """An operand as a number."""
        if isinstance(operand, Amount):
            return operand
        if isinstance(operand, Name):
            if (number := self._number(operand)) is not None:
                return Amount(operand.at, (), number)
            if operand.words.replace(".", "").isdigit() and not self.variable(operand):
                raise PlacedError(operand.at, "only whole numbers of up to 12 digits can be used here.")
            if (variable := self._required(operand)).is_numeric:
                score = Score(variable.dimension, cast("tuple[int, ...]", variable.values))
                return Amount(operand.at, ((1, score),))
        return Amount(operand.at, ((1, self.truth(operand)),))

    def _ranked(self, operand: Operand) -> Amount:
        if (variable := self.variable(operand)) and not variable.is_numeric:
            name = written(variable.name)
            raise PlacedError(operand.at, f"the values of {name} are not whole numbers. Use = or in {{...}}.")
        return self.amount(operand)

    def ordered(self, left: Operand, sign: str, right: Operand) -> Clause:
        """A comparison by `<`, `<=`, `>` or `>=`."""
        gap = difference(self._ranked(left), self._ranked(right))
        cut = (sign in (">", "<=")) - gap.constant
        return Clause(left.at, SumTest(gap.terms, (cut,), below=sign[0] == "<"), compares=True)

    def member(self, left: Operand, values: Iterable[tuple[int, str | int]]) -> Clause:
        """That an operand has one of some values, each given with its place in the statement."""
        if isinstance(left, Name):
            variable = self._required(left)
            places = [placed(at, variable.place, value) for at, value in values]
            return Clause(left.at, among(variable.dimension, places), compares=True)
        total, numbers = self.amount(left), set()
        for at, value in values:
            if not isinstance(value, int):
                raise PlacedError(at, f"a sum is a whole number, and '{clip(value, 40)}' is not.")
            numbers.add(value - total.constant)
        cuts = sorted(numbers ^ {number + 1 for number in numbers})
        return Clause(left.at, SumTest(total.terms, tuple(cuts)), compares=True)

    def equal(self, left: Operand, right: Operand) -> Clause:
        """That a variable has a value, or that two variables, truths or numbers are the same."""
        first, second = self.variable(left), self.variable(right)
        for variable, named, value in (first, left, right), (second, right, left):
            if variable and isinstance(value, Name) and self.is_value(variable, value):
                return self.member(named, [(value.at, value.words)])._replace(at=left.at)
        if first and isinstance(right, Name) and not second:
            raise self._unknown(first, right)
        if second and isinstance(left, Name) and not first:
            raise self._unknown(second, left)
        if first and second:
            return _same_value(left.at, first, second)
        sides = [self._beside(left, right), self._beside(right, left)]
        gap = difference(*sides)
        loose = all(isinstance(side, Clause) or self.variable(side) for side in (left, right))
        return Clause(left.at, SumTest(gap.terms, (-gap.constant, 1 - gap.constant)), True, loose)

    def is_value(self, variable: NetworkVariable, name: Name, prefix: str = "") -> bool:
        """Whether a name is a value of the variable. Raises InputError if it could as well be a variable."""
        if not variable.has(prefix + name.words):
            return False
        rival = self.variable(name)
        if rival and rival is not variable and not rival.places.keys().isdisjoint(variable.places):
            if name.mark and written(name.words) == name.words:
                return False  # the brackets were not needed, so they mark the variable
            words = clip(name.words, 30)
            cure = f'Rename one, or write "{prefix}{words}" for the value.'
            raise PlacedError(name.at, f"{words} is a variable and a value. {cure}")
        return True

    def _beside(self, operand: Operand, other: Operand) -> Amount:
        """Beside a statement, a variable of two numbers stands alone, unless they are 0 and 1."""
        variable = self.variable(operand)
        if variable and isinstance(other, Clause) and len(variable.values) == 2 and variable.values != (0, 1):
            return Amount(operand.at, ((1, self.truth(operand)),))
        return self.amount(operand)

    def _unknown(self, variable: NetworkVariable, name: Name) -> PlacedError:
        """The error for a name that is neither a value of the variable nor another variable."""
        return PlacedError(name.at, variable.lacks(name.words, [v.name for v in self._variables.values()]))


def _same_value(at: int, first: NetworkVariable, second: NetworkVariable) -> Clause:
    if first.places.keys().isdisjoint(second.places):
        names = f"{written(first.name)} and {written(second.name)}"
        raise PlacedError(at, f"{names} have no value in common. Give them the same values.")
    ours = Score(first.dimension, tuple(first.places.values()))
    theirs = Score(second.dimension, tuple([first.places.get(value, -1) for value in second.places]))
    loose = len(first.values) == len(second.values) == 2 and not first.is_numeric
    return Clause(at, SumTest(((1, ours), (-1, theirs)), (0, 1)), True, loose)


def difference(left: Amount, right: Amount) -> Amount:
    """One sum less another."""
    terms = (*left.terms, *[(-sign, term) for sign, term in right.terms])
    return Amount(left.at, terms, left.constant - right.constant)


def denied(clause: Clause) -> Clause:
    """The opposite of a clause."""
    return clause._replace(statement=negation(clause.statement))
