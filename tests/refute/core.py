"""Short ways to write core terms, so that these tests depend on no parser."""

from fractions import Fraction

from flint import fmpq

from symneuron.terms import Term, make, number, op
from symneuron.terms.build import INFINITY, TRUE, symbol

x, y, z, a, b, c, p, q, n, m, i, j, k, t, f, g, w, A, B = map(symbol, "xyzabcpqnmijktfgwAB")


def term(value):
    return value if isinstance(value, Term) else number(fmpq(*Fraction(value).as_integer_ratio()))


def _operator(kind):
    return lambda *args: make(kind, tuple(map(term, args)))


exp, log, sigmoid, tanh, erf = map(_operator, (op.EXP, op.LOG, op.SIGMOID, op.TANH, op.ERF))
sin, cos, atan, floor, factorial = map(_operator, (op.SIN, op.COS, op.ATAN, op.FLOOR, op.FACTORIAL))
relu, absolute, maximum, minimum, power = map(_operator, (op.RELU, op.ABS, op.MAX, op.MIN, op.POW))
eq, ne, lt, le, gt, ge = map(_operator, (op.EQ, op.NE, op.LT, op.LE, op.GT, op.GE))
both, either, implies, integer, cases = map(_operator, (op.AND, op.OR, op.IMPLIES, op.INTEGER, op.CASES))
at, call, delta, plus, limit = map(_operator, (op.INDEX, op.APPLY, op.DELTA, op.ADD, op.LIMIT))
total, product, greatest, forall = map(_operator, (op.SUM, op.PRODUCT, op.GREATEST, op.FORALL))
integral, determinant, inverse = map(_operator, (op.INTEGRAL, op.DETERMINANT, op.INVERSE))


def d(body, variable=x, point=None):
    return make(op.DERIVATIVE, (body, variable, variable if point is None else term(point)))


def sqrt(u):
    return power(u, "1/2")


def otherwise(value):
    return term(value), TRUE


def always(body, variable=i, low=-INFINITY):
    return forall(body, variable, low, INFINITY)


def natural(*symbols, least=0):
    return [h for s in symbols for h in (integer(s), ge(s, least))]
