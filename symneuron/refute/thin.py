"""Where thin faults hide: at odd magnitudes, between kinks, past integer thresholds, and where a margin is least."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count, pairwise
from random import Random

from flint import fmpq

from symneuron.refute.arithmetic import NEGATIVE, NULL, ONE, POSITIVE, ZERO
from symneuron.refute.descent import minimise
from symneuron.refute.machine import Values
from symneuron.refute.palettes import FIRST_POINTS, rationals
from symneuron.refute.point import Cell, Point
from symneuron.refute.program import SIGNS, Instruction
from symneuron.refute.rationals import estimate, rounded
from symneuron.refute.repair import SMALL_REPAIR, Repair
from symneuron.refute.sampler import Sampler
from symneuron.refute.solving import Changes, along
from symneuron.terms import Term, op
from symneuron.terms.build import node
from symneuron.terms.walk import postorder

_WORK = 12_000  # one share of an exploration, besides four passes over the terms
_STRIDES = rationals("-1 0 1/2 1 2 4 16 64")
_FAR_INTEGERS = [16, 20, 24, 32, 41, 50, 64, 100, 128, 200, 256, 500, 1000, 10**4, 10**6, 10**9]
_ONE_ARGUMENT = op.RELU | op.ABS | op.LOG | op.POW | op.EXP | op.SIGMOID | op.TANH | op.FLOOR
_COMPARING = op.COMPARISONS | op.MAX | op.MIN | op.DELTA


class _Spent(Exception):
    """A strategy has had its share of the work."""


def _comparisons(claim: Term) -> Iterator[Term]:
    """The comparisons whose failure would make the claim fail."""
    pending = [claim]
    while pending:
        t = pending.pop()
        if t.op & op.COMPARISONS:
            yield t
        elif t.op & (op.AND | op.IMPLIES):
            pending += t.args[::-1] if t.op == op.AND else t.args[1:]


class Explorer:
    """Shows points to `examine`, which evaluates the claim there and raises to end the exploration."""

    def __init__(self, sampler: Sampler, examine: Callable[[Point], Values], sharpen: Callable[[Point], None]) -> None:
        self.sampler, self.judge, self._examine, self._sharpen = sampler, sampler.judge, examine, sharpen
        self.claim = self.judge.problem.claim
        self._targets = [t for t in _comparisons(self.claim) if t.op != op.EQ]
        # On a curve, a cell that is held fixed leaves the others no rational value.
        self._curved = any(h.op == op.EQ and h.mask & op.POW for h in sampler.finite)
        self._seeds = count(FIRST_POINTS)
        self._random = Random(0)
        self._last_work = 0
        self._starts: list[Point] = []  # where the claim is defined
        numbers = [t.value for t in postorder(self.claim, *sampler.constraints, having=op.NUMBER) if t.op == op.NUMBER]
        sampler.marks = [y for x in numbers[:20] if x for y in (x, -x, x + 1, x - 1, 1 / x)]

    def explore(self) -> None:
        first = self.sampler.point(0)
        if first is not None:
            self._examine(first)
            if not self._starts:
                self._sharpen(first)
            if not first.values:
                return
        for strategy, share in (
            (self._scatter, 1),
            (self._scan_integers, 1),
            (self._cross_boundaries, 1),
            (self._descend, 3),
        ):
            self._last_work = self.judge.work + share * _WORK + 4 * self.judge.compiler.size
            with suppress(_Spent):
                strategy()

    def _spend(self) -> None:
        self.judge.work += 4
        if self.judge.work > self._last_work:
            raise _Spent

    def _visit(self, point: Point | None) -> Values | None:
        """The values of the claim's nodes, if the point exists and the claim is defined there."""
        self._spend()
        if point is None:
            return None
        values = self._examine(point)
        return values if values[self.claim] is None or isinstance(values[self.claim], bool) else None

    def _margin(self, point: Point | None, target: Term) -> fmpq | None:
        """By how much the comparison holds."""
        values = self._visit(point)
        left, right = [estimate(values[side]) if values else None for side in target.args]
        if left is None or right is None:
            return None
        return {NEGATIVE: right - left, POSITIVE: left - right}.get(SIGNS[target.op] & ~NULL, abs(left - right))

    def _scatter(self) -> None:
        self._starts = []
        for k in chain(range(FIRST_POINTS), self._seeds):
            point = self.sampler.point(k)
            values = self._visit(point)
            if point is None:
                continue
            if values or (self.sampler.mend_domain(point, k) and self._visit(point)):
                self._starts.append(point)
            if k < 2 * FIRST_POINTS and self._targets:  # solving for the negation reaches isolated points
                point = point.changed({})
                goals = [node(op.NOT, self.claim), *self.sampler.finite]
                if Repair(self.judge, self.sampler.domains, point, (), k, work=SMALL_REPAIR).make_true(goals):
                    self._visit(point)

    def _cells(self, point: Point, integer: bool) -> list[Cell]:
        cells = [cell for cell in point.values if self.sampler.domain(cell).integer == integer]
        return cells if len(cells) <= 6 else self._random.sample(cells, 6)

    def _scan_integers(self) -> None:
        for start in self._starts:
            cells = self._cells(start, integer=True)
            nearest = {cell: self.sampler.domain(cell).plainest() for cell in cells}
            for size in [*range(13), *_FAR_INTEGERS]:
                before = self.judge.work
                for cell in cells:
                    for x in (nearest[cell] + size, nearest[cell] - size):
                        if x in self.sampler.domain(cell):
                            self._visit(self.sampler.moved(start, {cell: x}))
                if self.judge.work - before > _WORK // 16:  # it is the length of a sum
                    break

    def _guards(self, point: Point) -> list[fmpq | None]:
        """The quantities at whose zeros something changes, in the order in which they are computed."""
        found: list[fmpq | None] = []

        def watch(instructions: list[Instruction], values: Values) -> None:
            for t, _, _ in instructions:
                if t.op & (_ONE_ARGUMENT | op.DIV):
                    found.append(estimate(values.get(t.args[t.op == op.DIV])))
                elif t.op & _COMPARING:
                    sides = pairwise([estimate(values.get(arg)) for arg in t.args])
                    found.extend([None if a is None or b is None else a - b for a, b in sides])

        machine = self.judge.machine(point)
        machine.watch = watch
        for statement in (self.claim, *self.sampler.finite):
            machine.outcome(statement)
        self.judge.work += 2 * machine.work
        self._spend()
        return found

    def _boundaries(self, point: Point, cell: Cell) -> list[fmpq]:
        """The values of the cell at which a guard vanishes, if each is affine in it."""
        x = point.values[cell]
        step = ONE if self.sampler.domain(cell).integer else fmpq(1, 1024)
        pairs = zip(self._guards(point), self._guards(point.changed({cell: x + step})), strict=False)
        roots = [x - step * a / (b - a) for a, b in pairs if a is not None and b is not None and a != b]
        roots = sorted([root if root.height_bits() < 100 else rounded(root, root - x) for root in roots])
        return [root for k, root in enumerate(roots) if k == 0 or root != roots[k - 1]]

    def _cross_boundaries(self) -> None:
        """Visit each boundary and each piece. Walking on from one of them meets corners and inner kinks."""
        for point in self._starts:
            for cell in 2 * (self._cells(point, integer=False) + self._cells(point, integer=True)):
                domain = self.sampler.domain(cell)
                edges = sorted([*self._boundaries(point, cell), *domain.ends()])
                places = [(a + b) / 2 for a, b in pairwise(edges) if a != b] + edges
                places += [edges[0] - 1, edges[-1] + 1] if edges else []
                places += [x + fmpq(sign, 10**9) for x in domain.ends() for sign in (1, -1)]
                places = [fmpq(k) for x in places for k in (x.floor(), x.ceil())] if domain.integer else places
                places = [x for x in places if x in domain]
                if len(places) > 60:
                    places = self._random.sample(places, 60)
                reached = [p for x in places if self._visit(p := self.sampler.moved(point, {cell: x})) and p]
                point = self._random.choice(reached) if reached else point

    def _descend(self) -> None:
        # The least margin may lie on the edge of a curved region, where no single cell can move.
        edges = [node(op.EQ, *h.args) for h in self.sampler.finite if h.op & (op.LE | op.GE)]
        for start in self._starts:
            cells = self._cells(start, integer=False)
            for target in self._targets:
                for edge in (None, *edges[:2]) if len(cells) > 1 else (None,):
                    self._sweep(start, cells, target, [edge] if edge else [])
            if len(cells) < 2 and len(start.values) == len(cells):
                return  # the one line has been searched

    def _sweep(self, point: Point, cells: list[Cell], target: Term, edges: list[Term]) -> None:
        """Minimise in each cell in turn, and then along the way that this has led, which follows a narrow valley."""
        for _ in range(3):
            before = {cell: point.values[cell] for cell in cells}
            for cell in cells:
                grid = [point.values[cell], *self.sampler.domain(cell).grid()]
                point = self._lowest(point, target, edges, {cell: ZERO}, {cell: ONE}, grid)
            stride = {cell: point.values[cell] - x for cell, x in before.items()}
            if len(cells) < 2 or not any(stride.values()):
                return
            point = self._lowest(point, target, edges, before, stride, _STRIDES)

    def _lowest(
        self, point: Point, target: Term, edges: list[Term], start: Changes, direction: Changes, grid: list[fmpq]
    ) -> Point:
        """The point of a line, bent to fit the hypotheses, at which the comparison holds by least."""

        def place(t: fmpq) -> Point | None:
            changes = along(start, direction, t)
            if not edges and not self._curved:
                return self.sampler.moved(point, changes)
            moved = point.changed(changes)
            repair = Repair(self.judge, self.sampler.domains, moved, work=2 * SMALL_REPAIR)
            return moved if repair.make_true([*edges, *self.sampler.finite]) else None

        found = minimise(lambda t: self._margin(place(t), target), grid)
        return (place(found[1]) if found else None) or point
