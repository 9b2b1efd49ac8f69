"""The rules of analysis: closed_forms, mean_value, boxes, smooth. Each returns a Reduction or raises Refused."""

from collections.abc import Iterator

from flint import arb, fmpq

from symneuron.kernel import order, signs
from symneuron.kernel.closed_forms import Adviser, Closer, between
from symneuron.kernel.defined import conditions, is_continuous
from symneuron.kernel.derivative import agreement, slope, smooth_at
from symneuron.kernel.enclosure import ball
from symneuron.kernel.limits import limit
from symneuron.kernel.rules import definedness, sides
from symneuron.kernel.signs import COMPARISON, SIGNS, ZERO_SIGN
from symneuron.kernel.sorts import require_number
from symneuron.kernel.step import Goal, Reduction, Refused, _reduces, require
from symneuron.terms import Term, op
from symneuron.terms.build import FALSE, TRUE, ZERO, is_infinite, node
from symneuron.terms.clock import check_time
from symneuron.terms.precision import precision
from symneuron.terms.walk import depends_on, postorder, substitute

_MOST_DIMENSIONS = 3


def closed_forms(goal: Goal, adviser: Adviser) -> Reduction:
    """Replace limits, integrals and series by their values. The new claim is true at exactly the same points."""
    claim = Closer(adviser, frozenset(_differentiated(goal.claim))).statement(goal.context, goal.claim)
    require(claim is not goal.claim, "no closed form was found")
    return _reduces("closed form", goal, [goal.then(claim)], "work out the limits and integrals")


def _differentiated(claim: Term) -> Iterator[Term]:
    """The unknown functions that the claim takes to be smooth."""
    for t in postorder(claim, having=op.APPLY):
        if t.op == op.APPLY and any(t.data or ()):
            yield t.args[0]
        elif t.op == op.DERIVATIVE:
            inside = postorder(t.args[0], having=op.APPLY, closed=op.BINDERS)
            yield from (u.args[0] for u in inside if u.op == op.APPLY and depends_on(u, t.args[1]))


def mean_value(goal: Goal, f: Term, t: Term, point: Term, anchor: Term, side: int, strict: bool) -> Reduction:
    """The claim compares f(point) with 0. It holds at the anchor, and f moves the right way from there.

    The point lies above the anchor (side 1) or below it (-1). Where f is undefined at the anchor, its limit serves.
    With `strict` the slope never vanishes, so f may start at 0 even if the claim is strict.
    """
    context = goal.context
    left, right = sides(goal)
    wanted = SIGNS[goal.claim.op]
    require_number(f, t, point, *([] if is_infinite(anchor) else [anchor]))
    require(wanted != signs.NONZERO, "the claim is no equation or inequality")
    require(type(side) is int and side in (1, -1), "the side is 1 or -1")
    unmentioned = not any(depends_on(u, t) for u in (goal.claim, point, anchor, *goal.hypotheses))
    require(t.op == op.SYMBOL and unmentioned, "the variable is not new")
    require(is_continuous(f, t) and not f.mask & op.APPLY, "the function may jump")
    require(context.is_total(point) and context.is_total(anchor), "an end may be undefined")
    low, high = (anchor, point)[::side]
    require(context.holds(node(op.LT, low, high)), "the point may be on the other side")
    at_point = substitute(f, {t: point})
    require(context.is_total(at_point) and context.holds(node(op.EQ, at_point, left - right)), "this is not the claim")

    start = None if is_infinite(anchor) else substitute(f, {t: anchor})
    if start is None or not context.is_total(start):
        start = limit(context, f, t, anchor, side)
    if strict and wanted != ZERO_SIGN:
        at_start, along = wanted | ZERO_SIGN, wanted & signs.NONZERO
    else:
        at_start, along = wanted, wanted | ZERO_SIGN
    inside = goal.then(TRUE, *between(t, low, high))
    subgoals = [goal.then(node(COMPARISON[at_start], start, ZERO)), *definedness(inside, f)]
    inside = inside.then(TRUE, *(c for c in conditions(f) if not inside.context.holds(c)))
    subgoals += [inside.then(c) for c in smooth_at(f, t, kinks=True) if not inside.context.holds(c)]
    rate = inside.context.term(inside.context.normal(side * slope(f, t)))
    subgoals.append(inside.then(node(COMPARISON[along], rate, ZERO)))
    return _reduces("mean value", goal, subgoals, "by the sign of the derivative, from {}", anchor)


def boxes(goal: Goal, most: int) -> Reduction:
    """An inequality holds, with room to spare, on each of at most `most` boxes that cover the hypotheses."""
    left, right = sides(goal)
    gap, wanted = left - right, SIGNS[goal.claim.op]
    unknowns = [t for t in postorder(gap, having=op.SYMBOL, closed=op.INDEX) if t.op & (op.SYMBOL | op.INDEX)]
    require(len(unknowns) <= _MOST_DIMENSIONS and not gap.mask & op.BINDERS, "there are too many variables")
    waiting = [[_range(goal, u) for u in unknowns]]
    for _ in range(most):
        check_time()
        box = waiting.pop()
        with precision(64):
            value = ball(gap, {u: arb(a).union(arb(b)) for u, (a, b) in zip(unknowns, box, strict=True)})
            sign = signs.POSITIVE if value > 0 else signs.NEGATIVE if value < 0 else 0
        if not sign & wanted:
            require(box and not sign, "it fails on a box")
            k = max(range(len(box)), key=lambda k: box[k][1] - box[k][0])
            a, b = box[k]
            require(b - a > fmpq(1, 1 << 24), "it is too tight for boxes")
            waiting += [[*box[:k], half, *box[k + 1 :]] for half in ((a, (a + b) / 2), ((a + b) / 2, b))]
        elif not waiting:
            return _reduces("boxes", goal, [], "by interval arithmetic on small pieces", trusts="Arb")
    raise Refused("it is too tight for boxes")


def _range(goal: Goal, unknown: Term) -> tuple[fmpq, fmpq]:
    p = goal.context.normal(unknown)
    low, high = (any(p) and order.bounds(goal.context, p)) or (None, None)
    if not low or not high:
        raise Refused("a variable is unbounded")
    return low[0], high[0]


def smooth(goal: Goal, with_kinks: bool) -> Reduction:
    """A derivative exists where nothing in it has a kink or, `with_kinks`, where its two one-sided values agree."""
    require(goal.claim.op == op.DEFINED and goal.claim.args[0].op == op.DERIVATIVE, "no derivative is in question")
    body, x, point = goal.claim.args[0].args
    require(not (with_kinks and body.mask & op.DERIVATIVE), "only a first derivative may have kinks")
    # Beside the point, a condition of the cases is decided without asking whether it is defined there.
    tests = [c for t in postorder(body, having=op.CASES) if t.op == op.CASES for c in t.args[1::2]]
    require(not (with_kinks and any(depends_on(d, x) for c in tests for d in conditions(c))), "a case may be undefined")
    while body.op == op.DERIVATIVE and body.args[1:] == (x, x):
        body = body.args[0]
    needs = [substitute(c, {x: point}) for c in (*conditions(body), *(() if with_kinks else smooth_at(body, x)))]
    require(FALSE not in needs, "it may not be smooth")
    if with_kinks:
        needs += agreement(goal.claim.args[0], surely=True)
    subgoals = [*definedness(goal, point), *(goal.then(c) for c in needs)]
    return _reduces("smooth", goal, subgoals, "it is differentiable there")
