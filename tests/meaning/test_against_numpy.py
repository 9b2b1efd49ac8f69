"""Random array expressions, and their gradients, have the values that NumPy computes."""

import random

import numpy as np
import pytest
from scipy.special import expit, logsumexp, softmax

from symneuron.meaning import formula
from symneuron.refute import evaluate
from symneuron.terms import make, number, op
from symneuron.terms.build import call, node, symbol

SIZES = {"m": 2, "n": 3, "1": 1}
SHAPES = {"A": "nn", "B": "nn", "W": "mn", "x": "n1", "y": "n1", "b": "m1", "c": "11"}


def leaf(name):
    return symbol(name), lambda values: values[name]


def combined(build, compute, *operands):
    return build(*[term for term, _ in operands]), lambda values: compute(*[f(values) for _, f in operands])


def operator(kind, data=None):
    return lambda *args: make(kind, args, data)


def named(name):
    return lambda a: call(name, a)


def expression(rng, shape, depth):
    """A term of this shape, and the function that computes it as a 2-D NumPy array."""
    rows, columns = shape
    names = [name for name, own in SHAPES.items() if own == shape]
    if depth <= 0:
        if names:
            return leaf(rng.choice(names))
        if shape == "mm":
            return combined(operator(op.MUL), np.matmul, leaf("W"), expression(rng, "nm", 0))
        return combined(operator(op.TRANSPOSE), np.transpose, expression(rng, shape[::-1], 0))
    k = rng.choice("mn")
    choices = [
        (operator(op.ADD), np.add, shape, shape),
        (operator(op.HADAMARD), np.multiply, shape, shape),
        (operator(op.MUL), np.multiply, "11", shape),
        (operator(op.MUL), np.matmul, rows + k, k + columns),
        (operator(op.MUL), lambda a, b, c: a @ b @ c, rows + k, k + "1", "1" + columns),
        (operator(op.TRANSPOSE), np.transpose, shape[::-1]),
        (operator(op.SIGMOID), expit, shape),
    ]
    if shape == "11":
        choices += [
            (named("tr"), lambda a: np.trace(a).reshape(1, 1), k + k),
            (named("det"), lambda a: np.linalg.det(a).reshape(1, 1), k + k),
            (named("logsumexp"), lambda a: logsumexp(a, keepdims=True), k + "1"),
            (operator(op.DOT, "cdot"), lambda a, b: a.T @ b, k + "1", k + "1"),
            (operator(op.DOT, "angle"), lambda a, b: (a * b).sum(keepdims=True), "mn", "mn"),
            (operator(op.NORM, "1"), lambda a: abs(a).sum(keepdims=True), k + "1"),
            (operator(op.NORM, "inf"), lambda a: abs(a).max(keepdims=True), "1" + k),
            (operator(op.NORM), lambda a: np.linalg.norm(a, keepdims=True), k + "1"),
            (lambda a: make(op.NORM, (a,), "F") ** 2, lambda a: (a * a).sum(keepdims=True), "mn"),
        ]
    elif columns == "1":
        choices += [
            (named("softmax"), softmax, shape),
            (named("diag"), lambda a: np.diag(a)[:, None], rows + rows),
            (lambda a: a + symbol("\\mathbf{1}"), lambda a: a + 1, shape),
        ]
    elif rows == columns:
        choices += [
            (named("diag"), lambda a: np.diag(a[:, 0]), rows + "1"),
            (lambda a: (a + a) ** 2, lambda a: 4 * a @ a, shape),
            (lambda a: (a + 7 * symbol("I")) ** -1, lambda a: np.linalg.inv(a + 7 * np.eye(len(a))), shape),
        ]
    build, compute, *shapes = rng.choice(choices)
    return combined(build, compute, *[expression(rng, own, depth - rng.choice((1, 1, 2))) for own in shapes])


def entries(term, values, literal_sizes):
    """The value of the term by way of `formula` and the evaluator."""
    size = {name: number(value) if literal_sizes or name == "1" else symbol(name) for name, value in SIZES.items()}
    given = [
        node(op.IN, symbol(name), make(op.SET, tuple(size[axis] for axis in shape if axis != "1"), "R"))
        for name, shape in SHAPES.items()
    ]
    point = {symbol(name): value for name, value in SIZES.items()}
    for name, value in values.items():
        for place in np.ndindex(*value.squeeze().shape):
            cell = node(op.INDEX, symbol(name), *[number(k + 1) for k in place]) if place else symbol(name)
            point[cell] = float(value.squeeze()[place])
    found = formula(term, given)
    assert not (literal_sizes and found.entry.mask & op.SUM)
    shape = [int(evaluate(length, point)) for length in found.shape]
    cells = [{i: k + 1 for i, k in zip(found.indices, place, strict=True)} for place in np.ndindex(*shape)]
    return np.array([float(evaluate(found.entry, point | cell, 128)) for cell in cells]).reshape(shape)


def sample(seed):
    rng = np.random.default_rng(seed)
    return {name: rng.uniform(-1, 1, [SIZES[axis] for axis in shape]) for name, shape in SHAPES.items()}


@pytest.mark.parametrize("seed", range(200))
def test_value(seed):
    rng, values = random.Random(seed), sample(seed)
    term, compute = expression(rng, rng.choice(["11", "11", "n1", "1m", "mn", "nn"]), 3)
    np.testing.assert_allclose(entries(term, values, seed % 2), compute(values).squeeze(), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("seed", range(80))
def test_gradient_and_jacobian(seed):
    rng, values = random.Random(seed), sample(seed)
    shape, name = rng.choice([("11", "x"), ("11", "W"), ("11", "A"), ("m1", "x"), ("n1", "c")])
    term, compute = expression(rng, shape, 2)
    term = term + term  # a lone symbol has no derivative by another
    slopes = []
    for unit in np.eye(values[name].size):
        step = 1e-6 * unit.reshape(values[name].shape)
        up, down = (compute(values | {name: values[name] + sign * step}) for sign in (1, -1))
        slopes.append((up - down).ravel() / 1e-6)
    expected = np.array(slopes).T.reshape(-1, *values[name].shape).squeeze()
    found = entries(make(op.PARTIAL, (term, symbol(name)), "partial"), values, seed % 2)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-7)
