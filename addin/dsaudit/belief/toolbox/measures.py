"""Measures of uncertainty and of dependence, and the distance between two mass functions."""

from itertools import chain
from math import exp, fsum, log, log2, sqrt
from typing import Literal, get_args

from dsaudit.belief.core.assignment import align, check_beliefs, check_choice
from dsaudit.belief.core.bits import gather
from dsaudit.belief.core.joint import Joint
from dsaudit.belief.core.mass import Mass, finite
from dsaudit.belief.toolbox.probability import probability
from dsaudit.errors import InputError, NoAnswerError
from dsaudit.tolerances import NOISE

Entropy = Literal["shannon", "deng", "nonspecificity", "strife", "pignistic"]
ENTROPIES: tuple[Entropy, ...] = get_args(Entropy)


def entropy(table: Mass | Joint, kind: Entropy = "shannon") -> float:
    """`shannon` is -sum(m ln m) over the focal sets. The other kinds are in bits, and on one variable.

    `nonspecificity` is sum(m log |A|). `deng` is -sum(m log(m / (2^|A| - 1))). `strife` is Klir and Parviz's
    -sum(m(A) log sum(m(B) |A & B| / |A|)). `pignistic` is the entropy of the pignistic probability.

    Raises InputError if the answer depends on the size of a frame that is open.
    """
    check_beliefs(table)
    if kind == "shannon":
        return max(0.0, -fsum([mass * log(mass) for mass in table._focal.values()]))
    check_choice("kind", kind, ENTROPIES)
    if not isinstance(table, Mass):
        raise InputError(f"The {kind} measure works on one variable. Take a marginal first.")
    spelt_out = finite(table)
    items = spelt_out._focal.items()
    if kind == "nonspecificity":
        terms = [mass * log2(mask.bit_count()) for mask, mass in items]
    elif kind == "deng":
        terms = [mass * (log2((1 << mask.bit_count()) - 1) - log2(mass)) for mask, mass in items]
    elif kind == "pignistic":
        terms = [-p * log2(p) for p in probability(spelt_out).values() if p]
    else:
        from dsaudit.belief.kernels.arrays import overlap_sums

        shares = overlap_sums(spelt_out._focal, lambda common, own, _: common / own)
        terms = [-mass * log2(share) for mass, share in shares]
    return max(0.0, fsum(terms))


def chi_square(joint: Joint) -> float:
    """How far from independence: sum((O - E)² / E), where E is the product of the marginals.

    Both O and E total 1, so this is sum(O² / E) - 1, and only the focal sets need be visited.
    Raises NoAnswerError if it is too large for a float.
    """
    check_beliefs(joint, Joint)
    total = fsum(joint._focal.values())
    masses = [mass / total for mass in joint._focal.values()]
    logs = []
    for column in zip(*joint._domain.unpack(joint._focal), strict=True):
        marginal = {mask: log(mass) for mask, mass in gather(zip(column, masses, strict=True)).items()}
        logs.append(map(marginal.__getitem__, column))
    try:
        value = fsum([exp(2 * log(m) - fsum(row)) for m, *row in zip(masses, *logs, strict=True)]) - 1
    except OverflowError:
        raise NoAnswerError("Chi-square is too large for a number. Take a marginal first.") from None
    return value if value > NOISE else 0.0


def distance(a: Mass, b: Mass) -> float:
    """Jousselme's distance, from 0 to 1.

    Raises InputError if the answer depends on the size of a frame that is open.
    """
    from dsaudit.belief.kernels.arrays import overlap_sums

    check_beliefs(a, Mass)
    check_beliefs(b, Mass)
    frame, (first, second) = align((a, b))
    gaps = gather(chain(first.items(), ((mask, -mass) for mask, mass in second.items())))
    # Equal masses on Θ cancel, and then the frame is not needed.
    gaps = {mask: gap for mask, gap in gaps.items() if abs(gap) > NOISE / 1000}
    if not gaps:
        return 0.0
    sums = overlap_sums(
        finite(Mass._of(frame, gaps))._focal, lambda common, own, other: common / (own + other - common)
    )
    return min(1.0, sqrt(max(0.0, fsum([gap * total for gap, total in sums]) / 2)))
