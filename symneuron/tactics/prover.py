"""The search for a proof: cheap and certain moves first, speculative ones last."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from flint import fmpq

from symneuron.errors import TooLarge, Unsupported
from symneuron.kernel import Goal, Reduction, Refused, Step, calculus, rules
from symneuron.kernel.closed_forms import OPEN, is_open
from symneuron.kernel.comparisons import FRAGMENT
from symneuron.kernel.step import Undetermined
from symneuron.meaning.problem import Problem
from symneuron.refute import Search
from symneuron.tactics import cases, equations, inequalities, summation
from symneuron.tactics.primitives import Adviser
from symneuron.terms import Term, op
from symneuron.terms.build import TWO, is_infinite
from symneuron.terms.clock import check_time
from symneuron.terms.walk import exceeds, postorder

Tactic = Callable[[Goal, int], Step | None]

LARGE = 24  # nodes; beyond this, a claim is tried unexpanded first
_FEW_CASES = 3  # up to this many kinks, a proof by cases reads better than a decision procedure's word
_QUICK, _THOROUGH = 30_000, 400_000  # Z3's units of work
_PROBES = 16
_MOST_BRANCHINGS = 5
_POLYNOMIAL = op.NUMBER | op.SYMBOL | op.ADD | op.NEG | op.MUL | op.DIV | op.POW


class Prover:
    """`depth` bounds how many speculative moves may follow each other, and `fuel` the number of goals in all."""

    def __init__(self, fuel: int) -> None:
        self.fuel = fuel
        self.hints: list[dict[Term, fmpq]] = []  # where a counterexample may lie
        self.stuck: Goal | None = None  # the first goal that certain moves led to, and that nothing closed
        self.obstacle = ""  # why a rule gave up on such a goal
        self.inducting: list[Term] = []  # a second induction on the same integer gains nothing
        self._speculating = 0

    def attempt(self, rule: Callable[[], Reduction | None], depth: int, tactic: Tactic | None = None) -> Step | None:
        """Apply a rule that may lead nowhere. A subgoal that fails at some point is not worth a search."""
        self._speculating += 1
        try:
            reduction = self._reduce(rule)
            if reduction is None or (tactic is None and any(map(_fails_somewhere, reduction.subgoals))):
                return None
            return self._close(reduction, depth, tactic)
        finally:
            self._speculating -= 1

    def apply(self, rule: Callable[[], Reduction | None], depth: int, tactic: Tactic | None = None) -> Step | None:
        """Apply a rule whose subgoals are true if the goal is."""
        reduction = self._reduce(rule)
        return self._close(reduction, depth, tactic) if reduction else None

    def _reduce(self, rule: Callable[[], Reduction | None]) -> Reduction | None:
        try:
            return rule()
        except rules.Doubted as doubt:
            if not self._speculating:
                self.hints.append(doubt.point)
        except Unsupported:
            pass
        return None

    def _close(self, reduction: Reduction, depth: int, tactic: Tactic | None) -> Step | None:
        proofs = []
        for goal in reduction.subgoals:
            proof = (tactic if tactic and goal.claim.op != op.DEFINED else self.prove)(goal, depth)
            if proof is None:
                return None
            proofs.append(proof)
        return reduction.close(*proofs)

    def by_procedure(self, goal: Goal, procedures: Sequence[str]) -> Step | None:
        """Decide a claim with many kinks in one go. Such a proof also shows that the claim is defined."""
        if is_piecewise(goal):
            for procedure in procedures:
                if (step := self.apply(partial(rules.decide, goal, procedure), 0)) or self.hints:
                    return step
        return None

    def unexpanded(self, goal: Goal, depth: int = 0) -> Step | None:
        """Match the two sides of a large equation as they stand, which needs no side condition."""
        if goal.claim.op != op.EQ:
            return None
        if goal.claim.mask & op.DERIVATIVE and not depth:
            return self.apply(partial(rules.differentiate, goal), 1, self.unexpanded)
        return self.apply(partial(rules.regroup, goal), 0)

    def prove(self, goal: Goal, depth: int) -> Step | None:
        check_time()
        self.fuel -= 1
        if self.fuel < 0 or depth < 0:
            return None
        try:
            step = self._prepare(goal, depth)
        except Unsupported as error:
            step = None
            self.obstacle = self.obstacle if self._speculating else str(error)
        if step is None and self.stuck is None and not self._speculating:
            self.stuck = goal
        return step

    def _prepare(self, goal: Goal, depth: int) -> Step | None:
        claim = goal.claim
        if claim.op & (op.AND | op.IMPLIES | op.FORALL) or (claim.op == op.NOT and claim.args[0].op != op.TRUE):
            return self.apply(partial(rules.unfold, goal), depth)
        if claim.op == op.DEFINED:
            return self._exists(goal, depth)
        if step := self.apply(partial(closing_move, goal), depth):
            return step
        if reduction := rules.side_conditions(goal, partial(_adds_something, goal), not self._speculating):
            return self._close(reduction, depth, self.calculate)
        return self.calculate(goal, depth)

    def _exists(self, goal: Goal, depth: int) -> Step | None:
        step = self.apply(partial(rules.evident, goal), depth)
        for with_kinks in (False, True):
            step = step or self.attempt(partial(calculus.smooth, goal, with_kinks), depth)
        return step

    def calculate(self, goal: Goal, depth: int) -> Step | None:
        """Prove a goal whose side conditions are among its hypotheses."""
        if len(rules.extremes(goal.claim)) >= _FEW_CASES:
            return self.apply(partial(rules.unfold, goal), depth)
        if any(t.mask & op.DERIVATIVE for t in (goal.claim, *goal.hypotheses)):
            reduction = rules.differentiate(goal)
            (result,) = reduction.subgoals
            if result.claim is not goal.claim or not set(goal.hypotheses).issuperset(result.hypotheses):
                return self._close(reduction, depth, self.by_cases)
        return self.by_cases(goal, depth)

    def by_cases(self, goal: Goal, depth: int) -> Step | None:
        check_time()
        self.fuel -= 1
        context, claim = goal.context, goal.claim
        if claim.mask & op.KINKS and not self._speculating and (kink := cases.kink_to_show(goal, _FEW_CASES)):
            return self.apply(partial(rules.split, goal, kink), depth, self.by_cases)
        if step := summation.as_written(self, goal):
            return step
        with suppress(Refused):
            return rules.evident(goal).close()
        if self.fuel < 0:
            return None
        if claim.op & (op.OR | op.AND | op.FORALL | op.IMPLIES):
            return self.apply(partial(rules.unfold, goal), depth)
        numeric = claim.op & op.COMPARISONS and not any(map(is_infinite, claim.args))
        gap = cases.residual(goal) if numeric else claim
        splits = cases.splits(context, gap) if numeric else []
        if len(splits) > _FEW_CASES and (step := self.by_solver(goal, 8 * _THOROUGH)):
            return step
        if splits := splits or cases.in_hypotheses(goal, gap):
            return self.apply(partial(rules.split, goal, splits[0]), depth, self.by_cases)
        for move in self._moves(goal, gap, depth) if numeric else [partial(self.by_solver, goal)]:
            with suppress(Unsupported):
                if self.fuel > 0 and (step := move()):
                    return step
        if self.stuck is None and not self._speculating:
            self.stuck = goal
        return None

    def by_solver(self, goal: Goal, work: int = _QUICK, transcendental: bool = False) -> Step | None:
        """Z3 takes milliseconds to start, which is more than a linear goal takes without it."""
        if not transcendental and all(not t.mask & op.ALL & ~FRAGMENT for t in (goal.claim, *goal.hypotheses)):
            try:
                return rules.decide(goal, "linear").close()
            except rules.Doubted as doubt:
                search = Search(Problem(goal.claim, goal.hypotheses))
                search.try_point(doubt.point)
                if search.counterexample is not None:
                    self.hints += [] if self._speculating else [doubt.point]
                    return None
            except Refused:
                pass
        return self.apply(partial(rules.arithmetic, goal, work, transcendental), 0)

    def _by_branching(self, goal: Goal, levels: int) -> Step | None:
        """Branch and bound: Z3 is asked about real numbers, and may answer with a point between two integers."""
        try:
            return rules.arithmetic(goal, _QUICK).close()
        except rules.Doubted as doubt:
            case = cases.around_fraction(goal.context, doubt.point) if levels else None
        return self.attempt(partial(rules.split, goal, case), levels - 1, self._by_branching) if case else None

    def _moves(self, goal: Goal, gap: Term, depth: int) -> Iterator[Callable[[], Step | None]]:
        """What to try, in order, on a comparison that has no cases left."""
        mask, ordering = gap.mask, goal.claim.op != op.EQ
        indexed = mask & (op.RANGED | op.TWO_INDICES | op.INDEX | op.APPLY)
        transcendental = mask & inequalities.TRANSCENDENTAL and mask & op.SYMBOL
        if indexed and (denial := summation.unused_denial(goal)):
            yield partial(self.apply, partial(rules.witness, goal, denial), depth, self.by_cases)
            return
        if mask & op.GREATEST:
            yield partial(summation.by_maximum, self, goal, gap, depth)
        if indexed or not ordering:
            yield partial(equations.by_equations, self, goal, depth)
        if mask & op.SUM and not ordering:
            yield partial(summation.by_terms, self, goal, max(depth - 1, 0))
        yield partial(self.by_solver, goal, _THOROUGH if depth else _QUICK)
        if depth < 1:
            return
        for case in cases.among_rivals(goal.context, gap)[:1]:
            yield partial(self.attempt, partial(rules.split, goal, case), depth, self.by_cases)
        if mask & op.SUM and ordering:
            yield partial(summation.by_terms, self, goal, depth - 1)
        if transcendental or any(h.mask & inequalities.TRANSCENDENTAL for h in goal.hypotheses):
            yield partial(self.by_solver, goal, transcendental=True)
        if mask & (op.LOG | op.RANGED | op.EXP):
            yield partial(inequalities.by_increasing_function, self, goal, depth - 1)
        if indexed and ordering:
            yield partial(summation.by_largest_term, self, goal, gap, depth)
        if goal.context.integers:
            if not mask & ~_POLYNOMIAL & op.ALL:
                yield partial(self._by_branching, goal, _MOST_BRANCHINGS)
            yield partial(summation.by_induction, self, goal, gap, depth - 1)
            for case in cases.parities(gap)[:1]:
                yield partial(self.attempt, partial(rules.split, goal, case), depth)
        if transcendental:
            yield partial(inequalities.by_derivative, self, goal, depth)
        if transcendental and ordering:
            yield partial(inequalities.by_boxes, self, goal, depth)


def is_piecewise(goal: Goal) -> bool:
    return cases.has_more_than(goal.claim, _FEW_CASES)


def _adds_something(goal: Goal, condition: Term) -> bool:
    """That a sum of squares is not negative is evident now, but not once it is expanded."""
    if condition in goal.hypotheses:
        return False
    expandable = [
        t for t in postorder(condition, having=op.POW) if t.op == op.POW and t.args[0].op == op.ADD and t.args[1] is TWO
    ]
    return bool(expandable and not exceeds(condition, 4 * LARGE)) or not goal.context.holds(condition)


def closing_move(goal: Goal) -> Reduction | None:
    """The next move towards a claim with no limit, integral or series. Its subgoals say just what the goal says."""
    claim = goal.claim
    if not claim.mask & OPEN or not any(map(is_open, postorder(claim, having=OPEN, closed=op.DERIVATIVE))):
        return None
    if claim.op & (op.IMPLIES | op.FORALL):
        return rules.unfold(goal)
    try:
        return calculus.closed_forms(goal, Adviser())
    except Undetermined as doubt:
        for case in cases.undecided(goal.context, doubt.statement):
            known = all(goal.context.mentions(s) or s in postorder(claim) for s in postorder(case) if s.op == op.SYMBOL)
            if known and goal.context.is_total(case) and len(goal.hypotheses) < 40:
                return rules.split(goal, case)
        raise


def _fails_somewhere(goal: Goal) -> bool:
    if any(t.mask & (op.DEFINED | op.LIMIT) for t in (goal.claim, *goal.hypotheses)):
        return False
    try:
        search = Search(Problem(goal.claim, goal.hypotheses))
        search.probe(_PROBES)
    except (Unsupported, TooLarge):
        return False
    return search.counterexample is not None
