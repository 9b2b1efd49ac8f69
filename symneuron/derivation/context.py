"""Checking one statement under the hypotheses of a derivation, without letting it bring in hypotheses of its own.

`verify` speaks only of the points where a statement is defined, and takes its subscripts to be integers. So
x = (√x)² and (√x)² = |x| are both proved, and x = |x| is false. Here a line may take for granted only what the
claim does; the rest it has to prove. Then every line holds at every point of the claim, and the chain is sound.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from symneuron.derivation.failure import StepError
from symneuron.derivation.record import Place
from symneuron.errors import NotationError, ShapeError, SymneuronError, TooLarge, Unsupported
from symneuron.meaning import problem
from symneuron.meaning.problem import Problem
from symneuron.notation import Reading, plain, read
from symneuron.terms import Term, make, op
from symneuron.terms.build import ZERO, all_of, node
from symneuron.terms.walk import free_symbols
from symneuron.verdict import Status, Verdict
from symneuron.verifier import verify

Formula = Any  # LaTeX or plain text, a SymPy object, a Term or an integer


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Tell in which line of the author's file unreadable input stands."""
    try:
        yield
    except (NotationError, ShapeError, TooLarge) as error:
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
        """Where the goal is defined."""
        return verify(node(op.IMPLIES, self.goal, self.goal), self.given, self.timeout).conditions

    def within(self, case: Term) -> Context:
        return replace(self, given=(*self.given, _restriction(case)))

    def check(self, statement: Term, facts: Sequence[Term], what: str, place: Place) -> Verdict:
        """The verdict that proves `statement` at every point of the goal, from facts that hold at all of them."""
        verdict = self.attempt(statement, facts)
        if not verdict:
            wrong = "is false" if verdict.status is Status.REFUTED else "could not be proved"
            raise StepError(f"{what} {wrong}", statement, place, verdict)
        for need in self.needs(verdict):
            if not (evidence := self.attempt(need, [*facts, *self.conditions])) or self.needs(evidence):
                repair = f"{what} takes for granted that {plain(need, 200)}; add that to `given`, or make it a case"
                raise StepError(repair, statement, place, evidence)
        return verdict

    def attempt(self, statement: Term, facts: Sequence[Term]) -> Verdict:
        # Among the hypotheses, a fact such as p = σ(z) would be taken for a definition.
        if facts:
            verdict = verify(node(op.IMPLIES, all_of(facts), statement), self.given, self.timeout)
            if verdict.status is not Status.UNKNOWN:
                return verdict
        return verify(statement, self.given, self.timeout)

    def needs(self, verdict: Verdict) -> list[Term]:
        """What a proved statement takes for granted and the goal does not."""
        if verdict.claim is self.goal:
            return []
        try:
            granted = self.meant.hypotheses
        except Unsupported:
            granted = ()
        hypotheses = outer(problem(verdict.claim, self.given).hypotheses)
        return [h for h in hypotheses if h not in granted] + [c for c in verdict.conditions if c not in self.conditions]


def outer(hypotheses: Iterable[Term]) -> list[Term]:
    """Leave out the range of the internal subscript that stands for any entry of an array."""
    return [h for h in hypotheses if not any(s.data.startswith("#") for s in free_symbols(h))]


def _restriction(case: Term) -> Term:
    """The same condition, in a form that cannot be taken for a definition or a declaration."""
    if case.op == op.EQ:
        return node(op.EQ, case.args[0] - case.args[1], ZERO)
    if case.op == op.AND:
        return make(op.AND, tuple(map(_restriction, case.args)))
    return case if case.op & (op.COMPARISONS | op.OR | op.NOT) else node(op.NOT, node(op.NOT, case))
