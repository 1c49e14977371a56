"""Mass functions on one frame."""

from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Any, cast

from dsaudit.belief.core.assignment import Assignment, Measure, check_beliefs, complete
from dsaudit.belief.core.frame import THETA, Frame, Subset, frame_of, open_frame
from dsaudit.belief.kernels import switch
from dsaudit.errors import InputError
from dsaudit.tolerances import SLACK

MET = "met"
BINARY = frame_of((MET,), False)
_mask = lru_cache(maxsize=1024)(Frame.mask)  # sources on one frame name the same few sets


class Mass(Assignment[Frame]):
    """An immutable mass function. What the masses leave of 1 goes to Θ.

    A key is a hypothesis, any collection of them, a `Not`, or `THETA`. Without `frame` the frame is open: Θ
    includes hypotheses that nobody named. Negative masses need `signed=True`.

    As a mapping, it lists each focal set as a frozenset, a `Not` or `THETA`: small sets first, Θ last.

    Raises InputError if a set is empty or repeated, or if the masses cannot total 1.
    """

    __slots__ = ()

    def __init__(
        self, masses: Mapping[Any, float], frame: Iterable[Hashable] | None = None, *, signed: bool = False
    ) -> None:
        self._domain = domain = open_frame(masses) if frame is None else _closed(frame)
        focal = {}
        for subset, mass in masses.items():
            focal[_mask(domain, subset)] = mass
        if 0 in focal or len(focal) < len(masses):
            raise InputError("A set is empty, or is given twice. Give each focal set once.")
        self._signed = complete(focal, domain.theta, THETA in masses, signed)
        self._focal = switch.stored(focal)

    @classmethod
    def binary(cls, support: float, against: float = 0.0) -> "Mass":
        """The mass for and against the hypothesis `met`."""
        focal = {1: support, ~1: against} if against else {1: support}
        return cls._of(BINARY, focal, complete(focal, -1))

    def certain(self, subset: Subset) -> "Mass":
        frame = self._domain.naming(subset)
        return Mass._of(frame, {frame.mask(subset): 1.0})

    def isclose(self, other: Mapping[Any, float], *, rel_tol: float = 0.0, abs_tol: float = SLACK) -> bool:
        """Whether every set has nearly the same mass in `other`: a Mass, or what `Mass` takes."""
        mass = other if isinstance(other, Assignment) else Mass(other, self.frame, signed=True)
        return super().isclose(cast(Mass, mass), rel_tol=rel_tol, abs_tol=abs_tol)

    @property
    def frame(self) -> tuple[Hashable, ...] | None:
        """The hypotheses of a closed frame, or None if the frame is open."""
        return self._domain.names if self._domain.closed else None

    def on(self, frame: Iterable[Hashable]) -> "Mass":
        """The same masses on a closed frame, which must hold every hypothesis that they name."""
        target = Frame.merge([_closed(frame), self._domain])
        return Mass._of(target, self._domain.translate(self._focal, target), self._signed)

    def __getitem__(self, subset: Subset) -> float:
        return self._focal.get(self._domain.mask(subset), 0.0)

    def _rows(self) -> list[tuple[Hashable, float]]:
        return [(self._domain.subset(mask), self._focal[mask]) for mask in self._domain.in_order(self._focal)]

    def measure(self, kind: Measure, subsets: Iterable[Subset]) -> list[float]:
        if isinstance(subsets, str):
            raise InputError("Give a list of subsets. For one, use bel, pl or q.")
        return self._measure_masks(kind, list(map(self._domain.mask, subsets)))

    def __repr__(self) -> str:
        domain = self._domain
        masses = ", ".join(
            f"{domain.written(m)!r}: {self._focal[m]:.12g}" for m in domain.in_order(self._focal)
        )
        frame = f", frame={self.frame!r}" if self.frame else ""
        return f"Mass({{{masses}}}{frame}{', signed=True' if self._signed else ''})"


def _closed(frame: Iterable[Hashable]) -> Frame:
    """A caller's frame. In text such as "xyz", each letter or digit is a hypothesis."""
    if type(frame) is str and not frame.isalnum():
        raise InputError("Give the frame as a list of hypotheses.")
    return frame_of(tuple(frame), True)


def finite(mass: Mass) -> Mass:
    """The same beliefs with every set spelt out, for work that counts hypotheses.

    A frame that names only `met` is `met` and `not met`. Raises InputError for any other open frame, if Θ or
    a complement has mass.
    """
    check_beliefs(mass, Mass)
    names = mass._domain.names
    if mass._domain.closed:
        return mass
    if is_binary(mass):
        return mass.on((*names, f"not {names[0]}"))
    if min(mass._focal) < 0:
        raise InputError(
            "The answer depends on how many hypotheses Θ or a 'not' set holds. List them all as the frame."
        )
    return mass


def is_binary(mass: Mass) -> bool:
    """Whether the frame is open and names only `met`."""
    frame = mass._domain
    return frame is BINARY or (not frame.closed and [str(name).lower() for name in frame.names] == [MET])
