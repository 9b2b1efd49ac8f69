"""The networks of approximation theory as SymPy expressions, so that a theorem about one takes a line at any size.

>>> xs = reals("x", 2)
>>> equal(max_tree(xs), maximum(xs))
Eq(x_2 + relu(x_1 - x_2), Max(x_1, x_2))

Nothing is evaluated, and a value used twice is one object. So `sawtooth(x, 40)` is a graph of a few hundred nodes,
but a tree of 3⁴⁰, and SymPy's own `Eq`, `diff`, `subs`, `simplify` and `==` walk the tree. State claims with `equal`,
`at_most`, `difference` and `derivative`, which do not. A large expression built here prints as a summary.

The verifier knows nothing about these builders: it sees only the expressions.
"""

from symneuron.constructions.arithmetic import (
    absolute,
    at_most,
    between,
    derivative,
    difference,
    equal,
    in_order,
    maximum,
    minimum,
    product,
    reals,
    total,
    weighted_sum,
)
from symneuron.constructions.comparisons import comparator, max_tree, min_tree, sorting_network
from symneuron.constructions.dense import Layer, backpropagation, dense_network
from symneuron.constructions.piecewise import approximate_square, broken_line, grid, hat_interpolant, hats, sawtooth

__all__ = [
    "Layer",
    "absolute",
    "approximate_square",
    "at_most",
    "backpropagation",
    "between",
    "broken_line",
    "comparator",
    "dense_network",
    "derivative",
    "difference",
    "equal",
    "grid",
    "hat_interpolant",
    "hats",
    "in_order",
    "max_tree",
    "maximum",
    "min_tree",
    "minimum",
    "product",
    "reals",
    "sawtooth",
    "sorting_network",
    "total",
    "weighted_sum",
]
