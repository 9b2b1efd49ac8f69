"""Sets of signs, as bit masks, and their arithmetic."""

from flint import fmpq

from symneuron.kernel.polynomial import Exponent
from symneuron.terms import op

NEGATIVE, ZERO_SIGN, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7

# The signs of a - b with which each comparison of a and b holds.
SIGNS = {op.LT: NEGATIVE, op.EQ: ZERO_SIGN, op.GT: POSITIVE, op.LE: NONPOSITIVE, op.NE: NONZERO, op.GE: NONNEGATIVE}
COMPARISON = {signs: comparison for comparison, signs in SIGNS.items()}


def of_number(c: fmpq | int) -> int:
    return POSITIVE if c > 0 else NEGATIVE if c < 0 else ZERO_SIGN


def within(s: int, allowed: int) -> bool:
    return not s & ~allowed


def negated(s: int) -> int:
    return s & ZERO_SIGN | (s & NEGATIVE) << 2 | (s & POSITIVE) >> 2


def of_product(s: int, t: int) -> int:
    return (t if s & POSITIVE else 0) | (negated(t) if s & NEGATIVE else 0) | s & ZERO_SIGN


def of_sum(s: int, t: int) -> int:
    if s & negated(t) & NONZERO:
        return ANY
    return (s | t) & NONZERO | s & t & ZERO_SIGN


def of_power(s: int, e: Exponent) -> int:
    """The signs of u^e where it is defined."""
    if not e:
        return POSITIVE
    if e < 0:
        s &= NONZERO
    if not isinstance(e, int):
        return s & NONNEGATIVE
    return s if e % 2 else (s | negated(s)) & NONNEGATIVE
