"""Whatever the problem, the search ends cleanly, and what it reports stands up to substitution."""

import operator
from fractions import Fraction
from pathlib import Path
from random import Random

import mpmath
import pytest

from symneuron.meaning import problem
from symneuron.meaning.problem import Problem
from symneuron.notation import read
from symneuron.refute import Search, evaluate
from symneuron.terms import make, op
from symneuron.terms.build import INFINITY
from tests.refute.core import (
    always,
    at,
    both,
    call,
    cases,
    d,
    determinant,
    either,
    f,
    forall,
    i,
    implies,
    integer,
    integral,
    inverse,
    j,
    n,
    otherwise,
    term,
    w,
    x,
    y,
)
from tests.refute.test_oracles import SMOOTH, by_mpmath, random_term

COMPARISONS = [op.EQ, op.NE, op.LT, op.LE, op.GT, op.GE]
FALSE_CLAIMS = Path(__file__).with_name("false_claims.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", FALSE_CLAIMS)
def test_false_claims_are_refuted(line):
    claim, *given = line.split(" ;; ")
    reading = read(claim, given)
    search = Search(problem(reading.claim, reading.given))
    search.deepen()
    search.counterexample.named()
    assert evaluate(search.problem.claim, search.counterexample) is False


def test_counterexamples_hold_up_in_mpmath():
    random, refuted = Random(4), 0

    def comparison(depth):
        operators = [*SMOOTH[:5], op.RELU, op.ABS], [op.ADD, op.MUL, op.DIV, op.MAX], [2, 3, -1, "1/2"]
        return make(random.choice(COMPARISONS), tuple(random_term(random, depth, *operators) for _ in range(2)))

    def holds(statement, found):
        left, right = [
            by_mpmath(side, Fraction(found.get("x", 0)), Fraction(found.get("y", 0))) for side in statement.args
        ]
        gap = 0 if mpmath.almosteq(left, right, 1e-190) else left - right
        return getattr(operator, op.NAMES[statement.op])(gap, 0)

    for _ in range(300):
        claim, hypothesis = comparison(2), comparison(1)
        search = Search(Problem(claim, (hypothesis,)))
        search.probe(8)
        if search.counterexample:
            refuted += 1
            found = search.counterexample.named()
            with mpmath.workdps(200):
                assert holds(hypothesis, found) and not holds(claim, found), (claim, hypothesis, found)
    assert refuted > 100


def any_value(random, depth):
    if depth <= 0:
        return random.choice([x, y, n, i, j, at(w, i), term(random.choice([0, 1, 2, -1, "1/2", 10**30]))])
    u, v, bound = any_value(random, depth - 1), any_value(random, depth - 2), any_value(random, 0)
    return random.choice(
        [
            lambda: make(random.choice([*SMOOTH, op.RELU, op.ABS, op.FLOOR, op.FACTORIAL]), (u,)),
            lambda: make(random.choice([op.ADD, op.MUL, op.DIV, op.POW, op.MAX, op.MIN, op.DELTA]), (u, v)),
            lambda: make(random.choice([op.ADD, op.MUL, op.DIV, op.POW]), (v, u)),
            lambda: make(random.choice([op.SUM, op.PRODUCT, op.LEAST]), (u, i, term(1), random.choice([n, bound]))),
            lambda: random.choice([at(w, v), call(f, u), d(u), d(u, y, v), integral(u, x, 0, bound)]),
            lambda: random.choice([determinant(u, i, j, n), inverse(u, i, j, n, 1, bound)]),
            lambda: cases(u, any_statement(random, depth - 2), *otherwise(v)),
        ]
    )()


def any_statement(random, depth):
    if depth <= 0 or random.random() < 0.6:
        right = INFINITY if random.random() < 0.03 else any_value(random, depth - 1)
        return make(random.choice(COMPARISONS), (any_value(random, depth), right))
    u, v = any_statement(random, depth - 1), any_statement(random, depth - 1)
    others = [always(u), always(u, low=1), forall(u, i, 1, n), forall(u, x), integer(any_value(random, 1))]
    return random.choice([both(u, v), either(u, v), implies(u, v), make(op.NOT, (u,)), *others])


def run_any_problem(seed):
    random = Random(seed)
    hypotheses = (integer(n), integer(i), integer(j), *[any_statement(random, 2) for _ in range(random.randrange(3))])
    search = Search(Problem(any_statement(random, 3), hypotheses))
    search.deepen()
    search.find_witness()
    if not search.counterexample:
        return None
    found = search.counterexample.named(), search.counterexample.sides()
    assert evaluate(search.problem.claim, search.counterexample, 256) is False
    assert all(evaluate(h, search.counterexample, 256) is True for h in hypotheses)
    return found


def test_any_problem_gets_the_same_answer_twice():
    answers = [run_any_problem(seed) for seed in range(24)]
    assert answers == [run_any_problem(seed) for seed in range(24)]
    assert sum(answer is not None for answer in answers) > 8
