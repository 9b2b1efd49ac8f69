"""The networks of approximation theory as SymPy expressions, so that a theorem about one takes a line at any size.

>>> xs = reals("x", 2)
>>> equal(max_tree(xs), maximum(xs))
Eq(x_2 + relu(x_1 - x_2), Max(x_1, x_2))

Nothing is evaluated, and a value used twice is one object. So `sawtooth(x, 40)` is a graph of a few hundred nodes,
but a tree of 3⁴⁰, and SymPy's own `Eq`, `diff`, `subs`, `simplify` and `==` walk the tree. State claims with `equal`,
`at_most`, `difference` and `derivative`, which do not. A large expression built here prints as a summary.

The verifier knows nothing about these builders: it sees only the expressions.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import sympy
from sympy import Add, Basic, Expr, Mul, Rational, Symbol
from sympy.functions.elementary.piecewise import ExprCondPair

from symneuron.errors import SymneuronError, TooLarge
from symneuron.notation.activations import relu, sigmoid

Value = Any  # a SymPy expression, an int or a Fraction
Statement = Any  # a SymPy relation

MAX_SIZE = 1_000_000
_LARGEST_PRINTED = 400  # nodes of the tree


class _Large(Expr):  # type: ignore[misc]
    """An expression whose tree is too large to print."""

    __slots__ = ()

    def _graph(self) -> list[Basic]:
        """Each node once. Binders are not entered."""
        seen, pending = {id(self)}, [self]
        for expression in pending:
            for arg in () if hasattr(expression, "bound_symbols") else expression.args:
                if id(arg) not in seen:
                    seen.add(id(arg))
                    pending.append(arg)
        return pending

    @property
    def free_symbols(self) -> set[Basic]:
        leaves = [e for e in self._graph() if not e.args or hasattr(e, "bound_symbols")]
        return {symbol for leaf in leaves for symbol in leaf.free_symbols}

    def _summary(self) -> str:
        shape = f"a sum of {len(self.args)} terms" if self.is_Add else f"a product of {len(self.args)} factors"
        return f"{shape}, {len(self._graph())} nodes in all"

    def _sympystr(self, printer: Any) -> str:
        return f"<{self._summary()}>"

    def _latex(self, printer: Any) -> str:
        return rf"\langle\text{{{self._summary()}}}\rangle"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(self._sympystr(printer))

    def sort_key(self, order: Any = None) -> Any:
        # Printers sort the terms around this one, and SymPy's key is as large as the tree.
        return Symbol(self._sympystr(None)).sort_key(order)


class _LargeSum(_Large, Add):  # type: ignore[misc]
    __slots__ = ()


class _LargeProduct(_Large, Mul):  # type: ignore[misc]
    __slots__ = ()


def _value(value: Value) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, int | Fraction):
        return Rational(value.numerator, value.denominator)
    raise SymneuronError(f"{value!r} is not an exact value: give a SymPy expression, an int or a Fraction")


def _count(name: str, count: int, least: int, most: int = MAX_SIZE) -> int:
    if not isinstance(count, int) or count < least:
        raise SymneuronError(f"{name} is {count!r}: it must be a whole number, at least {least}")
    if count > most:
        raise TooLarge(f"{name} is {count}: the limit is {most}")
    return count


def _paired(first: Iterable[Value], second: Iterable[Value], names: str) -> list[tuple[Expr, Expr]]:
    a, b = [*map(_value, first)], [*map(_value, second)]
    if len(a) != len(b):
        raise SymneuronError(f"there are {len(a)} and {len(b)} {names}: give as many of each")
    return list(zip(a, b, strict=True))


def _node(kind: type, *args: Basic) -> Any:
    """SymPy's constructors walk or compare the trees of their arguments, even with evaluate=False."""
    expression = Basic.__new__(kind, *args)
    if issubclass(kind, Add | Mul):
        expression.is_commutative = True
    elif kind in (sympy.Max, sympy.Min):
        expression._argset = frozenset(args)
    hash(expression)  # kept from now on, so that hashing never recurses
    return expression


def _is_large(terms: list[Expr]) -> bool:
    tree = list(terms)
    for expression in tree:
        if isinstance(expression, _Large) or len(tree) > _LARGEST_PRINTED:
            return True
        tree += expression.args
    return False


# Arithmetic and statements.


def reals(name: str, count: int) -> list[Symbol]:
    """Real variables, numbered from 1.

    >>> reals("x", 3)
    [x_1, x_2, x_3]
    """
    return [Symbol(f"{name}_{i + 1}", real=True) for i in range(_count("the number of variables", count, 0))]


def total(terms: Iterable[Value]) -> Expr:
    """The sum, with its terms left as they are."""
    kept = [term for term in map(_value, terms) if term is not sympy.S.Zero]
    if len(kept) < 2:
        return kept[0] if kept else sympy.S.Zero
    return _node(_LargeSum if _is_large(kept) else Add, *kept)


def product(*factors: Value) -> Expr:
    """The product, with its factors left as they are."""
    kept = [factor for factor in map(_value, factors) if factor is not sympy.S.One]
    if len(kept) < 2:
        return kept[0] if kept else sympy.S.One
    return _node(_LargeProduct if _is_large(kept) else Mul, *kept)


def difference(a: Value, b: Value) -> Expr:
    b = _value(b)
    return total([a, -b if b.is_Rational else product(-1, b)])


def weighted_sum(weights: Iterable[Value], terms: Iterable[Value]) -> Expr:
    return total(product(weight, term) for weight, term in _paired(weights, terms, "weights and terms"))


def absolute(value: Value) -> Expr:
    return _node(sympy.Abs, _value(value))


def _extreme(kind: type, values: Iterable[Value]) -> Expr:
    args = [*map(_value, values)]
    return _node(kind, *args) if _count("the number of values", len(args), 1) > 1 else args[0]


def maximum(values: Iterable[Value]) -> Expr:
    return _extreme(sympy.Max, values)


def minimum(values: Iterable[Value]) -> Expr:
    return _extreme(sympy.Min, values)


def derivative(f: Value, variable: Symbol) -> Expr:
    """∂f/∂variable, not worked out."""
    if not isinstance(variable, Symbol):
        raise SymneuronError(f"cannot differentiate by {variable!r}: give a SymPy symbol")
    return _node(sympy.Derivative, _value(f), sympy.Tuple(variable, 1))


def equal(left: Value, right: Value) -> Statement:
    return _node(sympy.Eq, _value(left), _value(right))


def at_most(left: Value, right: Value) -> Statement:
    return _node(sympy.Le, _value(left), _value(right))


def between(low: Value, x: Value, high: Value) -> list[Statement]:
    """The hypotheses low <= x <= high, for `given`."""
    return [at_most(low, x), at_most(x, high)]


def in_order(values: Iterable[Value]) -> Statement:
    """That no value exceeds the next, as one equation: the drops total 0.

    >>> in_order(reals("x", 3))
    Eq(relu(x_1 - x_2) + relu(x_2 - x_3), 0)
    """
    return equal(total(_node(relu, difference(a, b)) for a, b in pairwise(values)), 0)


# Functions of one variable.


def grid(count: int, low: Value = 0, high: Value = 1) -> list[Expr]:
    """Evenly spaced nodes, both ends included.

    >>> grid(5)
    [0, 1/4, 1/2, 3/4, 1]
    """
    step = (_value(high) - _value(low)) / (_count("the number of nodes", count, 2) - 1)
    return [_value(low) + k * step for k in range(count)]


def _increasing(nodes: Iterable[Value]) -> list[Expr]:
    points = [*map(_value, nodes)]
    _count("the number of nodes", len(points), 2)
    for a, b in pairwise(points):
        if (b - a).is_positive is False:
            raise SymneuronError(f"the node {b} comes after {a}: give the nodes in increasing order")
    return points


def hats(x: Value, nodes: Iterable[Value]) -> list[Expr]:
    """For each node, three ReLUs that make 1 there and 0 at the other nodes. The end hats are symmetric.

    >>> hats(Symbol("x"), [0, 1, 2])[1]
    relu(x) + relu(x - 2) - 2*relu(x - 1)
    """
    points = _increasing(nodes)
    points = [2 * points[0] - points[1], *points, 2 * points[-1] - points[-2]]
    ramps = [_node(relu, difference(x, point)) for point in points]
    slopes = [1 / (b - a) for a, b in pairwise(points)]
    return [weighted_sum([up, -up - down, down], ramps[k : k + 3]) for k, (up, down) in enumerate(pairwise(slopes))]


def hat_interpolant(x: Value, nodes: Iterable[Value], values: Iterable[Value]) -> Expr:
    """The sum of each value times the hat at its node: a network with one hidden layer."""
    return total(product(v, hat) for hat, v in _paired(hats(x, nodes), values, "nodes and values"))


def broken_line(x: Value, nodes: Iterable[Value], values: Iterable[Value]) -> Expr:
    """The line through the values at the nodes, by cases. The first and last pieces go on for ever.

    >>> broken_line(Symbol("x"), [0, 1, 2], [0, 3, 1])
    Piecewise((3*x, x <= 1), (5 - 2*x, True))
    """
    cells = list(pairwise(_paired(_increasing(nodes), values, "nodes and values")))
    pieces = []
    for k, ((a, p), (b, q)) in enumerate(cells, start=1):
        slope = (q - p) / (b - a)
        line = total([product(slope, x), p - slope * a])
        pieces.append(_node(ExprCondPair, line, at_most(x, b) if k < len(cells) else sympy.true))
    return _node(sympy.Piecewise, *pieces)


def _teeth(x: Value, depth: int) -> Iterator[Expr]:
    for _ in range(_count("the depth", depth, 1, 10_000)):
        x = weighted_sum([2, -4, 2], [_node(relu, difference(x, corner)) for corner in (0, Fraction(1, 2), 1)])
        yield x


def sawtooth(x: Value, depth: int) -> Expr:
    """The tent composed `depth` times, which zigzags between 0 and 1 on [0, 1] in 2**depth pieces.

    >>> sawtooth(Symbol("x"), 1)
    2*relu(x) + 2*relu(x - 1) - 4*relu(x - 1/2)
    >>> sawtooth(Symbol("x"), 40)
    <a sum of 3 terms, 365 nodes in all>
    """
    return list(_teeth(x, depth))[-1]


def approximate_square(x: Value, depth: int) -> Expr:
    """Yarotsky's network of `depth` tents, which is within 4**-(depth + 1) of x² on [0, 1]."""
    return total([x, *(product(Fraction(-1, 4**s), tooth) for s, tooth in enumerate(_teeth(x, depth), start=1))])


# Comparisons of many values.


def comparator(a: Value, b: Value) -> tuple[Expr, Expr]:
    """The lesser and the greater, from one ReLU.

    >>> comparator(*reals("x", 2))
    (x_1 - relu(x_1 - x_2), x_2 + relu(x_1 - x_2))
    """
    excess = _node(relu, difference(a, b))
    return difference(a, excess), total([b, excess])


def _tournament(values: Iterable[Value], winner: int) -> Expr:
    players = [*map(_value, values)]
    _count("the number of values", len(players), 1)
    while len(players) > 1:
        matches = len(players) // 2
        players[: 2 * matches] = [comparator(players[2 * k], players[2 * k + 1])[winner] for k in range(matches)]
    return players[0]


def max_tree(values: Iterable[Value]) -> Expr:
    """The maximum, by a balanced tree of comparators."""
    return _tournament(values, 1)


def min_tree(values: Iterable[Value]) -> Expr:
    """The minimum, by a balanced tree of comparators."""
    return _tournament(values, 0)


def _odd_even_merge_sort(n: int) -> Iterator[tuple[int, int]]:
    run = 1  # the length of the runs that are sorted so far
    while run < n:
        gap = run
        while gap:
            for start in range(gap % run, n - gap, 2 * gap):
                for i in range(start, min(start + gap, n - gap)):
                    if i // (2 * run) == (i + gap) // (2 * run):
                        yield i, i + gap
            gap //= 2
        run *= 2


def sorting_network(values: Iterable[Value], pairs: Iterable[tuple[int, int]] | None = None) -> list[Expr]:
    """The outputs of Batcher's odd-even merge sort, least first.

    Or those of your own network: each pair (i, j), counted from 0, puts the lesser of two wires on i.
    """
    wires = [*map(_value, values)]
    _count("the number of values", len(wires), 1, 4096)
    for i, j in _odd_even_merge_sort(len(wires)) if pairs is None else pairs:
        if i == j or i not in range(len(wires)) or j not in range(len(wires)):
            raise SymneuronError(f"cannot compare wires {i} and {j}: give two of 0 to {len(wires) - 1}")
        wires[i], wires[j] = comparator(wires[i], wires[j])
    return wires


# Dense networks.

# The derivative of each activation, from its input z and its output a.
_SLOPES: dict[type, Callable[[Expr, Expr], Expr]] = {
    sigmoid: lambda z, a: product(a, difference(1, a)),
    sympy.tanh: lambda z, a: difference(1, product(a, a)),
    relu: lambda z, a: _node(
        sympy.Piecewise,
        _node(ExprCondPair, sympy.S.Zero, at_most(z, 0)),
        _node(ExprCondPair, sympy.S.One, sympy.true),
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

    >>> dense_network(reals("x", 2), [1])[-1].outputs
    [sigmoid(b_{1,1} + w_{1,1,1}*x_1 + w_{1,1,2}*x_2)]
    """
    if activation not in _SLOPES:
        raise SymneuronError(f"{activation!r} is no activation here: give symneuron's sigmoid or relu, or SymPy's tanh")
    _count("the number of layers", len(widths), 1)
    values = [*map(_value, inputs)]
    sizes = [_count("the width of a layer", width, 1) for width in (len(values), *widths)]
    _count("the number of weights", sum(m * n for m, n in pairwise(sizes)), 1)
    layers = []
    for l, width in enumerate(widths, start=1):
        units = range(1, width + 1)
        weights = [[Symbol(f"w_{{{l},{i},{j + 1}}}", real=True) for j in range(len(values))] for i in units]
        biases = [Symbol(f"b_{{{l},{i}}}", real=True) for i in units]
        sums = [total([*map(product, row, values), bias]) for row, bias in zip(weights, biases, strict=True)]
        layers.append(Layer(values, weights, biases, sums, [_node(activation, z) for z in sums]))
        values = layers[-1].outputs
    return layers


def backpropagation(layers: Sequence[Layer], output_gradient: Iterable[Value]) -> dict[Symbol, Expr]:
    """The derivative of a loss by each weight and bias, from its derivatives by the network's outputs.

    >>> (layer,) = dense_network(reals("x", 1), [1], sympy.tanh)
    >>> list(backpropagation([layer], [1]))
    [b_{1,1}, w_{1,1,1}]
    """
    _count("the number of layers", len(layers), 1)
    upstream = [slope for _, slope in _paired(layers[-1].outputs, output_gradient, "outputs and derivatives")]
    gradient = {}
    for layer in reversed(layers):
        units = zip(upstream, layer.sums, layer.outputs, strict=True)
        deltas = [product(slope, _SLOPES[type(a)](z, a)) for slope, z, a in units]
        for delta, row, bias in zip(deltas, layer.weights, layer.biases, strict=True):
            gradient[bias] = delta
            gradient.update({weight: product(delta, a) for weight, a in zip(row, layer.inputs, strict=True)})
        upstream = [weighted_sum(column, deltas) for column in zip(*layer.weights, strict=True)]
    return gradient
