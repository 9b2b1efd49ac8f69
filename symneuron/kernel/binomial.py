"""The binomial theorem, with the moments that differentiating it gives."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from flint import fmpz

from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import UNIT, Monomial
from symneuron.terms import Term, build, op
from symneuron.terms.build import ONE, ZERO, node
from symneuron.terms.walk import depends_on, substitute

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_HIGHEST_MOMENT = 6


def binomial_sum(context: Context, inner: Context, m: Monomial, k: Term, low: Term, n: Term) -> Term | None:
    """The sum from 0 or 1 to n of m = k^d g(k) / (k! (n - k)!), if g is a geometric sequence."""
    atoms = context.atoms
    if low not in (ZERO, ONE) or not context.at_most(ZERO, n):
        return None
    degree = dict(m).get(atoms.number(k), 0)
    if not isinstance(degree, int) or not 0 <= degree <= _HIGHEST_MOMENT:
        return None
    weights = inner.normal(node(op.FACTORIAL, k) * node(op.FACTORIAL, n - k) / k**degree)
    g = atoms.term(poly.times({m: UNIT}, weights))
    everywhere = context.over(k, ZERO, n)
    if g.mask & op.FACTORIAL or not everywhere.is_total(1 / g) or not everywhere.is_total(substitute(g, {k: k + 1})):
        return None
    r = atoms.term(atoms.factored(everywhere.normal(substitute(g, {k: k + 1}) / g)))
    if depends_on(r, k) or not context.is_total(1 / (1 + r) if degree else r):
        return None
    # k^d is a combination of falling factorials, with Stirling's numbers as coefficients.
    moments = [
        int(fmpz.stirling_s2(degree, j)) * math.prod((n - t for t in range(j)), start=r**j) * (1 + r) ** (n - j)
        for j in range(degree + 1)
    ]
    first = ONE if low is ONE and not degree else ZERO
    return substitute(g, {k: ZERO}) * (build.add(moments) - first) / node(op.FACTORIAL, n)
