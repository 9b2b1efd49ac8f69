"""Rigorous bounds on terms, in Arb's ball arithmetic."""

import math
from collections.abc import Callable, Mapping
from functools import partial, reduce

from flint import arb, fmpq

from symneuron.kernel.defined import rational
from symneuron.terms import Term, op
from symneuron.terms.precision import precision
from symneuron.terms.walk import fold

_FUNCTIONS: dict[int, Callable[..., arb]] = {
    op.PI: arb.pi,
    op.ADD: lambda *terms: sum(terms, arb(0)),
    op.NEG: lambda u: -u,
    op.MUL: lambda *factors: math.prod(factors, start=arb(1)),
    op.DIV: lambda a, b: a / b,
    op.EXP: arb.exp,
    op.LOG: arb.log,
    op.SIGMOID: lambda u: (1 + (u / 2).tanh()) / 2,
    op.TANH: arb.tanh,
    op.ERF: arb.erf,
    op.SIN: arb.sin,
    op.COS: arb.cos,
    op.ATAN: arb.atan,
    op.RELU: lambda u: u.max(arb(0)),
    op.ABS: lambda u: u.max(-u),
    op.MAX: lambda *args: reduce(arb.max, args),
    op.MIN: lambda *args: reduce(arb.min, args),
    op.FLOOR: arb.floor,
    op.FACTORIAL: lambda n: (n + 1).gamma(),
}
_LARGEST_EXPONENT = 1 << 16


def ball(t: Term, box: Mapping[Term, arb]) -> arb:
    """A ball around each value that `t` takes on the box, at the current precision. NaN says nothing."""
    result: arb = fold(t, partial(_ball_of_node, box))
    return result


def _ball_of_node(box: Mapping[Term, arb], t: Term, args: list[arb]) -> arb:
    if t in box:
        return box[t]
    if t.op == op.NUMBER:
        return arb(t.value)
    if t.op == op.POW:
        exponent = rational(t.args[1])
        if exponent is not None and exponent.denominator == 1 and abs(exponent) < _LARGEST_EXPONENT:
            return args[0] ** int(exponent)
        return (args[1] * args[0].log()).exp()
    return _FUNCTIONS[t.op](*args) if t.op in _FUNCTIONS else arb.nan()


def _exact(end: arb) -> fmpq | None:
    mantissa, exponent = end.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent) if abs(exponent) < _LARGEST_EXPONENT else None


def interval(t: Term, bits: int = 64) -> tuple[fmpq, fmpq] | None:
    """Rationals below and above a term that has no variables."""
    with precision(bits):
        value = ball(t, {})
        if not value.is_finite():
            return None
        low, high = _exact(value.lower()), _exact(value.upper())
    return None if low is None or high is None else (low, high)


def strict_sign(t: Term) -> int:
    """1 or -1 if a term without variables is certainly positive or negative, else 0."""
    for bits in (64, 512, 8192):
        with precision(bits):
            value = ball(t, {})
            if value > 0 or value < 0:
                return 1 if value > 0 else -1
    return 0
