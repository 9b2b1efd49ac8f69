"""Proper integrals, enclosed by Arb's integrator, which evaluates the integrand on complex balls."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import acb, arb, ctx, fmpq

from symneuron.refute.arithmetic import ZERO, Dual, Ray, Real, Value, add, has_sign, is_zero, multiply, standard_part
from symneuron.refute.failures import NoValue, Undecided
from symneuron.refute.program import SIGNS, Program, conjunction, disjunction, negation
from symneuron.terms import Term, op
from symneuron.terms.walk import depends_on, postorder

_MOST_CALLS = 4000
_UNKNOWN = acb(arb.nan(), arb.nan())

# Branch cuts are always refused, so a finite result also shows that the integrand is real and defined on the path.
_ANALYTIC: dict[int, Callable[..., Any]] = {
    op.ADD: lambda *terms: reduce(operator.add, terms),
    op.MUL: lambda *factors: reduce(operator.mul, factors),
    op.NEG: operator.neg,
    op.DIV: operator.truediv,
    op.POW: lambda z, w: _integer_power(z, w) if w.is_exact() and w.real.is_integer() else z.pow(w, analytic=True),
    op.EXP: acb.exp,
    op.LOG: lambda z: z.log(analytic=True),
    op.SIGMOID: lambda z: 1 / (1 + (-z).exp()),
    op.TANH: acb.tanh,
    op.ERF: acb.erf,
    op.SIN: acb.sin,
    op.COS: acb.cos,
    op.ATAN: lambda z: z.atan() if abs(z.imag) < 1 or abs(z.real) > 0 else _UNKNOWN,
}
_LOGIC: dict[int, Callable[..., Any]] = {op.AND: conjunction, op.OR: disjunction, op.NOT: negation}
_SUPPORTED = sum(_ANALYTIC) | sum(_LOGIC) | op.KINKS | op.CASES | op.COMPARISONS


def _integer_power(z: acb, n: acb) -> acb:
    return z**n if abs(n) < 1 << 32 else _UNKNOWN


def _larger(z: acb, w: acb, analytic: bool) -> acb:
    if not (z.is_finite() and w.is_finite()):
        return _UNKNOWN
    gap = (z - w).real
    return z if gap > 0 else w if gap < 0 else _UNKNOWN if analytic else z.union(w)


def _case(args: list[Any], analytic: bool) -> acb:
    possible = []
    for value, condition in zip(args[::2], args[1::2], strict=True):
        if isinstance(condition, acb) or (condition is None and analytic):
            return _UNKNOWN
        if condition is not False:
            possible.append(value)
        if condition:
            return reduce(acb.union, possible) if all(z.is_finite() for z in possible) else _UNKNOWN
    return _UNKNOWN


def _complex_value(t: Term, args: list[Any], analytic: bool) -> Any:
    """A complex ball or a truth value; `_UNKNOWN` in place of either where it may be undefined."""
    if t.op == op.CASES:
        return _case(args, analytic)
    if any(isinstance(z, acb) and not z.is_finite() for z in args):
        return _UNKNOWN
    if t.op in _ANALYTIC:
        return _ANALYTIC[t.op](*args)
    if t.op in _LOGIC:
        return _LOGIC[t.op](*args)
    if t.op & op.COMPARISONS:
        return has_sign((args[0] - args[1]).real, SIGNS[t.op])
    if t.op == op.MIN:
        return -reduce(lambda z, w: _larger(z, w, analytic), [-z for z in args])
    others = args[1:] if t.op == op.MAX else [-args[0] if t.op == op.ABS else acb(0)]
    return reduce(lambda z, w: _larger(z, w, analytic), others, args[0])


def integral(
    body: Program,
    variable: Term,
    values: dict[Term, Any],
    bounds: list[Value],
    at: Callable[[Value], Any],
    spend: Callable[[int], None],
) -> Value:
    """The integral of `body`, whose parts that are free of the variable are in `values`; `at` evaluates it."""
    at(standard_part(bounds[0]))  # fills `values`, also for nodes that only seemed to hold the variable
    nodes = postorder(body.root, having=variable.mask & ~op.ALL, closed=op.BINDERS)
    varying = {variable: None}
    for t in nodes:
        if depends_on(t, variable) if t.op & op.BINDERS else any(arg in varying for arg in t.args):
            if not t.op & _SUPPORTED:
                raise Undecided(f"cannot integrate {op.NAMES[t.op]} numerically")
            varying[t] = None
    steps = list(varying)[1:]
    inputs = [arg for t in steps for arg in t.args] + [body.root]
    known = {t: _constant(values, t) for t in inputs if t not in varying}

    def integrand(z: acb, analytic: bool) -> Any:
        known[variable] = z
        for t in steps:
            known[t] = _complex_value(t, [known[arg] for arg in t.args], analytic)
        return known[body.root]

    def from_to(low: Real, high: Real) -> Value:
        if low is high or is_zero(add(high, -low)):
            need_value(at(low))
            return ZERO
        spend(50 * len(steps))
        calls = 0

        def counted(z: acb, analytic: bool) -> Any:
            nonlocal calls
            calls += 1
            return integrand(z, analytic)

        # Each bit costs a bisection at every kink, so a quarter of the working precision is asked for.
        tolerance = arb(2) ** -min(ctx.prec // 4, 200)
        result = acb.integral(counted, low, high, rel_tol=tolerance, abs_tol=tolerance, eval_limit=_MOST_CALLS)
        spend(2 * calls * len(steps))
        if not result.is_finite():
            raise Undecided("cannot enclose an integral")
        enclosure: arb = result.real
        return enclosure

    def need_value(value: Any) -> Any:
        if isinstance(value, NoValue):
            raise Undecided("the integrand has no value at a bound")
        return value

    def moving_end(bound: Value) -> Value:
        """The integral from the standard part of the bound to the bound, by the fundamental theorem."""
        if isinstance(bound, Ray) or (isinstance(bound, Dual) and body.root.mask & op.CASES):
            raise Undecided("cannot follow the bound of an integral")
        if not isinstance(bound, Dual):
            return ZERO
        height = need_value(at(bound.value))
        need_value(at(bound))  # the integrand must be defined just beyond the bound too
        return Dual(bound.step, moving_end(bound.value), multiply(height, bound.slope))

    low, high = bounds
    return add(from_to(standard_part(low), standard_part(high)), add(moving_end(high), -moving_end(low)))


def _constant(values: dict[Term, Any], t: Term) -> Any:
    value = (
        -values[t.args[0]] if t not in values and isinstance(values.get(t.args[0]), fmpq | arb) else values.get(t, t)
    )
    if isinstance(value, fmpq | arb):
        return acb(value)
    if isinstance(value, bool):
        return value
    raise Undecided("cannot integrate numerically with this parameter")
