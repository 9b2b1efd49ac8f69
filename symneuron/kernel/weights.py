"""Terms read as weighted sums with rational weights, for the sweep and the lattice procedure."""

import math
from collections.abc import Iterable
from typing import Any

from flint import fmpq

from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

Weight = Any  # an fmpq, or if whole preferably an int, which is quicker to add and much quicker to hash

LINEAR = op.ADD | op.NEG | op.MUL | op.DIV
ARITHMETIC = op.NUMBER | op.SYMBOL | LINEAR | op.POW | op.KINKS
MAX_BITS = 1 << 16  # FLINT cannot be interrupted, so numbers are bounded before they are multiplied


class Undecided(Exception):
    """The term is outside the procedure's fragment, may be undefined, or is too large."""


class Weights:
    """Reads the terms of one claim. `constant` takes the symbols in `zeros` for 0."""

    def __init__(self, zeros: Iterable[Term] = ()) -> None:
        self._constants = dict.fromkeys(zeros, fmpq(0))
        self._opened: set[Term] = set()

    def constant(self, t: Term) -> Weight:
        """The value of a term without symbols."""
        if t.op == op.NUMBER:
            return t.data[0] if t.data[1] == 1 else t.value
        known = self._constants
        if t not in known:
            for u in postorder(t):
                if u not in known:
                    known[u] = _value(u, [known[arg] for arg in u.args])
        return known[t]

    def multiple(self, t: Term) -> tuple[Weight, Term] | None:
        """(c, u) if t, a NEG, MUL or DIV with symbols, is the constant c times its argument u."""
        if t.op == op.NEG:
            return -1, t.args[0]
        if t.op == op.DIV:
            if t.args[1].mask & op.SYMBOL or not (divisor := self.constant(t.args[1])):
                raise Undecided
            return 1 / fmpq(divisor), t.args[0]
        weight, varying = None, None
        for factor in t.args:
            if not factor.mask & op.SYMBOL:
                weight = self.constant(factor) if weight is None else weight * self.constant(factor)
            elif varying is None:
                varying = factor
            else:
                return None
        return None if weight is None or varying is None else (weight, varying)

    def expand(self, pending: list[tuple[Weight, Term]]) -> tuple[Weight, dict[Term, Weight]]:
        """A weighted sum, as a constant and a weight (maybe 0) for each part. Uses up the list.

        A sum that was opened before stays whole, so that shared terms cost their size just once.
        """
        constant: Weight = 0
        parts: dict[Term, Weight] = {}
        opened = self._opened
        for weight, t in pending:
            if not t.mask & (op.SYMBOL | op.CASES):
                constant += weight * self.constant(t)
                continue
            if t.op & LINEAR and t not in opened:
                opened.add(t)
                if not len(opened) & 1023:
                    check_time()
                if t.op == op.ADD:
                    pending += [(weight, arg) for arg in t.args]
                    continue
                if scaled := self.multiple(t):
                    pending.append((weight * scaled[0], scaled[1]))
                    continue
            parts[t] = parts[t] + weight if t in parts else weight
        return constant, parts


def _value(t: Term, args: list[fmpq]) -> fmpq:
    if t.op == op.NUMBER:
        return t.value
    check_time()
    if sum(arg.height_bits() for arg in args) > MAX_BITS:
        raise Undecided
    match t.op:
        case op.ADD:
            return sum(args, fmpq(0))
        case op.NEG:
            return -args[0]
        case op.MUL:
            return math.prod(args, start=fmpq(1))
        case op.DIV if args[1]:
            return args[0] / args[1]
        case op.POW if args[1].q == 1 and (args[0] or args[1] >= 0):
            if abs(args[1]) * max(1, args[0].height_bits()) <= MAX_BITS:
                return args[0] ** int(args[1].p)
        case op.RELU:
            return max(args[0], fmpq(0))
        case op.ABS:
            return abs(args[0])
        case op.MAX:
            return max(args)
        case op.MIN:
            return min(args)
    raise Undecided
