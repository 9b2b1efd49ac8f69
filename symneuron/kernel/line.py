"""Exact places on the real line: the roots of rational polynomials, and the cuts just before and after them."""

from __future__ import annotations

import math
from functools import total_ordering
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly

from symneuron.terms import op
from symneuron.terms.clock import check_time

# (rank, point, BEFORE or AFTER), ordered as a tuple; the point is an fmpq or an Irrational. The rank is the point
# rounded down to a fixed grid: it never contradicts their order, and settles most comparisons at a tenth of the cost.
# Two cuts bound any interval, be it open, closed or a single point.
Cut = tuple[Any, Any, int]
BEFORE, AFTER = 0, 1
START: Cut = (-math.inf, None, AFTER)
END: Cut = (math.inf, None, BEFORE)
_GRID = fmpq(1 << 24)

# Whether a comparison holds, by the sign of left minus right: 0, 1, -1.
TRUTH = {op.EQ: (1, 0, 0), op.NE: (0, 1, 1), op.LT: (0, 0, 1), op.LE: (1, 0, 1), op.GT: (0, 1, 0), op.GE: (1, 1, 0)}


def rank(point: fmpq) -> int:
    return int((point * _GRID).floor())


def cut_at(point: fmpq, side: int) -> Cut:
    return rank(point), point, side


@total_ordering
class Irrational:
    """The only root between `low` and `high` of a monic irreducible polynomial of degree 2 or more."""

    def __init__(self, polynomial: fmpq_poly, rank: int, low: fmpq, high: fmpq) -> None:
        self._polynomial, self._rank, self.low, self.high = polynomial, rank, low, high
        self._rising = polynomial(high) > 0

    def _exceeds(self, q: fmpq) -> bool:
        if self.low < q < self.high:
            if (self._polynomial(q) > 0) == self._rising:
                self.high = q
            else:
                self.low = q
        return bool(q <= self.low)

    def narrow(self) -> None:
        check_time()
        self._exceeds((self.low + self.high) / 2)

    def rank(self) -> int:
        while rank(self.low) != rank(self.high):
            self.narrow()
        return rank(self.low)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Irrational) and self._rank == other._rank and self._polynomial == other._polynomial

    def __lt__(self, other: Any) -> bool:
        if not isinstance(other, Irrational):
            return not self._exceeds(other)
        if self == other:
            return False
        while self.low < other.high and other.low < self.high:
            self.narrow()
            other.narrow()
        return bool(self.high <= other.low)


def _irrational_roots(p: fmpq_poly) -> list[Irrational]:
    """The real roots of a monic irreducible polynomial, isolated by Sturm's theorem within Cauchy's bound."""
    chain = [p, p.derivative()]
    while chain[-1].degree() > 0:
        check_time()
        remainder = chain[-2] % chain[-1]
        chain.append(remainder / -abs(remainder[remainder.degree()]))

    def variations(x: fmpq) -> int:
        positive = [value > 0 for q in chain if (value := q(x))]
        return sum(a != b for a, b in pairwise(positive))

    bound = fmpq(1 + max(abs(c) for c in p.coeffs()).ceil())
    found: list[Irrational] = []
    pending = [(-bound, variations(-bound), bound, variations(bound))]
    while pending:
        check_time()
        low, at_low, high, at_high = pending.pop()
        if at_low - at_high == 1:
            found.append(Irrational(p, len(found), low, high))
        elif at_low > at_high:
            middle = (low + high) / 2
            at_middle = variations(middle)
            pending += [(middle, at_middle, high, at_high), (low, at_low, middle, at_middle)]
    return found


def _roots(p: fmpq_poly) -> list[tuple[Any, int]]:
    """The real roots of a polynomial of degree 2 or more, least first, each with its multiplicity."""
    if p.degree() == 2:  # by the formula, at a fifth of the cost of factoring
        c, b, a = p.coeffs()
        centre = b / (a * -2)
        spread = centre * centre - c / a
        if not spread:
            return [(centre, 2)]
        if spread < 0:
            return []
        radius = fmpq(spread.p.isqrt(), spread.q.isqrt())
        if radius * radius == spread:
            return [(centre - radius, 1), (centre + radius, 1)]
        monic, reach = p / a, spread + 1
        return [(Irrational(monic, 0, centre - reach, centre), 1), (Irrational(monic, 1, centre, centre + reach), 1)]
    found: list[tuple[Any, int]] = []
    for factor, multiplicity in p.factor()[1]:
        monic = factor / factor[factor.degree()]
        points: list[Any] = [-monic[0]] if monic.degree() == 1 else _irrational_roots(monic)
        found += [(point, multiplicity) for point in points]
    return sorted(found)


_ZERO, _SHIFT = fmpq(0), fmpq_poly([1, 1])
_BEFORE_ZERO, _AFTER_ZERO = cut_at(_ZERO, BEFORE), cut_at(_ZERO, AFTER)


def signs(p: fmpq_poly, left: Cut, right: Cut) -> list[tuple[Cut, int]]:
    """The sign of p between two cuts, as (cut, the sign from there on). No stretch is empty."""
    degree = p.degree()
    if degree < 0:
        return [(left, 0)]
    leading = p[degree]
    sign = 1 if leading.p > 0 else -1
    if degree == 0:
        return [(left, sign)]
    if degree > 2 and type(left[1]) is type(right[1]) is fmpq and (found := _without_roots(p, left, right)):
        return found
    if degree & 1:
        sign = -sign  # as at the start of the line
    found = []
    for root, multiplicity in ((-p[0] / leading, 1),) if degree == 1 else _roots(p):
        if type(root) is not Irrational:
            place: float = rank(root)
        elif left[1] is not None and root < left[1]:  # its rank would take many bisections
            place = -math.inf
        elif right[1] is not None and root > right[1]:
            break
        else:
            place = root.rank()
        after = (place, root, AFTER)
        if after > left:
            before = (place, root, BEFORE)
            if before >= right:
                break
            if before > left:
                found.append((left, sign))
            found.append((before, 0))
            if after == right:
                return found
            left = after
        if multiplicity & 1:
            sign = -sign
    found.append((left, sign))
    return found


def _without_roots(p: fmpq_poly, left: Cut, right: Cut) -> list[tuple[Cut, int]]:
    """The signs, if Descartes' rule shows that p has no root strictly between two rationals; else nothing."""
    low, high = left[1], right[1]
    if low == high:
        return []
    # The positive roots of (1 + t)^n p((high + low t)/(1 + t)) are those in question.
    moved = fmpq_poly(p(fmpq_poly([low, high - low])).coeffs()[::-1])(_SHIFT)
    rising = {c > 0 for c in moved.numer().coeffs() if c}
    if len(rising) > 1:
        return []
    sign = 1 if True in rising else -1
    found = [(left, 0), ((left[0], low, AFTER), sign)] if left[2] == BEFORE and not p(low) else [(left, sign)]
    return [*found, ((right[0], high, BEFORE), 0)] if right[2] == AFTER and not p(high) else found


def plainest(left: Cut, right: Cut) -> fmpq | None:
    """A plain rational between two cuts (the one of least denominator, if both are rational), or None if none is."""
    if left >= right:
        return None
    if left <= _BEFORE_ZERO and right >= _AFTER_ZERO:
        return _ZERO
    if isinstance(left[1], Irrational) and left[1] == right[1]:
        return None
    if isinstance(low := left[1], Irrational):
        while cut_at(low.high, AFTER) >= right:
            low.narrow()
        left = cut_at(low.high, BEFORE)
    if isinstance(high := right[1], Irrational):
        while cut_at(high.low, BEFORE) <= left:
            high.narrow()
        right = cut_at(high.low, AFTER)
    if left > _BEFORE_ZERO:
        return _plainest_positive(left[1:], None if right is END else right[1:])
    return -_plainest_positive((-right[1], 1 - right[2]), None if left is START else (-left[1], 1 - left[2]))


def _plainest_positive(left: tuple[fmpq, int], right: tuple[fmpq, int] | None) -> fmpq:
    """By the continued fraction that the two ends share. Each is a point and a side; None is the end of the line."""
    wholes = []
    while True:
        whole = fmpq(left[0].floor())
        value = whole if left == (whole, BEFORE) else whole + 1
        if right is None or right >= (value, AFTER):
            break
        wholes.append(whole)
        beyond = None if left[0] == whole else (1 / (left[0] - whole), 1 - left[1])
        left, right = (1 / (right[0] - whole), 1 - right[1]), beyond
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value
