"""Tries a claim at ordinary points, to learn whether it fails everywhere, somewhere or nowhere. This proves nothing."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from typing import Any

from flint import arb, fmpq

from symneuron.documents.quantities import nodes, subscript_letters
from symneuron.errors import OutOfTime, SymneuronError, Unsupported
from symneuron.kernel import Goal
from symneuron.meaning import Problem, problem
from symneuron.refute.failures import NoValue
from symneuron.refute.judge import Judge
from symneuron.refute.point import Cell, Point, owner
from symneuron.refute.repair import SMALL_REPAIR
from symneuron.refute.sampler import Sampler
from symneuron.tactics.prover import closing_move
from symneuron.terms import Term, op
from symneuron.terms.build import node
from symneuron.terms.precision import precision
from symneuron.terms.walk import free_symbols

Style = Callable[[Cell], fmpq | None]  # values for some cells, in place of ordinary ones
_BITS = 128
# Where the values of each point are drawn: a condition that was said in words is most often one of these.
_RANGES = [(0, 1), (-3, 3), (1, 3), (-1, 0), (-1, 1), (0, 3), (-3, -1), (-3, 3), (0, 1), (2, 4)]
_FEW_POINTS = 3
_PIECES = op.KINKS | op.CASES | op.DELTA | op.FLOOR | op.ATAN | op.GREATEST | op.LEAST | op.COMPARISONS & ~op.EQ


class Truth(Enum):
    EVERYWHERE = "everywhere"
    SOMEWHERE = "somewhere"
    NOWHERE = "nowhere"
    IDLY = "idly"  # it never failed, but said only that 0 = 0
    UNTRIED = "untried"  # no point was found at which the hypotheses hold and the claim has a value


class Trial:
    """Raises as `meaning.problem` does."""

    def __init__(self, claim: Term, given: Sequence[Term]) -> None:
        self.problem = _in_closed_form(problem(claim, given))
        self._judge = Judge(self.problem)
        core = self.problem.claim
        counts = [node(op.INTEGER, s) for s in free_symbols(*nodes(core, op.FACTORIAL)) if s in free_symbols(core)]
        with precision(_BITS):
            self._sampler = Sampler(self._judge, (*self.problem.hypotheses, *self.problem.doubts, *counts))
        ends = [end for t in nodes(core, op.RANGED | op.FORALL | op.TWO_INDICES) for end in t.args[2:]]
        self.sizes = free_symbols(*ends, *[size for shape in self.problem.shapes.values() for size in shape])
        letters = {**subscript_letters(core), **free_symbols(*nodes(core, op.DELTA))}
        self.indices = [s for s in free_symbols(core) if s in letters and s not in self.sizes]

    def first_look(self) -> Truth:
        """A hasty trial. An equation with no pieces that holds at a few ordinary points holds at the others."""
        claim = self.problem.claim
        has_roots = any(t.args[1].op != op.NUMBER or t.args[1].value.q > 1 for t in nodes(claim, op.POW))
        is_smooth = not has_roots and not claim.mask & _PIECES
        truth = self.truth(_FEW_POINTS if is_smooth else len(_RANGES), hasty=True)
        return self.truth(hasty=True) if is_smooth and truth is Truth.UNTRIED and claim.mask & op.LOG else truth

    def truth(
        self,
        points: int = len(_RANGES),
        style: Style | None = None,
        within: tuple[int, int] | None = None,
        hasty: bool = False,
    ) -> Truth:
        """A `hasty` trial stops at the first failure, and so may take SOMEWHERE for NOWHERE."""
        seen = set()
        for holds in self._outcomes(self._points(points, style, within), bool(style)):
            seen.add(holds)
            if (holds is False and hasty) or {True, False} <= seen:
                break
        if False in seen:
            return Truth.SOMEWHERE if True in seen else Truth.NOWHERE
        return Truth.EVERYWHERE if True in seen else Truth.IDLY if seen else Truth.UNTRIED

    def _outcomes(self, points: Iterator[Point], styled: bool) -> Iterator[bool | None]:
        claim = self.problem.claim
        for point in points:
            with precision(_BITS):
                values = self._judge.values(claim, point)
                if isinstance(values[claim], NoValue) or not self._judge.admits(point, doubts=True):
                    continue
            sides = [values.get(side) for side in claim.args] if claim.op == op.EQ else []
            if not all(map(_is_sharp, sides)):
                continue
            # 0 = 0 is what any formula gives where an indicator or a ReLU is off, or at too special a point.
            yield False if values[claim] is False else None if self._is_idle(point, styled) else True

    def _is_idle(self, point: Point, styled: bool) -> bool:
        claim = self.problem.claim
        while claim.op == op.FORALL:
            claim = claim.args[0]
        if claim.op != op.EQ or not (styled or claim.args[1].mask & (op.CASES | op.KINKS)):
            return False
        if not claim.args[1].mask & op.SYMBOL:
            return False
        with precision(_BITS):
            bound = {s: fmpq(1) for s in free_symbols(claim) if s not in free_symbols(self.problem.claim)}
            value = self._judge.outcome(claim.args[1], point, bound)
        return isinstance(value, fmpq) and not value

    def varies(self, side: int) -> bool:
        """Whether that side of a scalar claim takes different values."""
        if not self.problem.claim.op & op.COMPARISONS or self._has_pieces():
            return True
        with precision(_BITS):
            outcomes = [self._judge.outcome(self.problem.claim.args[side], p) for p in self._points(len(_RANGES))]
            values = [arb(value) for value in outcomes if isinstance(value, fmpq | arb)]
            return len(values) < 3 or not all(value.overlaps(values[0]) for value in values)

    def collapses(self, style: Style, value: int) -> bool:
        """Whether a part of the right side that varies always has this value at points of this style."""
        claim = self.problem.claim
        if claim.op != op.EQ:
            return False
        free = free_symbols(claim)
        parts = [t for t in nodes(claim.args[1], op.ADD | op.SUM) if all(s in free for s in free_symbols(t))]
        with precision(_BITS):
            styled, ordinary = list(self._points(3, style)), list(self._points(1))
            for part in parts:
                special, usual = ([self._judge.outcome(part, p) for p in some] for some in (styled, ordinary))
                if part is not claim.args[1] and _are_all(special, value) and not _are_all(usual, value):
                    return True
        return False

    def _has_pieces(self) -> bool:
        """Ordinary points may all fall on one flat piece."""
        claim = self.problem.claim
        return bool(claim.mask & op.CASES and free_symbols(claim))

    def _points(self, count: int, style: Style | None = None, within: tuple[int, int] | None = None) -> Iterator[Point]:
        misses = 0
        for k in range(count):
            point = self._sampler.draw(0, {})
            point.source = self._source(k, style, *(within or _RANGES[k % len(_RANGES)]))
            with precision(_BITS):
                mended = self._sampler.mend(point, turn=k, work=SMALL_REPAIR)
            if mended:
                yield point
            elif (misses := misses + 1) > 1 and misses > k // 2:
                return

    def _source(self, k: int, style: Style | None, low: int, high: int) -> Callable[[Cell], fmpq]:
        generator = random.Random(k)

        def draw(cell: Cell) -> fmpq:
            domain = self._sampler.domain(cell)
            if style and (value := style(cell)) is not None:
                return value
            if cell in self.indices:  # different letters get different places
                value = fmpq(1 + (self.indices.index(owner(cell)) + k) % 3)
            elif domain.integer and (style or self.indices):
                value = fmpq(3)
            elif domain.integer:  # the first point, which is all that most repairs get, has the smallest arrays
                value = fmpq(generator.randint(2, 5 if cell not in self.sizes else 3 if k else 2))
            else:
                value = low + fmpq((high - low) * generator.randint(50, 950), 1009)
            return domain.fit(value)

        return draw


def truth_of(claim: Term, given: Sequence[Term]) -> Truth:
    """The outcome of a first look. A claim with no meaning is untried."""
    try:
        return Trial(claim, given).first_look()
    except OutOfTime:
        raise
    except SymneuronError:
        return Truth.UNTRIED


def _in_closed_form(original: Problem) -> Problem:
    """The evaluator takes no limits, so the kernel works them out first."""
    goal = Goal(original.claim, original.hypotheses)
    while goal.claim.mask & (op.LIMIT | op.INTEGRAL | op.INFINITY):
        reduction = None
        with suppress(Unsupported):
            reduction = closing_move(goal)
        alike = [subgoal for subgoal in reduction.subgoals if subgoal.claim.op == goal.claim.op] if reduction else []
        # A case such as γ = 0 has no ordinary point; one wide case of several would say nothing of the claim.
        known = len(goal.hypotheses)
        alike = [case for case in alike if len(alike) == 1 or all(h.op != op.EQ for h in case.hypotheses[known:])]
        if len(alike) != 1:
            break
        goal = alike[0]
    return replace(original, claim=goal.claim, hypotheses=goal.hypotheses)


def _are_all(values: Sequence[Any], wanted: int) -> bool:
    return bool(values) and all(isinstance(value, fmpq) and value == wanted for value in values)


def _is_sharp(value: Any) -> bool:
    """A wide ball would agree with anything."""
    return value.rad() < 1e-9 * (1 + abs(value.mid())) if isinstance(value, arb) else isinstance(value, fmpq)
