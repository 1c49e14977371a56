"""Beliefs that all, or any, of several independent claims are met."""

from dsaudit.belief.core.assignment import check_beliefs
from dsaudit.belief.core.bits import gather
from dsaudit.belief.core.mass import BINARY, Mass, is_binary
from dsaudit.errors import InputError


def all_met(*claims: Mass) -> Mass:
    """The mass function for "every claim is met". Each claim is a mass on `met` alone."""
    return _conjunction(claims, 1, ~1)


def any_met(*claims: Mass) -> Mass:
    """The mass function for "at least one claim is met". Each claim is a mass on `met` alone."""
    return _conjunction(claims, ~1, 1)


def _conjunction(claims: tuple[Mass, ...], true: int, false: int) -> Mass:
    if not claims:
        raise InputError("Give one or more claims.")
    every, fails, unknown = 1.0, 0.0, 0.0
    for claim in claims:
        check_beliefs(claim, Mass)
        if claim._domain.names and not is_binary(claim):
            raise InputError(
                "AND and OR take beliefs for and against 'met'. Use met and not met as the sets."
            )
        yes, no, rest = (claim._focal.get(mask, 0.0) for mask in (true, false, -1))
        every, fails, unknown = (
            every * yes,
            fails + (every + unknown) * no,
            every * rest + unknown * (yes + rest),
        )
    return Mass._of(BINARY, gather([(true, every), (false, fails), (-1, unknown)]))
