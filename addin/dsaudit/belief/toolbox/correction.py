"""Changing one source in the light of what else is known: discounting and conditioning."""

from typing import Any

from dsaudit.belief.combination import combine
from dsaudit.belief.core.assignment import Masses, as_float, check_beliefs
from dsaudit.belief.core.bits import gather
from dsaudit.belief.core.frame import Subset
from dsaudit.belief.core.mass import Mass
from dsaudit.belief.toolbox.fusion import fuse
from dsaudit.errors import InputError, TotalConflictError


def discount(table: Masses, reliability: float, context: Subset | None = None) -> Masses:
    """Shafer's discounting: keep `reliability` of each mass, and move the rest to Θ.

    With `context`, the source is in doubt only when the truth lies in that set, so the rest moves to the
    union of each set with it (Mercier, Quost and Denoeux 2008).
    """
    check_beliefs(table)
    reliability = as_float(reliability, "The reliability")
    if not 0 <= reliability <= 1:
        raise InputError(f"The reliability is {reliability}. Give a number from 0 to 1.")
    if context is None:
        kept = [(mask, mass * reliability) for mask, mass in table._focal.items()]
        return table._of(table._domain, gather([*kept, (table._domain.theta, 1.0 - reliability)]))
    if not isinstance(table, Mass):
        raise InputError("Contextual discounting works on one variable. Take a marginal first.")
    certain = table.certain(context)
    doubt = gather([(0, reliability), *((mask, 1.0 - reliability) for mask in certain._focal)])
    return fuse("disjunctive", table, table._of(certain._domain, doubt))


def condition(table: Masses, subset: Any) -> Masses:
    """Dempster's conditioning: the beliefs once the truth is known to lie in `subset`.

    On a Joint, `subset` maps variables to their subsets.
    Raises TotalConflictError if the table rules that set out.
    """
    check_beliefs(table)
    try:
        return combine(table, table.certain(subset))
    except TotalConflictError:
        raise TotalConflictError(
            "The table gives that set no plausibility, so it cannot be conditioned on it. Check the set."
        ) from None
