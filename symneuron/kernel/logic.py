"""Negation and constants in statements."""

from collections.abc import Iterable

from symneuron.terms import Term, make, op
from symneuron.terms.build import FALSE, TRUE, ZERO, all_of, any_of, node

_OPPOSITE = {op.EQ: op.NE, op.NE: op.EQ, op.LT: op.GE, op.GE: op.LT, op.GT: op.LE, op.LE: op.GT}


def nonzero(hypotheses: Iterable[Term]) -> dict[Term, None]:
    """The terms that a hypothesis says, in so many words, are not 0."""
    return {h.args[0]: None for h in hypotheses if h.op & (op.NE | op.LT | op.GT) and h.args[1] is ZERO}


def negation(s: Term) -> Term:
    """The opposite statement, defined at the same points."""
    if s.op in _OPPOSITE:
        return make(_OPPOSITE[s.op], s.args)
    if s.op & (op.AND | op.OR):
        return make(op.AND ^ op.OR ^ s.op, tuple(map(negation, s.args)))
    return s.args[0] if s.op == op.NOT else node(op.NOT, s)


def decided(t: Term) -> Term:
    """`t` without the parts that a TRUE or FALSE among its arguments makes idle. It may be defined at more points."""
    args = t.args
    match t.op:
        case op.NOT if args[0] is FALSE:
            return TRUE
        case op.AND:
            return FALSE if FALSE in args else all_of(args)
        case op.OR:
            return TRUE if TRUE in args else any_of(args)
        case op.CASES:
            live = [k for k in range(0, len(args), 2) if args[k + 1] is not FALSE]
            if live and args[live[0] + 1] is TRUE:
                return args[live[0]]
            return make(op.CASES, tuple(part for k in live for part in args[k : k + 2])) if live else t
    return t
