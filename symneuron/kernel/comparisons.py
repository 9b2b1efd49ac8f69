"""A statement about piecewise-linear terms, as a list of single comparisons."""

from collections.abc import Callable
from typing import NamedTuple

from symneuron.kernel.kinks import Form, Kinks, plus
from symneuron.kernel.line import TRUTH
from symneuron.kernel.weights import ARITHMETIC, Weight, Weights
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO, negated

FRAGMENT = ARITHMETIC | op.EQ | op.ORDERINGS | op.AND | op.CASES | op.TRUE
_KINDS = {op.EQ: op.EQ, op.LE: op.LE, op.GE: op.LE, op.LT: op.LT, op.GT: op.LT}

Sides = tuple[Term, Term, int]  # low, high, and EQ, LE or LT


class Comparison(NamedTuple):
    low: Form
    high: Form
    kind: int
    gap: Form  # low - high

    def holds(self, value: Callable[[Form], Weight]) -> bool:
        gap = value(self.gap)
        return bool(TRUTH[self.kind][(gap > 0) - (gap < 0)])


def comparisons(statement: Term, kinks: Kinks) -> list[Comparison]:
    parts = sides(statement)
    forms = kinks.read(*[side for low, high, _ in parts for side in (low, high)])
    return [
        Comparison(low, high, kind, kinks.opened(plus(low, -1, high)))
        for low, high, (_, _, kind) in zip(forms[0::2], forms[1::2], parts, strict=True)
    ]


def sides(statement: Term) -> list[Sides]:
    """Comparisons that together say the same as the statement."""
    found: list[Sides] = []
    pending = [statement]
    seen = {statement}
    for t in pending:
        if t.op == op.AND:
            pending += [arg for arg in dict.fromkeys(t.args) if arg not in seen]
            seen.update(t.args)
        elif t.op != op.TRUE:
            low, high = reversed(t.args) if t.op & (op.GE | op.GT) else t.args
            found += _vanishing(low, high, _KINDS[t.op]) or [(low, high, _KINDS[t.op])]
    return [(*_balanced(low, high), kind) for low, high, kind in found]


def _balanced(low: Term, high: Term) -> tuple[Term, Term]:
    """a + b against 0 as a against -b, since the two are likely wires."""
    if high is ZERO and low.op == op.ADD and len(low.args) == 2:
        return low.args[0], negated(low.args[1])
    if low is ZERO and high.op == op.ADD and len(high.args) == 2:
        return negated(high.args[1]), high.args[0]
    return low, high


def _vanishing(low: Term, high: Term, kind: int) -> list[Sides]:
    """If the claim is that a sum of non-negative terms is at most 0, then the claims that each is 0."""
    if kind == op.EQ and low is ZERO:
        low, high = high, low
    if high is not ZERO or kind == op.LT or not low.mask & op.KINKS:
        return []
    constant, parts = Weights().expand((1, low))
    found = []
    for part, weight in parts.items():
        if constant or weight <= 0:
            return []
        if part.op & (op.RELU | op.ABS):
            found.append((part.args[0], ZERO, op.EQ if part.op == op.ABS else op.LE))
        elif part.op == op.MAX and ZERO in part.args:
            found += [(arg, ZERO, op.LE) for arg in part.args]
        else:
            return []
    return found
