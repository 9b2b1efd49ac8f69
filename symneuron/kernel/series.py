"""Asymptotic expansions as X → ∞, in the scales exp(a X² + b X) X^c (ln X)^d, with a bound on what is left out."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cmp_to_key
from typing import NamedTuple

from flint import fmpq

from symneuron.kernel import polynomial as poly
from symneuron.kernel import powers
from symneuron.kernel.context import Context
from symneuron.kernel.derivative import slope
from symneuron.kernel.polynomial import Poly
from symneuron.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO_SIGN
from symneuron.kernel.step import Refused, Undetermined
from symneuron.terms import Term, number, op
from symneuron.terms.build import ONE, TWO, ZERO, node
from symneuron.terms.clock import check_time
from symneuron.terms.walk import substitute

Scale = tuple[Term, ...]  # (a, b, c, d), each in normal form
CONSTANT: Scale = (ZERO, ZERO, ZERO, ZERO)
LINEAR: Scale = (ZERO, ZERO, ONE, ZERO)
_LOGARITHMS: list[Scale] = [(ZERO, ZERO, TWO, ZERO), LINEAR, (ZERO, ZERO, ZERO, ONE)]  # of the first three scales


class Imprecise(Refused):
    """The terms that were kept have cancelled."""


class Outside(Refused):
    """The expression is undefined all along this side of the point."""


class Series(NamedTuple):
    terms: tuple[tuple[Scale, Poly], ...]  # largest first; a coefficient may vanish for some parameters
    error: Scale | None = None  # the rest is O(error), and smaller than every term


class Expansions:
    """Arithmetic on series of at most `length` terms."""

    def __init__(self, context: Context, length: int) -> None:
        self.context, self.length = context, length

    def sign(self, p: Poly) -> int:
        s = self.context.sign(p)
        if s.bit_count() == 1:
            return {NEGATIVE: -1, ZERO_SIGN: 0, POSITIVE: 1}[s]
        raise Undetermined(node(op.GT if s & NONZERO == NONZERO else op.EQ, self.context.term(p), ZERO))

    def compare(self, s: Scale, t: Scale) -> int:
        for a, b in zip(s, t, strict=True):
            if a is not b and (sign := self.sign(self.context.normal(a - b))):
                return sign
        return 0

    def scale(self, parts: Iterable[Term]) -> Scale:
        return tuple(self.context.term(self.context.normal(part)) for part in parts)

    def collect(self, terms: Iterable[tuple[Scale, Poly]], errors: Iterable[Scale | None] = ()) -> Series:
        check_time()
        size = cmp_to_key(self.compare)
        merged: list[tuple[Scale, Poly]] = []
        for scale, c in sorted(terms, key=lambda term: size(term[0]), reverse=True):
            if merged and not self.compare(merged[-1][0], scale):
                c = poly.total((c, merged.pop()[1]))
            if not self.context.atoms.is_zero(c):
                merged.append((scale, c))
        left_out = [e for e in errors if e] + [scale for scale, _ in merged[self.length :][:1]]
        error = max(left_out, key=size, default=None)
        return Series(tuple(t for t in merged if error is None or self.compare(t[0], error) > 0), error)

    def constant(self, c: Poly) -> Series:
        return self.collect([(CONSTANT, c)])

    def add(self, *parts: Series) -> Series:
        return self.collect((t for s in parts for t in s.terms), (s.error for s in parts))

    def size(self, s: Series) -> Scale | None:
        return s.terms[0][0] if s.terms else s.error

    def multiply(self, s: Series, t: Series) -> Series:
        def both(a: Scale, b: Scale) -> Scale:
            return self.scale(u + v for u, v in zip(a, b, strict=True))

        terms = [(both(a, b), poly.times(c, d)) for a, c in s.terms for b, d in t.terms]
        return self.collect(
            terms, (both(a, b) for a, b in ((s.error, self.size(t)), (t.error, self.size(s))) if a and b)
        )

    def negate(self, s: Series) -> Series:
        return Series(tuple((scale, poly.scale(c, -1)) for scale, c in s.terms), s.error)

    def leading(self, s: Series) -> tuple[int, Series]:
        """The eventual sign, and the series from its first term that does not vanish."""
        for k, (_, c) in enumerate(s.terms):
            if sign := self.sign(c):
                return sign, Series(s.terms[k:], s.error)
        if s.error:
            raise Imprecise("the leading terms cancel")
        return 0, Series(())

    def growth(self, s: Series) -> int:
        """1 or -1 if the series tends to that infinity; 0 if none of its terms does."""
        return self.leading(Series(tuple(t for t in s.terms if self.compare(t[0], CONSTANT) > 0)))[0]

    def parts(self, s: Series) -> tuple[list[tuple[Scale, Poly]], Poly, Series]:
        """The terms that grow, the constant, and a rest that tends to 0."""
        if s.error and self.compare(s.error, CONSTANT) >= 0:
            raise Imprecise("the constant term is not known")
        order = [(self.compare(t[0], CONSTANT), t) for t in s.terms]
        small = Series(tuple(t for k, t in order if k < 0), s.error)
        return [t for k, t in order if k > 0], poly.total(t[1] for k, t in order if k == 0), small

    def taylor(self, f: Term, u: Term, at: Poly, small: Series) -> Series:
        """f(at + small), for an f(u) that is smooth at that point."""
        total, power = Series(()), self.constant(poly.ONE)
        for k in range(self.length):
            value = self.context.normal(substitute(f, {u: self.context.term(at)}))
            total = self.add(total, self.multiply(power, self.constant(poly.scale(value, fmpq(1, math.factorial(k))))))
            f, power = slope(f, u), self.multiply(power, small)
        return self.add(total, Series((), self.size(power)))

    def _relative(self, s: Series) -> tuple[Scale, Poly, Series]:
        """(scale, c, h) with s = c scale (1 + h), for a series whose first term does not vanish."""
        scale, c = s.terms[0]
        inverse = Series(((self.scale(-part for part in scale), powers.power(self.context, c, -1)),))
        return scale, c, self.multiply(Series(s.terms[1:], s.error), inverse)

    def power(self, s: Series, exponent: Term) -> Series:
        context = self.context
        e = context.normal(exponent)
        value = poly.as_constant(e)
        if value is not None and value.denominator == 1 and 0 <= value <= 16:
            result = self.constant(poly.ONE)
            for _ in range(int(value)):
                result = self.multiply(result, s)
            return result
        sign, s = self.leading(s)
        if not sign and self.sign(e) >= 0:
            return self.constant({} if self.sign(e) else poly.ONE)
        if sign <= 0 and not (sign and context.is_integer(e)):
            raise (Refused if value is None else Outside)("a power is undefined near the point")
        scale, c, h = self._relative(s)
        u = context.unused(exponent)
        first = Series(((self.scale(part * exponent for part in scale), powers.symbolic_power(context, c, e)),))
        return self.multiply(first, self.taylor(u**exponent, u, poly.ONE, h))

    def log(self, s: Series) -> Series:
        sign, s = self.leading(s)
        if sign <= 0:
            raise Outside("a logarithm is undefined near the point")
        scale, c, h = self._relative(s)
        if scale[3] is not ZERO:
            raise Refused("the logarithm of a logarithm is out of reach")
        growing = zip(_LOGARITHMS, map(self.context.normal, scale), strict=False)
        u = self.context.unused()
        rest = self.taylor(node(op.LOG, u), u, poly.ONE, h)
        return self.add(self.collect([*growing, (CONSTANT, powers.log(self.context, c))]), rest)

    def exp(self, s: Series) -> Series:
        large = [scale for scale, _ in s.terms if self.compare(scale, CONSTANT) > 0]
        known = all(scale in _LOGARITHMS for scale in large) and not (s.error and self.compare(s.error, CONSTANT) >= 0)
        if not known and self.growth(s) < 0 and self.compare((*self.leading(s)[1].terms[0][0][:3], ZERO), CONSTANT) > 0:
            return Series((), self.scale((ZERO, ZERO, number(-4 * self.length), ZERO)))  # below every power of X
        growing, c, small = self.parts(s)
        if not known:
            raise Refused("this exponential grows too fast, or too slowly, to compare")
        rates = dict(growing)
        scale = (*(self.context.term(rates.get(each, {})) for each in _LOGARITHMS), ZERO)
        u = self.context.unused()
        return self.multiply(
            Series(((scale, powers.exp(self.context, c)),)), self.taylor(node(op.EXP, u), u, {}, small)
        )
