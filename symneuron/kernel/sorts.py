"""Which terms have a meaning. The rules put every term that a tactic hands them to this test."""

from collections.abc import Sequence

from symneuron.kernel.step import require
from symneuron.terms import Term, op
from symneuron.terms.build import INFINITY, MINUS_INFINITY, is_infinite
from symneuron.terms.walk import bound_by, depends_on, postorder

_FUNCTIONS = op.NEG | op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN
_FUNCTIONS |= op.RELU | op.ABS | op.FLOOR | op.FACTORIAL


def require_number(*terms: Term) -> None:
    require(all(type(t) is Term and _is_number(t) for t in terms) and _is_sound(terms), "this is no real number")


def require_statement(s: Term) -> None:
    require(type(s) is Term and s.op & op.STATEMENTS and _is_sound([s]), "this is no statement")


def _is_number(t: Term) -> bool:
    return not t.op & op.STATEMENTS and not is_infinite(t)


def _is_sound(terms: Sequence[Term]) -> bool:
    return all(_fits(t) for t in postorder(*terms))


def _fits(t: Term) -> bool:
    """Whether each argument of this one node is of the sort that `terms.op` gives it."""
    if t is MINUS_INFINITY:
        return True
    sorts = _signature(t)
    if sorts is None or len(sorts) != len(t.args) or not all(map(_is_of_sort, t.args, sorts)):
        return False
    if t.op & op.TWO_INDICES:
        i, j = bound_by(t)
        return i is not j and not depends_on(t.args[3], i) and not depends_on(t.args[3], j)
    return t.op != op.APPLY or t.data is None or (len(t.data) == len(t.args) - 1 and min(t.data, default=0) >= 0)


def _is_of_sort(t: Term, sort: str) -> bool:
    """s: a statement; v: a variable; n: a number; l, h and x: a number or else -∞, ∞ or either."""
    if sort in "sv":
        return bool(t.op & (op.STATEMENTS if sort == "s" else op.SYMBOL))
    return _is_number(t) or (t is MINUS_INFINITY and sort in "lx") or (t is INFINITY and sort in "hx")


def _signature(t: Term) -> str | None:
    count = len(t.args)
    for operators, sorts in (
        (op.NUMBER | op.SYMBOL | op.PI | op.INFINITY | op.TRUE, ""),
        (op.ADD | op.MUL | op.MAX | op.MIN, "n" * max(count, 1)),
        (_FUNCTIONS | op.INTEGER | op.DEFINED, "n"),
        (op.DIV | op.POW | op.DELTA, "nn"),
        (op.INDEX | op.APPLY, "v" + "n" * (count - 1)),
        (op.COMPARISONS, "xx"),
        (op.CASES, "ns" * max(count // 2, 1)),
        (op.AND | op.OR, "s" * max(count, 1)),
        (op.NOT, "s"),
        (op.IMPLIES, "ss"),
        (op.FORALL, "sv" if count == 2 else "svlh"),
        (op.RANGED, "nvlh"),
        (op.DERIVATIVE, "nvn"),
        (op.INTEGRAL, "nvxx"),
        (op.DETERMINANT, "nvvn"),
        (op.INVERSE, "nvvnnn"),
    ):
        if t.op & operators:
            return sorts
    return None  # a surface operator has no meaning here, and a limit may not exist
