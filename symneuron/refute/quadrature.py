"""Proper integrals, enclosed by Arb's integrator, which evaluates the integrand on complex balls."""

import operator
import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial, reduce
from typing import Any

from flint import acb, arb, ctx, fmpq

from symneuron.refute.arithmetic import (
    ZERO,
    Dual,
    Ray,
    Value,
    add,
    has_sign,
    is_zero,
    multiply,
    standard_part,
    subtract,
)
from symneuron.refute.failures import NoValue, Undecided
from symneuron.refute.program import SIGNS, conjunction, disjunction, negation
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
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


def _sheltered(integrate: Callable[[], acb]) -> acb:
    """Away from the main thread: python-flint may lose a Ctrl-C in the integrand, and then returns a wrong ball."""
    if threading.current_thread() is not threading.main_thread():
        return integrate()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(copy_context().run, integrate)
        pool.submit(ctx.cleanup)  # FLINT's caches belong to a thread, and are not freed when it ends
        return result.result()


class Integrand:
    """`outcome` evaluates the parts of the body that are free of the variable, and `at` all of it, at a real number."""

    def __init__(self, body: Term, variable: Term, outcome: Callable[[Term], Any], at: Callable[[Value], Any]) -> None:
        self._body, self._variable, self._at = body, variable, at
        varying = {variable: None}
        for t in postorder(body, having=variable.mask & ~op.ALL, closed=op.BINDERS):
            if depends_on(t, variable) if t.op & op.BINDERS else any(arg in varying for arg in t.args):
                if not t.op & _SUPPORTED:
                    raise Undecided(f"cannot integrate {op.NAMES[t.op]} numerically")
                varying[t] = None
        self._steps = list(varying)[1:]
        inputs = [arg for t in self._steps for arg in t.args] + [body]
        self._values = {t: _constant(outcome(t)) for t in inputs if t not in varying}
        self._work = 0
        self._failure: Exception | None = None

    def _guarded(self, z: acb, analytic: bool) -> Any:
        """python-flint calls on after an exception, and then raises SystemError, so it is kept for later."""
        if self._failure is None:
            try:
                return self._complex(z, analytic)
            except Exception as failure:
                self._failure = failure
        return _UNKNOWN

    def _complex(self, z: acb, analytic: bool) -> Any:
        check_time()
        values = self._values
        values[self._variable] = z
        for t in self._steps:
            values[t] = _complex_value(t, [values[arg] for arg in t.args], analytic)
        self._work += 2 * len(self._steps)
        return values[self._body]

    def _real(self, x: Value) -> Any:
        value = self._at(x)
        if isinstance(value, NoValue):
            raise Undecided("the integrand has no value at a bound")
        return value

    def integral(self, low: Value, high: Value, budget: int) -> tuple[Value, int]:
        """The value, and the work that it took."""
        beyond = subtract(self._moving_end(high), self._moving_end(low))
        low, high = standard_part(low), standard_part(high)
        if is_zero(subtract(high, low)):
            self._real(low)
            return beyond, 0
        calls = min(_MOST_CALLS, budget // (2 * len(self._steps) + 1))
        if calls < 50:
            raise Undecided("an integrand is too large")
        # Each bit costs a bisection at every kink, so only a sixth of the working precision is asked for.
        goal = arb(2) ** -min(ctx.prec // 6, 200)
        result = _sheltered(
            partial(acb.integral, self._guarded, low, high, rel_tol=goal, abs_tol=goal, eval_limit=calls)
        )
        if self._failure is not None:
            raise self._failure
        if not result.is_finite():
            raise Undecided("cannot enclose an integral")
        return add(result.real, beyond), self._work

    def _moving_end(self, bound: Value) -> Value:
        """The integral from the standard part of the bound to the bound, for a continuous integrand."""
        if isinstance(bound, Ray) or (isinstance(bound, Dual) and self._body.mask & op.CASES):
            raise Undecided("cannot follow the bound of an integral")
        if not isinstance(bound, Dual):
            return ZERO
        self._real(bound)  # it must be defined just beyond the bound too
        return Dual(bound.step, self._moving_end(bound.value), multiply(self._real(bound.value), bound.slope))


def _constant(value: Any) -> Any:
    if isinstance(value, fmpq | arb):
        return acb(value)
    if isinstance(value, bool):
        return value
    raise Undecided("cannot integrate numerically with this parameter")
