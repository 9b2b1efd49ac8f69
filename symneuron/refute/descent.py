"""Minimising, along a line, a function that is known only through rational estimates of its values."""

from collections.abc import Callable, Sequence
from itertools import islice

from flint import fmpq

from symneuron.refute.rationals import convergents, rounded

Height = Callable[[fmpq], fmpq | None]  # None outside the domain
_Sample = tuple[fmpq, fmpq]  # height first, so that the least sample is the lowest
_GOLDEN = fmpq(3, 8)
_MOST_STEPS = 60


def _vertex(samples: Sequence[_Sample]) -> fmpq | None:
    """Where the parabola through three samples is lowest."""
    (fa, a), (fb, b), (fc, c) = samples
    slope = (fb - fa) / (b - a)
    curvature = ((fc - fa) / (c - a) - slope) / (c - b)
    return (a + b - slope / curvature) / 2 if curvature > 0 else None


def _refine(height: Height, bracket: Sequence[_Sample]) -> _Sample:
    """Brent's method, but it stops once the height has settled above zero: only a height near zero needs digits."""
    low, high = bracket[0][1], bracket[2][1]
    best = sorted(bracket)
    settled, t = 0, None
    for _ in range(_MOST_STEPS):
        lowest, x = best[0]
        stalled = t is not None and all(t != sample[1] for sample in best)  # the same parabola would come again
        t = None if stalled else _vertex(best)
        if t == x:
            break
        if t is None or not low < t < high:
            t = x + _GOLDEN * ((high if high - x > x - low else low) - x)
        t = rounded(t, t - x)
        if any(t == sample[1] for sample in best):
            break
        value = height(t)
        if value is not None and value < lowest:
            low, high = (x, high) if t > x else (low, x)
        else:
            low, high = (low, t) if t > x else (t, high)
        if value is not None:
            best = sorted([*best, (value, t)])[:3]
            settled = settled + 1 if 1000 * abs(value - lowest) <= abs(lowest) else 0
        if settled == 3 or not best[0][0]:
            break
    return best[0]


def minimise(height: Height, grid: Sequence[fmpq]) -> _Sample | None:
    """The lowest height found, and its place. The deepest dips of the grid are followed down."""
    samples = [(value, t) for t in sorted(grid) if (value := height(t)) is not None]
    samples = [sample for k, sample in enumerate(samples) if k == 0 or sample[1] != samples[k - 1][1]]
    triples = zip(samples, samples[1:], samples[2:], strict=False)
    dips = [(a, b, c) for a, b, c in triples if b[0] <= a[0] and b[0] <= c[0] and a[0] + c[0] > 2 * b[0]]
    for dip in sorted(dips, key=lambda dip: dip[1][0])[:3]:
        value, t = _refine(height, dip)
        samples.append((value, t))
        if t.q > 100 and 1000 * value < dip[0][0] + dip[2][0]:  # a strict inequality may be tight at a short rational
            samples += [(lower, s) for s in islice(convergents(t), 8) if (lower := height(s)) is not None]
    return min(samples, default=None)
