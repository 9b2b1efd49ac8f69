"""Z3 as an independent judge of the sweep and the lattice procedure."""

import math
import operator
from functools import reduce

import z3
from flint import fmpq

from symneuron.terms import number, op
from symneuron.terms.build import node
from symneuron.terms.walk import fold


def relu(u):
    return node(op.RELU, u)


def eq(a, b):
    return node(op.EQ, a, b)


def le(a, b):
    return node(op.LE, a, b)


def fraction(p, q):
    return number(fmpq(p, q))


def _cases(*args):
    return args[0] if len(args) == 2 else z3.If(args[1], args[0], _cases(*args[2:]))


MEANINGS = {
    op.ADD: z3.Sum,
    op.NEG: operator.neg,
    op.MUL: z3.Product,
    op.DIV: operator.truediv,
    op.POW: lambda a, n: math.prod([a if n.as_long() > 0 else 1 / a] * abs(n.as_long()), start=z3.RealVal(1)),
    op.RELU: lambda a: z3.If(a > 0, a, 0),
    op.ABS: z3.Abs,
    op.MAX: lambda *args: reduce(lambda a, b: z3.If(a > b, a, b), args),
    op.MIN: lambda *args: reduce(lambda a, b: z3.If(a < b, a, b), args),
    op.CASES: _cases,
    op.TRUE: lambda: z3.BoolVal(True),
    op.EQ: operator.eq,
    op.NE: operator.ne,
    op.LT: operator.lt,
    op.LE: operator.le,
    op.GT: operator.gt,
    op.GE: operator.ge,
    op.NOT: z3.Not,
    op.AND: z3.And,
    op.OR: z3.Or,
    op.IMPLIES: z3.Implies,
}


def _translate(t, args):
    if t.op == op.NUMBER:
        return z3.RealVal(str(t.value))
    return z3.Real(t.data) if t.op == op.SYMBOL else MEANINGS[t.op](*args)


def can_fail(claim, hypotheses, point=None):
    solver = z3.SolverFor("QF_NRA") if (claim.mask & op.POW) else z3.SimpleSolver()
    solver.add(z3.Not(fold(claim, _translate)), *[fold(hypothesis, _translate) for hypothesis in hypotheses])
    solver.add(*[z3.Real(variable.data) == z3.RealVal(str(value)) for variable, value in (point or {}).items()])
    answer = solver.check()
    assert answer != z3.unknown
    return answer == z3.sat


def agrees_with_z3(answer, claim, hypotheses):
    """True must be a theorem, and a point must be a counterexample."""
    if answer is True:
        return not can_fail(claim, hypotheses)
    return answer is False or can_fail(claim, hypotheses, answer)
