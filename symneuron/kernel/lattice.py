"""Decide claims about piecewise-linear terms in many variables, by the method that suits them.

The 0-1 principle settles networks of comparisons, and linear programs settle convex claims and small ones. Either may
take exponential time where the other is quick, so the work of both is bounded by the effort asked for.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from symneuron.kernel import branching, sweep, wires
from symneuron.kernel.comparisons import FRAGMENT, Comparison, comparisons
from symneuron.kernel.kinks import Kinks, kinks_in, times
from symneuron.kernel.separable import separate
from symneuron.kernel.thresholds import Point
from symneuron.kernel.weights import Undecided
from symneuron.terms import Term, op
from symneuron.terms.walk import free_symbols

_FEW_WIRES = 4


class Effort(NamedTuple):
    steps: int  # of a decision diagram, besides a few for each node
    work: int  # of the simplex method, for each kink
    readings_first: int  # how many are tried before the simplex method


LITTLE, MUCH = Effort(0, 100, 1), Effort(1 << 18, 1500, 0)


def decide(claim: Term, hypotheses: Sequence[Term], effort: Effort = MUCH) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it fails, or False.

    Hypotheses outside the fragment are ignored, so the point is only a candidate.
    """
    if claim.mask & op.ALL & ~FRAGMENT or not claim.mask & op.SYMBOL:
        return False
    with suppress(Undecided):
        answer = wires.decide_written(claim)
        if answer is True or (answer and not hypotheses):
            return answer
    return _decide_forms(claim, hypotheses, effort)


def _decide_forms(claim: Term, hypotheses: Sequence[Term], effort: Effort) -> bool | Point:
    kinks = Kinks()
    try:
        goals = [goal for goal in comparisons(claim, kinks) if goal.gap or goal.kind == op.LT]
    except Undecided:  # the parts may be polynomial, each in its own variable
        answer = _decide_parts(claim, hypotheses, effort)
        return answer is True or (claim.op == op.EQ and not hypotheses and answer and _at_origin(claim) | answer)
    if not goals:
        return True
    is_long = len(goals) > 1 or len(kinks_in(goals[0].gap)) > _FEW_WIRES
    guess = is_long and _decide_parts(claim, hypotheses, effort)
    if guess is True:
        return True
    facts: list[Comparison] = []
    for hypothesis in hypotheses:
        if not hypothesis.mask & op.ALL & ~FRAGMENT:
            with suppress(Undecided):
                facts += comparisons(hypothesis, kinks)
    if guess:  # it has the variables of one part, and the other parts hold with no slack at the origin
        guess = dict.fromkeys(kinks.variables, fmpq(0)) | guess
        value = kinks.at(guess)
        if all(fact.holds(value) for fact in facts) and not all(goal.holds(value) for goal in goals):
            return guess
    return _by_any_method(kinks, goals, facts, effort)


def _at_origin(claim: Term) -> Point:
    return dict.fromkeys(free_symbols(claim), fmpq(0))


def _decide_parts(claim: Term, hypotheses: Sequence[Term], effort: Effort) -> bool | Point:
    try:
        parts = separate(claim, hypotheses)
    except Undecided:
        return False
    for part, given in parts:
        answer = sweep.decide(part, given) or _decide_forms(part, given, effort)
        if answer is not True:
            return answer
    return bool(parts)


def _by_any_method(kinks: Kinks, goals: list[Comparison], facts: list[Comparison], effort: Effort) -> bool | Point:
    methods: list[wires.Reading | None] = [*wires.readings(goals)]
    methods.insert(effort.readings_first, None)
    for reading in methods:
        with suppress(Undecided):
            if reading is None:
                return _by_cases(kinks, goals, facts, effort.work * (100 + kinks.size + len(facts)))
            goals, point = wires.attempt(reading, kinks, goals, facts, effort.steps)
            if point or not goals:
                return point or True
    return False


def _by_cases(kinks: Kinks, goals: list[Comparison], facts: list[Comparison], work: int) -> bool | Point:
    known = [(times(-1, fact.gap), fact.kind == op.LT) for fact in facts]
    known += [(fact.gap, False) for fact in facts if fact.kind == op.EQ]
    failures = [(goal.gap, goal.kind != op.LT) for goal in goals]
    failures += [(times(-1, goal.gap), True) for goal in goals if goal.kind == op.EQ]
    point = branching.solution(kinks, known, failures, work)
    return True if point is None else point  # a claim without variables fails at the empty point
