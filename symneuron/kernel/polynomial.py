"""Sparse polynomials over numbered atoms, with rational coefficients and exponents. None is changed once built."""

from collections.abc import Iterable
from typing import TypeVar

from flint import fmpq

from symneuron.errors import Unsupported
from symneuron.terms.clock import check_time

Exponent = int | fmpq  # an int whenever it is whole, because hashing an fmpq is slow
Monomial = tuple[tuple[int, Exponent], ...]  # sorted by atom
Poly = dict[Monomial, fmpq]
Key = TypeVar("Key")

UNIT = fmpq(1)
ONE: Poly = {(): UNIT}
MOST_PRODUCTS = 60_000
MOST_BITS = 1_000_000


class Overgrown(Unsupported):
    """A normal form would be too large to be of use."""

    def __init__(self) -> None:
        super().__init__("the expanded form is too large")


def constant(c: int | fmpq) -> Poly:
    return {(): fmpq(c)} if c else {}


def as_constant(p: Poly) -> fmpq | None:
    return fmpq(0) if not p else p.get(()) if len(p) == 1 else None


def whole(e: Exponent) -> Exponent:
    return e if isinstance(e, int) or e.denominator != 1 else int(e)


def total(polys: Iterable[Poly]) -> Poly:
    result: Poly = {}
    for p in polys:
        if not result:
            result.update(p)
            continue
        for m, c in p.items():
            if m not in result or (c := c + checked(result[m])):
                result[m] = c
            else:
                del result[m]
    return result


def scale(p: dict[Key, fmpq], factor: int | fmpq) -> dict[Key, fmpq]:
    return {m: c * factor for m, c in p.items()} if factor else {}


def plus(p: Poly, c: int | fmpq) -> Poly:
    return total((p, constant(c)))


def minus(p: Poly, q: Poly) -> Poly:
    return total((p, scale(q, -1))) if q else p


def merge(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b or a[-1][0] < b[0][0]:
        return a + b
    if b[-1][0] < a[0][0]:
        return b + a
    exponents = dict(a)
    for atom, e in b:
        if atom not in exponents or (e := whole(exponents[atom] + e)):
            exponents[atom] = e
        else:
            del exponents[atom]
    return tuple(sorted(exponents.items()))


def raised(m: Monomial, power: Exponent) -> Monomial:
    return tuple([(atom, whole(e * power)) for atom, e in m]) if power else ()


def bits(c: fmpq) -> int:
    return int(c.height_bits())


def checked(c: fmpq) -> fmpq:
    """FLINT cannot be interrupted, so a number is measured before it is added to or multiplied."""
    if c.height_bits() > MOST_BITS:
        raise Overgrown
    return c


def rational_power(c: fmpq, n: int) -> fmpq:
    if abs(c) == 1:
        return c ** (n % 2)
    if bits(c) * abs(n) > MOST_BITS:
        raise Overgrown
    return c**n


def times(p: Poly, q: Poly) -> Poly:
    if len(p) > len(q):
        p, q = q, p
    if len(p) == 1:
        ((a, c),) = p.items()
        if len(q) > 8:
            check_time()
        if c is UNIT:
            return {merge(a, b): d for b, d in q.items()}
        checked(c)
        return {merge(a, b): c * d for b, d in q.items()}
    if len(p) * len(q) > MOST_PRODUCTS:
        raise Overgrown
    check_time()
    return total(times({a: c}, q) for a, c in p.items())


def product(polys: Iterable[Poly]) -> Poly:
    result = ONE
    for p in polys:
        result = p if result is ONE else times(result, p)
    return result


def expand_power(p: Poly, n: int) -> Poly:
    if len(p) == 1:
        return {raised(m, n): rational_power(c, n) for m, c in p.items()}
    if n > 400 and p:
        raise Overgrown
    return product([p] * min(n, 400))


def content(p: Poly) -> tuple[fmpq, Poly]:
    """(c, q) with p = c q, where q has coprime integer coefficients and a positive leading one."""
    c = fmpq(0)
    for coefficient in p.values():
        c = c.gcd(coefficient)
    if p[max(p)] < 0:
        c = -c
    return c, p if c == 1 else scale(p, 1 / c)


def common(p: Poly) -> Monomial:
    """The monomial with the least exponent that each atom has in the terms of p, counting absence as 0."""
    least: dict[int, Exponent] = {}
    count: dict[int, int] = {}
    for m in p:
        for atom, e in m:
            count[atom] = count.get(atom, 0) + 1
            if atom not in least or e < least[atom]:
                least[atom] = e
    return tuple(sorted([(atom, e) for atom, e in least.items() if e < 0 or count[atom] == len(p)]))


def is_linear(p: Poly) -> bool:
    return all(not m or (len(m) == 1 and m[0][1] == 1) for m in p)


def atoms_of(p: Poly) -> list[int]:
    return sorted({atom for m in p for atom, _ in m})
