"""Sums of products of numbered atoms, as regrouping uses them: with whole exponents, and ints where possible."""

import math
from bisect import bisect_left
from collections.abc import Iterable

from flint import fmpq

from symneuron.kernel.polynomial import Overgrown, checked
from symneuron.kernel.weights import Weight
from symneuron.terms.clock import check_time

# Atoms count from 1, and -a is the reciprocal of a. One appears only where a defined term divides by a, so a is not 0.
Monomial = tuple[int, ...]  # sorted, and with an atom as often as its exponent says
Form = dict[Monomial, Weight]  # never changed once made

_MOST_FACTORS = 1024
_MOST_BITS = 1 << 16


def cost(m: Monomial) -> int:
    return 1 + len(m) // 12


def monomial(factors: Monomial) -> Monomial:
    if len(factors) > 64:
        check_time()
        if len(factors) > _MOST_FACTORS:
            raise Overgrown
    m = sorted(factors)
    if m and m[0] < 0 < m[-1]:
        for reciprocal in m[: bisect_left(m, 0)]:
            if -reciprocal in m:
                m.remove(reciprocal)
                m.remove(-reciprocal)
    return tuple(m)


def raised(m: Monomial, e: int) -> Monomial:
    if len(m) * abs(e) > _MOST_FACTORS:
        raise Overgrown
    return tuple(sorted(m * e if e > 0 else [-atom for atom in m] * -e)) if m else m


def whole(c: fmpq) -> Weight:
    return int(c.p) if c.q == 1 else c


def times(c: Weight, d: Weight) -> Weight:
    product = c * d
    if type(product) is not int:
        return checked(product)
    return product if product.bit_length() < _MOST_BITS else checked(fmpq(product))


def total(forms: Iterable[Form]) -> Form:
    found: Form = {}
    for p in forms:
        for m, c in p.items():
            if m not in found or (c := c + found[m]):
                found[m] = c
            else:
                del found[m]
    return found


def shared(p: Form) -> Monomial:
    """The factors that all the terms have."""
    monomials = iter(p)
    atoms = set(next(monomials))
    for m in monomials:
        if not atoms:
            return ()
        atoms.intersection_update(m)
    return tuple([atom for atom in sorted(atoms) for _ in range(min([m.count(atom) for m in p]))])


def without(p: Form, factors: Monomial) -> Form:
    if not factors:
        return p
    quotient = {}
    for m, c in p.items():
        rest = list(m)
        for atom in factors:
            rest.remove(atom)
        quotient[tuple(rest)] = c
    return quotient


def primitive(p: Form) -> tuple[Weight, Form]:
    """(c, q) with p = c q, where q has coprime ints for coefficients and a positive first one."""
    unit: Weight = 1
    if fmpq in map(type, p.values()):
        denominator = math.lcm(*[int(c.denominator) for c in p.values()])
        unit, p = fmpq(1, denominator), {m: int((c * denominator).numerator) for m, c in p.items()}
    content = math.gcd(*p.values()) * (1 if p[min(p)] > 0 else -1)
    return unit * content, p if content == 1 else {m: c // content for m, c in p.items()}
