"""ReLU networks of one variable: hats, broken lines and sawtooths."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

import sympy
from sympy import Expr
from sympy.functions.elementary.piecewise import ExprCondPair

from symneuron.constructions.arithmetic import at_most, difference, product, total, weighted_sum
from symneuron.constructions.graphs import Value, exact, paired, require_count, unevaluated
from symneuron.errors import SymneuronError
from symneuron.notation.activations import relu


def grid(count: int, low: Value = 0, high: Value = 1) -> list[Expr]:
    """Evenly spaced nodes, both ends included.

    >>> grid(5)
    [0, 1/4, 1/2, 3/4, 1]
    """
    step = (exact(high) - exact(low)) / (require_count("the number of nodes", count, 2) - 1)
    return [exact(low) + k * step for k in range(count)]


def _increasing(nodes: Iterable[Value]) -> list[Expr]:
    points = [*map(exact, nodes)]
    require_count("the number of nodes", len(points), 2)
    for a, b in pairwise(points):
        if (b - a).is_positive is False:
            raise SymneuronError(f"the node {b} comes after {a}: give the nodes in increasing order")
    return points


def hats(x: Value, nodes: Iterable[Value]) -> list[Expr]:
    """For each node, three ReLUs that make 1 there and 0 at the other nodes. The end hats are symmetric.

    >>> from sympy.abc import x
    >>> hats(x, [0, 1, 2])[1]
    relu(x) + relu(x - 2) - 2*relu(x - 1)
    """
    points = _increasing(nodes)
    points = [2 * points[0] - points[1], *points, 2 * points[-1] - points[-2]]
    ramps = [unevaluated(relu, difference(x, point)) for point in points]
    slopes = [1 / (b - a) for a, b in pairwise(points)]
    return [weighted_sum([up, -up - down, down], ramps[k : k + 3]) for k, (up, down) in enumerate(pairwise(slopes))]


def hat_interpolant(x: Value, nodes: Iterable[Value], values: Iterable[Value]) -> Expr:
    """The sum of each value times the hat at its node: a network with one hidden layer."""
    return total(product(v, hat) for hat, v in paired(hats(x, nodes), values, "nodes and values"))


def broken_line(x: Value, nodes: Iterable[Value], values: Iterable[Value]) -> Expr:
    """The line through the values at the nodes, by cases. The first and last pieces go on for ever.

    >>> from sympy.abc import x
    >>> broken_line(x, [0, 1, 2], [0, 3, 1])
    Piecewise((3*x, x <= 1), (5 - 2*x, True))
    """
    cells = list(pairwise(paired(_increasing(nodes), values, "nodes and values")))
    pieces = []
    for k, ((a, p), (b, q)) in enumerate(cells, start=1):
        slope = (q - p) / (b - a)
        line = total([product(slope, x), p - slope * a])
        pieces.append(unevaluated(ExprCondPair, line, at_most(x, b) if k < len(cells) else sympy.true))
    return unevaluated(sympy.Piecewise, *pieces)


def _teeth(x: Value, depth: int) -> Iterator[Expr]:
    for _ in range(require_count("the depth", depth, 1, 10_000)):
        x = weighted_sum([2, -4, 2], [unevaluated(relu, difference(x, corner)) for corner in (0, Fraction(1, 2), 1)])
        yield x


def sawtooth(x: Value, depth: int) -> Expr:
    """The tent composed `depth` times, which zigzags between 0 and 1 on [0, 1] in 2**depth pieces.

    >>> from sympy.abc import x
    >>> sawtooth(x, 1)
    2*relu(x) + 2*relu(x - 1) - 4*relu(x - 1/2)
    >>> sawtooth(x, 40)
    <a sum of 3 terms, 365 nodes in all>
    """
    return list(_teeth(x, depth))[-1]


def approximate_square(x: Value, depth: int) -> Expr:
    """Yarotsky's network of `depth` tents, which is within 4**-(depth + 1) of x² on [0, 1]."""
    return total([x, *(product(Fraction(-1, 4**s), tooth) for s, tooth in enumerate(_teeth(x, depth), start=1))])
