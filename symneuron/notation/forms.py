"""Questions that the printers ask about the form of a term."""

from symneuron.notation.names import FUNCTION_LETTERS
from symneuron.terms import Term, number, op
from symneuron.terms.build import MINUS_ONE, mul
from symneuron.terms.walk import depends_on

NAMED = op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.RELU | op.MAX | op.MIN


def left_factors(t: Term) -> list[Term]:
    """((a b) c) d, which is what a * b * c * d builds, is written without brackets."""
    reversed_factors: list[Term] = []
    while t.op == op.MUL and not t.data:
        reversed_factors += t.args[:0:-1]
        t = t.args[0]
    return [t, *reversed(reversed_factors)]


def is_reciprocal(t: Term) -> bool:
    return t.op == op.POW and t.args[1].op == op.NUMBER and t.args[1].value < 0


def reciprocal(t: Term) -> Term:
    return t.args[0] if t.args[1] is MINUS_ONE else t.args[0] ** number(-t.args[1].value)


def captures(term: Term, following: Term) -> bool:
    """Whether `term` ends with a binder whose variable is free in the term after it."""
    while term.args and not (term.op & op.BINDERS and depends_on(following, term.args[1])):
        term = term.args[0 if term.op & (op.BINDERS | op.PARTIAL) else -1]
    return bool(term.args)


def may_look_applied(t: Term) -> bool:
    """Whether a bracket straight after this factor would be taken for an argument list."""
    while t.op & (op.INDEX | op.POW):
        t = t.args[0]
    if t.op == op.PARTIAL:
        t = t.args[0]
    return t.op == op.SYMBOL and (t.data in FUNCTION_LETTERS or t.data.startswith(r"\mathrm") or "'" in t.data)


def starts_with_bracket(t: Term) -> bool:
    if t.op & (op.POW | op.TRANSPOSE | op.FACTORIAL | op.INDEX):
        return not t.args[0].op & (op.SYMBOL | op.INDEX | op.APPLY | op.CALL | op.ABS | op.NORM | NAMED)
    return bool(t.op & (op.ADD | op.NEG | op.MUL | op.DOT | op.HADAMARD | op.DIV))


def positive_part(t: Term) -> Term | None:
    """What is written after the minus sign, if `t` is written with one."""
    if t.op == op.NEG:
        return t.args[0]
    first = t.args[0] if t.op & (op.MUL | op.DIV) else t
    if first.op != op.NUMBER or first.value >= 0:
        return None
    size = number(-first.value)
    return size if t is first else mul([size, *t.args[1:]]) if t.op == op.MUL else size / t.args[1]
