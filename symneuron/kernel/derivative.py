"""Derivatives, as formulas that hold wherever the derivative exists.

Where a derivative exists it equals the one from the right, and one-sided derivatives obey the chain rule even at
kinks. Where no formula is sure to be right, such as for a square root at 0, the DERIVATIVE term stays as it is.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from symneuron.errors import Unsupported
from symneuron.kernel.defined import conditions, gather, is_proper, is_smooth, is_whole_power, rational
from symneuron.kernel.logic import decided
from symneuron.kernel.signs import NEGATIVE, POSITIVE, SIGNS, ZERO_SIGN
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import (
    FALSE,
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    TRUE,
    ZERO,
    add,
    all_of,
    if_else,
    is_infinite,
    mul,
    node,
)
from symneuron.terms.clock import check_time
from symneuron.terms.walk import bound_by, depends_on, fresh, postorder, rewrite, substitute

_MOST_BOUNDARIES = 6
_DELICATE = op.POW | op.INDEX | op.FLOOR | op.FACTORIAL | op.DELTA | op.STATEMENTS | op.BINDERS
_ROUGH = op.BINDERS | op.KINKS | op.CASES
_TESTS = op.COMPARISONS | op.DELTA


def without_derivatives(t: Term, forwards: bool = False, nonzero: Collection[Term] = ()) -> Term:
    """`forwards` gives the shape of forward-mode differentiation, even where backpropagation would do.

    The result is right where the terms in `nonzero` are not 0.
    """
    binders = [u for u in postorder(t, having=op.BINDERS) if u.op & op.BINDERS] if nonzero else []
    if any(u.op != op.DERIVATIVE or u.args[1] is not u.args[2] or u.args[0].mask & op.BINDERS for u in binders):
        nonzero = ()  # what is known of this point says nothing of the others that a binder visits

    def formula(d: Term) -> Term:
        return _from_side(d, ONE, partial(slope, forwards=forwards, nonzero=nonzero)) if d.op == op.DERIVATIVE else d

    # A formula is defined at more points than its derivative, which DEFINED and LIMIT would notice.
    if t.mask & (op.DEFINED | op.LIMIT):
        return t
    return rewrite(rewrite(t, _directional, op.DERIVATIVE) if forwards else t, formula, having=op.DERIVATIVE)


def _directional(t: Term) -> Term:
    """Σ dᵢ ∂f/∂xᵢ of a smooth f is one pass forwards, in which each xᵢ has the slope dᵢ."""
    if t.op != op.ADD:
        return t
    seeds: dict[Term, Term] = {}
    bodies: dict[Term, None] = {}
    for term in t.args:
        factors = list(term.args if term.op == op.MUL else [term])
        d = next((u for u in factors if u.op == op.DERIVATIVE), None)
        if d is None or d.args[1] is not d.args[2] or d.args[1] in seeds:
            return t
        factors.remove(d)
        bodies[d.args[0]], seeds[d.args[1]] = None, mul(factors)
    f, *others = bodies
    if others or f.mask & _ROUGH or any(smooth_at(f, x) for x in seeds):
        return t
    return _forwards(postorder(f, having=op.SYMBOL), seeds, ONE).get(f, ZERO)


def agreement(d: Term, surely: bool = False) -> list[Term]:
    """What holds where the derivative `d` exists: both sides have its body's value, and the same slope.

    `surely` asks for the converse: statements under which it exists, given that the body is defined at the point.
    The first of them is defined wherever the others hold, and those are defined everywhere.
    """
    d = make(op.DERIVATIVE, tuple(map(without_derivatives, d.args)))
    body = d.args[0]
    laws = [node(op.EQ, _from_side(d, ONE, slope), _from_side(d, MINUS_ONE, slope))]
    if surely or body.mask & op.CASES:
        unknown, strict = (ONE, op.POW) if surely else (ZERO, 0)
        jumps = [_from_side(d, side, lambda piece, *_: piece - body, unknown, strict) for side in (ONE, MINUS_ONE)]
        laws += [node(op.EQ, jump, ZERO) for jump in jumps]
    return laws


def smooth_at(f: Term, x: Term, kinks: bool = False) -> list[Term]:
    """Statements under which f, if defined at x, is smooth around it. With `kinks`, it may have those."""
    return _relied_on(f, x, op.POW | (0 if kinks else op.KINKS))


def _relied_on(f: Term, x: Term, strict: int) -> list[Term]:
    """What the formula for the slope of f relies on. The operators in `strict` must be smooth as well."""
    kinds = _DELICATE | strict
    return gather(f, partial(_regular, x, strict), kinds, x.mask & ~op.ALL) if f.mask & kinds else []


def _regular(x: Term, strict: int, t: Term) -> Iterator[Term]:
    if (t.op == op.POW and is_whole_power(t)) or not depends_on(t, x):
        return
    args = t.args
    if t.op == op.POW:
        base, exponent = args
        if depends_on(exponent, x):
            yield node(op.GT, base, ZERO)
        else:
            tame = node(op.OR, node(op.GE, exponent, ONE), node(op.EQ, exponent, ZERO))
            whole = [node(op.INTEGER, exponent)] if strict else []
            yield node(op.OR, node(op.NE, base, ZERO), all_of([tame, *whole]))
    elif t.op & (op.COMPARISONS | op.DELTA | op.MAX | op.MIN):
        yield from (node(op.NE, a, b) for k, a in enumerate(args) for b in args[:k])
    elif t.op & (op.RELU | op.ABS):
        yield node(op.NE, args[0], ZERO)
    elif t.op & (op.FLOOR | op.INTEGER):
        yield node(op.NOT, node(op.INTEGER, args[0]))
    elif t.op & (op.SUM | op.PRODUCT | op.TWO_INDICES):
        if any(is_infinite(end) or depends_on(end, x) for end in args[1 + len(bound_by(t)) :]):
            yield FALSE
        elif t.op == op.PRODUCT:
            yield node(op.FORALL, node(op.NE, args[0], ZERO), *args[1:])
        elif t.op == op.DETERMINANT:
            yield node(op.NE, t, ZERO)
    elif t.op == op.INTEGRAL:
        if not is_proper(t) or not is_smooth(args[0], x):
            yield FALSE
    elif not t.op & (op.NOT | op.AND | op.OR | op.IMPLIES):
        yield FALSE


def _from_side(
    d: Term, side: Term, measure: Callable[[Term, Term, Term], Term], unknown: Term | None = None, strict: int = 0
) -> Term:
    """`measure` of the jump-free piece of the body that holds just beside the point, by cases."""
    body, x, point = d.args
    fallback = unknown or make(op.DERIVATIVE, (body, x, x))

    def guarded(f: Term, value: Callable[[], Term], check_domain: bool) -> Term:
        needs = (conditions(f) if check_domain else []) + _relied_on(f, x, strict)
        if FALSE in needs:
            return fallback
        result = value()
        for need in reversed(needs):
            result = if_else(need, result, fallback)
        return result

    def beside(f: Term, depth: int) -> Term:
        boundary = _boundary(f, x) if depth < _MOST_BOUNDARIES else None
        if boundary is None:
            return guarded(f, lambda: measure(f, x, side), depth > 0)
        u = boundary[0] - boundary[1]

        def by_sign() -> Term:
            above, below = (beside(_on_side(f, boundary, sign), depth + 1) for sign in (POSITIVE, NEGATIVE))
            drift = slope(u, x, side)
            affine = is_smooth(u, x) and not depends_on(drift, x)
            still = beside(_on_side(f, boundary, ZERO_SIGN), depth + 1) if affine else fallback
            for test in (mul([side, drift]), u):
                still = node(op.CASES, above, node(op.GT, test, ZERO), below, node(op.LT, test, ZERO), still, TRUE)
            return still

        return guarded(u, by_sign, True)

    result = beside(body, 0)
    return result if point is x else substitute(result, {x: point})


def _boundary(f: Term, x: Term) -> tuple[Term, ...] | None:
    """The two sides of the first comparison that moves with x. Being innermost, it moves continuously."""
    tests = postorder(f, having=_TESTS, closed=op.BINDERS | op.DEFINED)
    return next((t.args for t in tests if t.op & _TESTS and depends_on(t, x)), None)


def _on_side(f: Term, boundary: tuple[Term, ...], sign: int) -> Term:
    done: dict[Term, Term] = {}
    for t in postorder(f, having=_TESTS, closed=op.BINDERS | op.DEFINED):
        if t.op == op.DELTA and t.args == boundary:
            done[t] = ONE if sign == ZERO_SIGN else ZERO
        elif t.op & op.COMPARISONS and t.args == boundary:
            done[t] = TRUE if SIGNS[t.op] & sign else FALSE
        elif not t.op & (op.BINDERS | op.DEFINED):
            done[t] = decided(make(t.op, tuple(done.get(arg, arg) for arg in t.args), t.data))
    return done.get(f, f)


def slope(f: Term, x: Term, side: Term = ONE, forwards: bool = False, nonzero: Collection[Term] = ()) -> Term:
    """The derivative of f from one side (1 or -1), where `_regular` holds. Its size is linear in that of f."""
    nodes = postorder(f, having=x.mask & ~op.ALL, closed=op.BINDERS | op.STATEMENTS)
    rough = [t for t in nodes if t.op & _ROUGH] if f.mask & _ROUGH else []
    if not forwards and all(t.op & (op.RELU | op.ABS) and t.args[0] in nonzero for t in rough):
        return _backwards(nodes, f, x)
    return _forwards(nodes, {x: ONE}, side).get(f, ZERO)


def _forwards(nodes: list[Term], seeds: dict[Term, Term], side: Term) -> dict[Term, Term]:
    """The slope of each node. Several variables may move only if there is no binder."""
    slopes, x = dict(seeds), next(iter(seeds))
    for t in nodes:
        check_time()
        inner = [slopes.get(arg, ZERO) for arg in t.args]
        if t.op & op.BINDERS:
            slopes[t] = _slope_of_binder(t, x, side) if depends_on(t, x) else ZERO
        elif t.op & op.STATEMENTS or all(s is ZERO for s in inner):
            continue
        elif t.op == op.CASES:
            slopes[t] = make(op.CASES, tuple(arg if k % 2 else inner[k] for k, arg in enumerate(t.args)))
        elif t.op & op.KINKS:
            slopes[t] = _slope_of_kink(t, inner, side)
        else:
            slopes[t] = add(mul([_partial(t, k), s]) for k, s in enumerate(inner) if s is not ZERO)
    return slopes


def _backwards(nodes: list[Term], f: Term, x: Term) -> Term:
    """Backpropagation. Its result has the shape that people give to gradients, so the two match unexpanded."""
    shares: dict[Term, list[Term]] = {x: []}
    for t in nodes:
        if not shares.keys().isdisjoint(t.args):
            shares[t] = []
    if f not in shares:
        return ZERO
    shares[f].append(ONE)
    for t in reversed(nodes):
        if t in shares:
            adjoint = add(shares[t])
            for k, arg in enumerate(t.args):
                if arg in shares:
                    shares[arg].append(adjoint if t.op == op.ADD else mul([adjoint, _partial(t, k)]))
    return add(shares[x])


def _partial(t: Term, k: int) -> Term:
    """The derivative of an operator by its k-th argument, away from any kink."""
    u = t.args[0]
    match t.op:
        case op.ADD:
            return ONE
        case op.NEG:
            return MINUS_ONE
        case op.MUL:
            return mul(t.args[:k] + t.args[k + 1 :])
        case op.DIV:
            return -(t / t.args[1]) if k else 1 / t.args[1]
        case op.POW:
            return t * node(op.LOG, u) if k else _power_rule(*t.args)
        case op.EXP:
            return t
        case op.LOG:
            return 1 / u
        case op.SIGMOID:
            return t * (1 - t)
        case op.TANH:
            return 1 - t**2
        case op.ERF:
            return 2 * node(op.EXP, -(u**2)) / PI**HALF
        case op.SIN:
            return node(op.COS, u)
        case op.COS:
            return -node(op.SIN, u)
        case op.ATAN:
            return 1 / (1 + u**2)
        case op.RELU | op.ABS:
            return if_else(node(op.GT, u, ZERO), ONE, ZERO if t.op == op.RELU else MINUS_ONE)
        case op.APPLY if k:
            orders = list(t.data or [0] * (len(t.args) - 1))
            orders[k - 1] += 1
            return make(op.APPLY, t.args, tuple(orders))
        case op.FLOOR | op.DELTA:
            return ZERO
    raise Unsupported(f"no rule differentiates {op.NAMES[t.op]} here")


def _power_rule(base: Term, exponent: Term) -> Term:
    value = rational(exponent)
    if value is None:
        safe = node(op.OR, node(op.NE, base, ZERO), node(op.NE, exponent, ZERO))
        return if_else(safe, exponent * base ** (exponent - 1), ZERO)
    return mul([number(value), base if value == 2 else base ** number(value - 1)]) if value else ZERO


def _slope_of_kink(t: Term, inner: list[Term], side: Term) -> Term:
    def ramp(u: Term, du: Term) -> Term:
        at_kink = mul([side, node(op.RELU, mul([side, du]))])
        return mul([if_else(node(op.GT, u, ZERO), ONE, ZERO), du]) + node(op.DELTA, u, ZERO) * at_kink

    if t.op & (op.RELU | op.ABS):
        return ramp(t.args[0], inner[0]) if t.op == op.RELU else 2 * ramp(t.args[0], inner[0]) - inner[0]
    best, result = t.args[0], inner[0]
    for u, du in zip(t.args[1:], inner[1:], strict=True):
        result = result + ramp(u - best, du - result) if t.op == op.MAX else result - ramp(best - u, result - du)
        best = node(t.op, best, u)
    return result


def _slope_of_binder(t: Term, x: Term, side: Term) -> Term:
    if t.op == op.DERIVATIVE:  # `_regular` holds only where it is in a case that is not taken
        return node(op.DERIVATIVE, t, x, x)
    body, *rest = t.args
    inner = ZERO if x in bound_by(t) else slope(body, x, side)
    if t.op == op.INTEGRAL:  # Leibniz's rule
        u, *ends = rest
        low, high = (ZERO if (s := slope(e, x, side)) is ZERO else substitute(body, {u: e}) * s for e in ends)
        return add([high, -low, ZERO if inner is ZERO else node(op.INTEGRAL, inner, *rest)])
    if t.op == op.SUM:
        return node(op.SUM, inner, *rest)
    if t.op == op.PRODUCT:
        return t * node(op.SUM, inner / body, *rest)
    if not t.op & op.TWO_INDICES:
        raise Unsupported(f"no rule differentiates {op.NAMES[t.op]} here")
    i, j, n = rest[:3]
    a = fresh(i, t, inner)
    b = fresh(j, t, inner, a)

    def inverse(row: Term, column: Term) -> Term:
        return node(op.INVERSE, body, i, j, n, row, column)

    def contracted(weight: Term) -> Term:
        return node(op.SUM, node(op.SUM, weight * substitute(inner, {i: a, j: b}), b, ONE, n), a, ONE, n)

    if t.op == op.DETERMINANT:  # Jacobi's formula
        return t * contracted(inverse(b, a))
    return -contracted(inverse(rest[3], a) * inverse(b, rest[4]))
