"""Lattice terms, MAX and MIN over affine leaves, and which of them exceed a threshold."""

from collections.abc import Hashable, Iterable, Iterator
from functools import reduce
from itertools import chain, pairwise

from flint import fmpq

from symneuron.kernel.comparators import rivals
from symneuron.kernel.kinks import Form, Kinks, cost, plus
from symneuron.kernel.line import AFTER, BEFORE, END, START, cut_at, plainest
from symneuron.kernel.weights import Undecided, Weight, key_of
from symneuron.kernel.zero_one import MAX_TABLE_INPUTS, Diagrams, TruthTables
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time

Point = dict[Term, fmpq]
_LEAF = 0
_ZERO = fmpq(0)


class Lattice:
    """Lattice terms, each known by its number. Arguments come before their users."""

    def __init__(self, kinks: Kinks, room: int) -> None:
        self.nodes: list[tuple[int, list[int]]] = []  # (MAX or MIN, arguments) or (_LEAF, [place among the leaves])
        self.leaves: list[Form] = []
        self._kinks, self._room = kinks, room
        self._numbers: dict[Hashable, int] = {}

    def term(self, root: Form) -> int:
        numbers, nodes = self._numbers, self.nodes
        results: list[int] = []
        stack = [(root, key_of(root), _LEAF, 0)]  # with its kind and arity, once the arguments are results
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
            elif pair := self._kinks.pair_in(form, newest):  # one case settles both
                single = plus(form, -form[newest], pair)
                stack += [(form, name, _LEAF, 1), (single, key_of(single), _LEAF, 0)]
            else:
                kind, options = self._kinks.kinks[newest]
                self._room -= len(options) * cost(form)
                if self._room < 0:
                    raise Undecided
                check_time()
                rest = dict(form)
                weight = rest.pop(newest)
                stack.append((form, name, kind if weight > 0 else kind ^ op.MAX ^ op.MIN, len(options)))
                # The deeper branch goes first, so a chain meets its leaves in order and its diagram stays small.
                branches = [plus(rest, weight, option) for option in reversed(options)]
                if len(branches) == 2 and max(branches[0], default=0) > max(branches[1], default=0):
                    branches.reverse()
                stack += [(branch, key_of(branch), _LEAF, 0) for branch in branches]
        return results[0]

    def written(self, roots: list[Term]) -> list[int]:
        """The lattice terms of a network of comparators, read off as they stand. Raises Undecided for anything else."""
        nodes = self.nodes
        numbers: dict[Term, int] = {}
        leaves: list[Term] = []
        opened: set[Term] = set()
        stack: list[tuple[Term, int, list[Term]]] = [(t, _LEAF, []) for t in reversed(roots)]
        while stack:
            t, kind, operands = stack.pop()
            if t in numbers:
                continue
            if operands:
                nodes.append((kind, [numbers[u] for u in operands]))
            elif t.mask & op.KINKS:
                check_time()
                kind, operands = _flattened(t, opened)
                stack += [(t, kind, operands), *[(u, _LEAF, []) for u in reversed(operands) if u not in numbers]]
                continue
            else:
                nodes.append((_LEAF, [len(leaves)]))
                leaves.append(t)
            numbers[t] = len(nodes) - 1
        self.leaves = [self._kinks.opened(form) for form in self._kinks.read(*leaves)]
        return [numbers[t] for t in roots]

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
        (kind, args), (other_kind, others) = self.nodes[low], self.nodes[high]
        if kind == other_kind and set(args) == set(others):
            return True
        return self._is_below(low, high) and (not equal or self._is_below(high, low))


def _flattened(root: Term, opened: set[Term]) -> tuple[int, list[Term]]:
    """A tree of maxima is one maximum. A term is opened only once, so that shared terms cost their size."""
    if (reading := rivals(root)) is None:
        raise Undecided
    kind, operands, pending = reading[0], [], list(reading[1][::-1])
    while pending:
        t = pending.pop()
        if t.mask & op.KINKS and t not in opened and (inner := rivals(t)) and inner[0] == kind:
            opened.add(t)
            pending += inner[1][::-1]
        else:
            operands.append(t)
    return kind, operands


class Thresholds:
    """For each lattice term, whether it exceeds a threshold, as a function of which leaves do."""

    def __init__(self, lattice: Lattice, order: list[tuple[int, int]], asked: list[int], steps: int) -> None:
        """`order` has pairs of terms, the lesser first. `asked` has the terms that `failure` will be given."""
        parallel = list(_parallel(lattice.leaves))
        self._inputs = inputs = _inputs(lattice, [*asked, *chain(*order)], chain(*parallel))
        count = max(inputs) + 1
        self._logic = logic = (
            TruthTables(count) if count <= MAX_TABLE_INPUTS else Diagrams(count, steps + 4 * len(lattice.nodes))
        )
        self._exceeds: list[int] = []
        exceeds = self._exceeds
        for kind, args in lattice.nodes:
            if kind == _LEAF:
                exceeds.append(logic.inputs[inputs[args[0]]])
            else:
                check_time()
                combine = logic.either if kind == op.MAX else logic.both
                operands = [exceeds[arg] for arg in args]
                exceeds.append(reduce(combine, sorted(set(operands)) if len(operands) > 8 else sorted(operands)))
        pairs = [(logic.inputs[inputs[a]], logic.inputs[inputs[b]]) for a, b in parallel]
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
                on = logic.example(possible)
                return {place for place, each in enumerate(self._inputs) if each in on}
        return None


def _inputs(lattice: Lattice, terms: list[int], related: Iterable[int]) -> list[int]:
    """An input for each leaf. Leaves that are operands of the same maxima, or minima, and of nothing else, share one.

    Only the largest of them matters then, or the least. The `terms` and the `related` leaves matter by themselves.
    """
    nodes = lattice.nodes
    users: list[list[int]] = [[] for _ in lattice.leaves]
    for term, (kind, args) in enumerate(nodes):
        for arg in args if kind != _LEAF else ():
            if nodes[arg][0] == _LEAF:
                users[nodes[arg][1][0]].append(term)
    apart = {*related, *[nodes[term][1][0] for term in terms if nodes[term][0] == _LEAF]}
    numbers: dict[object, int] = {}
    return [
        numbers.setdefault(place if place in apart or len({nodes[t][0] for t in own}) > 1 else tuple(own), len(numbers))
        for place, own in enumerate(users)
    ]


def _parallel(leaves: list[Form]) -> Iterator[tuple[int, int]]:
    """The places (a, b) of leaves such that b is a plus a positive constant."""
    groups: dict[Hashable, list[tuple[Weight, int]]] = {}
    for place, leaf in enumerate(leaves):
        slopes = {key: weight for key, weight in leaf.items() if key} if 0 in leaf else leaf
        groups.setdefault(key_of(slopes), []).append((leaf.get(0, 0), place))
    for group in groups.values():
        if len(group) > 1:
            yield from pairwise(place for _, place in sorted(group))


def realise(kinks: Kinks, leaves: list[Form], above: set[int]) -> Point | None:
    """A point where just these leaves exceed some threshold, if one variable at a time finds it."""
    by_last_variable: dict[int, list[tuple[Form, bool]]] = {}
    for place, leaf in enumerate(leaves):
        by_last_variable.setdefault(min(leaf, default=0), []).append((leaf, place in above))
    constants = [(leaf.get(0, 0), is_above) for leaf, is_above in by_last_variable.get(0, ())]
    ceiling = min([value - 1 for value, is_above in constants if is_above], default=0)
    threshold = max([value for value, is_above in constants if not is_above], default=min(ceiling, 0))
    if any(is_above and value <= threshold for value, is_above in constants):
        return None
    values: dict[int, Weight] = {0: 1}
    for key in range(-1, -len(kinks.variables) - 1, -1):
        values[key] = 0
        left, right = START, END
        gaps = [
            (threshold - sum([w * values[k] for k, w in leaf.items()]), leaf[key], is_above)
            for leaf, is_above in by_last_variable.get(key, ())
        ]
        if all((gap < 0) == is_above for gap, _, is_above in gaps):
            continue
        for gap, slope, is_above in gaps:
            cut = cut_at(fmpq(gap) / slope, AFTER if slope > 0 else BEFORE)
            if is_above == (slope > 0):
                left = max(left, cut)
            else:
                right = min(right, cut)
        if (value := plainest(left, right)) is None:
            return None
        values[key] = value
    return {variable: fmpq(values[~i]) if values[~i] else _ZERO for i, variable in enumerate(kinks.variables)}
