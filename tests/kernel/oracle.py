"""Random terms, and the evaluator as their judge. A point is drawn first, so that it is known what is false there."""

import random

from flint import arb, fmpq

from symneuron.kernel import Refused, rules
from symneuron.refute import Evaluator, Point, Undecided, Undefined
from symneuron.terms import make, number, op
from symneuron.terms.build import PI, TRUE, node
from symneuron.terms.precision import precision
from tests.refute.core import A, a, at, b, call, f, i, integer, j, k, m, n, term, w, x, y

UNDEFINED, UNDECIDED = "undefined", "undecided"
COMPARISONS = [op.EQ, op.NE, op.LT, op.LE, op.GT, op.GE]
VALUES = [fmpq(q) for q in (0, 0, 1, 1, -1, -1, 2, -2, 3, "1/2", "-1/2", "1/3", "3/2", "1/4", 4)]
INTEGERS = (integer(n), integer(m))


def point(**values):
    """Whatever is not named is 1."""
    return Point({make(op.SYMBOL, (), s): term(v).value for s, v in values.items()}, lambda cell: fmpq(1))


def value(t, where, bits=128):
    try:
        return Evaluator(t)(where, bits)
    except Undefined:
        return UNDEFINED
    except Undecided:
        return UNDECIDED


def is_number(v):
    return isinstance(v, fmpq | arb)


def agree(u, v):
    if u is UNDECIDED or v is UNDECIDED:
        return True
    if not is_number(u) or not is_number(v):
        return u is v
    with precision(128):
        return u == v if isinstance(u, fmpq) and isinstance(v, fmpq) else arb(u).overlaps(arb(v))


def fails(goal, where):
    """Whether the hypotheses are true and the claim is false at this point; None if the evaluator cannot tell."""
    truths = [*(value(h, where) for h in goal.hypotheses), value(node(op.NOT, goal.claim), where)]
    if any(truth is False or truth is UNDEFINED for truth in truths):
        return False
    return None if UNDECIDED in truths else True


def leaves_a_false_subgoal(reduction, **where):
    return any(fails(subgoal, point(**where)) for subgoal in reduction.subgoals)


def proved(reduction, work=0):
    """The step, if every subgoal is evident or, given `work`, follows by arithmetic."""
    closing = [rules.arithmetic(goal, work) if work else rules.evident(goal) for goal in reduction.subgoals]
    return reduction.close(*(each.close() for each in closing))


def refused(rule, *arguments):
    try:
        rule(*arguments)
    except Refused:
        return True
    return False


class Draw(random.Random):
    """`kinds` names the methods that build the nodes."""

    def __init__(self, seed, kinds):
        super().__init__(seed)
        self.kinds, self.indices = kinds.split(), []
        sizes = {s: fmpq(self.choice([-1, 0, 1, 1, 2, 2, 3, 3])) for s in (n, m)}
        self.point = Point(sizes, lambda cell: random.Random(f"{seed} {cell}").choice(VALUES))
        self.leaves = [x, x, y, a]

    def term(self, depth):
        if depth <= 0 or self.random() < 0.1:
            return self.leaf()
        return getattr(self, self.choice(self.kinds))(depth - 1)

    def leaf(self):
        if self.indices and self.random() < 0.7:
            index = self.choice(self.indices)
            subscript = self.choice([index, index, index, index + 1, index - 1, n - index])
            return self.choice([at(w, subscript), at(b, index), index, at(A, index, self.choice(self.indices))])
        return self.choice(self.leaves) if self.random() < 0.7 else self.constant()

    def constant(self):
        return number(self.choice(VALUES))

    def ring(self, depth):
        u, v = self.term(depth), self.term(depth)
        return self.choice([u + v, u - v, u * v, u * v, self.constant() * u + self.constant(), -u])

    def quotient(self, depth):
        return self.term(depth) / self.term(depth)

    def power(self, depth):
        return self.term(depth) ** term(self.choice([2, 2, 3, -1, -2, 0, 8, "1/2", "1/2", "3/2", "-1/2", "1/3"]))

    def symbolic(self, depth):
        base = self.choice([self.term(depth), self.term(depth), term(-1), term(2), term(0)])
        return base ** self.choice([n, n + 1, n - 1, 2 * n, n + m, a, 2 * a, x, -n, *self.indices])

    def exponential(self, depth):
        return node(self.choice([op.EXP, op.EXP, op.LOG, op.LOG, op.SIGMOID, op.TANH]), self.term(depth))

    def wave(self, depth):
        u = self.term(depth)
        return node(self.choice([op.SIN, op.COS, op.ATAN, op.ERF]), self.choice([u, u, u + PI / 2, PI * self.leaf()]))

    def kink(self, depth):
        if self.random() < 0.6:
            return node(self.choice([op.RELU, op.ABS]), self.term(depth))
        return node(self.choice([op.MAX, op.MIN]), *(self.term(depth) for _ in range(self.choice([2, 2, 3]))))

    def jump(self, depth):
        u = self.term(depth)
        whole = self.choice([n, n + 1, n - 1, m, *self.indices])
        return self.choice([node(op.FLOOR, u), node(op.DELTA, u, self.leaf()), node(op.FACTORIAL, whole) * u])

    def cases(self, depth):
        branches = [part for _ in range(self.choice([1, 1, 2])) for part in (self.term(depth), self.statement(depth))]
        return node(op.CASES, *branches, *([self.term(depth), TRUE] if self.random() < 0.8 else []))

    def unknown(self, depth):
        return self.choice([call(f, self.term(depth)), at(w, self.choice([n, m, term(1), n + 1]))])

    def ranged(self, depth):
        low = self.choice([term(1), term(1), term(1), term(0), term(2), m])
        high = self.choice([n, n, n, n + 1, n - 1, m, term(3), *self.indices])
        index = self.choice([i, j, k])
        self.indices.append(index)
        body = self.term(depth)
        if self.random() < 0.2:
            body *= node(op.DELTA, index, self.choice([m, n, n - m, term(1), *self.indices]))
        self.indices.pop()
        return node(self.choice([op.SUM] * 5 + [op.PRODUCT] * 2 + [op.GREATEST, op.LEAST]), body, index, low, high)

    def matrix(self, depth):
        size = self.choice([n, n, n, term(2)])
        product = node(op.SUM, at(A, i, k) * at(b, *self.sample([k, j], 2)), k, term(1), size)
        inverse = node(op.INVERSE, at(A, i, j), i, j, size, *self.sample([i, j], 2))
        entry = self.choice([at(A, i, j), at(A, j, i), node(op.DELTA, i, j) * at(w, i), product, inverse])
        entry = self.choice([entry, entry, self.leaf() * entry, -entry, entry + self.leaf() * node(op.DELTA, i, j)])
        place = [self.choice([term(1), term(2), m, n]) for _ in range(2)]
        return self.choice([node(op.DETERMINANT, entry, i, j, size), node(op.INVERSE, entry, i, j, size, *place)])

    def statement(self, depth):
        if depth > 0 and self.random() < 0.25:
            parts = self.statement(depth - 1), self.statement(depth - 1)
            return self.choice([node(op.NOT, parts[0]), *(node(c, *parts) for c in (op.AND, op.OR, op.IMPLIES))])
        if self.random() < 0.06:
            return integer(self.choice([1, 2, 3]) * self.term(depth))
        return node(self.choice(COMPARISONS), self.term(depth), self.choice([term(0), self.leaf()]))

    def close_call(self, t):
        """A comparison of t with its value at the point, or with a number near that."""
        v = value(t, self.point)
        near = v if isinstance(v, fmpq) else fmpq(round(4 * float(v)), 4) if is_number(v) and abs(v) < 99 else fmpq(0)
        return node(self.choice(COMPARISONS), t, number(near + self.choice([0, 0, 0, 1, -1, fmpq(1, 2), fmpq(-1, 2)])))

    def known(self, truth, depth):
        """A statement that is certainly true, or certainly false, at the point."""
        while True:
            s = self.statement(depth) if self.random() < 0.5 else self.close_call(self.term(depth))
            if value(s, self.point) is truth:
                return s

    def hypotheses(self):
        sizes = [s for s in map(self.close_call, (n, n, m, n - m)) if value(s, self.point) is True]
        return (*INTEGERS, *sizes, *(self.known(True, self.choice([0, 0, 1, 1, 2])) for _ in range(self.randrange(4))))
