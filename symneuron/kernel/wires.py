"""Comparisons of maxima and minima of affine forms, by the 0-1 principle.

c·max(a, b) + r is max(c·a + r, c·b + r), or the min if c < 0. Applied to the newest kink again and again, this turns
any form into a wire: a lattice term, MAX and MIN over affine leaves. Whether a wire exceeds a threshold t is a Boolean
function of which leaves exceed t. If the weights cᵢ total 0, then Σ cᵢ·wᵢ = ∫ Σ cᵢ·[wᵢ > t] dt. So a weighted sum of
wires is 0, or at most 0, if that is so with 0s and 1s for the leaves, in every way that agrees with their known order.
"""

from collections.abc import Callable
from contextlib import suppress

from symneuron.kernel.comparisons import Comparison, sides
from symneuron.kernel.kinks import Form, Kinks, halves, kinks_in, pivot_of, times
from symneuron.kernel.thresholds import Lattice, Point, Thresholds, realise
from symneuron.kernel.weights import Undecided, Weight
from symneuron.kernel.zero_one import MAX_TABLE_INPUTS
from symneuron.terms import Term, op

Reading = Callable[[Comparison], list[tuple[Weight, Form]]]  # its gap, as a weighted sum of wires


def decide_written(claim: Term) -> bool | Point:
    """Most networks write each comparison out, and then there is no need to find it in a linear form."""
    if claim.mask & (op.LT | op.GT | op.CASES):
        raise Undecided
    parts = sides(claim)
    kinks = Kinks()
    lattice = Lattice(kinks, room=0)
    wires = lattice.written([side for low, high, _ in parts for side in (low, high)])
    goals = [([(1, a), (-1, b)], part[2] == op.EQ) for a, b, part in zip(wires[0::2], wires[1::2], parts, strict=True)]
    if all(lattice.is_evident(*goal) for goal in goals):
        return True
    thresholds = Thresholds(lattice, [], wires, steps=0)
    for goal in goals:
        if (above := thresholds.failure(*goal)) is not None:
            return realise(kinks, lattice.leaves, above) or False  # just one side exceeds the threshold there
    return True


def readings(goals: list[Comparison]) -> list[Reading]:
    """The likeliest first. Each is exact, but the leaves of a bad one are many, or related in unseen ways."""
    found: list[Reading] = [_as_written, _as_two_wires]
    if any(not goal.low or not goal.high for goal in goals):
        found.reverse()
    is_sum = any(len(kinks_in(goal.gap)) > 2 for goal in goals)
    return [_as_many_wires, *found] if is_sum else [*found, _as_many_wires]


def _as_written(goal: Comparison) -> list[tuple[Weight, Form]]:
    return [(1, goal.low), (-1, goal.high)]


def _as_two_wires(goal: Comparison) -> list[tuple[Weight, Form]]:
    form = goal.gap
    if not (pivot := pivot_of(form)):
        return [(1, form), (-1, {})]
    if form[pivot] > 0:
        a, b = halves(form, pivot)
    else:
        b, a = halves(times(-1, form), pivot)
    return [(1, a), (-1, b)]


def _as_many_wires(goal: Comparison) -> list[tuple[Weight, Form]]:
    wires = [(weight, {key: 1}) if key else (1, {0: weight}) for key, weight in goal.gap.items()]
    return [*wires, (-sum(weight for weight, _ in wires), {})]


def attempt(
    reading: Reading, kinks: Kinks, goals: list[Comparison], facts: list[Comparison], steps: int
) -> tuple[list[Comparison], Point | None]:
    """The goals that this reading leaves open, and maybe a point where one fails. `steps` bounds the diagrams."""
    sums = [reading(goal) for goal in goals]
    lattice = Lattice(kinks, room=256 + 4 * (kinks.size + len(facts) + sum(map(len, sums))))
    hard = []
    for goal, wires in zip(goals, sums, strict=True):
        terms = [(weight, lattice.term(wire)) for weight, wire in wires if weight]
        if goal.kind == op.LT or not lattice.is_evident(terms, goal.kind == op.EQ):
            hard.append((goal, terms))
    if not hard:
        return [], None
    if len(lattice.leaves) > MAX_TABLE_INPUTS + kinks.size + len(kinks.variables):
        raise Undecided  # the leaves are sums in all combinations, and 0s and 1s do not see how those are related
    order = []
    for fact in facts:
        for (_, low), (_, high) in (_as_written(fact), _as_two_wires(fact)):
            with suppress(Undecided):
                a, b = lattice.term(low), lattice.term(high)
                order += [(a, b), (b, a)] if fact.kind == op.EQ else [(a, b)]
    thresholds = Thresholds(lattice, order, [term for _, terms in hard for _, term in terms], steps)
    left: list[Comparison] = []
    for goal, terms in hard:
        above = thresholds.failure(terms, goal.kind == op.EQ)
        # One try at a point is enough: each costs as much as the whole claim.
        if above is not None and not left and (point := realise(kinks, lattice.leaves, above)):
            value = kinks.at(point)
            if not goal.holds(value) and all(fact.holds(value) for fact in facts):
                return goals, point
        if above is not None or goal.kind == op.LT:
            left.append(goal)
    return left, None
