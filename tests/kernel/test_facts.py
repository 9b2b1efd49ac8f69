"""The claims of facts.txt, and all that the kernel says once a hypothesis is dropped or weakened."""

from contextlib import suppress
from pathlib import Path

import pytest

from symneuron.errors import Unsupported
from symneuron.kernel import Goal, order, rules, signs, solver
from symneuron.kernel.context import Context
from symneuron.kernel.defined import conditions
from symneuron.kernel.derivative import without_derivatives
from symneuron.meaning import problem
from symneuron.meaning.problem import Problem
from symneuron.notation import read
from symneuron.refute import Search
from symneuron.terms import make, number, op
from symneuron.terms.build import FALSE, ONE, TRUE, ZERO, all_of, if_else, is_infinite, node
from tests.refute.core import absolute, both, cases, eq, implies, lt

LINES = Path(__file__).with_name("facts.txt").read_text(encoding="utf-8").splitlines()
ROWS = [line for line in LINES if line and not line.startswith("#")]
WEAKER = {op.LT: op.LE, op.GT: op.GE}
STRICTER = {op.LE: op.LT, op.GE: op.GT}
WORK = 20_000


def goal_of(row):
    """With its quantifiers taken off."""
    _, claim, *given = row.split(" | ")
    reading = read(claim, given)
    meant = problem(reading.claim, reading.given)
    goal = Goal(meant.claim, meant.hypotheses)
    while goal.claim.op == op.FORALL:
        (goal,) = rules.unfold(goal).subgoals
    return goal


def counterexample(claim, hypotheses):
    search = Search(Problem(claim, tuple(hypotheses)))
    search.probe(30)
    return search.counterexample and search.counterexample.named()


def variants(hypotheses):
    yield hypotheses
    for k, h in enumerate(hypotheses):
        yield hypotheses[:k] + hypotheses[k + 1 :]
        if h.op in WEAKER:
            yield (*hypotheses[:k], make(WEAKER[h.op], h.args), *hypotheses[k + 1 :])
        elif h.op in STRICTER:
            slack = 1 if h.op == op.LE else -1
            yield (*hypotheses[:k], node(h.op, h.args[0], h.args[1] + slack), *hypotheses[k + 1 :])


def assertions(context, claim):
    """What the kernel says of the claim and its sides. Each is said of the points where the claim is defined."""
    if context.absurd:
        yield FALSE
    twins = [claim, *([make(STRICTER[claim.op], claim.args)] if claim.op in STRICTER else [])]
    for s in twins:
        if (truth := context.holds(s)) is not None:
            yield s if truth else node(op.NOT, s)
        yield from (s for method, _ in rules.PROCEDURES.values() if method(s, context.hypotheses) is True)
    if claim.op & op.COMPARISONS and not any(map(is_infinite, claim.args)):
        for side in claim.args:
            yield from about_a_number(context, side)
    yield from (s for s in twins if solver.solve(context, s, WORK, True) is True)


def about_a_number(context, t):
    p = context.normal(without_derivatives(t))
    form = context.term(p)
    yield lt(cases(absolute(t - form), node(op.DEFINED, form), 1, TRUE), "1/1000000")
    if (possible := context.sign_of(t)) != signs.ANY:
        yield node(signs.COMPARISON[possible], t, ZERO) if possible else FALSE
    if any(p):
        low, high = order.bounds(context, p) or (None, None)
        yield from [node(op.GT if low[1] else op.GE, t, number(low[0]))] if low else ()
        yield from [node(op.LT if high[1] else op.LE, t, number(high[0]))] if high else ()


@pytest.mark.parametrize("row", ROWS)
def test_a_claim_is_as_it_is_marked(row):
    goal, mark = goal_of(row), row.split()[0]
    if mark == "false":
        assert counterexample(goal.claim, goal.hypotheses) is not None
        return
    if reduction := rules.side_conditions(goal, bool, True):
        (goal,) = reduction.subgoals
    (goal,) = rules.differentiate(goal).subgoals
    assert (rules.evident(goal) if mark == "evident" else rules.arithmetic(goal, WORK, True)).close()


@pytest.mark.parametrize("row", ROWS)
def test_the_kernel_says_nothing_false_of_a_claim_under_fewer_hypotheses(row):
    goal = goal_of(row)
    defined, needed = node(op.DEFINED, goal.claim), TRUE
    for c in reversed(conditions(goal.claim)):
        needed = node(op.NOT, implies(c, node(op.NOT, needed)))
    exact = both(
        node(op.DEFINED, needed),
        implies(node(op.DEFINED, needed), eq(*(if_else(s, ONE, ZERO) for s in (needed, defined)))),
    )
    assert counterexample(exact, [h for h in goal.hypotheses if h.op == op.INTEGER]) is None
    for hypotheses in variants(goal.hypotheses):
        said = []
        with suppress(Unsupported):
            said.extend(assertions(Context(hypotheses), goal.claim))
        assert counterexample(implies(defined, all_of(said)), hypotheses) is None, hypotheses
