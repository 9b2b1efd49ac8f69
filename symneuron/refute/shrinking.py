"""Making a counterexample as small and plain as a bounded effort can."""

from collections.abc import Iterator, Mapping
from itertools import chain
from math import isqrt

from flint import fmpq

from symneuron.refute.arithmetic import HALF, ONE, ZERO
from symneuron.refute.machine import Values
from symneuron.refute.palettes import FIRST_POINTS, UNIFORM_POINT, rationals
from symneuron.refute.point import Cell, Point, is_entry, owner
from symneuron.refute.rationals import complexity, convergents
from symneuron.refute.repair import SMALL_REPAIR
from symneuron.refute.sampler import Sampler
from symneuron.terms import Term, op

_PLAIN = rationals("0 1 -1 2 -2 3 -3 1/2 4 -1/2 -4 1/3 -1/3 5 -5 3/2 -3/2 1/4 10 -10 1/10")
_WORK = 20_000
_ARRAY_WORK = 300_000  # more, where sums over large arrays make each trial dear
_FEW_CELLS = 8


def _cost(values: Mapping[Cell, fmpq]) -> tuple[int, int]:
    return len(values), sum(map(complexity, values.values()))


class Shrinker:
    """`point` is a confirmed counterexample at all times, and `values` those of the claim's nodes there."""

    def __init__(self, sampler: Sampler, point: Point, values: Values) -> None:
        self.sampler, self.judge = sampler, sampler.judge
        self.point, self.values = Point(point.values, self._plainest, point.slopes, point.settled), values
        self._last_work = self.judge.work + _WORK + 3 * self.judge.compiler.size

    def run(self) -> None:
        start = self.judge.work
        self._try({})  # drops the cells that only the search has read
        self._last_work += min(10 * max(0, self.judge.work - start - self.judge.compiler.size), _ARRAY_WORK)
        for size in self._sizes():
            self._shrink(size)
            self._start_afresh(size)
        self._round_together()
        before = None
        while before is not self.point and self._has_budget():
            before = self.point
            for size in self._sizes():
                self._shrink(size)
            if self.point.slopes or self.judge.recurrences:
                self._forget_entries()
                for family in self.point.slopes:
                    self._try({(family, ()): self._plainest(family)})
            if len(self.point.values) > _FEW_CELLS:
                self._shrink_blocks()
            for cell in list(self.point.values):
                self._shrink(cell)
            if before is self.point and len(self.point.values) <= _FEW_CELLS:
                self._shrink_together()
        self._drop_unneeded()

    def _drop_unneeded(self) -> None:
        """An entry in a case that does not apply would mislead: a definition may give it another value."""
        problem = self.judge.problem
        if self.point.slopes or not any(t.mask & op.CASES for t in (problem.claim, *problem.hypotheses)):
            return
        self._last_work = self.judge.work + _WORK
        for cell in list(self.point.values):
            is_whole = owner(cell) in problem.shapes or owner(cell) in self.judge.functions  # these are shown in full
            if is_entry(cell) and not is_whole and self._has_budget():
                point = Point({other: x for other, x in self.point.values.items() if other != cell})
                if self.judge.refutes(point):
                    self.point = point

    def _sizes(self) -> list[Cell]:
        return [cell for cell in self.point.values if isinstance(cell, Term) and self.sampler.domain(cell).integer]

    def _plainest(self, cell: Cell) -> fmpq:
        return self.sampler.domain(cell).plainest()

    def _has_budget(self) -> bool:
        return self.judge.work < self._last_work

    def _try(self, changes: Mapping[Cell, fmpq]) -> bool:
        return self._has_budget() and self._adopt(self.sampler.moved(self.point, changes))

    def _adopt(self, point: Point | None) -> bool:
        if point is None:
            return False
        read: dict[Cell, fmpq] = {}
        point.log = read
        values = self.judge.refutes(point)
        # Without its unread entries the point is no less a counterexample, unless all entries were spoken of.
        kept = point.values if point.slopes else read
        if values is None or _cost(kept) >= _cost(self.point.values):
            return False
        self.point, self.values = Point(kept, self._plainest, point.slopes, point.settled), values
        return True

    def _start_afresh(self, size: Cell) -> None:
        """A smaller size may need other entries altogether."""
        if all(isinstance(cell, Term) for cell in self.point.values):
            return
        last_work = self.judge.work + _WORK // 4
        for smaller in map(fmpq, range(1, 5)):
            for k in (UNIFORM_POINT, *range(FIRST_POINTS)):
                if smaller >= self.point.values.get(size, ZERO) or self.judge.work > last_work:
                    return
                if smaller in self.sampler.domain(size):
                    self._adopt(self.sampler.point(k, {size: smaller}))

    def _forget_entries(self) -> None:
        """Leave to a family's rule the entries that the claim does not read."""
        read: dict[Cell, fmpq] = {}
        point = self.point.changed({})
        point.log = read
        self.judge.outcome(self.judge.problem.claim, point)
        point.values = {c: x for c, x in point.values.items() if c in read or isinstance(c, Term) or not c[1]}
        self._adopt(self.sampler.moved(point, {}))

    def _shrink_blocks(self) -> None:
        """Most cells of a large problem do not matter, so halves and quarters of them are cleared at once."""
        blocks = [list(self._reals())]
        self._try(dict.fromkeys(blocks[0], ONE))
        for block in blocks:
            if len(block) > 1 and self._has_budget() and not self._try({cell: self._plainest(cell) for cell in block}):
                blocks += [block[: len(block) // 2], block[len(block) // 2 :]]

    def _shrink(self, cell: Cell) -> None:
        x = self.point.values.get(cell)
        if not x or not self._has_budget():
            return
        for y in self._plainer(cell, x):
            if self._try({cell: y}):
                x = y
                break
        if x.q == 1 and abs(x) > 5:
            self._bisect(cell, int(x.p))

    def _bisect(self, cell: Cell, good: int) -> None:
        """Find the threshold, if there is one: first its number of digits, then the digits."""
        sign, good, bad = (1 if good > 0 else -1), abs(good), 0
        while good - bad > 1 and self._has_budget():
            middle = isqrt(good * (bad + 1)) if good > 16 * (bad + 1) else (good + bad) // 2
            good, bad = (middle, bad) if self._try({cell: fmpq(sign * middle)}) else (good, middle)

    def _plainer(self, cell: Cell, x: fmpq) -> Iterator[fmpq]:
        """Numbers plainer than x, roughly the plainest first."""
        tiny = 100 * abs(x) < 1
        tenths = [fmpq(1 if x > 0 else -1, 10**k) for k in range(2, min(60, x.q.bit_length() // 3))] if tiny else []
        candidates = chain(_PLAIN, self.sampler.domain(cell).ends(), tenths, [fmpq(x.ceil())], convergents(x), [-x])
        return (y for y in candidates if complexity(y) < complexity(x))

    def _shrink_together(self) -> None:
        """Moves that no single cell can make: equal values changed alike, or all values scaled."""
        reals = self._reals()
        for cell, x in reals.items():
            alike = [other for other, y in reals.items() if y == x]
            if len(alike) > 1 and any(self._try(dict.fromkeys(alike, y)) for y in (*_PLAIN[:5], self._plainest(cell))):
                return
            if len(reals) > 1 and x != ONE and self._try({other: y / x for other, y in reals.items()}):
                return

    def _round_together(self) -> None:
        """Round all values alike, and let the hypotheses pull them back: this shortens a point on a curve."""
        reals = self._reals()
        for q in (1, 2, 3, 4, 5, 7, 10, 12, 20, 50, 100, 1000):
            if len(reals) < 2 or all(x.q <= 10 * q for x in reals.values()) or not self._has_budget():
                return
            point = self.point.changed({cell: fmpq((q * x + HALF).floor(), q) for cell, x in reals.items()})
            if self.sampler.mend(point, work=2 * SMALL_REPAIR) and self._adopt(point):
                return

    def _reals(self) -> dict[Cell, fmpq]:
        return {cell: x for cell, x in self.point.values.items() if x and not self.sampler.domain(cell).integer}
