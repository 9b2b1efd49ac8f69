"""The normal form of one node, from those of its arguments.

A normal form is a polynomial in atoms. Wherever the hypotheses hold and the term is defined, its normal form is
defined and has the same value. It may be defined at more points: x/x becomes 1.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq

from symneuron.errors import Unsupported
from symneuron.kernel import enclosure, matrices, order, powers, signs, sums
from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import ONE, Poly
from symneuron.kernel.signs import NONNEGATIVE, SIGNS, ZERO_SIGN
from symneuron.kernel.trigonometry import rotation
from symneuron.terms import Term, build, make, op
from symneuron.terms.build import TRUE, ZERO, node
from symneuron.terms.walk import depends_on

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

LAZY = op.BINDERS | op.CASES | op.INDEX | op.APPLY  # these choose which arguments to normalise
_LARGEST_FACTORIAL = 5000
_FEW_RIVALS = 4  # a maximum of more stays an atom, since with |·| its size would double with each
MOST_COMPARED = 8  # arguments of a maximum, each with each


def of_node(context: Context, t: Term, args: list[Poly]) -> Poly:
    match t.op:
        case op.NUMBER:
            return {(): t.value} if t.value else {}
        case op.SYMBOL | op.PI:
            return context.atom(t)
        case op.ADD:
            return poly.total(args)
        case op.MUL:
            return poly.product(args)
        case op.NEG:
            return poly.scale(args[0], -1)
        case op.DIV:
            return poly.times(args[0], powers.power(context, args[1], -1))
        case op.POW:
            return powers.symbolic_power(context, *args)
        case op.INDEX | op.APPLY:
            return _entry(context, t)
        case op.EXP:
            return powers.exp(context, args[0])
        case op.LOG:
            return powers.log(context, args[0])
        case op.SIGMOID:
            return _sigmoid(context, args[0])
        case op.TANH:
            return poly.plus(poly.scale(_sigmoid(context, poly.scale(args[0], 2)), 2), -1)
        case op.ABS:
            return powers.absolute(context, args[0])
        case op.RELU:
            return _extreme(context, 1, args[0], {})
        case op.MAX | op.MIN:
            return _extreme_of_all(context, 1 if t.op == op.MAX else -1, args)
        case op.CASES:
            return _cases(context, t)
        case op.DELTA:
            return _delta(context, poly.minus(*args))
        case op.SIN | op.COS:
            return rotation(context, args[0])[t.op == op.SIN]
        case op.ERF | op.ATAN:
            return _odd(context, t.op, context.atoms.flat(args[0]))
        case op.FLOOR:
            return _floor(context, context.atoms.flat(args[0]))
        case op.FACTORIAL:
            return _factorial(context, context.atoms.flat(args[0]))
        case op.SUM | op.PRODUCT | op.GREATEST | op.LEAST:
            return sums.of_binder(context, t)
        case op.DETERMINANT | op.INVERSE:
            return matrices.of_binder(context, t)
        case op.DERIVATIVE | op.INTEGRAL:
            return context.atom(t)
    # A limit is no atom: it may not exist, and then it does not even equal itself.
    raise Unsupported(f"cannot compute with this {op.NAMES[t.op]}")


def _entry(context: Context, t: Term) -> Poly:
    head, *rest = t.args
    places = [context.term(context.normal(arg)) for arg in rest]
    if head in context.symmetric and len(places) == 2:
        ends = context.symmetric[head]
        if all(context.in_range(k, *ends) for k in places):
            places.sort(key=context.atoms.number)
    return context.atom(make(t.op, (head, *places), t.data if t.op == op.APPLY and any(t.data or ()) else None))


def _sigmoid(context: Context, u: Poly) -> Poly:
    return powers.power(context, poly.plus(powers.exp(context, poly.scale(u, -1)), 1), -1)


def _extreme(context: Context, side: int, a: Poly, b: Poly) -> Poly:
    spread = poly.scale(powers.absolute(context, poly.minus(a, b)), side)
    return poly.scale(poly.total((a, b, spread)), fmpq(1, 2))


def _extreme_of_all(context: Context, side: int, args: list[Poly]) -> Poly:
    if len(args) > _FEW_RIVALS:
        args = _contenders(context, side, args)
    if len(args) > _FEW_RIVALS:
        rivals = [context.term(poly.scale(p, side)) for p in sorted(args, key=lambda p: sorted(p.items()))]
        if any(t.mask & op.SYMBOL for t in rivals):
            return poly.scale(context.atom(node(op.MAX, *rivals)), side)
    return reduce(lambda a, b: _extreme(context, side, a, b), args)


def _contenders(context: Context, side: int, args: list[Poly]) -> list[Poly]:
    """Without the arguments that are repeated or, among a few, evidently outdone."""

    def outdoes(p: Poly, q: Poly) -> bool:
        return signs.within(context.sign(poly.scale(poly.minus(p, q), side)), NONNEGATIVE)

    distinct = list({context.term(p): p for p in args}.values())
    if len(distinct) > MOST_COMPARED:
        return distinct
    kept: list[Poly] = []
    for p in distinct:
        if not any(outdoes(q, p) for q in kept):
            kept = [*[q for q in kept if not outdoes(p, q)], p]
    return kept


def _odd(context: Context, function: int, u: Poly) -> Poly:
    if not u:
        return {}
    sign = 1 if u[max(u)] > 0 else -1
    u = poly.scale(u, sign)
    if function == op.ATAN and u == ONE:
        return poly.scale(context.atom(build.PI), fmpq(sign, 4))
    return poly.scale(context.atom(node(function, context.term(u))), sign)


def _floor(context: Context, u: Poly) -> Poly:
    whole = {m: c for m, c in u.items() if context.is_integer({m: c})}
    rest = poly.minus(u, whole)
    shift = fmpq(rest.get((), fmpq(0)).floor())
    rest, whole = poly.plus(rest, -shift), poly.plus(whole, shift)
    if poly.as_constant(rest) is not None:
        return whole
    if context.is_integer(u):
        return u
    t = context.term(rest)
    if not t.mask & op.SYMBOL:
        ends = enclosure.interval(t, 512)
        if ends and ends[0].floor() == ends[1].floor():
            return poly.plus(whole, fmpq(ends[0].floor()))
    else:
        low, high = order.bounds(context, rest) or (None, None)
        if low and high and low[0].floor() == (high[0].ceil() - 1 if high[1] else high[0].floor()):
            return poly.plus(whole, fmpq(low[0].floor()))
    return poly.total((whole, context.atom(node(op.FLOOR, t))))


def _factorial(context: Context, n: Poly) -> Poly:
    k = n.get((), fmpq(0))
    rest = poly.plus(n, -k)
    if k.denominator == 1 and not rest and 0 <= k <= _LARGEST_FACTORIAL:
        return poly.constant(math.factorial(int(k)))
    if k.denominator == 1 and rest and 0 < abs(k) <= 16:
        if k < 0:
            above = poly.plus(n, 1)
            return poly.times(_factorial(context, above), powers.power(context, above, -1))
        if signs.within(context.sign(poly.plus(n, -1)), NONNEGATIVE):
            return poly.times(n, _factorial(context, poly.plus(n, -1)))
    return context.atom(node(op.FACTORIAL, context.term(n)))


def _idempotent(context: Context, t: Term) -> Poly:
    context.atoms.laws[context.atoms.number(t)] = (2, context.atoms.atom(t))
    return context.atom(t)


def _delta(context: Context, u: Poly) -> Poly:
    s = context.sign(u)
    if s == ZERO_SIGN or not s & ZERO_SIGN:
        return ONE if s == ZERO_SIGN else {}
    return _idempotent(context, node(op.DELTA, context.term(poly.content(context.atoms.flat(u))[1]), ZERO))


def _indicator(context: Context, s: Term) -> Poly | None:
    """1 where the statement holds and 0 elsewhere, from the two atoms [u > 0] and [u = 0]."""
    if s.op & op.COMPARISONS:
        u = context.atoms.flat(context.gap(s))
        possible = context.sign(u)
        if signs.within(possible, SIGNS[s.op]) or not possible & SIGNS[s.op]:
            return ONE if possible & SIGNS[s.op] else {}
        c, u = poly.content(u)
        wanted, possible = (signs.of_product(signs.of_number(c), each) for each in (SIGNS[s.op], possible))
        zero = _delta(context, u)
        above = poly.minus(ONE, zero) if possible & signs.POSITIVE else {}
        if possible & signs.NONZERO == signs.NONZERO:
            above = _idempotent(context, build.if_else(node(op.GT, context.term(u), ZERO), build.ONE, ZERO))
        below = poly.minus(poly.minus(ONE, zero), above)
        return poly.total(part for k, part in enumerate((below, zero, above)) if wanted >> k & 1)
    if not s.op & (op.NOT | op.AND | op.OR | op.TRUE):
        return None
    parts = [part for arg in s.args if (part := _indicator(context, arg)) is not None]
    if len(parts) < len(s.args):
        return None
    if s.op & (op.AND | op.TRUE):
        return poly.product(parts)
    none = poly.product(poly.minus(ONE, part) for part in parts)
    return none if s.op == op.NOT else poly.minus(ONE, none)


def _cases(context: Context, t: Term) -> Poly:
    live: list[Term] = []
    for value, condition in zip(t.args[::2], t.args[1::2], strict=True):
        truth = context.holds(condition)
        if truth and not live:
            return context.normal(value)
        if truth is not False:
            live += (value, TRUE if truth else condition)
        if truth:
            break
    if not live:
        return context.atom(t)
    if len(live) == 2:  # the only branch left is taken wherever the term is defined
        return context.normal(live[0])
    # No case split reaches inside a sum, so there the cases become arithmetic on indicators.
    inside = any(depends_on(c, i) for c in live[1::2] for i in context.bound)
    if inside and len(live) <= 6 and all(map(context.is_total, live)):
        result = context.normal(live[-2])
        for value, condition in zip(live[-4::-2], live[-3::-2], strict=True):
            chosen = _indicator(context, condition)
            if chosen is None:
                break
            result = poly.total((result, poly.times(chosen, poly.minus(context.normal(value), result))))
        else:
            return result
    live[::2] = [context.term(context.normal(value)) for value in live[::2]]
    if all(value is live[0] for value in live[::2]):
        return context.normal(live[0])
    return context.atom(make(op.CASES, tuple(live)))
