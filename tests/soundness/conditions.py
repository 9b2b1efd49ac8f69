"""The side conditions of a verdict, transcribed node for node into the oracle's expressions."""

import math
import re
from fractions import Fraction
from functools import reduce

from symneuron.terms import op
from tests.soundness.expressions import Expr, cases, det, eq, inv, lift, operator, t
from tests.soundness.reals import Unsure

_RENAMED = {"log": "ln", "defined": "exists"}
_ASSOCIATIVE = op.ADD | op.MUL | op.MAX | op.MIN | op.AND | op.OR


def transcribed(term):
    args = [transcribed(arg) for arg in term.args]
    name = op.NAMES[term.op]
    if term.op & _ASSOCIATIVE:
        return reduce(operator(name), args)
    match term.op:
        case op.NUMBER:
            return lift(Fraction(*term.data))
        case op.SYMBOL:
            entry = re.fullmatch(r"([uv])_\{?(-?\d+)\}?", term.data)
            return Expr("symbol", (), entry[1])[int(entry[2])] if entry else Expr("symbol", (), term.data)
        case op.INDEX:
            return args[0][tuple(args[1:])]
        case op.TRUE:
            return eq(0, 0)
        case op.CASES:
            branches = list(zip(args[1::2], args[::2], strict=True))
            return reduce(lambda later, branch: cases(*branch, later), reversed(branches), Expr("undefined"))
        case op.APPLY:
            body = args[0](t)
            for _ in range(math.prod(term.data or [0])):
                body = operator("derivative")(body, t, t)
            return operator("let")(body, t, args[1])
        case op.DETERMINANT:
            return det(operator("table")(*args))
        case op.INVERSE:
            return inv(operator("table")(*args[:4]))[args[4], args[5]]
        case op.LIMIT:
            name = {0: "limit", 1: "above", -1: "below"}[term.data]
        case op.FORALL if len(args) == 2:
            raise Unsure
    return Expr(_RENAMED.get(name, name), tuple(args))
