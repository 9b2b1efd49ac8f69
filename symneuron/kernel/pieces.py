"""Piecewise polynomials in one variable, and their exact arithmetic."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import islice
from operator import itemgetter
from typing import Any

from flint import fmpq, fmpq_poly

from symneuron.kernel.line import AFTER, BEFORE, END, START, TRUTH, Cut, rank, signs
from symneuron.kernel.weights import MAX_BITS, Undecided, Weight
from symneuron.terms.clock import check_time

# A function on a window of the line: (cut, its value from there to the next cut), the first cut being the window's.
# The values are polynomials or, for a statement, 0 and 1. Where the window ends is passed along as `end`.
Pieces = list[tuple[Cut, Any]]

MAX_DEGREE = 64
_FEW_CORNERS = 4
ZERO, X = fmpq_poly(), fmpq_poly([0, 1])
_cut = itemgetter(0)


def ends(f: Pieces, end: Cut) -> list[Cut]:
    return [end] if len(f) == 1 else [*map(_cut, islice(f, 1, None)), end]


def joined(pieces: Iterable[tuple[Cut, Any]]) -> Pieces:
    """Without the cuts at which nothing changes."""
    found: Pieces = []
    for count, piece in enumerate(pieces):
        if not count or piece[1] != found[-1][1]:
            found.append(piece)
        if count & 255 == 255:
            check_time()
    return found


def aligned(f: Pieces, g: Pieces) -> Iterator[tuple[Cut, Any, Any]]:
    """Each cut of either function, with both values from there on."""
    rest_of_f, rest_of_g, last = iter(f), iter(g), (END, None)
    (in_f, next_p), (in_g, next_q) = next(rest_of_f), next(rest_of_g)
    p, q = next_p, next_q
    while in_f is not END or in_g is not END:
        together = in_f == in_g
        f_first = not together and in_f < in_g
        if together or f_first:
            cut, p = in_f, next_p
            in_f, next_p = next(rest_of_f, last)
        if not f_first:
            cut, q = in_g, next_q
            in_g, next_q = next(rest_of_g, last)
        yield cut, p, q


def in_pairs(functions: list[Pieces], combine: Callable[[Any, Any], Any]) -> Pieces:
    """Combines values in a balanced tree, which costs n log n where one after another costs n²."""
    return balanced(functions, lambda f, g: joined((cut, combine(p, q)) for cut, p, q in aligned(f, g)))


def balanced(functions: list[Pieces], combine: Callable[[Pieces, Pieces], Pieces]) -> Pieces:
    queue = deque(functions)
    while len(queue) > 1:
        check_time()
        queue.append(combine(queue.popleft(), queue.popleft()))
    return queue[0]


def within(f: Pieces, left: Cut, right: Cut) -> Pieces:
    """The function on a smaller window."""
    first = bisect_right(f, left, 1, key=_cut)
    return [(left, f[first - 1][1]), *f[first : bisect_left(f, right, first, key=_cut)]]


def total(start: Cut, constant: Weight, terms: list[tuple[Weight, Pieces]], room: int) -> Pieces:
    """A weighted sum. It adds up the changes at each cut, so that many functions of few pieces cost their size."""
    if len(terms) == 1:
        ((weight, f),) = terms
        f = f if weight == 1 else [(cut, p * weight) for cut, p in f]
        return [(cut, p + constant) for cut, p in f] if constant else f
    if len(terms) == 2 and terms[0][0] == -terms[1][0]:  # the sides of a comparison, which mostly agree
        (weight, f), (_, g) = terms
        gap = joined((cut, ZERO if p == q else p - q) for cut, p, q in aligned(f, g))
        return total(start, constant, [(weight, gap)], room)
    value = ZERO + constant
    changes: Pieces = []
    for weight, f in terms:
        before = f[0][1]
        value += before * weight
        for cut, p in f[1:]:
            changes.append((cut, (p - before) * weight))
            before = p
        check_time()
        if len(changes) > room:
            raise Undecided
    return joined(_accumulated(start, value, changes)) if changes else [(start, value)]


def _accumulated(start: Cut, value: fmpq_poly, changes: Pieces) -> Iterator[tuple[Cut, fmpq_poly]]:
    for cut, change in sorted(changes, key=_cut):
        if cut != start:
            yield start, value
            start = cut
        value += change
    yield start, value


def broken_line(kinks: list[tuple[Weight, bool, Weight, Weight]]) -> Pieces:
    """The sum of w·relu(a x + b), or of w·|a x + b| if `absolute`, over (w, absolute, a, b), on the whole line."""
    slope: Weight = 0
    height: Weight = 0
    bends = []
    for weight, absolute, a, b in kinks:
        if not a:
            height += weight * (abs(b) if absolute else max(b, 0))
            continue
        rises = a.numerator > 0
        if absolute or not rises:  # then it is not 0 left of its root, but -|a| (x - root)
            outer = -weight if rises else weight
            slope, height = slope + outer * a, height + outer * b
        if weight:
            root = fmpq(-b, a) if type(a) is type(b) is int else -b / a
            bend = weight * a if rises else -weight * a
            bends.append((rank(root), root, 2 * bend if absolute else bend))
    bends.sort()
    found: Pieces = [(START, fmpq_poly([height, slope]))]
    for count, (place, root, bend) in enumerate(bends):
        slope, height = slope + bend, height - root * bend
        cut, line = (place, root, AFTER), fmpq_poly([height, slope])
        if cut == found[-1][0]:
            found.pop()
        if line != found[-1][1]:
            found.append((cut, line))
        if count & 255 == 255:
            check_time()
    return found


def composed(g: Pieces, f: Pieces, end: Cut, room: int) -> Pieces:
    """g(f(x)), for a `broken_line` g. As g is continuous, either of its formulas is right at a corner."""
    lines = [line for _, line in g]
    corners = [cut[1] for cut, _ in g[1:]]
    count, is_wide = len(corners), len(corners) > _FEW_CORNERS
    found: Pieces = []
    for (left, p), right in zip(f, ends(f, end), strict=True):
        if p is X:
            found += within(g, left, right)
        elif p.degree() == 1:
            a, b = p[1], p[0]
            rises = a.p > 0
            first = bisect_left(corners, p(left[1])) if is_wide and type(left[1]) is fmpq else 0 if rises else count
            line = lines[first]
            for k in range(first, count) if rises else range(first - 1, -1, -1):
                x = (corners[k] - b) / a
                cut = (place := rank(x), x, AFTER)
                if cut >= right:
                    break
                if place > left[0] or (place, x, BEFORE) > left:
                    found.append((left, line(p)))
                    left = cut
                line = lines[k + rises]
            found.append((left, line(p)))
        else:
            above = [[(cut, sign > 0) for cut, sign in signs(p - corner, left, right)] for corner in corners]
            found += [(cut, lines[k](p)) for cut, k in in_pairs(above or [[(left, 0)]], int.__add__)]
        check_time()
        if len(found) > room:
            raise Undecided
    return joined(found)


def compared(f: Pieces, comparison: int, end: Cut) -> Pieces:
    """Where f stands in this relation to 0."""
    truth = TRUTH[comparison]
    stretches = (signs(p, left, right) for (left, p), right in zip(f, ends(f, end), strict=True))
    return joined((cut, truth[sign]) for each in stretches for cut, sign in each)


def extreme(f: Pieces, g: Pieces, direction: int, end: Cut) -> Pieces:
    both = [(cut, (p, q)) for cut, p, q in aligned(f, g)]
    return joined(
        (cut, p if sign == direction else q)
        for (left, (p, q)), right in zip(both, ends(both, end), strict=True)
        for cut, sign in signs(p - q, left, right)
    )


def by_cases(values: list[Pieces], conditions: list[Pieces], end: Cut) -> tuple[Pieces, Pieces]:
    """The value of the first branch whose condition holds, or else 0; and where some condition holds.

    Moves to the right with a heap of the branches whose condition holds, the first branch on top.
    """
    waiting = [
        (left, branch, right)
        for branch, condition in enumerate(conditions)
        for (left, holds), right in zip(condition, ends(condition, end), strict=True)
        if holds
    ]
    waiting.sort(key=_cut, reverse=True)
    active: list[tuple[int, Cut]] = []
    found: Pieces = []
    covered: Pieces = []
    here = values[0][0][0]
    while here < end:
        while waiting and waiting[-1][0] <= here:
            heappush(active, waiting.pop()[1:])
        while active and active[0][1] <= here:
            heappop(active)
        stop = waiting[-1][0] if waiting else end
        covered.append((here, int(bool(active))))
        if active:
            stop = min(stop, active[0][1])
            found += within(values[active[0][0]], here, stop)
        else:
            found.append((here, ZERO))
        here = stop
    return joined(found), joined(covered)


def _bits(p: fmpq_poly) -> int:
    return int(p.numer().height_bits() + p.denom().bit_length())


def times(p: fmpq_poly, q: fmpq_poly) -> fmpq_poly:
    if p.degree() + q.degree() > MAX_DEGREE or _bits(p) + _bits(q) > MAX_BITS:
        raise Undecided
    return p * q


def power(p: fmpq_poly, exponent: fmpq_poly) -> fmpq_poly:
    n = exponent[0]
    if exponent.degree() > 0 or n.q != 1 or n < 0 or n * p.degree() > MAX_DEGREE or n * _bits(p) > MAX_BITS:
        raise Undecided
    return p ** int(n.p) if n else ZERO + 1
