"""Proof search and counterexample search, taking turns from the cheapest effort to the dearest."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

from symneuron.errors import Unsupported
from symneuron.kernel import Goal, Reduction, Step, rules
from symneuron.kernel.closed_forms import OPEN
from symneuron.kernel.context import Context
from symneuron.meaning.problem import Problem
from symneuron.notation import plain
from symneuron.refute import Counterexample, Search
from symneuron.refute.search import has_plain_point
from symneuron.refute.spikes import spikes
from symneuron.tactics.cases import residual
from symneuron.tactics.prover import LARGE, Prover, closing_move, is_piecewise
from symneuron.tactics.provisos import proves, provisos
from symneuron.terms import Term, op
from symneuron.terms.build import FALSE, ZERO, all_of, is_infinite, node
from symneuron.terms.walk import exceeds

_FIRST_PROBES, _SECOND_PROBES, _MORE_PROBES = 3, 10, 40
_EFFORTS = ((0, 4000), (2, 250), (4, 900))  # (depth, fuel)
_QUICK_PROCEDURES, _SLOW_PROCEDURES = ("sweep", "bounds", "lattice", "parameters"), ("exhaustion", "arithmetic")
_VACUOUS = "no point was found where the hypotheses hold and both sides are defined, so the claim may be vacuous"


@dataclass
class Outcome:
    proof: Step | None = None
    conditions: list[Term] = field(default_factory=list)
    counterexample: Counterexample | None = None
    reason: str = ""
    vacuous: bool = False


def decide(problem: Problem, patience: int = len(_EFFORTS), refuting: bool = True) -> Outcome:
    """`patience` says how many rounds of rising effort to make. Unless `refuting`, the last seeks only a proof."""
    goal = Goal(problem.claim, problem.hypotheses)
    if goal.claim.mask & OPEN and (reduction := rules.side_conditions(goal, _is_on_parameters)):
        outcome = _joined(reduction, [_in_closed_form(reduction.subgoals[0], problem, patience, refuting)])
        outcome.conditions[:0] = provisos(goal, _is_on_parameters, refuting) if outcome.proof else ()
    else:
        outcome = _in_closed_form(goal, problem, patience, refuting)
    if outcome.proof and not proves(outcome.proof, goal):
        raise AssertionError("a tactic returned the proof of another goal")
    if outcome.vacuous:
        return Outcome(reason=outcome.reason or _VACUOUS, vacuous=True)
    if outcome.proof and problem.implied:
        stated = Context([h for h in problem.hypotheses if h not in problem.implied])
        outcome.conditions[:0] = [h for h in problem.implied if not stated.holds(h)]
    return outcome


def _is_on_parameters(condition: Term) -> bool:
    """That an integral exists is shown by finding it, and so is not assumed beforehand."""
    return not condition.mask & (op.DEFINED | OPEN)


def _in_closed_form(goal: Goal, problem: Problem, patience: int, refuting: bool) -> Outcome:
    """The evaluator takes no limits, so it is shown what the kernel has proved equivalent to the claim."""
    try:
        reduction = closing_move(goal)
    except Unsupported as error:
        if not refuting and goal.hypotheses:  # a proof would need a witness, at which an open form has no value
            return Outcome(reason=str(error))
        outcome = _Contest(goal, problem).run(patience, refuting)
        return outcome if outcome.proof else replace(outcome, reason=str(error))
    if reduction is None:
        return _Contest(goal, problem).run(patience, refuting)
    outcomes = []
    for subgoal in reduction.subgoals:
        outcomes.append(_in_closed_form(subgoal, problem, patience, refuting))
        if outcomes[-1].counterexample is not None:
            return outcomes[-1]
    return _joined(reduction, outcomes)


def _joined(reduction: Reduction, outcomes: list[Outcome]) -> Outcome:
    proofs = [outcome.proof for outcome in outcomes if outcome.proof]
    if len(proofs) < len(outcomes):
        return next(outcome for outcome in outcomes if not outcome.proof)
    conditions = []
    for goal, outcome in zip(reduction.subgoals, outcomes, strict=True):
        case = all_of(goal.hypotheses[len(reduction.goal.hypotheses) :])
        guarded = reduction.rule == "cases" and not all(c in o.conditions for o in outcomes for c in outcome.conditions)
        conditions += [node(op.IMPLIES, case, c) if guarded else c for c in outcome.conditions]
    return Outcome(reduction.close(*proofs), list(dict.fromkeys(conditions)), vacuous=all(o.vacuous for o in outcomes))


def _by_bounds(prover: Prover, goal: Goal) -> Step | None:
    """A network of smooth units has no kinks to call for a procedure, but its bounds are as cheap to find."""
    is_network = goal.claim.op != op.EQ and goal.claim.mask & (op.SIGMOID | op.TANH) and exceeds(goal.claim, LARGE // 2)
    return prover.apply(partial(rules.decide, goal, "bounds"), 0) if is_network else None


def _by_forward_mode(prover: Prover, goal: Goal) -> Step | None:
    """A derivative written from the input onwards matches backpropagation only once both are expanded."""
    claim = goal.claim
    if claim.op != op.EQ or not claim.mask & op.DERIVATIVE or not exceeds(claim, 2 * LARGE):
        return None
    return prover.apply(partial(rules.differentiate, goal, forwards=True), 1, prover.unexpanded)


class _Contest:
    def __init__(self, goal: Goal, problem: Problem) -> None:
        self.goal, self.problem = goal, replace(problem, claim=goal.claim, hypotheses=goal.hypotheses)

    @cached_property
    def search(self) -> Search:
        return Search(self.problem)

    def run(self, patience: int, refuting: bool) -> Outcome:
        goal = self.goal
        prover = Prover(0)
        if step := prover.by_procedure(goal, _QUICK_PROCEDURES) or _by_bounds(prover, goal):
            return self._proved(step, [])
        if not prover.hints and exceeds(goal.claim, LARGE) and (step := prover.unexpanded(goal)):
            return self._proved(step, provisos(goal, thorough=refuting))
        search = self.search
        self._follow(prover)
        search.probe(_FIRST_PROBES)  # they refute most false claims, for less than it costs to expand them
        if search.counterexample is None and (step := _by_forward_mode(prover, goal)):
            return self._proved(step, provisos(goal, thorough=refuting))
        if search.counterexample is None and patience > 1 and (step := self._by_slow_procedures()):
            return self._proved(step, [])
        for round_, (depth, fuel) in enumerate(_EFFORTS[:patience]):
            if search.counterexample is not None:
                break
            prover = Prover(fuel)
            if step := prover.prove(goal, depth):
                return self._proved(step, provisos(goal, thorough=refuting))
            if not refuting and round_ == patience - 1:
                break
            if round_ < 2:
                search.probe(_MORE_PROBES if round_ or patience == 1 else _SECOND_PROBES)
            self._follow(prover)
            if round_:
                search.deepen()
        if search.counterexample is not None:
            return Outcome(counterexample=search.counterexample)
        return Outcome(reason=self._excuse(prover))

    def _by_slow_procedures(self) -> Step | None:
        if not is_piecewise(self.goal):
            return None
        for point in islice(spikes(self.problem), 2):
            self.search.try_point(point)
        self.search.probe(_SECOND_PROBES)
        prover = Prover(0)
        step = None if self.search.counterexample else prover.by_procedure(self.goal, _SLOW_PROCEDURES)
        self._follow(prover)
        return step

    def _follow(self, prover: Prover) -> None:
        for point in prover.hints[:4]:
            if self.search.counterexample is None:
                self.search.try_point(point)

    def _proved(self, step: Step, conditions: list[Term]) -> Outcome:
        if not conditions and (not self.goal.hypotheses or has_plain_point(self.problem)):
            return Outcome(step)
        if self.search.find_witness(defined=not conditions) is not None:
            return Outcome(step, conditions)
        absurd = Prover(40).prove(self.goal.then(FALSE, *conditions), 0) is not None
        reason = "the claim is vacuous: there is no point where the hypotheses hold and both sides are defined"
        return Outcome(step, conditions, reason=reason if absurd else "", vacuous=True)

    def _excuse(self, prover: Prover) -> str:
        if self.problem.doubts:
            literal = Search(replace(self.search.problem, doubts=()))
            literal.probe(_MORE_PROBES)
            if literal.counterexample is not None:
                return "it fails as written, but the givens may be meant more widely; state them with ∀ or a range"
        seen = (
            f"it held at every point tried ({self.search.tried})" if self.search.witness else "no point could be tried"
        )
        stuck = prover.stuck
        if prover.obstacle or stuck is None:
            return f"{seen}, but {prover.obstacle or 'no proof was found'}"
        claim = stuck.claim
        if claim.op & op.COMPARISONS and not claim.mask & op.LIMIT and not any(map(is_infinite, claim.args)):
            claim = node(claim.op, residual(stuck), ZERO)
        case = [h for h in stuck.hypotheses[len(self.goal.hypotheses) :] if h.op & op.COMPARISONS]
        where = f" where {plain(all_of(case), 100)}" if case else ""
        return f"{seen}, but no proof was found that {plain(claim, 160)}{where}"
