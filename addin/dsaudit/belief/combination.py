"""Dempster's rule, for any number of sources, signed or not, safe from underflow."""

from collections.abc import Mapping, Sequence
from decimal import Decimal, localcontext
from math import fsum
from typing import Any

from dsaudit.belief.core.assignment import Assignment, Masses, align
from dsaudit.belief.core.bits import Combined, Focal, Number, check_pairs, checked_total, without_noise
from dsaudit.belief.core.space import Domain, Space
from dsaudit.belief.kernels import switch
from dsaudit.belief.kernels.wide import TINY, WIDE_RANGE, Wide, normalised, widen
from dsaudit.errors import InputError, TotalConflictError
from dsaudit.tolerances import NOISE


def combine(*tables: Masses) -> Masses:
    """Dempster's rule: multiply the masses, intersect the sets, and divide by the mass that survives.

    Joint masses combine on the union of their variables. Signed masses follow the same rule.

    Raises TotalConflictError if no mass survives, NoAnswerError if signed masses total zero, and LimitError
    if a step has too many pairs of focal sets.
    """
    domain, focals = align(tables)
    for table in tables:
        if table._signed:
            signed = normalise_signed(_in_decimals(focals, domain, signed=True)[0], domain.theta)
            return tables[0]._of(domain, signed, min(signed.values()) < 0)
    focal = dempster(focals, domain)[0]
    if not focal:
        raise TotalConflictError(
            "The sources contradict each other totally: no hypothesis is possible under all of them. "
            "Leave some mass on Θ in at least one."
        )
    return tables[0]._of(domain, focal)


def conflict(*tables: Assignment[Any]) -> float:
    """The mass that Dempster's rule discards: 1 where the conflict is total.

    Raises InputError for signed masses.
    """
    domain, focals = align(tables)
    if any(table.signed for table in tables):
        raise InputError("A table has a negative mass. Conflict is defined only between beliefs.")
    return min(dempster(focals, domain)[2], 1.0)


def dempster(focals: Sequence[Focal], domain: Domain) -> Combined:
    """Combine tables without negative masses."""
    try:
        return switch.run(focals, domain) or _in_floats(focals, domain)
    except FloatingPointError:
        return _in_decimals(focals, domain, signed=False)


def intersect(
    a: Mapping[int, Number], b: Mapping[int, Number], domain: Domain
) -> tuple[dict[int, Number], Number]:
    """The sum of the products of masses on each pairwise intersection; and apart, on the empty ones."""
    products: dict[int, Any] = {}
    others = b.items()
    for left, x in a.items():
        for right, y in others:
            mask = left & right
            if mask in products:
                products[mask] += x * y
            else:
                products[mask] = x * y
    dropped = products.pop(0, 0)
    if type(domain) is Space:
        dropped += sum([products.pop(mask) for mask in list(products) if not domain.alive(mask)])
    return products, dropped


def normalise_signed(focal: Focal, theta: int) -> dict[int, float]:
    """Signed masses without their rounding noise, divided by their total."""
    focal = without_noise(focal, theta)
    total = checked_total(fsum(focal.values()), sum(map(abs, focal.values())))
    return {mask: mass / total for mask, mass in focal.items()}


def _in_floats(focals: Sequence[Focal], domain: Domain) -> Combined:
    """One table at a time. Raises FloatingPointError where a mass would underflow."""
    focal, survived, lost = focals[0], 1.0, 0.0
    # A lone table meets the vacuous one, so that it too is normalised and loses any mass on the empty set.
    for other in focals[1:] or [{domain.theta: 1.0}]:
        if type(focal) is Wide or type(other) is Wide:
            raise FloatingPointError
        if combined := switch.pair(focal, other, domain):
            focal, kept, dropped = combined
        else:
            focal, dropped = intersect(focal, other, domain)
            kept = sum(focal.values())
            for mask, mass in focal.items():
                if mass < TINY:
                    raise FloatingPointError
                focal[mask] = mass / kept
        if not focal:
            return focal, 0.0, 1.0
        lost += survived * dropped
        survived *= kept
    return focal, survived, lost


def _in_decimals(focals: Sequence[Focal], domain: Domain, signed: bool) -> Combined:
    """The same in decimals, whose exponents do not run out. Signed masses are only rescaled."""
    exact, lost, noise = {domain.theta: Decimal(1)}, Decimal(0), Decimal(NOISE)
    with localcontext(WIDE_RANGE):
        for other in map(widen, focals):
            check_pairs(len(exact), len(other))
            products, dropped = intersect(exact, other, domain)
            if signed:  # what a cancellation leaves must go now, or later sources could magnify it
                sizes, _ = intersect(_sizes(exact), _sizes(other), domain)
                products = {mask: mass for mask, mass in products.items() if abs(mass) > noise * sizes[mask]}
            exact, lost = products, lost + dropped
        survived = sum(map(abs, exact.values()), Decimal(0))
    return normalised(exact, survived), float(survived), float(lost) if exact else 1.0


def _sizes(table: Mapping[int, Decimal]) -> dict[int, Decimal]:
    return {mask: abs(mass) for mask, mass in table.items()}
