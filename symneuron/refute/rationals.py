"""Short rationals near a value: what the search steers by, and what it reports."""

from collections.abc import Iterator
from typing import Any

from flint import arb, fmpq

from symneuron.refute.arithmetic import HALF, ZERO, Dual, standard_part

_WIDEST_EXPONENT = 2000


def estimate(value: Any) -> fmpq | None:
    """A rational near the outcome of an evaluation, if that is a number of a size to compute with."""
    if isinstance(value, Dual):
        value = standard_part(value)
    if isinstance(value, fmpq):
        return value
    if not isinstance(value, arb) or not value.is_finite():
        return None
    mantissa, exponent = value.mid().man_exp()
    size = exponent + mantissa.bit_length()
    if size > _WIDEST_EXPONENT:
        return None
    return ZERO if size < -_WIDEST_EXPONENT or value.contains(0) else mantissa * fmpq(2) ** int(exponent)


def convergents(x: fmpq) -> Iterator[fmpq]:
    """Ever better approximations, each the best for its denominator, ending with x."""
    rest, below = int(x.p), int(x.q)
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while below:
        whole, rest, below = rest // below, below, rest % below
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        yield fmpq(p, q)


def rounded(x: fmpq, scale: fmpq, bits: int = 24) -> fmpq:
    """x if it is short; else a dyadic whose error is about 2^-bits of `scale`."""
    if x.height_bits() <= 40 or not scale:
        return x
    unit = fmpq(2) ** (scale.p.bit_length() - scale.q.bit_length() - bits)
    return (x / unit + HALF).floor() * unit


def complexity(x: fmpq) -> int:
    """Orders numbers by how plain they look: 0, 1, -1, 2, -2, 3, -3, 1/2, 4, ..."""
    p, q = int(x.p), int(x.q)
    return 2 * abs(p) - (p > 0) + (2 * q + 2 if q > 1 else 0)
