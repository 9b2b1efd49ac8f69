"""Decide claims about maxima and minima of affine forms, by the 0-1 principle.

However a network writes its comparisons, c·max(a, b) + r is max(c·a + r, c·b + r), or the min if c < 0. Applied to the
newest kink again and again, this turns a + relu(b - a) into max(b, a), and any form into a lattice term: MAX and MIN
over affine leaves. Whether a lattice term exceeds a threshold t is then a Boolean function of which leaves exceed t.
If the weights cᵢ total 0, then Σ cᵢ·wᵢ = ∫ Σ cᵢ·[wᵢ > t] dt. So a weighted sum of lattice terms is 0, or at most 0,
if that is so with 0s and 1s for the leaves, in every way that agrees with what is known of their order.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from symneuron.kernel import sweep
from symneuron.kernel.kinks import Form, Kinks, plus
from symneuron.kernel.separable import separate
from symneuron.kernel.thresholds import Lattice, Point, Thresholds, realise
from symneuron.kernel.weights import ARITHMETIC, Undecided, Weight, Weights
from symneuron.kernel.zero_one import MAX_TABLE_INPUTS
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO
from symneuron.terms.walk import free_symbols

_CLAIMS = ARITHMETIC | op.EQ | op.LE | op.GE | op.AND
_HYPOTHESES = _CLAIMS | op.LT | op.GT


class _Goal(NamedTuple):
    """low <= high, or low = high."""

    low: Form
    high: Form
    equal: bool

    def holds(self, value: Callable[[Form], Weight]) -> bool:
        gap = value(self.high) - value(self.low)
        return bool(gap == 0 if self.equal else gap >= 0)


_Sum = list[tuple[Weight, Form]]


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it fails, or False.

    Hypotheses outside the fragment are ignored, and strict ones are weakened, so the point is only a candidate.
    """
    if claim.mask & op.ALL & ~_CLAIMS or not claim.mask & op.KINKS or not claim.mask & op.SYMBOL:
        return False
    with suppress(Undecided):
        answer = _decide_comparators(claim)
        if answer is True or (answer and not hypotheses):
            return answer
    with suppress(Undecided):
        if parts := separate(claim, hypotheses):
            answer = _decide_each(parts)
            if answer is True:
                return True
            if answer and claim.op == op.EQ and not hypotheses:  # the other parts hold at the origin
                return dict.fromkeys(free_symbols(claim), fmpq(0)) | answer
    return _decide_whole(claim, hypotheses)


def _decide_comparators(claim: Term) -> bool | Point:
    """Most networks write each comparison out, and then there is no need to find it in a linear form."""
    sides = _sides(claim)
    kinks = Kinks()
    lattice = Lattice(kinks, room=0)
    wires = lattice.written([side for low, high, _ in sides for side in (low, high)])
    goals = [([(1, a), (-1, b)], equal) for a, b, (_, _, equal) in zip(wires[0::2], wires[1::2], sides, strict=True)]
    if all(lattice.is_evident(*goal) for goal in goals):
        return True
    thresholds = Thresholds(lattice, [], wires)
    for goal in goals:
        if (above := thresholds.failure(*goal)) is not None:
            return realise(kinks, lattice.leaves, above) or False  # just one side exceeds the threshold there
    return True


def _decide_each(parts: list[tuple[Term, list[Term]]]) -> bool | Point:
    for claim, hypotheses in parts:
        answer = sweep.decide(claim, hypotheses) or _decide_whole(claim, hypotheses)
        if answer is not True:
            return answer
    return True


def _decide_whole(claim: Term, hypotheses: Sequence[Term]) -> bool | Point:
    kinks = Kinks()
    try:
        goals = [goal for goal in _goals(claim, kinks) if goal.low != goal.high]
    except Undecided:
        return False
    if not goals:
        return True
    facts: list[_Goal] = []
    for hypothesis in hypotheses:
        if not hypothesis.mask & op.ALL & ~_HYPOTHESES:
            with suppress(Undecided):
                facts += _goals(hypothesis, kinks)

    def as_written(goal: _Goal) -> _Sum:
        return [(1, goal.low), (-1, goal.high)]

    def as_two_wires(goal: _Goal) -> _Sum:
        return as_written(_Goal(*kinks.difference(plus(goal.low, -1, goal.high)), goal.equal))

    def as_many_wires(goal: _Goal) -> _Sum:
        wires = kinks.wires(plus(goal.low, -1, goal.high))
        return [*wires, (-sum(weight for weight, _ in wires), {})]

    # Each reading is exact, but the leaves of a bad one are many, or related in ways that 0s and 1s do not see.
    readings = [as_written, as_two_wires, as_many_wires]
    if any(not goal.low or not goal.high for goal in goals):
        readings[:2] = as_two_wires, as_written
    if len(goals) == 1 and any(side.op == op.ADD and len(side.args) > 3 for side in claim.args):
        readings.insert(0, readings.pop())
    for reading in readings:
        with suppress(Undecided):
            goals, point = _attempt(kinks, goals, facts, reading)
            if point or not goals:
                return point or True
    return False


def _goals(statement: Term, kinks: Kinks) -> list[_Goal]:
    sides = _sides(statement)
    forms = kinks.read(*[side for low, high, _ in sides for side in (low, high)])
    return [_Goal(low, high, side[2]) for low, high, side in zip(forms[0::2], forms[1::2], sides, strict=True)]


def _sides(statement: Term) -> list[tuple[Term, Term, bool]]:
    """Comparisons (low, high, equal) that together say the same as the statement, with < weakened to <=."""
    sides: list[tuple[Term, Term, bool]] = []
    pending = [statement]
    seen = {statement}
    for t in pending:
        if t.op == op.AND:
            pending += [arg for arg in dict.fromkeys(t.args) if arg not in seen]
            seen.update(t.args)
        else:
            low, high = reversed(t.args) if t.op & (op.GE | op.GT) else t.args
            sides += _vanishing(low, high, t.op == op.EQ) or [(low, high, t.op == op.EQ)]
    return [(*_balanced(low, high), equal) for low, high, equal in sides]


def _balanced(low: Term, high: Term) -> tuple[Term, Term]:
    """a + b against 0 as a against -b, since the two are likely wires."""
    if high is ZERO and low.op == op.ADD and len(low.args) == 2:
        return low.args[0], _negated(low.args[1])
    if low is ZERO and high.op == op.ADD and len(high.args) == 2:
        return _negated(high.args[1]), high.args[0]
    return low, high


def _negated(t: Term) -> Term:
    return t.args[0] if t.op == op.NEG else -t


def _vanishing(low: Term, high: Term, equal: bool) -> list[tuple[Term, Term, bool]]:
    """If the claim is that a sum of non-negative terms is at most 0, then the claims that each is 0."""
    if equal and low is ZERO:
        low, high = high, low
    if high is not ZERO:
        return []
    constant, parts = Weights().expand((1, low))
    found = []
    for part, weight in parts.items():
        if constant or weight <= 0:
            return []
        if part.op & (op.RELU | op.ABS):
            found.append((part.args[0], ZERO, part.op == op.ABS))
        elif part.op == op.MAX and ZERO in part.args:
            found += [(arg, ZERO, False) for arg in part.args]
        else:
            return []
    return found


def _attempt(
    kinks: Kinks, goals: list[_Goal], facts: list[_Goal], reading: Callable[[_Goal], _Sum]
) -> tuple[list[_Goal], Point | None]:
    """The goals that this reading leaves open, and maybe a point where one fails."""
    sums = [reading(goal) for goal in goals]
    lattice = Lattice(kinks, room=256 + 4 * (kinks.size + len(facts) + sum(map(len, sums))))
    hard = []
    for goal, wires in zip(goals, sums, strict=True):
        terms = [(weight, lattice.term(wire)) for weight, wire in wires if weight]
        if not lattice.is_evident(terms, goal.equal):
            hard.append((goal, terms))
    if not hard:
        return [], None
    if len(lattice.leaves) > MAX_TABLE_INPUTS + kinks.size + len(kinks.variables):
        raise Undecided  # the leaves are sums in all combinations, and 0s and 1s do not see how those are related
    order = []
    for fact in facts:
        for low, high in (fact[:2], kinks.difference(plus(fact.low, -1, fact.high))):
            with suppress(Undecided):
                a, b = lattice.term(low), lattice.term(high)
                order += [(a, b), (b, a)] if fact.equal else [(a, b)]
    thresholds = Thresholds(lattice, order, [term for _, terms in hard for _, term in terms])
    left: list[_Goal] = []
    for goal, terms in hard:
        if (above := thresholds.failure(terms, goal.equal)) is not None:
            # One try at a point is enough: each costs as much as the whole claim.
            if not left and (point := realise(kinks, lattice.leaves, above)):
                value = kinks.at(point)
                if not goal.holds(value) and all(fact.holds(value) for fact in facts):
                    return goals, point
            left.append(goal)
    return left, None
