"""A network of variables and sources, and the beliefs that follow from it."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping
from functools import cache, cached_property

from dsaudit.belief.core.assignment import complete
from dsaudit.belief.core.bits import Focal
from dsaudit.belief.core.frame import THETA, Not, elements, frame_of
from dsaudit.belief.core.joint import Joint
from dsaudit.belief.core.mass import Mass
from dsaudit.errors import BeliefError, InputError, LimitError, TotalConflictError
from dsaudit.network.general.fusion import is_consistent, marginals
from dsaudit.network.general.operands import PlacedError
from dsaudit.network.general.parser import parse
from dsaudit.network.general.statements import ALWAYS
from dsaudit.network.general.valuation import Constraints, Dimension, Valuation
from dsaudit.network.general.variables import NetworkVariable, NetworkVariables, Values
from dsaudit.text import clip

Statements = Mapping[str, float] | Iterable[tuple[str, float]]

_NAMED_IN_CONFLICT = 5


class SourceError(InputError):
    """A fault in a source. `row` is the place of the statement in it, counted from 0."""

    def __init__(self, name: str, problem: object, row: int | None = None) -> None:
        super().__init__(name, str(problem), row)  # a copy or a pickle is made again from these
        self.name, self.problem, self.row = self.args

    def __str__(self) -> str:
        where = "" if self.row is None else f", statement {self.row + 1}"
        return f"Source '{clip(str(self.name), 40)}'{where}: {self.problem}"


class Network:
    """Variables, and independent sources of evidence on them and on their relations.

    `variables` maps each name to its values: a list, text such as `"foul, fair"` or `"0..6"`, or None for
    `met, not met`. A plain list of names will do if all are of that last kind.

    `sources` maps each name to its statements and their masses, or to a `Joint`. What a source's masses leave
    of 1 goes to the frame.

    Raises InputError for a statement that is malformed, names something unknown or can never hold. Asking
    for a belief raises TotalConflictError, with the sources, or LimitError. Every answer is exact.
    """

    def __init__(
        self, variables: Mapping[str, Values] | Iterable[str], sources: Mapping[str, Statements | Joint]
    ) -> None:
        from dsaudit.network.general.tabulation import Tabulator  # and numpy with it

        if isinstance(variables, str) or not isinstance(sources, Mapping):
            raise InputError("Give the variables as a mapping or a list, and the sources as a mapping.")
        self._variables = NetworkVariables()
        for name in variables:
            try:
                self._variables.add(name, variables[name] if isinstance(variables, Mapping) else None)
            except BeliefError as error:
                raise type(error)(f"Variable '{clip(str(name), 40)}': {error}") from None
        self._tabulator = Tabulator(len(self._variables))
        self._sources: dict[str, list[Valuation]] = {}
        self._dogmatic: list[str] = []
        for name, source in sources.items():
            rows = self._joint(name, source) if isinstance(source, Joint) else self._stated(name, source)
            self._sources[name] = self._tabulator.source(rows)
            if all(constraints for constraints, _ in rows):
                self._dogmatic.append(name)

    @property
    def variables(self) -> dict[str, tuple[str | int, ...]]:
        """The values of each variable."""
        return {variable.name: variable.values for variable in self._variables.values()}

    def mass(self, variable: str) -> Mass:
        """The mass function of a variable, on the closed frame of its values. The first call solves all."""
        found = self._variables.named(str(variable))
        return Mass._of(frame_of(found.values, True), self._marginals[found.dimension.number])

    def infer(self, statement: str) -> tuple[float, float]:
        """The belief and the plausibility of any statement."""
        tabulator = self._tabulator.branch()  # the statement becomes one more variable, for this call alone
        scope, truths = tabulator.named(tabulator.term(parse(statement, self._variables)))
        solved = self._solve(tabulator.definitions, list(scope))
        if not scope:  # it always holds, or never
            return float(truths), float(truths)
        true, either = solved[0].get(0b10, 0.0), solved[0].get(0b11, 0.0)  # the helper's values are 0 and 1
        return true, min(true + either, 1.0)

    def bel(self, statement: str) -> float:
        """The belief in a statement."""
        return self.infer(statement)[0]

    def pl(self, statement: str) -> float:
        """The plausibility of a statement."""
        return self.infer(statement)[1]

    def __repr__(self) -> str:
        return f"<Network of {len(self._variables):,} variables and {len(self._sources):,} sources>"

    def _stated(self, name: str, source: Statements) -> list[tuple[Constraints, float]]:
        """The focal sets of a source of statements, the frame included, with their masses."""
        if isinstance(source, Mass | str) or not isinstance(source, Iterable):
            raise SourceError(name, "give statements with masses, or Joint.single(variable, mass).")
        sets: dict[int, Constraints] = {-1: {}}
        masses: dict[int, float] = {}
        row = 0
        try:
            for row, (text, mass) in enumerate(source.items() if isinstance(source, Mapping) else source):
                statement = parse(text, self._variables)
                place = -1 if statement is ALWAYS and -1 not in masses else row
                sets[place], masses[place] = self._tabulator.constraints(statement), mass
                if part := self._tabulator.impossible_part(statement, sets[place]):
                    raise PlacedError(part.at, "this can never hold, whatever values the variables have.")
                complete({row: mass}, -1)  # so that a bad mass is blamed on its own row
            complete(masses, -1, -1 in masses)
        except InputError as error:
            raise SourceError(name, str(error).replace("The masses", "the source's masses"), row) from None
        return [(sets[place], mass) for place, mass in masses.items()]

    def _joint(self, name: str, joint: Joint) -> list[tuple[Constraints, float]]:
        mask = cache(_mask)
        try:
            joint.require_beliefs()
            variables = list(map(self._variables.named, joint.variables))
            if len(set(variables)) < len(variables):
                raise InputError("two columns name the same variable. Rename one.")
            return [
                (
                    {(v.dimension,): mask(v, s) for v, s in zip(variables, row, strict=True) if s != THETA},
                    mass,
                )
                for row, mass in joint.items()
            ]
        except InputError as error:
            raise SourceError(name, error) from None

    @cached_property
    def _marginals(self) -> list[Focal]:
        return self._solve(self._tabulator.definitions, [v.dimension for v in self._variables.values()])

    def _valuations(self, sources: Iterable[str]) -> list[Valuation]:
        return [valuation for name in sources for valuation in self._sources[name]]

    def _solve(self, definitions: list[Valuation], wanted: list[Dimension]) -> list[Focal]:
        try:
            return marginals(definitions + self._valuations(self._sources), wanted)
        except TotalConflictError:
            found, are_all = self._contradiction()
            names = [f"'{clip(str(name), 28)}'" for name in found] + ([] if are_all else ["others"])
            raise TotalConflictError(
                f"{', '.join(names[:-1])} and {names[-1]} contradict each other completely. "
                "Correct one, or give it masses that total less than 1."
            ) from None

    def _contradiction(self) -> tuple[list[str], bool]:
        """Sources that cannot all be right, though any fewer of them can; and whether the list is whole.

        Only those that leave nothing to the frame can be among them. The shortest run of those that
        contradicts the ones found so far ends in another.
        """
        found: list[str] = []
        suspects = self._dogmatic

        def contradicts(count: int) -> bool:
            return not is_consistent(self._tabulator.definitions + self._valuations(suspects[:count] + found))

        try:
            while not contradicts(0):
                if len(found) == _NAMED_IN_CONFLICT:
                    return found, False
                *suspects, last = suspects[: bisect_left(range(len(suspects)), True, 1, key=contradicts)]
                found.insert(0, last)
        except LimitError:
            return (found or suspects)[:_NAMED_IN_CONFLICT], False
        return found, True


def _mask(variable: NetworkVariable, subset: Hashable) -> int:
    """A set of a joint table, as a set of the variable's values."""
    named = subset.hypotheses if isinstance(subset, Not) else elements(subset)
    places = set().union(*map(variable.places_of, named))
    if isinstance(subset, Not):
        places = set(range(len(variable.values))) - places
    if not places:
        raise InputError(f"a row leaves {clip(variable.name, 40)} no value, so it can never hold.")
    return sum(1 << place for place in places)
