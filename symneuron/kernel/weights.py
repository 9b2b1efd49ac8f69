"""Terms read as weighted sums with rational weights, for the sweep and the lattice procedure."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from flint import fmpq

from symneuron.kernel.line import TRUTH
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

Weight = Any  # an fmpq, or if whole preferably an int, which is quicker to add and much quicker to hash

Sum = tuple[Weight, dict[Term, Weight]]  # a constant, and the weight of each part

LINEAR = op.ADD | op.NEG | op.MUL | op.DIV
ARITHMETIC = op.NUMBER | op.SYMBOL | LINEAR | op.POW | op.KINKS
_SCALING = op.NEG | op.MUL | op.DIV
VARYING = op.SYMBOL | op.CASES
_MAY_BE_UNDEFINED = op.DIV | op.POW | op.CASES
_MOST_PEELED = 4
MAX_BITS = 1 << 16  # FLINT cannot be interrupted, so numbers are bounded before they are multiplied


class Undecided(Exception):
    """The term is outside the procedure's fragment, may be undefined, or is too large."""


def inverse(weight: Weight) -> Weight:
    return weight if weight in (1, -1) else 1 / fmpq(weight)


def key_of(weights: Mapping[Any, Weight]) -> Hashable:
    """What equal weights share. Hashing an fmpq takes ten times as long as taking it apart."""
    if fmpq in map(type, weights.values()):
        return frozenset(
            [(k, w if type(w) is int else int(w.p) if w.q == 1 else (int(w.p), int(w.q))) for k, w in weights.items()]
        )
    return frozenset(weights.items())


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
        if len(t.args) == 2 and (c := t.args[0]).op == op.NUMBER:
            return c.data[0] if c.data[1] == 1 else c.value, t.args[1]
        weight, varying = None, None
        for factor in t.args:
            if not factor.mask & op.SYMBOL:
                weight = self.constant(factor) if weight is None else weight * self.constant(factor)
            elif varying is None:
                varying = factor
            else:
                return None
        return None if weight is None or varying is None else (weight, varying)

    def affine(self, t: Term) -> tuple[Weight, Term, Weight]:
        """(a, u, b) with t = a·u + b, from the few outermost operators of t."""
        a: Weight = 1
        b: Weight = 0
        for _ in range(_MOST_PEELED):
            kind = t.op
            if not kind & LINEAR:
                break
            if kind == op.ADD:
                if len(t.args) != 2:
                    break
                u, shift = t.args
                if shift.mask & VARYING:
                    u, shift = shift, u
                    if shift.mask & VARYING:
                        break
                b, t = b + a * self.constant(shift), u
            elif scaled := self.multiple(t):
                a, t = a * scaled[0], scaled[1]
            else:
                break
        return a, t, b

    def expand(self, *terms: tuple[Weight, Term]) -> Sum:
        """A weighted sum, as a constant and a weight (maybe 0) for each part.

        A sum that was opened before, or at a higher level, stays whole, so that shared terms cost their size just once.
        """
        constant: Weight = 0
        parts: dict[Term, Weight] = {}
        opened = self._opened
        level: list[tuple[Weight, tuple[Term, ...]]] = [(weight, (t,)) for weight, t in terms]
        while level:
            sums: dict[Term, Weight] = {}
            for outer, args in level:
                for t in args:
                    weight = outer
                    if not t.mask & VARYING:
                        constant += weight * self.constant(t)
                        continue
                    if t.op & _SCALING and (scaled := self.multiple(t)):
                        weight, t = outer * scaled[0], scaled[1]
                    found = sums if t.op & LINEAR and t not in opened else parts
                    found[t] = found[t] + weight if t in found else weight
            check_time()
            opened.update(sums)
            level = [(weight, t.args if t.op == op.ADD else (t,)) for t, weight in sums.items()]
        return constant, parts

    def operands(self, t: Term) -> list[Sum]:
        """The sums of which a node is a function: for a comparison its gap, and for a linear node itself."""
        if t.op & op.COMPARISONS:
            return [self.needed((1, t.args[0]), (-1, t.args[1]))]
        if t.op == op.ADD:
            return [self.needed(*[(1, arg) for arg in t.args])]
        if t.op & _SCALING and (scaled := self.multiple(t)):
            return [self.needed(scaled)]
        return [self.operand(arg) for arg in t.args]

    def operand(self, t: Term) -> Sum:
        return (0, {t: 1}) if t.op & op.STATEMENTS else self.needed((1, t))

    def needed(self, *terms: tuple[Weight, Term]) -> Sum:
        """Parts that cancel are never worked out, unless that is needed to know that they are defined."""
        constant, parts = self.expand(*terms)
        if not all(parts.values()):
            parts = {part: weight for part, weight in parts.items() if weight or not _is_plainly_total(part)}
        return constant, parts


def _is_plainly_total(t: Term) -> bool:
    if t.op == op.POW and t.args[1].op == op.NUMBER and t.args[1].data[0] >= 0 and t.args[1].data[1] == 1:
        t = t.args[0]
    return not t.mask & _MAY_BE_UNDEFINED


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
        case op.TRUE:
            return fmpq(1)
        case op.LT | op.LE | op.GT | op.GE:
            return fmpq(TRUTH[t.op][(args[0] > args[1]) - (args[0] < args[1])])
        case op.CASES if any(args[1::2]):
            return next(value for value, holds in zip(args[0::2], args[1::2], strict=True) if holds)
    raise Undecided
