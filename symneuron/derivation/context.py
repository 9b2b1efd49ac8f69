"""Checking one statement under the hypotheses of a derivation, without letting it bring in hypotheses of its own.

`verify` speaks only of the points where a statement is defined, and takes its subscripts to be integers. So
x = (√x)² and (√x)² = |x| are both proved, and x = |x| is false. Here a line may take for granted only what the
claim does; the rest it has to prove. Then every line holds at every point of the claim, and the chain is sound.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from symneuron.derivation.failure import StepError
from symneuron.derivation.record import Place
from symneuron.errors import NotationError, OutOfTime, ShapeError, SymneuronError, TooLarge, Unsupported
from symneuron.kernel import Goal
from symneuron.meaning import problem
from symneuron.meaning.givens import conjuncts
from symneuron.meaning.problem import Problem
from symneuron.notation import Reading, plain, read
from symneuron.refute import Search
from symneuron.tactics.provisos import provisos
from symneuron.terms import Term, make, op
from symneuron.terms.build import FALSE, TRUE, ZERO, all_of, node
from symneuron.terms.clock import time_limit
from symneuron.terms.walk import free_symbols
from symneuron.verdict import Status, Verdict
from symneuron.verifier import verify

Formula = Any  # LaTeX or plain text, a SymPy object, a Term or an integer
# At the top of a claim, `verify` moves the premises of these among the hypotheses.
QUANTIFIED = op.IMPLIES | op.FORALL
_PROBES = 4


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Tell in which line of the author's file unreadable input stands."""
    try:
        yield
    except (NotationError, OutOfTime, ShapeError, TooLarge) as error:
        if not hasattr(error, "__notes__"):
            error.add_note(f"in {place}")
        raise


def read_statement(statement: Formula, given: Sequence[Formula]) -> Reading:
    reading = read(statement, given)
    if not reading.claim.op & op.STATEMENTS:
        raise SymneuronError(f"{plain(reading.claim, 200)} states nothing; write an equation or an inequality")
    return reading


@dataclass(frozen=True)
class Context:
    goal: Term  # the claim, or `first line = first line` while there is none
    given: tuple[Term, ...]
    timeout: float

    @cached_property
    def meant(self) -> Problem:
        return problem(self.goal, self.given)

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """What `verify` would show as provided, were the goal proved."""
        implied = verify(self._beside(TRUE), self.given, self.timeout).conditions if self.meant.implied else ()
        with time_limit(self.timeout):
            return (*implied, *provisos(Goal(self.meant.claim, self.meant.hypotheses)))

    def within(self, case: Term) -> Context:
        return replace(self, given=(*self.given, _restriction(case)))

    def covers(self, claim: Term) -> bool:
        """Whether a claim that grew out of the first line takes for granted all that the goal does."""
        return claim.args[:1] == self.goal.args[:1] and not beyond(self.meant, problem(claim, self.given))

    def meaning(self, statement: Term) -> Term:
        return self._posed(statement)[1].claim

    def check(self, statement: Term, facts: Sequence[Term], what: str, place: Place) -> Verdict:
        """The verdict that proves `statement` at every point of the goal, from facts that hold at all of them."""
        try:
            verdict, needs = self._attempt(statement, facts)
            if not verdict:
                wrong = "is false" if verdict.status is Status.REFUTED else "could not be proved"
                raise StepError(f"{what} {wrong}", statement, place, verdict)
            for need in needs:
                evidence, further = self._attempt(need, [*facts, *self.conditions])
                if further or not evidence:
                    repair = f"takes for granted that {plain(need, 200)}; add that to `given`, or make it a case"
                    raise StepError(f"{what} {repair}", statement, place, evidence)
        except (Unsupported, OutOfTime) as error:
            raise StepError(f"{what} could not be proved: {error}", statement, place) from error
        return verdict

    def _attempt(self, statement: Term, facts: Sequence[Term]) -> tuple[Verdict, list[Term]]:
        """The verdict, and what it takes for granted that the goal does not."""
        if statement is self.goal and not facts:
            return verify(statement, self.given, self.timeout), []
        posed, meant = self._posed(statement)
        if facts and not _fails_at_once(meant, self.timeout):
            # Among the hypotheses, a fact such as p = σ(z) would be taken for a definition.
            verdict, needs = self._attempt(node(op.IMPLIES, all_of(facts), statement), ())
            if verdict:
                return verdict, needs
        verdict = verify(posed, self.given, self.timeout)
        return verdict, beyond(meant, self.meant) + [c for c in verdict.conditions if c not in self.conditions]

    def _posed(self, statement: Term) -> tuple[Term, Problem]:
        """The statement in a form that is read just as it is beside the goal, and its meaning.

        Shapes are inferred from use, and a hypothesis x_i > 0 speaks of every i unless the claim has an i. Where such
        things make a difference, the goal comes along, behind a false premise.
        """
        if statement is self.goal:
            return statement, self.meant
        alone = node(op.AND, statement, TRUE) if statement.op & QUANTIFIED else statement
        meant = problem(alone, self.given)
        families = any(t.mask & (op.INDEX | op.APPLY) for t in (statement, self.goal, *self.given))
        same_letters = not families or free_symbols(self.goal).keys() <= free_symbols(statement).keys()
        if same_letters and meant.shapes == self.meant.shapes:
            return alone, meant
        beside = self._beside(statement)
        jointly = problem(beside, self.given)
        if arrays := [plain(name) for name in jointly.shapes if name not in self.meant.shapes]:
            raise Unsupported(f"only this line shows {', '.join(arrays)} to be arrays; declare the shapes in `given`")
        same = set(conjuncts([meant.claim])) <= set(conjuncts([jointly.claim])) and not beyond(meant, jointly)
        return (alone, meant) if same else (beside, jointly)

    def _beside(self, statement: Term) -> Term:
        return node(op.AND, statement, node(op.IMPLIES, FALSE, self.goal))


def _fails_at_once(meant: Problem, timeout: float) -> bool:
    """No ball confirms an equation among the facts, so behind them a false line would use up the time limit."""
    with time_limit(timeout):
        search = Search(meant)
        search.probe(_PROBES)
    return search.counterexample is not None


def beyond(meant: Problem, granted: Problem) -> list[Term]:
    """The hypotheses that one reading of the givens has and another lacks."""
    return [h for h in meant.hypotheses if h not in granted.hypotheses and not _says_defined(h)]


def _says_defined(hypothesis: Term) -> bool:
    """v = v says that a definition has a value. Every reading assumes that, if only by using the value."""
    while hypothesis.op == op.FORALL:
        hypothesis = hypothesis.args[0]
    return hypothesis.op == op.EQ and hypothesis.args[0] is hypothesis.args[1]


def _restriction(case: Term) -> Term:
    """The same condition, in a form that cannot be taken for a definition or a declaration."""
    if case.op == op.EQ:
        return node(op.EQ, case.args[0] - case.args[1], ZERO)
    if case.op == op.AND:
        return make(op.AND, tuple(map(_restriction, case.args)))
    return case if case.op & (op.COMPARISONS | op.OR | op.NOT) else node(op.NOT, node(op.NOT, case))
