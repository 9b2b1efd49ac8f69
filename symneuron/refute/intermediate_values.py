"""Witnesses for a hypothesis such as x² = 2 or σ(z) = 0.9, which no rational point satisfies.

If the two sides are continuous on an interval and change order along it, they meet inside. That point is a witness
provided the other hypotheses hold, and the claim is defined, on the whole interval: a ball shows that at once.
"""

from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from symneuron.refute.arithmetic import NEGATIVE, POSITIVE, signs
from symneuron.refute.failures import NoValue
from symneuron.refute.palettes import FIRST_POINTS
from symneuron.refute.point import Cell, Point
from symneuron.refute.repair import Repair
from symneuron.refute.sampler import Sampler
from symneuron.terms import Term, op

_MAY_JUMP = op.CASES | op.FLOOR | op.DELTA | op.DERIVATIVE | op.INTEGRAL
_BISECTIONS = 30
_MOST_TRIED = 3  # equations, and cells for each
_WORK = 10_000


def irrational_witness(sampler: Sampler, defined: bool) -> Point | None:
    """A point with a ball in one cell. `defined` vouches for the claim."""
    judge = sampler.judge
    if any(t.mask & op.INFINITY for t in judge.problem.hypotheses):
        return None
    last_work = judge.work + _WORK + 10 * judge.compiler.size
    equations = [h for h in sampler.finite if h.op == op.EQ and not h.mask & _MAY_JUMP]
    for k in range(FIRST_POINTS):
        for equation in equations[:_MOST_TRIED]:
            point = sampler.draw(k, {})
            Repair(judge, sampler.domains, point, turn=k).make_true([h for h in sampler.finite if h is not equation])
            judge.outcome(equation, point)
            for cell in [cell for cell in point.values if not sampler.domain(cell).integer][-_MOST_TRIED:]:
                if judge.work > last_work:
                    return None
                root = _enclose_root(sampler, equation, point, cell)
                if root is None:
                    continue
                around = point.changed({cell: root})
                needed = [equation] if defined else [equation, judge.problem.claim]
                exists = not any(isinstance(judge.outcome(t, around), NoValue) for t in needed)
                if exists and judge.admits(around, doubts=False, besides=equation):
                    return Point(around.values)
    return None


def _enclose_root(sampler: Sampler, equation: Term, point: Point, cell: Cell) -> Any:
    """A small ball, or None. The sides are in opposite order at two of its points."""
    gap = equation.args[0] - equation.args[1]

    def side(x: fmpq) -> int:
        value = sampler.judge.outcome(gap, point.changed({cell: x}))
        found = 0 if isinstance(value, NoValue) else signs(value)
        return found if found in (NEGATIVE, POSITIVE) else 0

    samples = [(x, side(x)) for x in sorted(sampler.domain(cell).grid())]
    for (low, before), (high, after) in pairwise(samples):
        if before | after == NEGATIVE | POSITIVE:
            for _ in range(_BISECTIONS):
                middle = (low + high) / 2
                if not (found := side(middle)):
                    break
                low, high = (middle, high) if found == before else (low, middle)
            return arb(low).union(arb(high))
    return None
