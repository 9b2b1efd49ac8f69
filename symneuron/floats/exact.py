"""Rigorous values of scalar terms at points made of floats."""

from collections.abc import Sequence

from flint import arb, fmpq

from symneuron.refute import Evaluator, Point, Undecided, Undefined
from symneuron.refute.point import exact
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, TWO, node
from symneuron.terms.precision import precision
from symneuron.terms.walk import free_symbols, postorder, rewrite

Values = tuple[float, ...]  # one for each input entry


def as_ball(value: fmpq | arb | bool) -> arb:
    if isinstance(value, arb):
        return value
    with precision(128):
        return arb(value)


def _added_to_one(t: Term) -> Term | None:
    """The u of 1 + u."""
    return t.args[t.args[0] is ONE] if t.op == op.ADD and len(t.args) == 2 and ONE in t.args else None


def _without_cancelling(t: Term) -> Term:
    """1 − σ(u) as σ(−u), and likewise for tanh. The difference needs 1.44 u bits, and u may be 10³⁰⁰."""
    if t.op == op.DIV and t.args[0] is ONE and (power := _added_to_one(t.args[1])) and power.op == op.EXP:
        return node(op.SIGMOID, -power.args[0])
    added = _added_to_one(t)
    if added is None or not added.op & (op.NEG | op.TANH):
        return t
    inner = added.args[0]
    if added.op == op.TANH:
        return 2 * node(op.SIGMOID, 2 * inner)
    if inner.op == op.SIGMOID:
        return node(op.SIGMOID, -inner.args[0])
    if inner.op == op.TANH:
        return 2 * node(op.SIGMOID, -2 * inner.args[0])
    if inner.op == op.POW and inner.args[0].op == op.TANH and inner.args[1] is TWO:
        twice = 2 * inner.args[0].args[0]
        return 4 * node(op.SIGMOID, twice) * node(op.SIGMOID, -twice)
    return t


class Exact:
    """A term as a function of the input entries."""

    def __init__(self, term: Term, symbols: Sequence[Term]) -> None:
        self.term, self._evaluator = term, Evaluator(rewrite(term, _without_cancelling, op.SIGMOID | op.EXP | op.TANH))
        free = free_symbols(term)
        self._read = [(k, symbol) for k, symbol in enumerate(symbols) if symbol in free]
        self.uses = [k for k, _ in self._read]
        self.size = len(postorder(term)) * (3 if term.mask & op.DERIVATIVE else 1)  # what an evaluation costs

    def _point(self, values: Sequence[float | fmpq]) -> Point:
        return Point({symbol: exact(values[k]) for k, symbol in self._read})

    def enclosure(self, values: Sequence[float | fmpq], bits: int, tiny: int) -> arb:
        """A ball with `bits` correct bits, or a radius below 2^tiny. Raises Undefined or Undecided."""
        ball = as_ball(self._evaluator.accurate(self._point(values), bits, tiny))
        if ball.rel_accuracy_bits() < bits and not ball.rad() < arb((1, tiny)):
            raise Undecided("too much cancels for any precision tried")
        return ball

    def estimate(self, values: Sequence[float]) -> arb | None:
        """The value, good enough to steer a search. It is a ball because it may lie outside any float's range."""
        try:
            return as_ball(self._evaluator(self._point(values), 128)).mid()
        except (Undefined, Undecided):
            return None

    def holds(self, values: Sequence[float]) -> bool:
        """Whether the statement is certainly true."""
        try:
            return self._evaluator(self._point(values)) is True
        except (Undefined, Undecided):
            return False


def constant(term: Term) -> fmpq | arb | bool | None:
    """The value of a term without variables, if it has one."""
    if term.op == op.NUMBER:
        return term.value
    try:
        return Evaluator(term)({})
    except (Undefined, Undecided):
        return None


def moved(values: Sequence[float], k: int, x: float) -> Values:
    return (*values[:k], x, *values[k + 1 :])
