"""Normal forms of determinants and of the entries of inverses."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from symneuron.kernel import polynomial as poly
from symneuron.kernel import sums
from symneuron.kernel.polynomial import UNIT, Monomial, Poly
from symneuron.terms import Term, build, number, op
from symneuron.terms.build import ONE, node
from symneuron.terms.walk import depends_on, substitute

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_LARGEST_EXPLICIT = 5


def of_binder(context: Context, t: Term) -> Poly:
    body, i, j, n, *place = t.args
    n = context.term(context.normal(n))
    if n.op == op.NUMBER and n.value.denominator == 1 and 1 <= n.value <= _LARGEST_EXPLICIT:
        return context.normal(
            _explicit(lambda r, c: substitute(body, {i: number(r), j: number(c)}), int(n.value), place)
        )
    if not context.at_most(ONE, n):
        return context.atom(t)
    a = context.unused(t)
    b = context.unused(t, a)
    inner = context.over(a, ONE, n).over(b, ONE, n)
    p = context.atoms.flat(inner.normal(substitute(body, {i: a, j: b})))

    def of(entry: Term, *at: Term) -> Term:
        return node(op.INVERSE if at else op.DETERMINANT, entry, a, b, n, *at)

    if not p:
        return {}
    c, _ = poly.content(p)
    fixed, _ = sums.separate(context, poly.common(p), a, b)
    if fixed or abs(c) != 1 or (c < 0 and len(p) == 1):
        factor = context.atoms.term({fixed: c})
        rest = of(context.term(poly.times({poly.raised(fixed, -1): 1 / c}, p)), *place)
        return context.normal(rest / factor if place else factor**n * rest)
    if len(p) == 1 and (simpler := _of_monomial(inner, next(iter(p)), (a, b), n, place, of)) is not None:
        return context.normal(simpler)
    return _named(context, context.atoms.term(p), (a, b), n, place)


def _explicit(entry: Callable[[int, int], Term], n: int, place: list[Term]) -> Term:
    """Leibniz's formula, and Cramer's rule on top of it."""

    def determinant(at: Callable[[int, int], Term]) -> Term:
        terms = []
        for order in itertools.permutations(range(1, n + 1)):
            product = build.mul(at(r, c) for r, c in enumerate(order, start=1))
            terms.append(-product if sum(x > y for x, y in itertools.combinations(order, 2)) % 2 else product)
        return build.add(terms)

    if not place:
        return determinant(entry)
    row, column = place
    replaced = (
        node(op.DELTA, row, number(k))
        * determinant(lambda r, c, k=k: node(op.DELTA, column, number(r)) if c == k else entry(r, c))  # type: ignore[misc]
        for k in range(1, n + 1)
    )
    return build.add(replaced) / determinant(entry)


def _of_monomial(
    inner: Context, m: Monomial, indices: tuple[Term, Term], n: Term, place: list[Term], of: Callable[..., Term]
) -> Term | None:
    """The determinant or inverse of a diagonal matrix, of an inverse, or of a product of square matrices."""
    a, b = indices
    atoms = inner.atoms
    entry = atoms.term({m: UNIT})
    if any({((atom, 1),): UNIT} == inner.normal(node(op.DELTA, a, b)) for atom, _ in m):
        if place:
            return node(op.DELTA, *place) / substitute(entry, {a: place[0], b: place[0]})
        return node(op.PRODUCT, substitute(entry, {b: a}), a, ONE, n)
    if entry.op == op.INVERSE and entry.args[3] is n and entry.args[4:] in ((a, b), (b, a)):
        body, i, j = entry.args[:3]
        determinant = node(op.DETERMINANT, *entry.args[:4])
        if not depends_on(determinant, a) and not depends_on(determinant, b):
            at = place if entry.args[4] is a else place[::-1]
            return substitute(body, {i: at[0], j: at[1]}) if place else 1 / determinant
    factors, ranges = sums.opened(inner, m)
    for k, low, high in ranges:
        others = [each for each in ranges if each[0] is not k]
        left = _linked(factors, a, [each[0] for each in others])
        right = [f for f in factors if f not in left]
        if (low, high) != (ONE, n) or not right or any(depends_on(f, b) for f in left):
            continue
        mine = [each for each in others if any(depends_on(f, each[0]) for f in left)]
        first = substitute(sums.nest(build.mul(left), mine), {k: b})
        second = substitute(sums.nest(build.mul(right), [each for each in others if each not in mine]), {k: a})
        if (
            not inner.is_total(first)
            or not inner.is_total(second)
            or any(depends_on(e, v) for r in ranges for e in r[1:] for v in indices)
        ):
            continue
        if place:
            return node(op.SUM, of(second, place[0], k) * of(first, k, place[1]), k, ONE, n)
        return of(first) * of(second)
    return None


def _linked(factors: list[Term], start: Term, indices: list[Term]) -> list[Term]:
    """The factors that a path of shared indices joins to `start`."""
    reached = [start]
    for i in reached:
        reached += [
            j for j in indices if j not in reached and any(depends_on(f, i) and depends_on(f, j) for f in factors)
        ]
    return [f for f in factors if any(depends_on(f, i) for i in reached)]


def _named(context: Context, entry: Term, indices: tuple[Term, Term], n: Term, place: list[Term]) -> Poly:
    """One atom serves a matrix and its transpose."""
    i, j = sums.names_for(context, 2, entry, n)
    inner = context.over(i, ONE, n).over(j, ONE, n)
    at = [context.term(context.normal(k)) for k in place]
    options = [
        (inner.term(inner.normal(substitute(entry, dict(zip(indices, names, strict=True))))), where)
        for names, where in (((i, j), at), ((j, i), at[::-1]))
    ]
    body, at = min(options, key=lambda option: [context.atoms.number(t) for t in (option[0], *option[1])])
    return context.atom(node(op.INVERSE if place else op.DETERMINANT, body, i, j, n, *at))
