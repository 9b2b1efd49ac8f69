"""Equality up to regrouping: a normal form that keeps brackets closed, so its size is that of the term's graph."""

import math
from collections.abc import Sequence

from flint import fmpq

from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import UNIT, Exponent, Monomial, Poly
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_ARITHMETIC = op.ADD | op.NEG | op.MUL | op.DIV | op.POW
_FUNCTIONS = op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.KINKS | op.APPLY
_OPAQUE = op.ALL & ~(_ARITHMETIC | _FUNCTIONS)
_SMALL = 4
_MOST_LAYERS = 5


def same(a: Term, b: Term, equations: Sequence[Term]) -> bool:
    """Whether a = b wherever both are defined, by the laws of a field applied locally and at most one equation."""
    forms = _Forms()
    gap = forms.gap(a, b)
    zeros = [forms.gap(*equation.args) for equation in equations] if gap else []
    for _ in range(_MOST_LAYERS):
        if not gap or any(_is_multiple(gap, zero) for zero in zeros):
            return True
        gap = forms.opened(gap, 2 * len(forms.of))
    return not gap


def _is_multiple(p: Poly, q: Poly) -> bool:
    """Whether p is q times one term. That term is a factor of p, so it is defined where p is."""
    if len(p) != len(q):
        return False
    return poly.content(poly.times(p, {poly.raised(poly.common(p), -1): UNIT}))[1] == poly.content(q)[1]


class _Forms:
    def __init__(self) -> None:
        self.of: dict[Term, Poly] = {}
        self._atoms: dict[object, int] = {}
        self._brackets: dict[int, Poly] = {}
        self._divisors: dict[int, set[int]] = {}  # of a bracket: the atoms by which its terms divide
        self._as_factor: dict[Term, tuple[fmpq, Monomial]] = {}

    def gap(self, a: Term, b: Term) -> Poly:
        of = self.of
        for count, t in enumerate(postorder(a, b, closed=_OPAQUE)):
            if not count & 255:
                check_time()
            of[t] = of.get(t) or self._node(t)
        return poly.minus(of[a], of[b])

    def _atom(self, key: object) -> int:
        return self._atoms.setdefault(key, len(self._atoms))

    def _node(self, t: Term) -> Poly:
        of, args, kind = self.of, t.args, t.op
        if kind == op.MUL:
            return self._product(args)
        if kind == op.ADD:
            return poly.total([of[arg] for arg in args])
        if kind == op.NUMBER:
            return poly.constant(t.value)
        if kind == op.NEG:
            return poly.scale(of[args[0]], -1)
        if kind == op.DIV and (quotient := self._power(args[1], -1)):
            return self._product(args[:1], *quotient)
        if kind == op.POW and (e := poly.as_constant(of[args[1]])) and e.denominator == 1:
            power = self._power(args[0], int(e))
            if power:
                return {power[1]: power[0]}
        key = t if kind & _OPAQUE else (kind, t.data, *[_key(of[arg]) for arg in args])
        return {((self._atom(key), 1),): UNIT}

    def _power(self, t: Term, e: int) -> tuple[fmpq, Monomial] | None:
        c, m = self._factor(self.of[t])
        return (poly.rational_power(c, e), poly.raised(m, e)) if c else None

    def _product(self, factors: Sequence[Term], c: fmpq = UNIT, m: Monomial = ()) -> Poly:
        sums = []
        for t in factors:
            p = self.of[t]
            if len(p) == 1:
                ((n, d),) = p.items()
                c, m = c if d is UNIT else c * poly.checked(d), poly.merge(m, n)
            else:
                sums.append(t)
        if len(sums) == 1 and not m:  # a number times a sum stays a sum
            return poly.scale(self.of[sums[0]], c)
        for t in sums:
            if t not in self._as_factor:
                self._as_factor[t] = self._factor(self.of[t])
            d, n = self._as_factor[t]
            c, m = c * d, poly.merge(m, n)
        return {} if not c else self._cancelled(m, c) if self._divisors else {m: c}

    def _cancelled(self, m: Monomial, c: fmpq) -> Poly:
        """Multiply into a bracket the factors that its terms divide by, as in (y/p - (1-y)/(1-p)) p (1-p)."""
        for atom, e in m:
            if e == 1 and atom in self._divisors:
                taken = tuple([(a, f) for a, f in m if a in self._divisors[atom] and f > 0])
                if taken:
                    d, n = self._factor(poly.times({taken: UNIT}, self._brackets[atom]))
                    rest = poly.merge(m, poly.raised(poly.merge(taken, ((atom, 1),)), -1))
                    return {poly.merge(rest, n): c * d} if d else {}
        return {m: c}

    def _factor(self, p: Poly) -> tuple[fmpq, Monomial]:
        """p as one term, with a bracket for whatever its terms do not share."""
        if 1 < len(p) <= _SMALL:
            p = min(self.opened(p, 2 * _SMALL), p, key=len)
        if len(p) < 2:
            return next(((c, m) for m, c in p.items()), (fmpq(0), ()))
        shared = tuple([factor for factor in poly.common(p) if _divides_all(factor, p)])
        c, p = poly.content(poly.times({poly.raised(shared, -1): UNIT}, p) if shared else p)
        atom = self._atom(_key(p))
        self._brackets[atom] = p
        if divisors := {a for m in p for a, e in m if e < 0}:
            self._divisors[atom] = divisors
        return c, poly.merge(shared, ((atom, 1),))

    def opened(self, p: Poly, most: int) -> Poly:
        """p with one layer of brackets multiplied out, if that gives at most `most` terms."""
        brackets = self._brackets
        closed = [[atom for atom, e in m if e == 1 and atom in brackets] for m in p]
        if not any(closed) or sum([math.prod([len(brackets[atom]) for atom in atoms]) for atoms in closed]) > most:
            return p
        return poly.total(
            poly.product([{tuple([f for f in m if f[0] not in atoms]): c}, *[brackets[atom] for atom in atoms]])
            for (m, c), atoms in zip(p.items(), closed, strict=True)
        )


def _divides_all(factor: tuple[int, Exponent], p: Poly) -> bool:
    return factor[1] > 0 or all(factor in m for m in p)


def _key(p: Poly) -> frozenset[tuple[Monomial, int, int]]:
    return frozenset([(m, int(c.numerator), int(c.denominator)) for m, c in p.items()])
