"""Normal forms of powers, exponentials, logarithms and absolute values.

All four work factor by factor, and none assumes a sign: a factor of unknown sign goes inside |·|.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from symneuron.kernel import polynomial as poly
from symneuron.kernel import signs
from symneuron.kernel.polynomial import ONE, UNIT, Exponent, Monomial, Poly
from symneuron.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO_SIGN
from symneuron.terms import build, number, op
from symneuron.terms.build import node

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_MOST_EXPANDED = 64
_MOST_PULLED = 8


def _primes(c: fmpq) -> list[tuple[fmpz, int]]:
    """The factors of |c| with their exponents. A large one may stay composite, which loses only completeness."""
    return [
        (prime, side * int(times))
        for n, side in ((abs(c.numerator), 1), (c.denominator, -1))
        for prime, times in (n.factor(trial_limit=200) if n.bit_length() < 4096 else [(n, 1)])
    ]


def _nowhere(context: Context) -> Poly:
    """The normal form of a term that is defined at no point, where any value would do."""
    return context.atoms.atom(build.ONE / build.ZERO)


def _magnitudes(context: Context, c: fmpq, m: Monomial, nonnegative: bool) -> list[tuple[int, Exponent]]:
    """Atoms that are never negative, and exponents, whose product is |m|. `nonnegative` says that c m >= 0."""
    atoms = context.atoms
    found = {atom: context.sign({((atom, 1),): UNIT}) & (NONNEGATIVE if isinstance(e, fmpq) else 7) for atom, e in m}
    unsure = [(atom, e) for atom, e in m if found[atom] & NONZERO == NONZERO]
    if nonnegative and len(unsure) == 1 and int(unsure[0][1]) % 2:
        rest = signs.of_number(c)
        for atom, e in m:
            if atom != unsure[0][0]:
                rest = signs.of_product(rest, signs.of_power(found[atom], e))
        if rest in (POSITIVE, NEGATIVE):
            found[unsure[0][0]] = signs.of_product(rest, NONNEGATIVE)
    result = []
    for atom, e in m:
        inside = atoms.inside(atom)
        if signs.within(found[atom], NONNEGATIVE):
            size = atom
        elif signs.within(found[atom], NONPOSITIVE):
            size = atoms.bracket(poly.scale(inside, -1))
        else:
            size = atoms.number(node(op.ABS, atoms.term(inside)))
            if len(inside) <= 4 and not atoms.terms[atom].mask & op.ABS:
                atoms.laws[size] = (2, poly.times(inside, inside))
        result.append((size, e))
    return result


def absolute(context: Context, p: Poly) -> Poly:
    s = context.sign(p)
    if s & NONZERO != NONZERO:
        return poly.scale(p, -1) if s & NEGATIVE else p if s & POSITIVE else {}
    if context.bound and (unnested := _unnested(context, context.atoms.flat(p))) is not None:
        return unnested
    c, m = context.atoms.factors(p)
    sizes: list[Poly] = [{((atom, e),): UNIT} for atom, e in _magnitudes(context, c, m, False)]
    return context.atoms.flat(poly.product([poly.constant(abs(c)), *sizes]))


def _unnested(context: Context, p: Poly) -> Poly | None:
    """||u| - c| = |u - c| + |u + c| - |u| - c for c >= 0. No case split reaches inside a sum to do this."""
    atoms = context.atoms
    inner = [(m, atom) for m in p for atom, e in m if e == 1 and atoms.terms[atom].op == op.ABS]
    if len(inner) != 1:
        return None
    ((m, atom),) = inner
    weight = {poly.merge(m, ((atom, -1),)): p[m]}
    side = {POSITIVE: 1, NEGATIVE: -1}.get(context.sign(weight))
    c = poly.scale(poly.minus({m: p[m]}, p), side or 0)
    if not side or not signs.within(context.sign(c), NONNEGATIVE) or atoms.terms[atom].args[0].mask & op.ABS:
        return None
    u = poly.times(weight, atoms.argument(atom))
    ends = poly.total(absolute(context, poly.total((u, poly.scale(c, k)))) for k in (1, -1))
    return poly.minus(ends, poly.total((absolute(context, u), c)))


def power(context: Context, p: Poly, e: Exponent) -> Poly:
    """p to a rational power."""
    if not e:
        return ONE
    if isinstance(e, int) and e > 0 and (len(p) < 2 or (e < 8 and len(p) ** e <= _MOST_EXPANDED) or e == 1):
        return poly.expand_power(p, e)
    c, m = context.atoms.factors(p)
    if not c:
        return {} if e > 0 else _nowhere(context)
    if isinstance(e, int):
        return {poly.raised(m, e): poly.rational_power(c, e)}
    parts = _magnitudes(context, c, m, True)
    parts += [(context.atoms.bracket(poly.constant(fmpq(prime))), times) for prime, times in _primes(c)]
    return poly.product({((atom, poly.whole(times * e)),): UNIT} for atom, times in parts)


def exp(context: Context, p: Poly) -> Poly:
    atoms = context.atoms
    factors = []
    for m, c in atoms.flat(p).items():
        if len(m) == 1 and m[0][1] == 1 and atoms.terms[m[0][0]].op == op.LOG:
            factors.append(power(context, atoms.argument(m[0][0]), poly.whole(c)))
        else:
            factors.append({((atoms.number(node(op.EXP, atoms.term({m: UNIT}))), poly.whole(c)),): UNIT})
    return poly.product(factors)


def log(context: Context, p: Poly) -> Poly:
    atoms = context.atoms
    c, m = atoms.factors(p)
    if not c:
        return _nowhere(context)
    parts = [(poly.constant(fmpq(prime)), fmpq(times)) for prime, times in _primes(c)]
    terms = []
    for atom, e in _magnitudes(context, c, m, True):
        if atoms.terms[atom].op == op.EXP:
            terms.append(poly.scale(atoms.argument(atom), e))
        else:
            parts.append((atoms.inside(atom), fmpq(e)))
    return poly.total(terms + [poly.scale(context.atom(node(op.LOG, atoms.term(q))), e) for q, e in parts])


def symbolic_power(context: Context, base: Poly, exponent: Poly) -> Poly:
    exponent = context.atoms.flat(exponent)
    value = poly.as_constant(exponent)
    if value is not None:
        return power(context, base, poly.whole(value))
    s = context.sign(base)
    if s == ZERO_SIGN:
        return context.normal(node(op.DELTA, context.term(exponent), build.ZERO))
    if s in (POSITIVE, NEGATIVE):
        size = exp(context, poly.times(exponent, log(context, base if s == POSITIVE else poly.scale(base, -1))))
        return size if s == POSITIVE else poly.times(parity(context, exponent), size)
    if context.sign(exponent) == ZERO_SIGN:
        return ONE
    # u^(n + 1) = u^n u needs n >= 0, or u^n would be undefined at u = 0.
    k = 0
    while k < _MOST_PULLED and signs.within(context.sign(poly.plus(exponent, -k - 1)), NONNEGATIVE):
        k += 1
    rest = context.atom(node(op.POW, context.term(base), context.term(poly.plus(exponent, -k))))
    return poly.times(rest, power(context, base, k))


def parity(context: Context, n: Poly) -> Poly:
    """(-1)^n, where the value of n is an integer."""
    atoms = context.atoms
    whole = {m: c for m, c in n.items() if context.is_integer({m: UNIT}) and c.denominator == 1}
    odd = [{m: UNIT} for m, c in whole.items() if int(c) % 2]
    result = ONE
    for part in [*odd, *filter(None, [poly.minus(n, whole)])]:
        if context.is_integer(poly.scale(part, fmpq(1, 2))):
            continue
        if context.is_integer(poly.scale(poly.plus(part, 1), fmpq(1, 2))):
            result = poly.scale(result, -1)
            continue
        t = node(op.POW, number(-1), atoms.term(part))
        atoms.laws[atoms.number(t)] = (2, ONE)
        s = context.sign(atoms.atom(t))
        known = s in (POSITIVE, NEGATIVE)
        result = poly.scale(result, 1 if s == POSITIVE else -1) if known else poly.times(result, context.atom(t))
    return result
