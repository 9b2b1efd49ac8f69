"""Fully connected networks, forwards and backwards."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol
from sympy.functions.elementary.piecewise import ExprCondPair

from symneuron.constructions.arithmetic import at_most, difference, product, total, weighted_sum
from symneuron.constructions.graphs import Value, exact, paired, require_count, unevaluated
from symneuron.errors import SymneuronError
from symneuron.notation.activations import relu, sigmoid

# The derivative of each activation, from its input z and its output a.
_SLOPES: dict[type, Callable[[Expr, Expr], Expr]] = {
    sigmoid: lambda z, a: product(a, difference(1, a)),
    sympy.tanh: lambda z, a: difference(1, product(a, a)),
    relu: lambda z, a: unevaluated(
        sympy.Piecewise,
        unevaluated(ExprCondPair, sympy.S.Zero, at_most(z, 0)),
        unevaluated(ExprCondPair, sympy.S.One, sympy.true),
    ),
}


class Layer(NamedTuple):
    """outputs[i] = activation(sums[i]), where sums[i] = Σ_j weights[i][j] inputs[j] + biases[i]."""

    inputs: list[Expr]
    weights: list[list[Symbol]]
    biases: list[Symbol]
    sums: list[Expr]
    outputs: list[Expr]


def dense_network(inputs: Iterable[Value], widths: Sequence[int], activation: type = sigmoid) -> list[Layer]:
    """Fully connected layers of sigmoid, tanh or relu units, with a symbol for each weight and bias.

    >>> from symneuron.constructions import reals
    >>> dense_network(reals("x", 2), [1])[-1].outputs
    [sigmoid(b_{1,1} + w_{1,1,1}*x_1 + w_{1,1,2}*x_2)]
    """
    if activation not in _SLOPES:
        raise SymneuronError(f"{activation!r} is no activation here: give symneuron's sigmoid or relu, or SymPy's tanh")
    require_count("the number of layers", len(widths), 1)
    values = [*map(exact, inputs)]
    sizes = [require_count("the width of a layer", width, 1) for width in (len(values), *widths)]
    require_count("the number of weights", sum(m * n for m, n in pairwise(sizes)), 1)
    layers = []
    for l, width in enumerate(widths, start=1):
        units = range(1, width + 1)
        weights = [[Symbol(f"w_{{{l},{i},{j + 1}}}", real=True) for j in range(len(values))] for i in units]
        biases = [Symbol(f"b_{{{l},{i}}}", real=True) for i in units]
        sums = [total([*map(product, row, values), bias]) for row, bias in zip(weights, biases, strict=True)]
        layers.append(Layer(values, weights, biases, sums, [unevaluated(activation, z) for z in sums]))
        values = layers[-1].outputs
    return layers


def backpropagation(layers: Sequence[Layer], output_gradient: Iterable[Value]) -> dict[Symbol, Expr]:
    """The derivative of a loss by each weight and bias, from its derivatives by the network's outputs.

    >>> from symneuron.constructions import reals
    >>> (layer,) = dense_network(reals("x", 1), [1], sympy.tanh)
    >>> list(backpropagation([layer], [1]))
    [b_{1,1}, w_{1,1,1}]
    """
    require_count("the number of layers", len(layers), 1)
    upstream = [slope for _, slope in paired(layers[-1].outputs, output_gradient, "outputs and derivatives")]
    gradient = {}
    for layer in reversed(layers):
        units = zip(upstream, layer.sums, layer.outputs, strict=True)
        deltas = [product(slope, _SLOPES[type(a)](z, a)) for slope, z, a in units]
        for delta, row, bias in zip(deltas, layer.weights, layer.biases, strict=True):
            gradient[bias] = delta
            gradient.update({weight: product(delta, a) for weight, a in zip(row, layer.inputs, strict=True)})
        upstream = [weighted_sum(column, deltas) for column in zip(*layer.weights, strict=True)]
    return gradient
