"""Moving a point, a cell or a few at a time, until given statements hold there."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, product

from flint import fmpq

from symneuron.refute.arithmetic import ANY_SIGN, HALF, NULL, ONE, TWO, ZERO
from symneuron.refute.domains import ANYTHING, Domain, mirrored
from symneuron.refute.failures import NoValue
from symneuron.refute.judge import NO_BINDINGS, Bindings, Judge
from symneuron.refute.point import Cell, Point, owner
from symneuron.refute.program import SIGNS
from symneuron.refute.rationals import complexity, estimate, rounded
from symneuron.refute.solving import Changes, Gap, root_of_system, roots_on_chords, roots_on_line
from symneuron.refute.unknown_functions import EXPONENTIAL
from symneuron.terms import Term, op

FULL_REPAIR, SMALL_REPAIR = 3000, 400  # work for a new point, and for one of many moves from a good point
_ROUNDS = 5
_MOST_CELLS = 6  # tried one at a time for one statement
_MOST_INSTANCES = 1000
_LARGEST_SYSTEM = 40
_SPARE_VALUES = [ONE, HALF, ZERO, -ONE, TWO, fmpq(1, 10), fmpq(3), fmpq(-3), fmpq(10), fmpq(1, 100), fmpq(1000)]


class Repair:
    """One attempt on one point, which it changes in place. Cells in `pinned` keep their values."""

    def __init__(
        self,
        judge: Judge,
        domains: Mapping[Term, Domain],
        point: Point,
        pinned: Collection[Cell] = (),
        turn: int = 0,
        work: int = FULL_REPAIR,
    ) -> None:
        self.judge, self.domains, self.point, self.pinned = judge, domains, point, pinned
        self.turn = turn  # varies the choices
        self._moves: dict[Cell, int] = {}
        self._narrowed: dict[Cell, Domain] = {}  # by the bounds met so far, which stand until other cells move
        self._equations: dict[object, tuple[Term, Bindings]] = {}
        self._last_work = judge.work + work + 4 * judge.compiler.size

    def make_true(self, statements: Sequence[Term]) -> bool:
        for attempt in range(_ROUNDS):
            moves = sum(self._moves.values())
            mended = [self._mend(statement, NO_BINDINGS, True) for statement in statements]
            if sum(self._moves.values()) == moves or (len(statements) == 1 and statements[0].op & op.COMPARISONS):
                return all(mended)
            if attempt == 1 and len(self._equations) > 1:
                self._solve_together()
        return False

    def run_recurrences(self) -> None:
        try:
            for equation, at in self.judge.instances(self.point):
                family, subscript = equation.args[0].args
                k, value = [self.judge.outcome(t, self.point, at) for t in (subscript, equation.args[1])]
                if isinstance(value, fmpq):
                    self.point.values[family, (int(k.p),)] = value
        except NoValue:
            return  # the judge will refuse the point

    def _mend(self, t: Term, at: Bindings, truth: bool) -> bool:
        """Give the statement this truth value, if a small move does it."""
        kind, args = t.op, t.args
        if kind == op.EQ and truth:
            self._equations[t, *[int(value.p) for value in at.values()]] = t, at
        if kind == op.FORALL and truth and len(args) == 4:
            return self._mend_instances(t, at)
        if kind == (op.AND if truth else op.OR):
            mended = [self._mend(arg, at, truth) for arg in args]
            return all(mended)
        if self.judge.outcome(t, self.point, at) is truth:
            return True
        if self.judge.work > self._last_work:
            return False
        if kind == op.FORALL and truth:  # over the reals: a few instances mostly fix the cells
            mended = [self._mend(args[0], {**at, args[1]: fmpq(x)}, True) for x in (0, 1, -2)]
            if not all(mended) or self.judge.outcome(t, self.point, at) is True:
                return all(mended)
        if kind == op.NOT:
            return self._mend(args[0], at, not truth)
        if kind & (op.AND | op.OR):
            return any(self._mend(args[(k + self.turn) % len(args)], at, truth) for k in range(len(args)))
        if kind == op.IMPLIES:
            if truth:
                return self._mend(args[1], at, True) or self._mend(args[0], at, False)
            return self._mend(args[0], at, True) and self._mend(args[1], at, False)
        return self._move(t, at, truth)

    def _mend_instances(self, t: Term, at: Bindings) -> bool:
        body, variable = t.args[:2]
        bounds = [self.judge.outcome(bound, self.point, at) for bound in t.args[2:]]
        if not all(isinstance(bound, fmpq | float) for bound in bounds):
            return False
        reach = self.point.horizon() + 2 if t.mask & op.INFINITY else 0
        low, high = [reach * (1 if b > 0 else -1) if isinstance(b, float) else int(b.floor()) for b in bounds]
        if high - low > _MOST_INSTANCES:
            return False
        return all(self._mend(body, {**at, variable: fmpq(i)}, True) for i in range(low, high + 1))

    def _reads(self, t: Term, at: Bindings) -> Changes:
        """The cells that may be moved. An exponential's coefficient may not: it makes values irrational."""
        reads: Changes = {}
        self.point.log = reads
        self.judge.outcome(t, self.point, at)
        self.point.log = None
        fixed = [c for c in reads if isinstance(c, tuple) and c[0] in self.judge.functions and EXPONENTIAL in c[1]]
        return {cell: x for cell, x in reads.items() if cell not in self.pinned and cell not in fixed}

    def _domain(self, cell: Cell) -> Domain:
        return self.domains.get(owner(cell), ANYTHING)

    def _gap(self, t: Term, at: Bindings) -> Gap:
        def gap(changes: Changes) -> fmpq | None:
            values = self.judge.values(t, self.point.changed(changes), at)
            left, right = estimate(values.get(t.args[0])), estimate(values.get(t.args[1]))
            return None if left is None or right is None else left - right

        return gap

    def _move(self, t: Term, at: Bindings, truth: bool) -> bool:
        reads = self._reads(t, at)
        # The greater side is raised first, which settles a chain a < b < c in one pass; sizes and subscripts come last.
        cells = list(reads)[:: 1 if t.op & (op.GT | op.GE) else -1]
        absent = [cell for cell in cells if not reads[cell] and owner(cell) in self.judge.functions]  # keep the degree
        cells.sort(key=lambda cell: (self._domain(cell).integer or cell in absent, self._moves.get(cell, 0)))
        here = {cell: reads[cell] for cell in cells}
        spare = [ZERO] if t.op == op.FORALL else _SPARE_VALUES
        proposals: Iterator[Changes] = ({cell: x} for x in spare for cell in cells[:_MOST_CELLS])
        wanted = 0 if t.op not in SIGNS else SIGNS[t.op] if truth else ANY_SIGN & ~SIGNS[t.op]
        if wanted:
            aimed = (
                self._roots(self._gap(t, at), here) if wanted == NULL else self._sides(self._gap(t, at), here, wanted)
            )
            proposals = chain(aimed, proposals)
        for changes in proposals:
            if self.judge.work > self._last_work:
                break
            if self._fits(changes) and self.judge.outcome(t, self.point.changed(changes), at) is truth:
                self._apply(changes)
                return True
        return False

    def _fits(self, changes: Changes) -> bool:
        return all(x in self._domain(cell) and x.height_bits() <= 2048 for cell, x in changes.items())

    def _apply(self, changes: Changes) -> None:
        self.point.values.update(changes)
        for cell in changes:
            self._moves[cell] = self._moves.get(cell, 0) + 1

    def _reals(self, here: Changes) -> Changes:
        return {cell: x for cell, x in here.items() if not self._domain(cell).integer}

    def _roots(self, gap: Gap, here: Changes) -> Iterator[Changes]:
        reals = self._reals(here)
        # Scaling keeps signs, as probabilities need, and it keeps equal cells equal.
        scaled = (root for root in roots_on_line(gap, reals, reals) if any(root.values()))
        if len(reals) > 1 and len(set(map(complexity, reals.values()))) == 1:
            yield from scaled
        for count, (cell, x) in enumerate(list(here.items())[:_MOST_CELLS]):
            yield from roots_on_line(gap, {cell: x}, {cell: ONE})
            if count == 0 and len(reals) > 1:
                yield from scaled
        if len(reals) > 1:
            yield from roots_on_chords(gap, reals)
            for x, cell in product((ZERO, ONE), list(reals)[:_MOST_CELLS]):  # where exp and ln are rational
                yield from roots_on_line(gap, dict.fromkeys(reals, x), {cell: ONE})

    def _sides(self, gap: Gap, here: Changes, wanted: int) -> Iterator[Changes]:
        """Values on the right side of where the gap would vanish if it were affine."""
        value = gap({})
        for cell, x in list(here.items())[:_MOST_CELLS]:
            moved = gap({cell: x + 1})
            if value is not None and moved is not None and moved != value:
                root = x - value / (moved - value)
                root = rounded(root, root)
                side = wanted if moved > value else mirrored(wanted)
                for domain in (self._narrowed.get(cell), self._domain(cell)):
                    if domain and (y := (narrower := domain.restricted(side, root)).fit(x)) in narrower:
                        self._narrowed[cell] = narrower
                        yield from ({cell: root + (y - root) / shrink} for shrink in (1, 10**2, 10**4, 10**8))
                        break
        for factor in (HALF, fmpq(1, 10), fmpq(1, 1000), fmpq(10), fmpq(-1)):
            yield {cell: factor * x for cell, x in self._reals(here).items()}

    def _solve_together(self) -> None:
        """Equations that undo one another are solved at once: for one family, as they may be bilinear, or for all."""
        equations = list(self._equations.values())[:_LARGEST_SYSTEM]
        gaps = [self._gap(t, at) for t, at in equations]
        if all(gap({}) == 0 for gap in gaps):
            return
        reads = {cell: x for t, at in equations for cell, x in self._reads(t, at).items()}
        reals = self._reals(reads)
        families = dict.fromkeys([cell[0] for cell in reals if isinstance(cell, tuple)])
        for group in [*[{c: x for c, x in reals.items() if owner(c) is family} for family in families], reals, reads]:
            if self.judge.work > self._last_work:
                return
            root = root_of_system(gaps, group) if 0 < len(group) <= _LARGEST_SYSTEM else None
            if root and self._fits(root) and all(gap(root) == 0 for gap in gaps):
                self._apply(root)
                return
