"""The oracle's numbers: exact fractions for as long as possible, and mpmath's intervals after that."""

import math
from fractions import Fraction

from mpmath import iv, mp

_LONGEST_POWER = 8000  # bits


class Undefined(Exception):
    """There is certainly no value."""


class Unsure(Exception):
    """The oracle cannot tell."""


class Real:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = Fraction(value) if isinstance(value, int) else value

    @property
    def exact(self):
        return type(self.value) is Fraction

    @property
    def interval(self):
        return iv.mpf(self.value.numerator) / self.value.denominator if self.exact else self.value

    @property
    def ends(self):
        return [mp.make_mpf(end) for end in self.interval._mpi_]

    @property
    def size(self):
        """An upper bound of the absolute value."""
        return max(map(abs, self.ends))

    def __add__(self, other):
        if not isinstance(other, Real):
            return NotImplemented
        return Real(self.value + other.value if self.exact and other.exact else self.interval + other.interval)

    def __mul__(self, other):
        if not isinstance(other, Real):
            return NotImplemented
        if self.exact and other.exact:
            return Real(self.value * other.value)
        return ZERO if self.equals(0) or other.equals(0) else Real(self.interval * other.interval)

    def __neg__(self):
        return Real(-self.value)

    def __abs__(self):
        return Real(abs(self.value))

    def __sub__(self, other):
        return self + -other

    def __truediv__(self, other):
        if not other.sign():
            raise Undefined
        return self * Real(1 / other.value)

    def __pow__(self, exponent):
        if exponent.exact and exponent.value.denominator == 1 and abs(whole := int(exponent.value)) < 1000:
            if whole < 0:
                return ONE / self**-exponent
            short = self.exact and whole * max(map(int.bit_length, self.value.as_integer_ratio())) < _LONGEST_POWER
            return Real(self.value**whole if short else self.interval**whole) if whole else ONE
        if not self.sign():
            if exponent.sign() < 0:
                raise Undefined
            return ZERO if exponent.sign() else ONE
        if self.sign() < 0:
            return Real(-1 if exponent.whole() % 2 else 1) * abs(self) ** exponent
        if self.exact and exponent.exact and exponent.value.denominator == 2:
            root = Fraction(*map(math.isqrt, self.value.as_integer_ratio()))
            if root**2 == self.value:
                return Real(root) ** (exponent + exponent)
        return exp(exponent * ln(self))

    def __repr__(self):
        return str(self.value)

    def equals(self, number):
        return self.exact and self.value == number

    def sign(self):
        if self.exact:
            return (self.value.numerator > 0) - (self.value.numerator < 0)
        low, high = self.ends
        if low <= 0 <= high:
            raise Unsure
        return 1 if low > 0 else -1

    def floor(self):
        if self.exact:
            return math.floor(self.value)
        if self.size > 2**200 or int(mp.floor(self.ends[0], prec=0)) != int(mp.floor(self.ends[1], prec=0)):
            raise Unsure
        return int(mp.floor(self.ends[0], prec=0))

    def whole(self):
        """The value, which must be an integer."""
        if (self - Real(self.floor())).sign():
            raise Undefined
        return self.floor()

    def widened(self, radius):
        return Real(self.interval + iv.mpf([-radius, radius])) if radius else self


ZERO, ONE, HALF = Real(0), Real(1), Real(Fraction(1, 2))


def _elementary(function, at_zero):
    def extended(a):
        if a.equals(0):
            return at_zero
        if a.size > 2**200:
            raise Unsure
        return Real(function(a.interval))

    return extended


def _increasing(function):
    def enclosure(interval):
        with mp.workprec(iv.prec + 20):
            return iv.mpf([function(end) for end in Real(interval).ends]) + iv.mpf([-1, 1]) / 2**iv.prec

    return _elementary(enclosure, ZERO)


exp, sin, cos = _elementary(iv.exp, ONE), _elementary(iv.sin, ZERO), _elementary(iv.cos, ONE)
erf, atan = _increasing(mp.erf), _increasing(mp.atan)


def ln(a):
    if a.sign() <= 0:
        raise Undefined
    return ZERO if a.equals(1) else Real(iv.log(a.interval))


def sigmoid(a):
    return ONE / (ONE + exp(-a))


def maximum(a, b):
    try:
        return a if (a - b).sign() >= 0 else b
    except Unsure:
        return (a + b + abs(a - b)) * HALF


def minimum(a, b):
    return -maximum(-a, -b)


def factorial(a):
    if a.whole() < 0:
        raise Undefined
    if a.whole() > 1000:
        raise Unsure
    return Real(math.factorial(a.whole()))


def binom(a, b):
    if a.whole() >= 0 and not 0 <= b.whole() <= a.whole():
        return ZERO
    return factorial(a) / (factorial(b) * factorial(a - b))
