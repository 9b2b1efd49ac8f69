"""Side conditions in the author's notation. The kernel states those on matrices entry by entry."""

from collections.abc import Iterator, Sequence

from symneuron.errors import SymneuronError
from symneuron.kernel.context import Context
from symneuron.meaning import formula
from symneuron.notation import Reading, plain
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO, call, node
from symneuron.terms.walk import postorder

LONGEST_LINE = 400


def as_written(conditions: Sequence[Term], reading: Reading) -> tuple[str, ...]:
    return tuple(map(_spelt, restated(conditions, reading)))


def restated(conditions: Sequence[Term], reading: Reading) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(_one(condition, reading) for condition in conditions))


def _spelt(condition: Term) -> str:
    if condition.op == op.NE and condition.args[0].op == op.CALL and condition.args[0].data == "det":
        return f"{plain(condition.args[0].args[0], LONGEST_LINE)} is invertible"
    return plain(condition, LONGEST_LINE)


def _one(condition: Term, reading: Reading) -> Term:
    if condition.op & op.COMPARISONS and condition.args[1] is ZERO and condition.mask & (op.SUM | op.TWO_INDICES):
        for part in _delicate_parts(reading):
            try:
                meant = formula(part, reading.given)
                same = not meant.indices and Context(meant.hypotheses).holds(
                    node(op.EQ, meant.entry, condition.args[0])
                )
            except SymneuronError:
                continue
            if same:
                return node(condition.op, part, ZERO)
    return condition


def _delicate_parts(reading: Reading) -> Iterator[Term]:
    """What the author inverts, divides by, or takes the logarithm or a root of."""
    for t in postorder(reading.claim, *reading.given):
        if t.op == op.POW:
            yield from (call("det", t.args[0]), t.args[0])
        elif t.op & (op.DIV | op.LOG | op.CALL):
            yield t.args[-1]
