"""Joint mass functions: masses on products of sets, one set for each variable."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, overload

from dsaudit.belief.core.assignment import Assignment, Measure, align, complete
from dsaudit.belief.core.bits import Focal, gather, without_noise
from dsaudit.belief.core.frame import THETA, Frame, Subset, open_frame
from dsaudit.belief.core.mass import Mass
from dsaudit.belief.core.space import Space
from dsaudit.errors import InputError


class Joint(Assignment[Space]):
    """An immutable joint mass function. What the masses leave of 1 goes to Θ on every variable.

    A key holds one subset for each variable, in order. A question is a mapping from some of the variables to
    their subsets, and has Θ on the others: `joint.bel({"Existence": "met"})`.

    Raises InputError if a set is empty, a row is repeated, or the masses cannot total 1.
    """

    __slots__ = ()

    def __init__(
        self, variables: Sequence[str], masses: Mapping[Any, float], *, signed: bool = False
    ) -> None:
        count = len(variables)
        if len(set(variables)) < count or not all(type(row) is tuple and len(row) == count for row in masses):
            raise InputError("Name each variable once, and give each row a tuple with a set for each.")
        frames = [open_frame(row[place] for row in masses) for place in range(count)]
        self._domain = space = Space(dict(zip(variables, frames, strict=True)))
        focal = {space.pack(map(Frame.mask, frames, row)): mass for row, mass in masses.items()}
        if len(focal) < len(masses) or not all(map(space.alive, focal)):
            raise InputError("A set is empty, or a row is given twice. Give each focal set once.")
        self._signed = complete(focal, space.theta, space.theta in focal, signed)
        self._focal = focal

    @classmethod
    def single(cls, variable: str, mass: Mass) -> "Joint":
        """A mass function as the joint mass of one named variable."""
        if not isinstance(mass, Mass):
            raise InputError("Give the variable's name, and then its Mass.")
        space = Space({variable: mass._domain})
        return cls._of(space, {mask & space.theta: value for mask, value in mass._focal.items()}, mass.signed)

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables, in the order of each row's sets."""
        return self._domain.variables

    def _rows(self) -> Iterable[tuple[tuple[Hashable, ...], float]]:
        return zip(self._domain.unpack(self._focal, Frame.subset), self._focal.values(), strict=True)

    @overload
    def marginal(self, variables: str) -> Mass: ...  # type: ignore[overload-overlap]
    @overload
    def marginal(self, variables: Iterable[str]) -> "Joint": ...
    def marginal(self, variables: str | Iterable[str]) -> "Mass | Joint":
        """The Mass on one variable, or the Joint on a list of them."""
        space = self._domain
        if isinstance(variables, str):
            place = space.place(variables)
            focal = gather((space.part(product, place), mass) for product, mass in self._focal.items())
            return Mass._of(space.frames[place], *self._summed(focal))
        target = Space({variable: space.frames[space.place(variable)] for variable in variables})
        return Joint._of(target, *self._summed(space.translate(self._focal, target)))

    def _summed(self, focal: Focal) -> tuple[Focal, bool]:
        """A marginal without what cancellation left in it, and whether it is still signed."""
        focal = without_noise(focal, 0) if self._signed else focal
        return focal, self._signed and min(focal.values()) < 0

    def __getitem__(self, subsets: Any) -> float:
        if isinstance(subsets, tuple) and len(subsets) == len(self.variables):
            subsets = dict(zip(self.variables, subsets, strict=True))
        return self.measure("mass", [subsets])[0]

    def measure(self, kind: Measure, subsets: Iterable[Mapping[str, Subset]]) -> list[float]:
        space, (focal, *asked) = align([self, *map(self.certain, subsets)])
        return Joint._of(space, focal, self._signed)._measure_masks(kind, list(chain.from_iterable(asked)))

    def certain(self, subsets: Mapping[str, Subset]) -> "Joint":
        space = self._domain
        if not isinstance(subsets, Mapping):
            raise InputError("On a joint mass, give a mapping from variables to their subsets.")
        for variable in subsets.keys() - space.variables:
            space.place(variable)
        frames = {
            variable: frame.naming(subsets[variable]) if variable in subsets else frame
            for variable, frame in zip(space.variables, space.frames, strict=True)
        }
        if tuple(frames.values()) != space.frames:
            space = Space(frames)
        product = space.pack(frame.mask(subsets.get(variable, THETA)) for variable, frame in frames.items())
        return Joint._of(space, {product if space.alive(product) else 0: 1.0})

    def _identity(self) -> Hashable:
        return frozenset((frozenset(zip(self.variables, row, strict=True)), m) for row, m in self.items())

    def __repr__(self) -> str:
        rows = zip(self._domain.unpack(self._focal, Frame.written), self._focal.values(), strict=True)
        masses = ", ".join(f"{row!r}: {mass:.12g}" for row, mass in rows)
        return f"Joint({self.variables!r}, {{{masses}}}{', signed=True' if self._signed else ''})"
