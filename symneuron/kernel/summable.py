"""Sums of one monomial that have a closed form: powers of the index, geometric sums, and the binomial theorem."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from flint import fmpq_poly, fmpz

from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import UNIT, Monomial
from symneuron.terms import Term, build, number, op
from symneuron.terms.build import ONE, ZERO, node
from symneuron.terms.walk import depends_on, substitute

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_HIGHEST_MOMENT = 6
_HIGHEST_POWER = 20


def closed_form(context: Context, inner: Context, m: Monomial, k: Term, low: Term, high: Term) -> Term | None:
    """The sum of m for k from low to high, if it is of one of these kinds. `inner` is the context of the summand."""
    body = context.atoms.term({m: UNIT})
    if body.mask & (op.INDEX | op.APPLY | op.BINDERS) or not context.at_most(low, high + 1):
        return None
    if body.mask & op.FACTORIAL:
        return _binomial(context, inner, m, k, low, high)
    ((atom, degree), *others) = m
    if not others and context.atoms.terms[atom] is k and isinstance(degree, int) and 0 < degree <= _HIGHEST_POWER:
        bernoulli = list(enumerate(fmpq_poly.bernoulli_poly(degree + 1).coeffs()))
        return build.add(number(c) * ((high + 1) ** j - low**j) for j, c in bernoulli) / (degree + 1)
    r = _ratio(context, body, k, low, high)
    if r is None or not context.is_total(1 / (r - 1)) or not context.is_total(first := substitute(body, {k: low})):
        return None
    return first * (r ** (high - low + 1) - 1) / (r - 1)


def _ratio(context: Context, g: Term, k: Term, low: Term, high: Term) -> Term | None:
    """r, if g(k + 1) = r g(k) all along the range and g is never 0."""
    inner = context.over(k, low, high)
    quotient = substitute(g, {k: k + 1}) / g
    if not inner.is_total(quotient):
        return None
    r = context.atoms.term(context.atoms.factored(inner.normal(quotient)))
    return None if depends_on(r, k) or not context.is_total(r) else r


def _binomial(context: Context, inner: Context, m: Monomial, k: Term, low: Term, n: Term) -> Term | None:
    """The sum from 0 or 1 to n of m = k^d g(k) / (k! (n - k)!), if g is a geometric sequence."""
    atoms = context.atoms
    if low not in (ZERO, ONE) or not context.at_most(ZERO, n):
        return None
    degree = dict(m).get(atoms.number(k), 0)
    if not isinstance(degree, int) or not 0 <= degree <= _HIGHEST_MOMENT:
        return None
    weights = inner.normal(node(op.FACTORIAL, k) * node(op.FACTORIAL, n - k) / k**degree)
    g = atoms.term(poly.times({m: UNIT}, weights))
    r = None if g.mask & op.FACTORIAL else _ratio(context, g, k, ZERO, n)
    if r is None or (degree and not context.is_total(1 / (1 + r))):
        return None
    # k^d is a combination of falling factorials, with Stirling's numbers as coefficients.
    moments = [
        int(fmpz.stirling_s2(degree, j)) * math.prod((n - t for t in range(j)), start=r**j) * (1 + r) ** (n - j)
        for j in range(degree + 1)
    ]
    first = ONE if low is ONE and not degree else ZERO
    return substitute(g, {k: ZERO}) * (build.add(moments) - first) / node(op.FACTORIAL, n)
