"""Making a counterexample as small and plain as a bounded effort can."""

from collections.abc import Iterator, Mapping

from flint import fmpq

from symneuron.refute.arithmetic import ONE, ZERO
from symneuron.refute.machine import Values
from symneuron.refute.palettes import rationals
from symneuron.refute.point import Cell, Point
from symneuron.refute.rationals import complexity, convergents
from symneuron.refute.sampler import Sampler
from symneuron.terms import Term

_PLAIN = rationals("0 1 -1 2 -2 3 -3 1/2 4 -1/2 -4 1/3 -1/3 5 -5 3/2 -3/2 1/4 10 -10 1/10")
_WORK = 12_000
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
        self._try({})  # drops the cells that only the search has read
        before = None
        while before is not self.point and self._has_budget():
            before = self.point
            for size in [c for c in self.point.values if isinstance(c, Term) and self.sampler.domain(c).integer]:
                self._shrink(size)
            if len(self.point.values) > _FEW_CELLS:
                self._shrink_blocks()
            for cell in list(self.point.values):
                self._shrink(cell)
            if before is self.point and len(self.point.values) <= _FEW_CELLS:
                self._shrink_together()

    def _plainest(self, cell: Cell) -> fmpq:
        return self.sampler.domain(cell).plainest()

    def _has_budget(self) -> bool:
        return self.judge.work < self._last_work

    def _try(self, changes: Mapping[Cell, fmpq]) -> bool:
        if not self._has_budget() or (point := self.sampler.moved(self.point, changes)) is None:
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

    def _shrink_blocks(self) -> None:
        """Most cells of a large problem do not matter, so halves and quarters of them are cleared at once."""
        blocks = [[cell for cell in self.point.values if not self.sampler.domain(cell).integer]]
        for block in blocks:
            block = [cell for cell in block if self.point.values.get(cell) not in (None, ZERO, ONE)]
            if len(block) < 2 or not self._has_budget():
                continue
            if not self._try({cell: self._plainest(cell) for cell in block}) and not self._try(
                dict.fromkeys(block, ONE)
            ):
                blocks += [block[: len(block) // 2], block[len(block) // 2 :]]

    def _shrink(self, cell: Cell) -> None:
        x = self.point.values.get(cell)
        if not x or not self._has_budget():
            return
        for y in self._plainer(cell, x):
            if self._try({cell: y}):
                x = y
                break
        if x.q == 1 and abs(x) > 5:  # the threshold, if there is one
            good, bad = int(x.p), 0
            while abs(good - bad) > 1 and self._has_budget():
                middle = (
                    (good + bad) // 2
                    if abs(good) < 1000 * (abs(bad) + 1)
                    else good // 10 ** (len(str(good // (bad or 1))) // 2)
                )
                good, bad = (middle, bad) if self._try({cell: fmpq(middle)}) else (good, middle)

    def _plainer(self, cell: Cell, x: fmpq) -> Iterator[fmpq]:
        limit = complexity(x)
        yield from (y for y in (*_PLAIN, *self.sampler.domain(cell).ends()) if complexity(y) < limit)
        if x.q > 4:
            sign = 1 if x > 0 else -1
            tenths = [fmpq(sign, 10**k) for k in range(2, min(60, x.q.bit_length() // 3))] if 100 * abs(x) < 1 else []
            yield from (y for y in (*tenths, fmpq(x.ceil()), *convergents(x)) if complexity(y) < limit)

    def _shrink_together(self) -> None:
        """Moves that no single cell can make: equal values changed alike, or all values scaled."""
        reals = {cell: x for cell, x in self.point.values.items() if x and not self.sampler.domain(cell).integer}
        for x in reals.values():
            alike = [cell for cell, y in reals.items() if y == x]
            if len(alike) > 1 and any(self._try(dict.fromkeys(alike, y)) for y in _PLAIN[:5]):
                return
            if len(reals) > 1 and x != ONE and self._try({cell: y / x for cell, y in reals.items()}):
                return
