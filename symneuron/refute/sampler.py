"""Points that are built to satisfy the hypotheses."""

from collections.abc import Callable, Collection, Mapping, Sequence

from flint import fmpq

from symneuron.refute.arithmetic import ONE, ZERO
from symneuron.refute.domains import ANYTHING, Domain, Domains
from symneuron.refute.judge import Judge, heads
from symneuron.refute.palettes import FIRST_POINTS, MATRICES, proposer
from symneuron.refute.point import Cell, Point, owner
from symneuron.refute.repair import FULL_REPAIR, SMALL_REPAIR, Repair
from symneuron.refute.unknown_functions import EXPONENTIAL
from symneuron.terms import Term, number, op
from symneuron.terms.build import node

# Where free draws cannot be repaired, the families and functions take a style instead. Style 0 is the free one.
_SLOPES = [ZERO, ONE, -ONE, ZERO, ONE, ZERO]
_DEGREES = [3, 1, 2, EXPONENTIAL, 0, 1]
_STYLES = len(_SLOPES)
_GREATER = op.GT | op.GE


class Sampler:
    def __init__(self, judge: Judge, hypotheses: Sequence[Term], entries_alike: bool = True) -> None:
        """With `entries_alike`, a bound on some entries is put on the whole family: quick, but maybe too much."""
        self.judge = judge
        self.domains = Domains(judge.constant, entries_alike)
        self.constraints = [h for h in hypotheses if not self.domains.absorb(h) and h not in judge.recurrences]
        self.marks: list[fmpq] = []
        self.finite = [h for h in self.constraints if not h.mask & op.INFINITY]
        # An integer on the lesser side, as j in j ≤ n, is drawn as a subscript; any other as a size.
        self._indices = [h.args[bool(h.op & _GREATER)] for h in self.finite if h.op & (op.LT | op.LE | _GREATER)]
        self._style = 0
        self._varied = any(h.mask & (op.INDEX | op.APPLY) for h in self.constraints)
        statements = (judge.problem.claim, *hypotheses)
        self._endless = heads([t for t in statements if t.mask & op.INFINITY and t.mask & op.FORALL], op.INDEX)
        for rule in judge.recurrences.values():
            self._endless.pop(rule.family, None)
        self._constrained = heads(self.constraints, op.INDEX) if self._varied else {}

    def domain(self, cell: Cell) -> Domain:
        return self.domains.get(owner(cell), ANYTHING)

    def point(self, k: int, given: Mapping[Cell, fmpq] | None = None) -> Point | None:
        """The k-th point, with the `given` values, unless the hypotheses could not be met."""
        if self._varied and k >= FIRST_POINTS and k % 3 == 0:
            self._style = k // 3 % _STYLES
        for _ in range(2 if self._varied else 1):
            point = self.draw(k, given or {})
            if self.mend(point, given or (), k):
                return point
            self._style = (self._style + self._varied) % _STYLES
        return None

    def draw(self, k: int, given: Mapping[Cell, fmpq]) -> Point:
        """A point within the domains, which the other hypotheses have not yet seen."""
        slopes = dict.fromkeys(self._endless, _SLOPES[self._style]) if self._endless else None
        return Point(dict(given), self._source(k, self._style), slopes)

    def moved(self, point: Point, changes: Mapping[Cell, fmpq]) -> Point | None:
        """The point with these values, and with others changed as the hypotheses then require."""
        if not all(x in self.domain(cell) for cell, x in changes.items()):
            return None
        point = point.changed(changes)
        return point if self.mend(point, changes, work=SMALL_REPAIR) else None

    def mend(self, point: Point, pinned: Collection[Cell] = (), turn: int = 0, work: int = FULL_REPAIR) -> bool:
        if not self.constraints and not self.judge.recurrences:
            return True
        repair = Repair(self.judge, self.domains, point, pinned, turn, work)
        if not repair.make_true(self.finite):
            return False
        if len(self.finite) == len(self.constraints) and not self.judge.recurrences:
            return True
        self.judge.outcome(self.judge.problem.claim, point)  # the entries that it reads get values of their own
        if self.judge.recurrences:
            repair.run_recurrences()
        point.settled = True
        return repair.make_true(self.constraints)

    def mend_domain(self, point: Point, turn: int) -> bool:
        """Move a point at which the claim is undefined to where its logarithms and roots have positive arguments."""
        nodes = [t for t, _, _ in self.judge.compiler.program(self.judge.problem.claim).instructions]
        roots = [t for t in nodes if t.op == op.POW and (t.args[1].op != op.NUMBER or t.args[1].value.q > 1)]
        wishes = [node(op.GT, t.args[0], number(0)) for t in nodes if t.op == op.LOG]
        wishes += [node(op.GE, t.args[0], number(0)) for t in roots]
        return bool(wishes) and Repair(self.judge, self.domains, point, (), turn).make_true([*wishes, *self.finite])

    def _source(self, k: int, style: int) -> Callable[[Cell], fmpq]:
        real, size, index = proposer(k, self.marks)
        domains = self.domains

        def draw(cell: Cell) -> fmpq:
            if isinstance(cell, tuple):
                if cell[0] in self.judge.functions:
                    return _coefficient(cell[1], real(), _DEGREES[style], k)
                domain = domains.get(cell[0])
                x = _entry(cell, real(), style, cell[0] in self._endless) if cell[0] in self._constrained else real()
                return x if domain is None else domain.fit(x)
            domain = domains.get(cell)
            if domain is None:
                return real()
            if domain.integer:
                return domain.fit(index() if cell in self._indices else size())
            if k >= FIRST_POINTS and k % 3 == 1 and (ends := domain.ends()):
                return domain.fit(_near(ends, real(), domain))
            return domain.fit(real())

        return draw


def _near(ends: list[fmpq], x: fmpq, domain: Domain) -> fmpq:
    end = ends[int(x.p) % len(ends)]
    step = (ends[-1] - ends[0] or ONE) / 1000
    return next((y for y in (end, end + step, end - step) if y in domain), x)


def _coefficient(exponents: tuple[int, ...], x: fmpq, degree: int, k: int) -> fmpq:
    if EXPONENTIAL in exponents:
        return abs(x) if degree == EXPONENTIAL or (degree == 3 and k % 4 == 3) else ZERO
    return x if sum(exponents) <= degree else ZERO


def _entry(cell: tuple[Term, tuple[int, ...]], x: fmpq, style: int, endless: bool) -> fmpq:
    subscripts = cell[1]
    if style and len(subscripts) == 2 and not endless:
        return MATRICES[style - 1](subscripts)
    if _SLOPES[style]:  # monotone, but unevenly spaced
        return _SLOPES[style] * (sum(subscripts) + 1) + fmpq(int(x.p) % 3 if subscripts else 0, 4)
    return ONE if style == _STYLES - 1 else x
