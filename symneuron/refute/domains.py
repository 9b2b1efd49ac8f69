"""The values that the simplest hypotheses leave to one symbol, or to the entries of one family."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from flint import fmpq

from symneuron.refute.arithmetic import HALF, NEGATIVE, NULL, ONE, POSITIVE, ZERO
from symneuron.refute.palettes import rationals
from symneuron.refute.program import SIGNS
from symneuron.refute.rationals import complexity
from symneuron.terms import Term, op

_FRACTIONS = rationals("0 1/1000 1/16 1/8 1/4 3/8 1/2 5/8 3/4 7/8 15/16 999/1000 1")
_OFFSETS = [ZERO] + [sign * x for x in rationals("1/100 1/4 1/2 1 3/2 2 3 5 10 30 100 10000") for sign in (1, -1)]


class Domain:
    """An interval, of the reals or the integers, perhaps without some points or cut down to a few."""

    __slots__ = ("excluded", "high", "integer", "low", "members")

    def __init__(self) -> None:
        self.low: fmpq | None = None
        self.high: fmpq | None = None
        self.integer = False
        self.excluded: tuple[fmpq, ...] = ()
        self.members: tuple[fmpq, ...] = ()

    def __contains__(self, x: fmpq) -> bool:
        return not (
            (self.low is not None and x < self.low)
            or (self.high is not None and x > self.high)
            or (self.integer and x.q != 1)
            or x in self.excluded
            or (self.members and x not in self.members)
        )

    def restrict(self, wanted: int, bound: fmpq) -> None:
        """Keep the x for which x - bound has one of the wanted signs."""
        if not wanted & NEGATIVE and (self.low is None or bound > self.low):
            self.low = bound
        if not wanted & POSITIVE and (self.high is None or bound < self.high):
            self.high = bound
        if not wanted & NULL:
            self.excluded += (bound,)

    def restricted(self, wanted: int, bound: fmpq) -> Domain:
        narrower = copy(self)
        narrower.restrict(wanted, bound)
        return narrower

    def fit(self, x: fmpq) -> fmpq:
        """x if it belongs, else a member that depends on it, so that different proposals mostly stay different.

        An empty domain gives a non-member.
        """
        if x in self:
            return x
        if self.members:
            members = [member for member in self.members if member in self] or self.members
            return members[complexity(x) % len(members)]
        low, high = self.low, self.high
        if self.integer:
            return self._nearest_integer(x)
        size = abs(x) or ONE
        if low is None and high is None:
            return next(y for k in range(1, len(self.excluded) + 1) if (y := x + k) in self)
        if low is None or high is None:
            return low + size if low is not None else high - size if high is not None else x
        return low + (high - low) * (size if size < 1 else ONE / (size + 1) if x < 0 else size / (size + 1))

    def _nearest_integer(self, x: fmpq) -> fmpq:
        x = fmpq(x.floor())
        if self.low is not None and x < self.low:
            x = fmpq(self.low.ceil())
        elif self.high is not None and x > self.high:
            x = fmpq(self.high.floor())
        return next((y for k in range(len(self.excluded) + 1) for y in (x + k, x - k) if y in self), x)

    def ends(self) -> list[fmpq]:
        return list(self.members) or [end for end in (self.low, self.high) if end is not None]

    def grid(self) -> list[fmpq]:
        """Members on all scales."""
        low, high = self.low, self.high
        if low is not None and high is not None:
            return [x for t in _FRACTIONS if (x := low + (high - low) * t) in self]
        return [x for t in _OFFSETS if (x := (low or high or ZERO) + t) in self]

    def plainest(self) -> fmpq:
        return next((x for x in (ZERO, ONE, -ONE, HALF, *self.ends()) if x in self), self.fit(ONE))


ANYTHING = Domain()


def mirrored(wanted: int) -> int:
    """The signs of b - a, given those of a - b."""
    return wanted & NULL | (POSITIVE if wanted & NEGATIVE else 0) | (NEGATIVE if wanted & POSITIVE else 0)


class Domains(dict[Term, Domain]):
    """By symbol or family. They only guide the search: every point that counts is checked against the hypotheses."""

    def __init__(self, constant: Callable[[Term], fmpq | None], of_families: bool) -> None:
        self._constant, self._of_families = constant, of_families

    def absorb(self, hypothesis: Term, quantified: bool = False) -> bool:
        """Narrow a domain by the hypothesis. True if that says all that the hypothesis does."""
        kind, args = hypothesis.op, hypothesis.args
        lone = op.INDEX if quantified else op.SYMBOL
        if kind == op.INTEGER and args[0].op == lone:
            self._of(args[0]).integer = True
            return True
        if kind & op.COMPARISONS:
            for side, other, wanted in ((args[0], args[1], SIGNS[kind]), (args[1], args[0], mirrored(SIGNS[kind]))):
                if side.op == lone and (bound := self._constant(other)) is not None:
                    self._of(side).restrict(wanted, bound)
                    return True
        elif kind == op.OR and all(arg.op == op.EQ and arg.args[0] is args[0].args[0] for arg in args):
            members = [member for arg in args if (member := self._constant(arg.args[1])) is not None]
            if args[0].args[0].op == lone and len(members) == len(args) and not self._of(args[0].args[0]).members:
                self._of(args[0].args[0]).members = tuple(members)
                return True
        elif kind == op.AND:
            absorbed = [self.absorb(arg, quantified) for arg in args]
            return all(absorbed)
        elif kind == op.FORALL and self._of_families and len(args) == 4 and _is_general(args[0], args[1]):
            return self.absorb(args[0], quantified=True)
        return False

    def _of(self, lone: Term) -> Domain:
        key = lone.args[0] if lone.op == op.INDEX else lone
        if key not in self:
            self[key] = Domain()
        return self[key]


def _is_general(body: Term, variable: Term) -> bool:
    """Whether the statement is about all entries alike, unlike one about the diagonal or a single row."""
    while body.op & (op.FORALL | op.AND | op.OR):
        body = body.args[0]
    entries = [side.args[1:] for side in body.args if side.op == op.INDEX]
    return any(variable in s and len(set(s)) == len(s) and all(k.op == op.SYMBOL for k in s) for s in entries)
