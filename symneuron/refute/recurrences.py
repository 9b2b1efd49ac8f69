"""Hypotheses "for all t ≥ low, x_{t+c} = F(earlier entries)", which finitely many entries can stand for.

If F is defined everywhere, any entries that satisfy the equations up to some subscript extend, one at a time, to an
infinite solution. So it is enough to check the instances as far as the last entry that has a value.
"""

from collections.abc import Sequence
from typing import NamedTuple

from symneuron.terms import Term, op
from symneuron.terms.build import INFINITY
from symneuron.terms.walk import depends_on, postorder

_TOTAL = op.ADD | op.NEG | op.MUL | op.KINKS | op.EXP | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN
_TOTAL |= op.SYMBOL | op.INDEX | op.APPLY


class Recurrence(NamedTuple):
    equation: Term
    variable: Term
    low: Term
    family: Term
    shift: int
    right: Term


def _shift(entry: Term, variable: Term) -> int | None:
    """c, for an entry whose only subscript is variable + c."""
    if len(entry.args) != 2:
        return None
    subscript = entry.args[1]
    if subscript is variable:
        return 0
    if subscript.op != op.ADD or len(subscript.args) != 2 or variable not in subscript.args:
        return None
    offset = subscript.args[subscript.args[0] is variable]
    sign, size = (-1, offset.args[0]) if offset.op == op.NEG else (1, offset)
    return sign * int(size.value.p) if size.op == op.NUMBER and size.value.q == 1 else None


def _read(hypothesis: Term) -> Recurrence | None:
    if hypothesis.op != op.FORALL or len(hypothesis.args) != 4:
        return None
    equation, variable, low, high = hypothesis.args
    if high is not INFINITY or low.mask & (op.INFINITY | op.INDEX) or equation.op != op.EQ:
        return None
    left, right = equation.args
    if left.op != op.INDEX or (shift := _shift(left, variable)) is None:
        return None
    return Recurrence(equation, variable, low, left.args[0], shift, right)


def _is_total(t: Term, variable: Term) -> bool:
    """Whether the node has a value for every value of the variable, once it has one for some."""
    if t.op == op.INDEX:
        return _shift(t, variable) is not None or not depends_on(t, variable)
    if t.op == op.DIV:
        return not depends_on(t.args[1], variable)
    if t.op == op.POW and t.args[1].op == op.NUMBER and t.args[1].value.q == 1 and t.args[1].value >= 0:
        return True
    return bool(t.op & _TOTAL) or not depends_on(t, variable)


def _looks_back(rule: Recurrence, earlier: list[Term], families: list[Term]) -> bool:
    for t in postorder(rule.right):
        if t.op & op.BINDERS or not _is_total(t, rule.variable):
            return False
        if t.op == op.INDEX and t.args[0] in families and depends_on(t, rule.variable):
            shift = _shift(t, rule.variable)
            if shift is None or shift > rule.shift or (shift == rule.shift and t.args[0] not in earlier):
                return False
    return True


def recurrences(hypotheses: Sequence[Term]) -> dict[Term, Recurrence]:
    """By hypothesis. There are none unless each has a family of its own and they can be run forward together."""
    rules = {hypothesis: rule for hypothesis in hypotheses if (rule := _read(hypothesis))}
    families = [rule.family for rule in rules.values()]
    distinct = len(set(families)) == len(families)
    forward = all(_looks_back(rule, families[:k], families) for k, rule in enumerate(rules.values()))
    return rules if distinct and forward else {}
