"""Decide claims about maxima and minima of affine forms, by the 0-1 principle.

However a network writes its comparisons, c·max(a, b) + r is max(c·a + r, c·b + r), or the min if c < 0. Applied to the
newest kink again and again, this turns a + relu(b - a) into max(b, a), and any form into a lattice term: MAX and MIN
over affine leaves. Whether a lattice term exceeds a threshold t is then a Boolean function of which leaves exceed t.
If the weights cᵢ total 0, then Σ cᵢ·wᵢ = ∫ Σ cᵢ·[wᵢ > t] dt. So a weighted sum of lattice terms is 0, or at most 0,
if that is so with 0s and 1s for the leaves, in every way that agrees with what is known of their order.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from symneuron.kernel import sweep
from symneuron.kernel.kinks import Form, Kinks, cost, plus
from symneuron.kernel.line import AFTER, BEFORE, END, START, plainest
from symneuron.kernel.separable import separate
from symneuron.kernel.weights import ARITHMETIC, Undecided, Weight, Weights
from symneuron.kernel.zero_one import MAX_TABLE_INPUTS, Diagrams, TruthTables
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO
from symneuron.terms.clock import check_time
from symneuron.terms.walk import free_symbols

_CLAIMS = ARITHMETIC | op.EQ | op.LE | op.GE | op.AND
_HYPOTHESES = _CLAIMS | op.LT | op.GT
_LEAF = 0


class _Goal(NamedTuple):
    """low <= high, or low = high."""

    low: Form
    high: Form
    equal: bool

    def holds(self, value: Callable[[Form], Weight]) -> bool:
        gap = value(self.high) - value(self.low)
        return bool(gap == 0 if self.equal else gap >= 0)


_Sum = list[tuple[Weight, Form]]
_Point = dict[Term, fmpq]


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it fails, or False.

    Hypotheses outside the fragment are ignored, and strict ones are weakened, so the point is only a candidate.
    """
    if claim.mask & op.ALL & ~_CLAIMS or not claim.mask & op.KINKS or not claim.mask & op.SYMBOL:
        return False
    with suppress(Undecided):
        if parts := separate(claim, hypotheses):
            answer = _decide_each(parts)
            if answer is True:
                return True
            if answer and claim.op == op.EQ and not hypotheses:  # the other parts hold at the origin
                return dict.fromkeys(free_symbols(claim), fmpq(0)) | answer
    return _decide_whole(claim, hypotheses)


def _decide_each(parts: list[tuple[Term, list[Term]]]) -> bool | _Point:
    for claim, hypotheses in parts:
        answer = sweep.decide(claim, hypotheses) or _decide_whole(claim, hypotheses)
        if answer is not True:
            return answer
    return True


def _decide_whole(claim: Term, hypotheses: Sequence[Term]) -> bool | _Point:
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
    """Comparisons that together say the same as the statement, with < weakened to <=."""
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
    forms = kinks.read(*[side for low, high, _ in sides for side in _balanced(low, high)])
    return [_Goal(low, high, side[2]) for low, high, side in zip(forms[0::2], forms[1::2], sides, strict=True)]


def _balanced(low: Term, high: Term) -> tuple[Term, Term]:
    """a + b against 0 as a against -b, since the two are likely wires."""
    if high is ZERO and low.op == op.ADD and len(low.args) == 2:
        return low.args[0], -low.args[1]
    if low is ZERO and high.op == op.ADD and len(high.args) == 2:
        return -high.args[1], high.args[0]
    return low, high


def _vanishing(low: Term, high: Term, equal: bool) -> list[tuple[Term, Term, bool]]:
    """If the claim is that a sum of non-negative terms is at most 0, then the claims that each is 0."""
    if equal and low is ZERO:
        low, high = high, low
    if high is not ZERO:
        return []
    constant, parts = Weights().expand([(1, low)])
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
) -> tuple[list[_Goal], _Point | None]:
    """The goals that this reading leaves open, and maybe a point where one fails."""
    sums = [reading(goal) for goal in goals]
    lattice = _Lattice(kinks, room=256 + 4 * (kinks.size + len(facts) + sum(map(len, sums))))
    hard = []
    for goal, wires in zip(goals, sums, strict=True):
        terms = [(weight, lattice.term(wire)) for weight, wire in wires if weight]
        if not lattice.is_evident(terms, goal.equal):
            hard.append((goal, terms))
    if not hard:
        return [], None
    order = []
    for fact in facts:
        for low, high in (fact[:2], kinks.difference(plus(fact.low, -1, fact.high))):
            with suppress(Undecided):
                a, b = lattice.term(low), lattice.term(high)
                order += [(a, b), (b, a)] if fact.equal else [(a, b)]
    thresholds = _Thresholds(lattice, order)
    left: list[_Goal] = []
    for goal, terms in hard:
        if (above := thresholds.failure(terms, goal.equal)) is not None:
            # One try at a point is enough: each costs as much as the whole claim.
            if not left and (point := _realise(kinks, lattice.leaves, above)):
                value = kinks.at(point)
                if not goal.holds(value) and all(fact.holds(value) for fact in facts):
                    return goals, point
            left.append(goal)
    return left, None


class _Lattice:
    """Lattice terms, each known by its number. Arguments come before their users."""

    def __init__(self, kinks: Kinks, room: int) -> None:
        self.nodes: list[tuple[int, list[int]]] = []  # (MAX or MIN, arguments) or (_LEAF, [place among the leaves])
        self.leaves: list[Form] = []
        self._kinks, self._room = kinks.kinks, room
        self._numbers: dict[frozenset[tuple[int, Weight]], int] = {}

    def term(self, root: Form) -> int:
        numbers, nodes = self._numbers, self.nodes
        results: list[int] = []
        stack = [(root, frozenset(root.items()), _LEAF, 0)]  # with its kind and arity, once the arguments are results
        while stack:
            form, name, kind, arity = stack.pop()
            if arity:
                if arity > 1:
                    nodes.append((kind, results[-arity:]))
                    results[-arity:] = [len(nodes) - 1]
                numbers[name] = results[-1]
            elif name in numbers:
                results.append(numbers[name])
            elif (newest := max(form, default=0)) <= 0:
                numbers[name] = len(nodes)
                results.append(len(nodes))
                nodes.append((_LEAF, [len(self.leaves)]))
                self.leaves.append(form)
            else:
                kind, rivals = self._kinks[newest]
                self._room -= len(rivals) * cost(form)
                if self._room < 0:
                    raise Undecided
                check_time()
                rest = dict(form)
                weight = rest.pop(newest)
                stack.append((form, name, kind if weight > 0 else kind ^ op.MAX ^ op.MIN, len(rivals)))
                # The deeper branch goes first, so a chain meets its leaves in order and its diagram stays small.
                branches = [plus(rest, weight, rival) for rival in reversed(rivals)]
                if len(branches) == 2 and max(branches[0], default=0) > max(branches[1], default=0):
                    branches.reverse()
                stack += [(branch, frozenset(branch.items()), _LEAF, 0) for branch in branches]
        return results[0]

    def _operands(self, root: int, kind: int) -> dict[int, None]:
        """Root and all that it is the MAX (or MIN) of, at any depth: the max-plus normal form, and the way to it."""
        seen, pending = {root: None}, [root]
        for term in pending:
            if self.nodes[term][0] == kind:
                args = self.nodes[term][1]
                pending += [arg for arg in args if arg not in seen]
                seen.update(dict.fromkeys(args))
        return seen

    def _is_below(self, low: int, high: int) -> bool:
        """A max is below a min if each operand is below each; a min is below a max if they share an operand."""
        highs = [b for b in self._operands(high, op.MIN) if self.nodes[b][0] != op.MIN]
        under: dict[int, set[int]] = {}
        for a in self._operands(low, op.MAX):
            if self.nodes[a][0] != op.MAX:
                check_time()
                over = set(self._operands(a, op.MIN))
                for b in highs:
                    if b not in under:
                        under[b] = set(self._operands(b, op.MAX))
                    if over.isdisjoint(under[b]):
                        return False
        return True

    def is_evident(self, terms: list[tuple[Weight, int]], equal: bool) -> bool:
        """Whether the sum is a - b, and the operands alone show the goal."""
        if len(terms) != 2:
            return False
        (_, low), (_, high) = sorted(terms, reverse=True)
        return low == high or (self._is_below(low, high) and (not equal or self._is_below(high, low)))


class _Thresholds:
    """For each lattice term, whether it exceeds a threshold, as a function of which leaves do."""

    def __init__(self, lattice: _Lattice, order: list[tuple[int, int]]) -> None:
        count = len(lattice.leaves)
        self._logic = logic = TruthTables(count) if count <= MAX_TABLE_INPUTS else Diagrams(count)
        self._exceeds: list[int] = []
        exceeds = self._exceeds
        for kind, args in lattice.nodes:
            if kind == _LEAF:
                exceeds.append(logic.inputs[args[0]])
            else:
                check_time()
                combine = logic.either if kind == op.MAX else logic.both
                exceeds.append(reduce(combine, sorted([exceeds[arg] for arg in args])))
        pairs = [(logic.inputs[a], logic.inputs[b]) for a, b in _parallel(lattice.leaves)]
        pairs += [(exceeds[a], exceeds[b]) for a, b in order]
        self._impossible = reduce(logic.either, [logic.without(a, b) for a, b in sorted(pairs)], 0)

    def failure(self, terms: list[tuple[Weight, int]], equal: bool) -> set[int] | None:
        """Leaves to set to 1 so that the weighted sum is positive (or, if `equal`, not 0); None if there are none."""
        logic = self._logic
        weights: dict[int, Weight] = {}
        for weight, term in terms:
            weights[self._exceeds[term]] = weights.get(self._exceeds[term], 0) + weight
        regions: dict[Weight, int] = {0: logic.true}  # where the sum so far has each value
        for f, weight in weights.items():
            if weight:
                check_time()
                before, regions = regions, {}
                for total, region in before.items():
                    for value, part in ((total, logic.without(region, f)), (total + weight, logic.both(region, f))):
                        if part:
                            regions[value] = logic.either(regions.get(value, 0), part)
                if len(regions) > 256:
                    raise Undecided
        for total, region in regions.items():
            if (total > 0 or (total < 0 and equal)) and (possible := logic.without(region, self._impossible)):
                return logic.example(possible)
        return None


def _parallel(leaves: list[Form]) -> Iterator[tuple[int, int]]:
    """The places (a, b) of leaves such that b is a plus a positive constant."""
    groups: dict[frozenset[tuple[int, Weight]], list[tuple[Weight, int]]] = {}
    for place, leaf in enumerate(leaves):
        groups.setdefault(frozenset([item for item in leaf.items() if item[0]]), []).append((leaf.get(0, 0), place))
    for group in groups.values():
        yield from pairwise(place for _, place in sorted(group))


def _realise(kinks: Kinks, leaves: list[Form], above: set[int]) -> _Point | None:
    """A point where just these leaves exceed some threshold, if one variable at a time finds it."""
    by_last_variable: dict[int, list[tuple[Form, bool]]] = {}
    for place, leaf in enumerate(leaves):
        by_last_variable.setdefault(min(leaf, default=0), []).append((leaf, place in above))
    constants = [(leaf.get(0, 0), is_above) for leaf, is_above in by_last_variable.get(0, ())]
    ceiling = min([value - 1 for value, is_above in constants if is_above], default=0)
    threshold = max([value for value, is_above in constants if not is_above], default=min(ceiling, 0))
    values = {0: fmpq(1)}
    for key in range(-1, -len(kinks.variables) - 1, -1):
        left, right = START, END
        for leaf, is_above in by_last_variable.get(key, ()):
            edge = fmpq(threshold - sum([w * values[k] for k, w in leaf.items() if k != key])) / leaf[key]
            cut = (edge, AFTER if leaf[key] > 0 else BEFORE)
            if is_above == (leaf[key] > 0):
                left = max(left, cut)
            else:
                right = min(right, cut)
        if (value := plainest(left, right)) is None:
            return None
        values[key] = value
    return {variable: values[~i] for i, variable in enumerate(kinks.variables)}
