"""Bounds from linear inequalities, by Fourier–Motzkin elimination. Each monomial counts as one unknown."""

from flint import fmpq

from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import Monomial, Poly

Row = tuple[Poly, bool]  # (p, strict): p > 0 or p >= 0
Bound = tuple[fmpq, bool] | None  # (value, strict), or unbounded

_TARGET: Monomial = ((-1, 1),)
_MOST_ROWS = 120  # dropping rows only widens the bounds


def bounds(p: Poly, rows: list[Row]) -> tuple[Bound, Bound] | None:
    """Lower and upper bounds on the non-constant p, or None if the rows contradict each other."""
    pivot = max(p)
    solved = poly.scale(poly.minus({_TARGET: poly.UNIT}, p), 1 / p[pivot])
    rows = [(poly.total((q, poly.scale(solved, q[pivot]))) if pivot in q else q, strict) for q, strict in rows]
    while True:
        counts: dict[Monomial, list[int]] = {}
        for q, strict in rows:
            value = poly.as_constant(q)
            if value is not None and (value < 0 or (strict and not value)):
                return None
            for m, c in q.items():
                if m and m != _TARGET:
                    counts.setdefault(m, [0, 0])[c < 0] += 1
        if not counts:
            return _tightest(rows)
        if loose := {m for m, (up, down) in counts.items() if not up * down}:
            rows = [row for row in rows if loose.isdisjoint(row[0])]
        else:
            rows = _eliminate(rows, min(counts, key=lambda m: counts[m][0] * counts[m][1]))


def _eliminate(rows: list[Row], m: Monomial) -> list[Row]:
    result = [row for row in rows if m not in row[0]]
    scaled = [(poly.scale(q, 1 / abs(q[m])), strict) for q, strict in rows if m in q]
    above = [row for row in scaled if row[0][m] < 0]
    for q, strict in scaled:
        if q[m] > 0 and len(result) < _MOST_ROWS:
            result += [(poly.total((q, r)), strict or other) for r, other in above]
    return result


def _tightest(rows: list[Row]) -> tuple[Bound, Bound] | None:
    ends = [(q[_TARGET], q.get((), fmpq(0)), strict) for q, strict in rows if _TARGET in q]
    low = max([(-c / a, strict) for a, c, strict in ends if a > 0], default=None)
    mirrored = max([(c / a, strict) for a, c, strict in ends if a < 0], default=None)
    high = mirrored and (-mirrored[0], mirrored[1])
    if low and high and (low[0] > high[0] or (low[0] == high[0] and (low[1] or high[1]))):
        return None
    return low, high
