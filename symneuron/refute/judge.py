"""The one place where a point is accepted, as a witness or as a counterexample."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from flint import fmpq

from symneuron.meaning.problem import Problem
from symneuron.refute.failures import NoValue
from symneuron.refute.machine import Machine, Values
from symneuron.refute.point import Point
from symneuron.refute.program import Compiler
from symneuron.refute.recurrences import recurrences
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

Bindings = Mapping[Term, fmpq]
NO_BINDINGS: Bindings = {}
_OVERHEAD = 6  # what starting an evaluation costs, in instructions
_LONGEST_RECURRENCE = 2000


def heads(statements: Sequence[Term], kind: int) -> dict[Term, None]:
    """The families, or the functions, that occur."""
    return {t.args[0]: None for t in postorder(*statements, having=kind) if t.op == kind}


class Judge:
    """Evaluates the parts of a problem at the current precision, and counts the work."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.compiler = Compiler()
        self.work = 0
        self.limit = 20_000  # on the work under binders in one evaluation, besides ten passes over the terms
        self.functions = heads((problem.claim, *problem.hypotheses, *problem.doubts), op.APPLY)
        endless = [h for h in problem.hypotheses if h.mask & op.INFINITY]
        self.recurrences = recurrences(endless) if endless else {}
        # Those about infinitely many entries come last, when the others have read the entries that they need.
        self._hypotheses = [h for h in problem.hypotheses if not h.mask & op.INFINITY]
        self._hypotheses += [h for h in endless if h not in self.recurrences]

    def machine(self, point: Point) -> Machine:
        return Machine(self.compiler, point, self.limit + 10 * self.compiler.size)

    def values(self, term: Term, point: Point, bindings: Bindings = NO_BINDINGS) -> Values:
        check_time()
        self.compiler.program(term)
        machine = self.machine(point)
        for variable, value in bindings.items():
            machine.bind(variable, value)
        values = machine.values(term)
        self.work += machine.work + _OVERHEAD
        return values

    def outcome(self, term: Term, point: Point, bindings: Bindings = NO_BINDINGS) -> Any:
        return self.values(term, point, bindings)[term]

    def constant(self, term: Term) -> fmpq | None:
        """The value of a rational constant."""
        if term.op == op.NUMBER:
            return term.value
        value = None if term.mask & op.SYMBOL else self.outcome(term, Point({}))
        return value if isinstance(value, fmpq) else None

    def admits(self, point: Point, doubts: bool, besides: Term | None = None) -> bool:
        """Whether the hypotheses certainly hold. Ask this last: it vouches only for the entries read so far."""
        machine = self.machine(point)
        statements = (*self.problem.doubts, *self._hypotheses) if doubts else self._hypotheses
        holds = all(statement is besides or machine.outcome(statement) is True for statement in statements)
        self.work += machine.work + _OVERHEAD
        if not holds or not self.recurrences:
            return holds
        try:
            return all(self.outcome(equation, point, at) is True for equation, at in self.instances(point))
        except NoValue:
            return False

    def instances(self, point: Point) -> Iterator[tuple[Term, Bindings]]:
        """The instances of the recurrences, in the order in which they are run, as far as any entry was read."""
        rules = list(self.recurrences.values())
        lows = [self.outcome(rule.low, point) for rule in rules]
        if not all(isinstance(low, fmpq) and low.q == 1 for low in lows):
            raise NoValue("a recurrence has no start")
        firsts = [int(low.p) + rule.shift for low, rule in zip(lows, rules, strict=True)]
        for rule, low in zip(rules, lows, strict=True):
            self.outcome(rule.right, point, {rule.variable: low})  # reads entries with fixed subscripts
        families = [rule.family for rule in rules]
        last = max(firsts + [c[1][0] for c in point.values if isinstance(c, tuple) and c[0] in families])
        if last - min(firsts) > _LONGEST_RECURRENCE:
            raise NoValue("a recurrence is too long")
        for subscript in range(min(firsts), last + 1):
            for rule, first in zip(rules, firsts, strict=True):
                if subscript >= first:
                    yield rule.equation, {rule.variable: fmpq(subscript - rule.shift)}

    def refutes(self, point: Point) -> Values | None:
        """The values of the claim's nodes, if the point is a counterexample."""
        values = self.values(self.problem.claim, point)
        return values if values[self.problem.claim] is False and self.admits(point, doubts=True) else None
