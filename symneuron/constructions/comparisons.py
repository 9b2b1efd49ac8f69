"""Maxima and sorting, by networks of comparators."""

from collections.abc import Iterable, Iterator

from sympy import Expr

from symneuron.constructions.arithmetic import difference, total
from symneuron.constructions.graphs import Value, exact, require_count, unevaluated
from symneuron.errors import SymneuronError
from symneuron.notation.activations import relu


def comparator(a: Value, b: Value) -> tuple[Expr, Expr]:
    """The lesser and the greater, from one ReLU.

    >>> from symneuron.constructions import reals
    >>> comparator(*reals("x", 2))
    (x_1 - relu(x_1 - x_2), x_2 + relu(x_1 - x_2))
    """
    excess = unevaluated(relu, difference(a, b))
    return difference(a, excess), total([b, excess])


def _tournament(values: Iterable[Value], winner: int) -> Expr:
    players = [*map(exact, values)]
    require_count("the number of values", len(players), 1)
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
    wires = [*map(exact, values)]
    require_count("the number of values", len(wires), 1, 4096)
    for i, j in _odd_even_merge_sort(len(wires)) if pairs is None else pairs:
        if i == j or i not in range(len(wires)) or j not in range(len(wires)):
            raise SymneuronError(f"cannot compare wires {i} and {j}: give two of 0 to {len(wires) - 1}")
        wires[i], wires[j] = comparator(wires[i], wires[j])
    return wires
