"""The search for a counterexample, and for a point at which the claim says anything at all."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from flint import ctx, fmpq

from symneuron.meaning.problem import Problem
from symneuron.refute.arithmetic import ONE, ZERO
from symneuron.refute.counterexample import Counterexample
from symneuron.refute.evaluator import MOST_BITS, is_open
from symneuron.refute.failures import NoValue, TooLong, Undefined
from symneuron.refute.intermediate_values import irrational_witness
from symneuron.refute.judge import Judge
from symneuron.refute.machine import MOST_WORK, Values
from symneuron.refute.palettes import FIRST_POINTS
from symneuron.refute.point import Point
from symneuron.refute.sampler import Sampler
from symneuron.refute.thin import Explorer
from symneuron.terms import Term, op
from symneuron.terms.precision import precision

_BITS = 128
_DEEP_BITS = 256
_WITNESS_POINTS = 60
_WITNESS_WORK = 15_000


class Search:
    """Everything that it does is deterministic, and bounded by a count of work rather than by the clock.

    >>> from symneuron.terms import op
    >>> from symneuron.terms.build import node, symbol
    >>> x = symbol("x")
    >>> search = Search(Problem(node(op.EQ, node(op.ABS, x), x)))
    >>> search.probe(4)
    >>> search.counterexample.named(), search.counterexample.sides()
    ({'x': -1}, ('1', '-1'))
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.counterexample: Counterexample | None = None
        self.witness: Point | None = None  # the hypotheses certainly hold there, and the claim is certainly defined
        self.tried = 0
        self.obstacle = ""  # why the claim had no value at the last point where it had none
        self._judge = Judge(problem)
        with precision(_BITS):
            self._sampler = Sampler(self._judge, (*problem.hypotheses, *problem.doubts))
        self._next = 0
        self._explorer: Explorer | None = None

    def probe(self, count: int) -> None:
        """Try the next points of a fixed sequence, the plainest first."""
        with precision(_BITS):
            for _ in range(count):
                if self.counterexample:
                    return
                k, self._next = self._next, self._next + 1
                if (point := self._sampler.point(k)) is None:
                    continue
                outcome = self._examine(point)[self.problem.claim]
                if not point.values:  # nothing varies, so all that is left to change is the precision
                    if k == 0 and is_open(outcome):
                        self._sharpen(point, 4 * _BITS)
                    return

    def try_point(self, values: Mapping[Term, int | Fraction | fmpq]) -> None:
        """Try a hint. Cells that it leaves out, or that break the hypotheses, get values that fit."""
        given = {cell: self._sampler.domain(cell).fit(x) for cell, x in Point.of(values).values.items()}
        with precision(_BITS):
            for k in range(FIRST_POINTS):
                if self.counterexample:
                    return
                point = self._sampler.point(k, given)
                if point is None and self._sampler.mend(nearby := self._sampler.draw(k, given), turn=k):
                    point = nearby
                if point is not None:
                    if is_open(self._examine(point)[self.problem.claim]):
                        self._sharpen(point, MOST_BITS // 4)
                    if len(point.values) == len(given):
                        return

    def find_witness(self, defined: bool = False) -> Point | None:
        """A witness, if a bounded search finds one. With `defined`, the caller vouches that the claim always is.

        The claim is not evaluated then, so the point holds only what the hypotheses speak of.
        """
        with precision(_BITS):
            if not self.witness:
                self._seek_witness(self._sampler, defined)
            if not self.witness and (self.problem.doubts or any(h.op == op.FORALL for h in self.problem.hypotheses)):
                self._seek_witness(Sampler(self._judge, self.problem.hypotheses, entries_alike=False), defined)
            if not self.witness:
                self.witness = irrational_witness(self._sampler, defined)
        return self.witness

    def _seek_witness(self, sampler: Sampler, defined: bool) -> None:
        judge = self._judge
        start = judge.work
        for k in range(_WITNESS_POINTS):
            if self.witness or judge.work - start > _WITNESS_WORK + 10 * judge.compiler.size:
                return
            if (point := sampler.point(k)) is None:
                continue
            if defined:
                if judge.admits(point, doubts=False):
                    self.witness = _frozen(point)
                continue
            outcome = self._examine(point)[self.problem.claim]
            if isinstance(outcome, Undefined) and sampler.mend_domain(point, k):
                self._examine(point)
            elif isinstance(outcome, TooLong) and k == 0:
                self._examine_at_length(point)
            elif not self.witness and is_open(outcome) and k < FIRST_POINTS:
                self._sharpen(point, MOST_BITS // 4)

    def deepen(self) -> None:
        """Look for thin faults. Each call does a bounded amount of new work."""
        if self.counterexample:
            return
        if self._explorer is None:
            self.probe(FIRST_POINTS - self._next)
            self._explorer = Explorer(self._sampler, self._examine_deeply, self._sharpen_fully)
        if not self.counterexample:
            with precision(_DEEP_BITS), suppress(_Found):
                self._explorer.explore()

    def _examine_deeply(self, point: Point) -> Values:
        values = self._examine(point)
        if self.counterexample:
            raise _Found
        return values

    def _sharpen_fully(self, point: Point) -> None:
        """Spare neither precision nor terms on one point."""
        outcome = self._examine_at_length(point)
        if is_open(outcome):
            self._sharpen(point, MOST_BITS)
        if self.counterexample:
            raise _Found

    def _examine_at_length(self, point: Point) -> object:
        usual, self._judge.limit = self._judge.limit, MOST_WORK
        try:
            return self._examine(point)[self.problem.claim]
        finally:
            if not self.counterexample:  # else shrinking needs as much
                self._judge.limit = usual

    def _sharpen(self, point: Point, most_bits: int) -> None:
        bits = 4 * _BITS
        while bits <= most_bits:
            with precision(bits):
                before = self._judge.work
                outcome = self._examine(point)[self.problem.claim]
            if not is_open(outcome) or self._judge.work - before > 2**22 // bits:
                return
            bits *= 4

    def _examine(self, point: Point) -> Values:
        """Evaluate the claim first: where it holds and a witness is known, the hypotheses are of no interest."""
        self.tried += 1
        claim, judge = self.problem.claim, self._judge
        values = judge.values(claim, point)
        outcome = values[claim]
        if isinstance(outcome, NoValue):
            self.obstacle = str(outcome)
        elif outcome is False and judge.admits(point, doubts=True):
            self.counterexample = Counterexample(self._sampler, point, values, ctx.prec)
            self.witness = self.witness or _frozen(point)
        elif not self.witness and judge.admits(point, doubts=False):
            self.witness = _frozen(point)
        return values


def has_plain_point(problem: Problem) -> bool:
    """Whether the hypotheses hold at the origin or at the first unit vector, as those of a box or a simplex do."""
    if any(h.mask & (op.BINDERS | op.INDEX | op.APPLY | op.INFINITY) for h in problem.hypotheses):
        return False
    judge = Judge(problem)
    first = [ONE]
    points = Point({}, lambda _: ZERO), Point({}, lambda _: first.pop() if first else ZERO)
    with precision(_BITS):
        return any(judge.admits(point, doubts=False) for point in points)


class _Found(Exception):
    """Ends the exploration at the first counterexample."""


def _frozen(point: Point) -> Point:
    return Point(dict(point.values), None, point.slopes, point.settled)
