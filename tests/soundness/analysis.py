"""Limits, integrals and series by sampling. The error bounds are estimates, so what does not settle is Unsure."""

import itertools
import math
from fractions import Fraction

from mpmath import iv, mp

from tests.soundness.reals import ZERO, Real, Undefined, Unsure

_UNROUND = Fraction(7, 11), Fraction(5, 13), Fraction(3, 17)  # so that no sample falls on an integer or a kink


class NoLimit(Unsure):
    """The two sides disagree."""


def one_sided(function, bits):
    """The limit of function(h) as h falls to 0, from h near 2^-bits, its square and its cube: a Real or ±inf."""
    a, b, c = (function(Real(share / 2 ** (bits * power))) for power, share in enumerate(_UNROUND, start=1))
    first, second = (b - a).size, (c - b).size
    if second < 2.0**-30 and (second <= first / 1000 or second < 2.0**-80):
        return c.widened(second)
    if second > first > 10 and (b - a).sign() == (c - b).sign():
        return math.inf * (c - b).sign()
    raise Unsure


def common(above, below):
    """The limit whose one-sided values these are."""
    if isinstance(above, float) or isinstance(below, float):
        if above != below:
            raise NoLimit
        return above
    gap = above - below
    if gap.ends[0] > 0 or gap.ends[1] < 0:
        raise NoLimit
    return above.widened(gap.size)


def integrate(function, low, high, cuts):
    """The ends are Reals or ±inf. The function may have a kink, a jump or a pole only at the cuts."""
    a, b = (end if isinstance(end, float) else _fraction(end.ends[0]) for end in (low, high))
    if a > b:
        return -integrate(function, high, low, cuts)
    stops = sorted({a, b, *(cut for cut in cuts if a < cut < b)})
    return sum((_piece(function, *ends) for ends in itertools.pairwise(stops)), ZERO)


def _fraction(number):
    sign, mantissa, exponent, _ = number._mpf_
    return (-1) ** sign * int(mantissa) * Fraction(2) ** exponent


def _piece(function, a, b):
    tiny = Fraction(1, 2**100)
    for end, inward in ((a, 1), (b, -1)):
        place, width = (-inward / tiny, 1 / tiny) if isinstance(end, float) else (end + inward * tiny, tiny)
        mass = (function(Real(place)) * Real(width)).size
        if mass > 1e-12:
            raise Undefined if mass > 1e-3 else Unsure
    with mp.workprec(40):
        value, error = mp.quad(lambda s: function(Real(_fraction(s))).ends[0], [a, b], error=True, maxdegree=4)
    if error > 1e-9:
        raise Unsure
    return Real(iv.mpf(value)).widened(1e-7 * (1 + abs(value)))


def series(term, first):
    terms = [term(first + offset) for offset in range(48)]
    sums = list(itertools.accumulate(terms))
    far, farther = (term(first + offset).size * offset for offset in (300, 600))
    if farther > 0.9 * far > 1e-3:
        raise Undefined if term(first + 10**9).size * 10**9 > 0.9 * far else Unsure
    tail = max(each.size for each in terms[-4:])
    if tail < 1e-11 and far <= tail:
        return sums[-1].widened(100 * tail)
    with mp.workprec(iv.prec):
        rough, fine = (mp.richardson([s.ends[0] for s in sums[:count]])[0] for count in (36, 48))
    if abs(rough - fine) > 1e-12:
        raise Unsure
    return Real(iv.mpf(fine)).widened(1e-10)
