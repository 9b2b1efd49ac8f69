"""Exact places on the real line: the roots of rational polynomials, and the cuts just before and after them."""

from __future__ import annotations

from functools import total_ordering
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly

from symneuron.terms.clock import check_time

# (point, BEFORE or AFTER), ordered as a tuple; the point is an fmpq, an Irrational or an end of the line.
# Two cuts bound any interval, be it open, closed or a single point.
Cut = tuple[Any, int]
BEFORE, AFTER = 0, 1


class _End:
    """An end of the line. It equals only itself."""

    def __init__(self, right: bool) -> None:
        self._right = right

    def __lt__(self, other: object) -> bool:
        return not self._right and other is not self

    def __gt__(self, other: object) -> bool:
        return self._right and other is not self

    __le__, __ge__ = __lt__, __gt__  # a tuple asks for these only of points that differ


START: Cut = (_End(right=False), AFTER)
END: Cut = (_End(right=True), BEFORE)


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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Irrational) and self._rank == other._rank and self._polynomial == other._polynomial

    def __lt__(self, other: Any) -> bool:
        if isinstance(other, _End):
            return other > self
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


_ZERO = fmpq(0)


def signs(p: fmpq_poly, left: Cut, right: Cut) -> list[tuple[Cut, int]]:
    """The sign of p between two cuts, as (cut, the sign from there on). No stretch is empty."""
    degree = p.degree()
    if degree < 0:
        return [(left, 0)]
    leading = p[degree]
    sign = 1 if leading > _ZERO else -1
    if degree == 0:
        return [(left, sign)]
    if degree & 1:
        sign = -sign  # as at the start of the line
    found = []
    for root, multiplicity in ((-p[0] / leading, 1),) if degree == 1 else _roots(p):
        after = (root, AFTER)
        if after > left:
            before = (root, BEFORE)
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


def plainest(left: Cut, right: Cut) -> fmpq | None:
    """A plain rational between two cuts (the one of least denominator, if both are rational), or None if none is."""
    if left >= right:
        return None
    if left <= (_ZERO, BEFORE) and right >= (_ZERO, AFTER):
        return _ZERO
    if isinstance(left[0], Irrational) and left[0] == right[0]:
        return None
    if isinstance(low := left[0], Irrational):
        while not (low.high < right[0] and 64 * (low.high - low.low) < 1):
            low.narrow()
        left = (low.high, BEFORE)
    if isinstance(high := right[0], Irrational):
        while not (left[0] < high.low and 64 * (high.high - high.low) < 1):
            high.narrow()
        right = (high.low, AFTER)
    if left > (_ZERO, BEFORE):
        return _plainest_positive(left, right)
    return -_plainest_positive((-right[0], 1 - right[1]), END if left is START else (-left[0], 1 - left[1]))


def _plainest_positive(left: Cut, right: Cut) -> fmpq:
    """By the continued fraction that the two ends share."""
    wholes = []
    while True:
        whole = fmpq(left[0].floor())
        value = whole if left == (whole, BEFORE) else whole + 1
        if right >= (value, AFTER):
            break
        wholes.append(whole)
        beyond = END if left[0] == whole else (1 / (left[0] - whole), 1 - left[1])
        left, right = (1 / (right[0] - whole), 1 - right[1]), beyond
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value
