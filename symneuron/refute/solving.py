"""Rational solutions of equations that are known only through their values. All of these are guesses, to be checked."""

from collections.abc import Callable, Iterator, Sequence

from flint import fmpq, fmpq_mat

from symneuron.refute.arithmetic import ONE, ZERO
from symneuron.refute.point import Cell

Changes = dict[Cell, fmpq]
Gap = Callable[[Changes], fmpq | None]  # left side minus right side, after these changes to the point


def along(start: Changes, direction: Changes, t: fmpq) -> Changes:
    return {cell: value + t * direction.get(cell, ZERO) for cell, value in start.items()}


def roots_on_line(gap: Gap, start: Changes, direction: Changes) -> Iterator[Changes]:
    """The rational roots, supposing that the gap is at most quadratic along the line."""
    c, g1, g2 = [gap(along(start, direction, fmpq(t))) for t in range(3)]
    if c is None or g1 is None or g2 is None:
        return
    a = (g2 - 2 * g1 + c) / 2
    b = g1 - c - a
    discriminant = b * b - 4 * a * c
    if a and discriminant >= 0 and discriminant.p.is_square() and discriminant.q.is_square():
        root = fmpq(discriminant.p.isqrt(), discriminant.q.isqrt())
        yield from (along(start, direction, (sign * root - b) / (2 * a)) for sign in (1, -1))
    elif b and not a:
        yield along(start, direction, -c / b)


def roots_on_chords(gap: Gap, here: Changes) -> Iterator[Changes]:
    """A quadric's line through one rational point meets it again in another: (1, 0) on the circle gives (3/5, 4/5)."""
    origin = dict.fromkeys(here, ZERO)
    cells = list(here)
    for start in (origin, origin | {cells[0]: ONE}):
        for cell in (cells[-1], cells[0]):
            for base in reversed(list(roots_on_line(gap, start, {cell: ONE}))):
                for root in roots_on_line(gap, base, {c: here[c] - base[c] for c in cells}):
                    if root != base:
                        yield root


def root_of_system(gaps: Sequence[Gap], here: Changes) -> Changes | None:
    """A common root, supposing that all the gaps are affine in these cells."""
    rows = []
    for gap in gaps:
        value = gap({})
        moved = [gap({cell: x + 1}) for cell, x in here.items()]
        slopes = [g - value for g in moved if g is not None and value is not None]
        if value is None or len(slopes) < len(here) or any(g.height_bits() > 512 for g in (value, *slopes)):
            return None
        rows.append([*slopes, -value])
    reduced, rank = fmpq_mat(rows).rref()
    cells, root = list(here), {}
    for row in reduced.tolist()[:rank]:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == len(cells):
            return None
        root[cells[pivot]] = here[cells[pivot]] + row[-1]
    return root
