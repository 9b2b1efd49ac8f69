"""Inequalities with exp, ln and their relatives: by increasing functions, by derivatives, and by boxes."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from symneuron.kernel import Goal, Step, calculus, order, powers, rules, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.context import Context
from symneuron.kernel.derivative import slope
from symneuron.kernel.polynomial import UNIT, Poly
from symneuron.kernel.signs import NEGATIVE, POSITIVE
from symneuron.tactics.cases import residual
from symneuron.tactics.roots import roots
from symneuron.terms import Term, number, op
from symneuron.terms.build import INFINITY, MINUS_INFINITY, ONE, ZERO, is_infinite, node, symbol
from symneuron.terms.walk import depends_on, postorder, replaced

if TYPE_CHECKING:
    from symneuron.tactics.prover import Prover

TRANSCENDENTAL = op.EXP | op.LOG | op.ERF | op.SIN | op.COS | op.ATAN
_FAR = 12
_MOST_BOXES = 6000


def by_increasing_function(prover: Prover, goal: Goal, depth: int) -> Step | None:
    """Exponentiate a sum of logarithms, take logarithms of two products, or square away a root."""
    for left, function in _monotone_moves(goal.context, goal.context.atoms.flat(goal.context.gap(goal.claim))):
        context = goal.context
        sides = left, poly.minus(left, context.gap(goal.claim))
        unsure = [side for side in sides if function == op.POW and context.sign(side) & signs.NONZERO == signs.NONZERO]
        if unsure:
            case = node(op.GT, context.term(unsure[0]), ZERO)
            return prover.attempt(partial(rules.split, goal, case), depth + 1)
        if step := prover.attempt(partial(rules.increasing, goal, context.term(left), function), depth):
            return step
    return None


def _monotone_moves(context: Context, p: Poly) -> Iterator[tuple[Poly, int]]:
    terms = context.atoms.terms
    positive = {m: c for m, c in p.items() if c > 0}
    with_logs = [m for m in p if any(terms[atom].op == op.LOG for atom, _ in m)]
    if with_logs and all(len(m) == 1 and m[0][1] == 1 for m in with_logs):
        yield positive, op.EXP
    lone = 1 in (len(positive), len(p) - len(positive))
    steep = any(terms[atom].op == op.EXP and terms[atom].mask & (op.LOG | op.POW) for m in p for atom, _ in m)
    if lone and steep and all(order.of_term(context, m) == POSITIVE for m in p):
        yield positive, op.LOG
    rooted = [m for m in p if any(not isinstance(e, int) or terms[atom].op == op.ABS for atom, e in m)]
    if rooted and context.term(p).mask & op.RANGED:
        left = {m: c for m, c in p.items() if m in rooted and c > 0}
        right = {m: c for m, c in p.items() if m in rooted and c < 0}
        yield (left if left else poly.minus(p, right)), op.POW


def by_boxes(prover: Prover, goal: Goal, depth: int) -> Step | None:
    """Boxes on a bounded range; an unbounded one is first cut down to it."""
    if step := prover.attempt(partial(calculus.boxes, goal, _MOST_BOXES), depth):
        return step
    unknowns = _unknowns(goal.claim)
    if len(unknowns) != 1 or not any(p := goal.context.normal(unknowns[0])):
        return None
    low, high = order.bounds(goal.context, p) or (None, None)
    for end, far in ((low, node(op.GE, unknowns[0], number(-_FAR))), (high, node(op.LE, unknowns[0], number(_FAR)))):
        if end is None and goal.context.holds(far) is None:
            return prover.attempt(partial(rules.split, goal, far), depth, partial(_inner_by_boxes, prover, far))
    if low and high and low[0] < high[0]:  # the half where the claim is tight may yield to its derivative
        middle = node(op.LE, unknowns[0], number((low[0] + high[0]) / 2))
        return prover.attempt(partial(rules.split, goal, middle), depth - 1)
    return None


def _inner_by_boxes(prover: Prover, near: Term, goal: Goal, depth: int) -> Step | None:
    return by_boxes(prover, goal, depth) if near in goal.hypotheses else prover.prove(goal, depth)


def _unknowns(t: Term) -> list[Term]:
    closed = op.INDEX | op.BINDERS | op.APPLY
    return [u for u in postorder(t, having=op.SYMBOL, closed=closed) if u.op & (op.SYMBOL | op.INDEX | op.RANGED)]


def by_derivative(prover: Prover, goal: Goal, depth: int) -> Step | None:
    """The mean value theorem, on the claim as it is or divided by whatever makes its derivative simpler."""
    for factor in dict.fromkeys(_factors(goal.context, goal.context.gap(goal.claim))):
        if step := prover.attempt(partial(rules.scale, goal, factor), depth, partial(_along_some_variable, prover)):
            return step
    return None


def _factors(context: Context, p: Poly) -> Iterator[Term]:
    atoms = context.atoms
    outside, numerator = atoms.cleared(p)
    clearing = {
        poly.raised(tuple(f for f in outside if order.of_term(context, (f,)) in (POSITIVE, NEGATIVE)), -1): UNIT
    }
    special = [a for a in poly.atoms_of(numerator) if atoms.terms[a].op & (op.LOG | op.ERF | op.ATAN)]
    special = [a for a in special if atoms.terms[a].mask & op.SYMBOL]
    for atom in special[:1]:
        top = max(dict(m).get(atom, 0) for m in numerator)
        cofactor = {poly.merge(m, ((atom, -top),)): c for m, c in numerator.items() if (atom, top) in m}
        if len(special) == 1 and context.sign(cofactor) in (POSITIVE, NEGATIVE):
            _, m = atoms.factors(poly.times(clearing, powers.power(context, cofactor, -1)))
            yield atoms.term({m: UNIT})
    yield from (ONE, atoms.term(clearing))


def _along_some_variable(prover: Prover, goal: Goal, depth: int) -> Step | None:
    gap = residual(goal)
    t = rules.new_symbol(goal, symbol("t"))
    inside = [u for atom in postorder(gap, closed=op.BINDERS) if atom.op & TRANSCENDENTAL for u in _unknowns(atom)]
    newest = [u for u in inside if u.op == op.SYMBOL and u.data.rstrip("'") == "t"]
    newest.sort(key=lambda u: -len(u.data))  # the variable of the previous step, whose derivative this is
    for x in list(dict.fromkeys([*newest[:1], *inside]))[:3]:
        f = replaced(gap, {x: t})
        for anchor in _anchors(goal, f, t, x):
            if step := _from_anchor(prover, f, t, x, anchor, goal, depth):
                return step
    return None


def _anchors(goal: Goal, f: Term, t: Term, x: Term) -> list[Term]:
    """Places to start from: first those where the claim is tight or has a stationary point, then the ends."""
    context = goal.context
    inner = context.given(
        *(replaced(h, {x: t}) for h in goal.hypotheses if h.op & op.COMPARISONS and x in postorder(h))
    )
    atoms = [u for u in postorder(f, having=TRANSCENDENTAL, closed=op.BINDERS) if u.op & TRANSCENDENTAL]
    levels = [(u.op, u.args[0]) for u in atoms]
    equations = [a - b for (k, a), (m, b) in itertools.combinations(levels[:6], 2) if k == m]
    equations += [u - 1 if kind == op.LOG else u for kind, u in levels]
    derivative = slope(f, t)
    guesses = [root for u in (derivative, *equations) if depends_on(u, t) for root in roots(inner, inner.normal(u), t)]
    walls = [h for h in inner.hypotheses[len(goal.hypotheses) :] if h.op != op.NE]
    ends = [root for h in walls for root in roots(inner, inner.gap(h), t)]

    def vanishes(g: Term, at: Term) -> bool:
        value = replaced(g, {t: at})
        return context.is_total(value) and context.atoms.is_zero(context.normal(value))

    usable = [c for c in dict.fromkeys([*guesses, *ends]) if context.is_total(c) and not depends_on(c, t)]
    usable = [c for c in usable if not context.holds(node(op.EQ, c, x))]
    tight = [c for c in usable if vanishes(f, c)]
    stationary = [c for c in usable if vanishes(derivative, c)]
    both = [c for c in tight if c in stationary]
    finite = list(dict.fromkeys([*both, *tight, *stationary, *(c for c in ends if c in usable)]))
    return [*finite[:2], INFINITY, MINUS_INFINITY]


def _from_anchor(prover: Prover, f: Term, t: Term, x: Term, anchor: Term, goal: Goal, depth: int) -> Step | None:
    context = goal.context
    if is_infinite(anchor):
        s = NEGATIVE if anchor is INFINITY else POSITIVE
    else:
        s = context.sign(context.normal(x - anchor))
    if s in (POSITIVE, NEGATIVE):
        for strict in (False, True)[: 1 + (goal.claim.op in (op.LT, op.GT))]:
            rule = partial(calculus.mean_value, goal, f, t, x, anchor, 1 if s == POSITIVE else -1, strict)
            if step := prover.attempt(rule, depth - 1):
                return step
        return None
    if signs.within(s, signs.ZERO_SIGN):
        return prover.prove(goal, min(depth - 1, 1))
    case = node(op.GT if s & POSITIVE else op.LT, x, anchor)
    return prover.attempt(partial(rules.split, goal, case), depth, partial(_from_anchor, prover, f, t, x, anchor))
