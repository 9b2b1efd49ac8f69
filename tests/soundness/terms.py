"""Random expressions of each sort."""

import inspect
from fractions import Fraction

from tests.soundness.expressions import *  # noqa: F403 (the whole vocabulary)

# ruff: noqa: F405

add, subtract, multiply, divide = operators("add sub mul div")
_NUMBERS = [0, 1, 1, 1, 2, 2, 3, -1, -2, Fraction(1, 2), Fraction(3, 2), Fraction(-1, 2)]
_RING = [add, subtract, multiply, lambda a: -a, lambda a: a**2]
_RATIONAL = [*_RING, divide, lambda a: a**3, lambda a: 1 / a, lambda a: a**-2]
_KINKS = [relu, abs, maximum, minimum]
_SMOOTH = [exp, ln, sigmoid, tanh, softplus, sqrt]
_ROOTS = [sqrt, ln, exp, abs, lambda a: a ** Fraction(3, 2), lambda a: a ** Fraction(-1, 2), lambda a: a**0]


class Terms:
    """Each claim draws from a few families of operators only, so that it stays within the verifier's reach."""

    def __init__(self, random, kind):
        self.random, self.pick = random, random.choice
        self.leaves = self.pick([[x], [x, y], [x, y]])
        jumps = [sign, lambda a: indicator(a > 0), lambda a, b: cases(self.comparison(a, self.number()), b, a)]
        families = {
            "algebra": _RATIONAL,
            "kinks": self.pick([_KINKS, _KINKS + jumps]),
            "powers": [*_ROOTS, lambda a: a ** self.whole(), lambda a, b: a**b],
            "transcendental": self.pick([_SMOOTH, [*_SMOOTH, sin, cos, erf, atan]]),
            "integers": [floor, ceil, lambda a: a * self.whole(), lambda a: a * (-1) ** self.whole(), lambda a: a / 2],
            "functions": [f, lambda a: prime(f, a)],
        }
        self.operators = _RING + 2 * families.get(kind, self.pick(list(families.values())))
        if kind != "algebra" and random.random() < 0.3:
            self.operators += self.pick(list(families.values()))

    def number(self):
        return lift(self.pick(_NUMBERS))

    def real(self, depth=None, leaves=None):
        depth = self.pick([0, 0, 1, 1, 2]) if depth is None else depth
        if depth <= 0:
            return self.number() if self.random.random() < 0.2 else self.pick(leaves or self.leaves)
        build = self.pick(self.operators)
        binary = build in (add, subtract, multiply, divide, maximum, minimum) or _arity(build) == 2
        return build(self.real(depth - 1, leaves), *[self.real(self.random.randrange(depth), leaves)] * binary)

    def whole(self):
        a, b = self.pick([n, n, m, k]), self.pick([n, m, k])
        return lift(self.pick([a, a, a, a, a + 1, a - 1, 2 * a, -a, a - b, a + 2, 0, 1, 1, 2, 3]))

    def comparison(self, a, b):
        return operator(self.pick(COMPARISONS))(a, b)

    def condition(self):
        return self.comparison(self.real(self.pick([0, 0, 1])), self.real(0))

    def summand(self, *indices):
        a, b = self.pick(indices), self.pick(indices)
        rare = [u[a + 1], u[a - 1], u[n - a], u[2 * a], u[k], u[1], a, a, x, delta(a, self.whole()), (-1) ** a]
        rare += [indicator(self.comparison(a, self.pick([k, n, *indices]))), x**a, total(v[j], j, 1, self.pick([n, i]))]
        if len(indices) > 1:
            rare += [delta(i, j), delta(i + 1, j), u[i + j], u[i - j], u[i] * v[j]]
        return self.real(leaves=[u[a], u[b], v[b], self.pick(rare), self.pick(rare)])

    def vector(self, depth):
        if depth <= 0:
            return self.pick([p, q])
        P, Q, X = self.vector(depth - 1), self.vector(0), self.square(depth - 1)
        return self.pick([X @ P, X @ P, P + Q, P - Q, x * P, hadamard(P, Q), relu(P), W.T @ r, sigmoid(P)])

    def square(self, depth):
        if depth <= 0:
            return self.pick([A, B])
        X, Y, P = self.square(depth - 1), self.square(0), self.vector(0)
        return self.pick([X.T, X @ Y, X + Y, X - Y.T, inv(X), x * X, P @ q.T, diag(P), X + identity, W.T @ W])

    def hole(self, name):
        depth = self.pick([0, 0, 0, 1, 1, 2])
        sorts = {
            "abc": self.real,
            "NM": self.whole,
            "FG": lambda: self.summand(i),
            "H": lambda: self.summand(i, j),
            "ST": lambda: next(S for S in iter(self.real, None) if x in parts(S)),
            "U": lambda: self.real(depth + 1, [t, t, t, y]),
            "CD": self.condition,
            "PQ": lambda: self.vector(depth),
            "XY": lambda: self.square(depth),
        }
        return next(draw for names, draw in sorts.items() if name in names)()

    def instance(self, law):
        return law(*map(self.hole, inspect.signature(law).parameters))


def _arity(build):
    return build.__code__.co_argcount if inspect.isfunction(build) else 1
