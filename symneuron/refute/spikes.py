"""Points where one variable stands out, tried all at once in floats.

A slip in one comparator of a network shows only where that comparator decides the result. Few random points are such.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from symneuron.meaning.problem import Problem
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_MOST_VALUES = 1 << 20  # nodes times points
_NOISE = 1e-9
_FOLDS: dict[int, Callable[[float, float], float]] = {
    op.ADD: operator.add,
    op.MUL: operator.mul,
    op.DIV: operator.truediv,
}
_FOLDS |= {op.MAX: max, op.MIN: min}
# The value of a statement is how far it is from holding.
_FOLDS |= {op.AND: max, op.OR: min, op.LE: operator.sub, op.LT: operator.sub, op.EQ: lambda a, b: abs(a - b)}
_FOLDS |= dict.fromkeys((op.GE, op.GT), lambda a, b: b - a)
_FRAGMENT = sum(_FOLDS) | op.NUMBER | op.SYMBOL | op.NEG | op.RELU | op.ABS


def spikes(problem: Problem) -> Iterator[dict[Term, int]]:
    """Points at which the claim seems to fail, with 1 or -1 for one variable and 0 for the others."""
    statements = [problem.claim, *[h for h in problem.hypotheses if not h.mask & op.ALL & ~_FRAGMENT]]
    if problem.claim.mask & op.ALL & ~_FRAGMENT:
        return
    nodes = postorder(*statements)
    variables = [t for t in nodes if t.op == op.SYMBOL]
    if len(nodes) * len(variables) > _MOST_VALUES:
        return
    for height in (1, -1):
        try:
            values = _values(nodes, variables, height)
        except ArithmeticError:
            return
        for variable, margin, *others in zip(variables, *[values[s] for s in statements], strict=True):
            if margin > _NOISE and all(other <= 0 for other in others):
                yield dict.fromkeys(variables, 0) | {variable: height}


def _values(nodes: list[Term], variables: list[Term], height: int) -> dict[Term, list[float]]:
    count = len(variables)
    values = {x: [0.0] * k + [float(height)] + [0.0] * (count - k - 1) for k, x in enumerate(variables)}
    for t in nodes:
        check_time()
        args: list[Any] = [values[arg] for arg in t.args]
        if t.op == op.NUMBER:
            values[t] = [t.data[0] / t.data[1]] * count
        elif t.op == op.RELU:
            values[t] = [u if u > 0.0 else 0.0 for u in args[0]]
        elif t.op & (op.NEG | op.ABS):
            values[t] = list(map(operator.neg if t.op == op.NEG else abs, args[0]))
        elif args:
            values[t] = args[0]
            for arg in args[1:]:
                values[t] = list(map(_FOLDS[t.op], values[t], arg))
    return values
