"""The ordered field in which terms are evaluated: rationals, balls, first-order expansions and rays.

Every value stands for real numbers that are certainly defined. Domains are checked before Arb is called, so a NaN or
infinite ball only says that nothing is known of the number.
"""

from __future__ import annotations

import math
from typing import TypeAlias

from flint import arb, fmpq

from symneuron.refute.failures import Imprecise, Undecided, Undefined

EXACT_BITS = 8192  # longer rationals become balls: FLINT cannot be interrupted, and squaring doubles the length
ZERO, ONE, TWO, HALF = fmpq(0), fmpq(1), fmpq(2), fmpq(1, 2)


class Step:
    """A positive infinitesimal ε, infinitely smaller than those of lower levels."""

    __slots__ = ("kinked", "level")

    def __init__(self, level: int) -> None:
        self.level = level
        self.kinked = False  # whether anything has depended on ε being positive


class Dual:
    """value + slope·ε + o(ε). Both parts may be expansions in the steps of lower levels.

    A zero slope does not make it a constant, because of the remainder.
    """

    __slots__ = ("slope", "step", "value")

    def __init__(self, step: Step, value: Value, slope: Value) -> None:
        self.step, self.value, self.slope = step, value, slope

    def __neg__(self) -> Dual:
        return Dual(self.step, -self.value, -self.slope)


class Parameter:
    """Any natural number, or else any real number that is not negative."""

    __slots__ = ("whole",)

    def __init__(self, whole: bool) -> None:
        self.whole = whole


class Ray:
    """start + Σ slope·t, for all values of the parameters t at once: the unbounded part of a quantifier."""

    __slots__ = ("slopes", "start")

    def __init__(self, start: fmpq, slopes: dict[Parameter, fmpq]) -> None:
        self.start, self.slopes = start, slopes

    def __neg__(self) -> Ray:
        return self.scaled(-ONE)

    def scaled(self, factor: fmpq) -> Ray:
        return Ray(self.start * factor, {t: slope * factor for t, slope in self.slopes.items()})

    def plus(self, other: Ray | fmpq) -> Ray | fmpq:
        if isinstance(other, fmpq):
            return Ray(self.start + other, self.slopes)
        sums = {t: self.slopes.get(t, ZERO) + other.slopes.get(t, ZERO) for t in self.slopes | other.slopes}
        slopes = {t: slope for t, slope in sums.items() if slope}
        return Ray(self.start + other.start, slopes) if slopes else self.start + other.start


Real: TypeAlias = fmpq | arb
Value: TypeAlias = fmpq | arb | Dual | Ray
Truth: TypeAlias = bool | None  # None: certainly defined, but not known to be true or false

# A set of possible signs is a mask of these.
NEGATIVE, NULL, POSITIVE = 1, 2, 4
ANY_SIGN = NEGATIVE | NULL | POSITIVE


def any_real() -> arb:
    """A new ball each time, for one ball object always stands for one number."""
    return arb(0, math.inf)


def ball(a: fmpq | arb | Ray) -> arb:
    return a if isinstance(a, arb) else arb(a) if isinstance(a, fmpq) else any_real()


def standard_part(a: Value) -> Real:
    while isinstance(a, Dual):
        a = a.value
    return any_real() if isinstance(a, Ray) else a


def is_zero(a: Value) -> bool:
    return not a if isinstance(a, fmpq) else isinstance(a, arb) and a.is_zero()


def _level(a: Value) -> int:
    return a.step.level if isinstance(a, Dual) else 0


def add(a: Value, b: Value) -> Value:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        exact = a + b
        return exact if exact.height_bits() <= EXACT_BITS else arb(exact)
    if isinstance(b, Dual) and b.step.level > _level(a):
        return Dual(b.step, add(a, b.value), b.slope)
    if isinstance(a, Dual):
        if isinstance(b, Dual) and b.step is a.step:
            return Dual(a.step, add(a.value, b.value), add(a.slope, b.slope))
        return Dual(a.step, add(a.value, b), a.slope)
    assert not isinstance(b, Dual)
    if isinstance(a, Ray):
        return any_real() if isinstance(b, arb) else a.plus(b)
    if isinstance(b, Ray):
        return add(b, a)
    return b if not a else a if not b else a + b


def subtract(a: Value, b: Value) -> Value:
    return ZERO if a is b else add(a, -b)


def multiply(a: Value, b: Value) -> Value:
    if isinstance(a, fmpq):
        if isinstance(b, fmpq):
            exact = a * b
            return exact if exact.height_bits() <= EXACT_BITS else arb(exact)
        if not a:
            return a
        if isinstance(b, Ray):
            return b.scaled(a)
    elif isinstance(b, fmpq):
        return multiply(b, a)
    if isinstance(b, Dual) and b.step.level > _level(a):
        return Dual(b.step, multiply(a, b.value), multiply(a, b.slope))
    if isinstance(a, Dual):
        if isinstance(b, Dual) and b.step is a.step:
            slope = add(multiply(a.slope, b.value), multiply(a.value, b.slope))
            return Dual(a.step, multiply(a.value, b.value), slope)
        return Dual(a.step, multiply(a.value, b), multiply(a.slope, b))
    assert not isinstance(b, Dual)
    return any_real() if isinstance(a, Ray) or isinstance(b, Ray) else a * b


def total(*terms: Value) -> Value:
    result: Value = ZERO
    for term in terms:
        result = add(result, term)
    return result


def product(*factors: Value) -> Value:
    result: Value = ONE
    for factor in factors:
        result = multiply(result, factor)
    return result


def reciprocal(a: Value) -> Value:
    if isinstance(a, Dual):
        if is_zero(a.value):
            raise Undecided("a pole has no expansion")
        inverse = reciprocal(a.value)
        return Dual(a.step, inverse, -multiply(a.slope, multiply(inverse, inverse)))
    if is_zero(a):
        raise Undefined("division by zero")
    if isinstance(a, fmpq):
        return ONE / a
    if signs(a) & NULL:
        raise Imprecise("a divisor may be zero")
    return 1 / ball(a)


def divide(a: Value, b: Value) -> Value:
    inverse = reciprocal(b)
    return ONE if a is b else multiply(a, inverse)


def signs(a: Value) -> int:
    """The signs that the value may have."""
    if isinstance(a, fmpq):
        return NULL if not a else POSITIVE if a.p > 0 else NEGATIVE
    if isinstance(a, arb):
        if a > 0:
            return POSITIVE
        if a < 0:
            return NEGATIVE
        return NULL | (0 if a <= 0 else POSITIVE) | (0 if a >= 0 else NEGATIVE)
    if isinstance(a, Ray):
        found = signs(a.start)
        for slope in a.slopes.values():
            found |= signs(slope)
        return ANY_SIGN if found & NEGATIVE and found & POSITIVE else found
    found = signs(a.value)
    if not found & NULL:
        return found
    a.step.kinked = True
    leading = signs(a.slope)
    return ANY_SIGN if leading & NULL else found & ~NULL | leading


def has_sign(a: Value, wanted: int) -> Truth:
    found = signs(a)
    return False if not found & wanted else None if found & ~wanted else True


def certain(truth: Truth, question: str) -> bool:
    if truth is None:
        raise Imprecise(f"cannot tell whether {question}")
    return truth


def is_integer(a: Value) -> Truth:
    if isinstance(a, fmpq):
        return a.q == 1
    if isinstance(a, arb):
        return a.is_integer() or (False if a.is_finite() and not a.contains_integer() else None)
    if isinstance(a, Ray):
        return a.start.q == 1 if all(t.whole and slope.q == 1 for t, slope in a.slopes.items()) else None
    if is_integer(a.value) is False:
        return False
    a.step.kinked = True
    return None if signs(a.slope) & NULL else False


def integer(a: Value, role: str) -> int:
    """The value of a subscript, a bound or a size."""
    if isinstance(a, fmpq) and a.q == 1:
        return int(a.p)
    if is_integer(a) is False:
        raise Undefined(f"{role} is not an integer")
    if isinstance(a, arb) and a.is_integer() and abs(a) < 1 << 64:
        return int(a.fmpz())
    raise Undecided(f"{role} is not known exactly")
