"""Normal forms of sums, products and extremes over a range of integers.

A sum becomes a linear combination of atoms. Each is a nest of sums, starting at 1 where possible, over one monomial
with no Kronecker delta left to resolve, and with its indices named and ordered in a canonical way.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from flint import fmpq

from symneuron.kernel import polynomial as poly
from symneuron.kernel import powers, signs
from symneuron.kernel.defined import conditions
from symneuron.kernel.polynomial import UNIT, Monomial, Poly
from symneuron.kernel.summable import closed_form
from symneuron.terms import Term, build, make, number, op
from symneuron.terms.build import ONE, ZERO, is_infinite, node, symbol
from symneuron.terms.clock import check_time
from symneuron.terms.walk import depends_on, postorder, substitute

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

Range = tuple[Term, Term, Term]  # (index, low, high)

_MOST_UNROLLED = 1000
_MOST_PEELED = 8
_MOST_ORDERS = 720
_JOINED = {op.SUM: op.ADD, op.PRODUCT: op.MUL, op.GREATEST: op.MAX, op.LEAST: op.MIN}


def nest(body: Term, ranges: Sequence[Range]) -> Term:
    for each in reversed(ranges):
        body = node(op.SUM, body, *each)
    return body


def of_binder(context: Context, t: Term) -> Poly:
    body, i, low, high = t.args
    if is_infinite(low) or is_infinite(high) or not all(_is_plain_integer(context, end) for end in (low, high)):
        return context.atom(t)
    low, high = (context.term(context.normal(end)) for end in (low, high))
    length = context.normal(high - low + 1)
    count = poly.as_constant(length)
    if not context.sign(length) & signs.POSITIVE:
        return poly.ONE if t.op == op.PRODUCT else {}
    if count is not None and count <= _MOST_UNROLLED:
        terms = [substitute(body, {i: context.term(context.normal(low + k))}) for k in range(int(count))]
        return context.normal(make(_JOINED[t.op], tuple(terms)) if count > 1 else terms[0])
    inner, body, i = context.enter(node(t.op, body, i, low, high))
    p = inner.atoms.flat(inner.normal(body))
    if t.op == op.SUM:
        return _sum(context, inner, p, (i, low, high))
    if t.op == op.PRODUCT:
        return _product(context, inner, p, (i, low, high))
    return _extreme(context, p, 1 if t.op == op.GREATEST else -1, (i, low, high))


def _is_plain_integer(context: Context, end: Term) -> bool:
    """Bounds must be defined everywhere, or exchanging two sums could lose a point."""
    return context.is_integer(context.atoms.flat(context.normal(end))) and context.is_total(end)


def separate(context: Context, m: Monomial, *indices: Term) -> tuple[Monomial, Monomial]:
    """The factors that are free of the indices, and the others."""
    moving = [any(depends_on(context.atoms.terms[atom], i) for i in indices) for atom, _ in m]
    return tuple(f for f, moves in zip(m, moving, strict=True) if not moves), tuple(itertools.compress(m, moving))


def _sum(context: Context, inner: Context, p: Poly, over: Range) -> Poly:
    i, low, high = over
    inhabited = context.at_most(low, high)
    parts = []
    for m, c in p.items():
        check_time()
        fixed, moving = separate(context, m, i)
        # An empty sum is defined even where its summand is not.
        if fixed and not inhabited and not context.is_total(context.atoms.term({fixed: UNIT})):
            parts.append(poly.scale(_named(context, op.SUM, context.atoms.term({m: UNIT}), [over]), c))
        else:
            parts.append(poly.times({fixed: c}, _sum_of_monomial(context, inner, moving, over)))
    return poly.total(parts)


def _sum_of_monomial(context: Context, inner: Context, m: Monomial, over: Range) -> Poly:
    i, low, high = over
    atoms = context.atoms
    if not m:
        return context.normal(high - low + 1 if context.at_most(low, high + 1) else node(op.RELU, high - low + 1))
    body = atoms.term({m: UNIT})
    for atom, e in m:
        t = atoms.terms[atom]
        if t.op == op.DELTA and e > 0 and (place := _root(inner, atoms.argument(atom), i)) is not None:
            inside = node(op.AND, node(op.LE, low, place), node(op.LE, place, high))
            return context.normal(build.if_else(inside, substitute(body, {i: place}), ZERO))
    if (closed := closed_form(context, inner, m, *over)) is not None:
        return context.normal(closed)
    moved = _shifted(context, inner, body, over) or _trimmed(context, op.SUM, body, over)
    if moved is not None:
        return context.normal(moved)
    factors, ranges = opened(context, m, over)
    return _named(context, op.SUM, build.mul(factors), ranges)


def _affine(context: Context, p: Poly, i: Term) -> tuple[fmpq, Poly] | None:
    """(a, b) with p = a i + b, where b is an integer that is always defined."""
    a = p.get(((context.atoms.number(i), 1),))
    if a is None:
        return None
    b = poly.minus(p, poly.scale(context.atoms.atom(i), a))
    rest = context.term(b)
    return None if depends_on(rest, i) or not context.is_integer(b) or conditions(rest) else (a, b)


def _root(inner: Context, p: Poly, i: Term) -> Term | None:
    line = _affine(inner, p, i)
    return inner.term(poly.scale(line[1], -line[0])) if line and abs(line[0]) == 1 else None


def _shifted(context: Context, inner: Context, body: Term, over: Range) -> Term | None:
    """The same sum with a subscript as its index: the sum of x_{i+1} or of x_{n-i} becomes one of x_i."""
    i, low, high = over
    families: dict[str, list[tuple[fmpq, Poly]]] = {}
    for t in postorder(body, having=op.INDEX):
        for subscript in t.args[1:] if t.op == op.INDEX else ():
            if subscript is i:
                families.setdefault(t.args[0].data, []).append((UNIT, poly.constant(0)))
            elif depends_on(subscript, i):
                line = _affine(inner, inner.normal(subscript), i)
                if line is None or abs(line[0]) != 1:
                    return None
                families.setdefault(t.args[0].data, []).append(line)
    if not families:
        k = min(_offsets(inner, body, i), default=0)
        return node(op.SUM, substitute(body, {i: i - k}), i, low + k, high + k) if 0 < abs(k) <= _MOST_PEELED else None
    lines = families[min(families)]  # any fixed choice will do, as in a convolution of a_i with b_{n-i}
    if any(a != lines[0][0] or poly.as_constant(poly.minus(b, lines[0][1])) is None for a, b in lines):
        return None
    a, b = min(lines, key=lambda line: line[1].get((), 0))
    shift = context.term(b)
    if a < 0:
        return node(op.SUM, substitute(body, {i: shift - i}), i, shift - high, shift - low)
    return node(op.SUM, substitute(body, {i: i - shift}), i, low + shift, high + shift) if b else None


def _offsets(inner: Context, body: Term, i: Term) -> Iterator[int]:
    """k for each argument a (i + k) + b of a kink or an unknown function, where b has no whole multiple of a."""
    index = ((inner.atoms.number(i), 1),)
    for t in postorder(body, having=op.ABS | op.APPLY, closed=op.BINDERS):
        if t.op & (op.ABS | op.APPLY):
            p = inner.normal(t.args[-1])
            moving = [m for m in p if separate(inner, m, i)[1]]
            if moving and all(separate(inner, m, i)[1] == index for m in moving):
                m = min(moving)
                yield int((p.get(separate(inner, m, i)[0], fmpq(0)) / p[m]).floor())


def _trimmed(context: Context, kind: int, body: Term, over: Range) -> Term | None:
    """The same sum or product with one end moved towards the standard range: from 1 or m + 1 to a plain bound."""
    i, low, high = over

    def whole(a: Term, b: Term) -> Term:
        return node(kind, body, i, a, b)

    def joined(a: Term, b: Term, end: Term) -> Term:
        return node(_JOINED[kind], whole(a, b), substitute(body, {i: end}))

    def extended(a: Term, b: Term, extra: Term) -> Term | None:
        fits = kind == op.SUM and context.at_most(low, high + 1) and context.is_total(extra)
        return whole(a, b) - extra if fits else None

    first, last = context.normal(low), context.normal(high)
    start, offset = first.get((), fmpq(0)), last.get((), fmpq(0))
    if poly.as_constant(last) is None and abs(offset) <= _MOST_PEELED:
        if offset > 0 and context.at_most(low, high):
            return joined(low, high - 1, high)
        if offset < 0 and (longer := extended(low, high + 1, substitute(body, {i: high + 1}))):
            return longer
    if low is not ONE and context.at_most(ONE, low) and (longer := extended(ONE, high, whole(ONE, low - 1))):
        return longer
    if -_MOST_PEELED <= start < 1 and context.at_most(low, high):
        return joined(low + 1, high, low)
    return None


def opened(context: Context, m: Monomial, *outer: Range) -> tuple[list[Term], list[Range]]:
    """The factors of m under the outer ranges, with each sum among them written over an index of its own."""
    atoms = context.atoms
    factors, ranges = [], list(outer)
    avoid = [atoms.term({m: UNIT}), *(part for each in outer for part in each)]
    for atom, e in m:
        if not (isinstance(e, int) and 0 < e <= 4 and _is_separable(context, atoms.terms[atom], ranges)):
            factors.append(atoms.term({((atom, e),): UNIT}))
            continue
        for _ in range(e):
            t = atoms.terms[atom]
            while _is_separable(context, t, ranges):
                j = context.unused(*avoid)
                avoid.append(j)
                ranges.append((j, t.args[2], t.args[3]))
                t = substitute(t.args[0], {t.args[1]: j})
            factors += t.args if t.op == op.MUL else [t]
    return factors, ranges


def _is_separable(context: Context, t: Term, ranges: list[Range]) -> bool:
    return t.op == op.SUM and all(
        not is_infinite(end) and not any(depends_on(end, i) for i, _, _ in ranges) and _is_plain_integer(context, end)
        for end in t.args[2:]
    )


def names_for(context: Context, count: int, *terms: Term) -> list[Term]:
    """The first canonical index names that are still free."""
    taken = set(postorder(*terms, having=op.SYMBOL))
    free = (name for k in itertools.count() if (name := symbol(f"#{k}")) not in taken and not context.mentions(name))
    return list(itertools.islice(free, count))


def _named(context: Context, kind: int, body: Term, ranges: list[Range]) -> Poly:
    """The atom for a nest of binders with independent ranges. Of the orders of its indices, the least is taken."""
    atoms = context.atoms
    names = names_for(context, len(ranges), body, *(end for each in ranges for end in each[1:]))
    best: tuple[tuple[Monomial, ...], Poly, list[Range]] | None = None
    for ordered in itertools.islice(_orders(context, body, ranges), _MOST_ORDERS):
        inner = context
        renamed = [(name, low, high) for name, (_, low, high) in zip(names, ordered, strict=True)]
        for each in renamed:
            inner = inner.over(*each)
        p = atoms.flat(
            inner.normal(substitute(body, {i: name for (i, _, _), name in zip(ordered, names, strict=True)}))
        )
        if best is None or tuple(sorted(p)) < best[0]:
            best = tuple(sorted(p)), p, renamed
    assert best is not None
    _, p, renamed = best
    if kind != op.SUM:
        return context.atom(node(kind, atoms.term(p), *renamed[0]))
    return poly.total(poly.scale(context.atom(nest(atoms.term({m: UNIT}), renamed)), c) for m, c in p.items())


def _orders(context: Context, body: Term, ranges: list[Range]) -> Iterator[list[Range]]:
    """The orders that sort the indices by their ranges and by the families that they subscript."""
    if len(ranges) == 1:
        yield ranges
        return
    factors = body.args if body.op == op.MUL else (body,)
    entries = [t for factor in factors for t in postorder(factor, having=op.INDEX) if t.op == op.INDEX]
    classes: dict[tuple[int, int, tuple[str, ...]], list[Range]] = {}
    for i, low, high in ranges:
        families = tuple(sorted({t.args[0].data for t in entries if i in t.args}))
        classes.setdefault((context.atoms.number(low), context.atoms.number(high), families), []).append((i, low, high))
    if sum(map(len, classes.values())) > 12:
        raise poly.Overgrown
    pools = [itertools.islice(itertools.permutations(classes[key]), _MOST_ORDERS) for key in sorted(classes)]
    for choice in itertools.product(*pools):
        check_time()
        yield [each for group in choice for each in group]


def _product(context: Context, inner: Context, p: Poly, over: Range) -> Poly:
    i, low, high = over
    atoms = context.atoms
    if inner.sign(p) == signs.POSITIVE:
        return powers.exp(context, _sum(context, inner, atoms.flat(powers.log(inner, p)), over))
    c, m = atoms.factors(p)
    for atom, e in m:  # keep the product of 1 - p_i clear of (-1)^n
        if isinstance(e, int) and signs.within(inner.sign(atoms.inside(atom)), signs.NONPOSITIVE):
            flipped = atoms.bracket(poly.scale(atoms.inside(atom), -1))
            c, m = c * (-1) ** (e % 2), poly.merge(poly.merge(m, ((atom, -e),)), ((flipped, e),))
    fixed, moving = separate(context, m, i)
    count = high - low + 1 if context.at_most(low, high + 1) else node(op.RELU, high - low + 1)
    factor = atoms.term({fixed: c}) if c else ZERO
    if not (context.at_most(low, high) or context.is_total(factor)) or any(isinstance(e, fmpq) for _, e in moving):
        return _named(context, op.PRODUCT, atoms.term(p), [over])
    parts = [context.normal(factor**count)]
    for atom, e in moving if c else ():
        body = atoms.terms[atom]
        if len(moving) > 1 or e != 1 or factor is not ONE:
            parts.append(context.normal(node(op.PRODUCT, body, *over) ** number(e)))
        elif (moved := _trimmed(context, op.PRODUCT, body, over)) is not None:
            parts.append(context.normal(moved))
        else:
            parts.append(_named(context, op.PRODUCT, body, [over]))
    return poly.product(parts)


def _extreme(context: Context, p: Poly, side: int, over: Range) -> Poly:
    """The least is minus the greatest of the negatives. Constant terms and positive factors move outside."""
    moving = poly.scale({m: c for m, c in p.items() if separate(context, m, over[0])[1]}, side)
    fixed = poly.minus(p, poly.scale(moving, side))
    if not moving:
        return fixed
    size = abs(poly.content(moving)[0])
    greatest = _named(context, op.GREATEST, context.atoms.term(poly.scale(moving, 1 / size)), [over])
    return poly.total((fixed, poly.scale(greatest, side * size)))
