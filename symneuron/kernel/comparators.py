"""Maxima and minima as networks write them, with one ReLU to a comparison."""

from symneuron.terms import Term, op
from symneuron.terms.build import ZERO


def rivals(t: Term) -> tuple[int, tuple[Term, ...]] | None:
    """MAX or MIN and its operands, if t is one of them, a ReLU, b + relu(a - b) or a - relu(a - b)."""
    kind, args = t.op, t.args
    if kind != op.ADD:
        return (op.MAX, (args[0], ZERO)) if kind == op.RELU else (kind, args) if kind & (op.MAX | op.MIN) else None
    for wire, excess in (args, args[::-1]) if len(args) == 2 else ():
        lowers = excess.op == op.NEG
        relu = excess.args[0] if lowers else excess
        if relu.op == op.RELU and (gap := relu.args[0]).op == op.ADD and len(gap.args) == 2:
            a, minus_b = gap.args if gap.args[1].op == op.NEG else gap.args[::-1]
            if minus_b.op == op.NEG and wire is (a if lowers else minus_b.args[0]):
                return (op.MIN, (a, minus_b.args[0])) if lowers else (op.MAX, (minus_b.args[0], a))
    return None
