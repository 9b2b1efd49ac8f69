"""Sums, products and statements that leave their parts unevaluated."""

from collections.abc import Iterable
from itertools import pairwise

import sympy
from sympy import Add, Expr, Mul, Symbol

from symneuron.constructions.graphs import (
    LargeProduct,
    LargeSum,
    Statement,
    Value,
    exact,
    is_large,
    paired,
    require_count,
    unevaluated,
)
from symneuron.errors import SymneuronError
from symneuron.notation.activations import relu


def reals(name: str, count: int) -> list[Symbol]:
    """Real variables, numbered from 1.

    >>> reals("x", 3)
    [x_1, x_2, x_3]
    """
    return [Symbol(f"{name}_{i + 1}", real=True) for i in range(require_count("the number of variables", count, 0))]


def total(terms: Iterable[Value]) -> Expr:
    """The sum, with its terms left as they are."""
    kept = [term for term in map(exact, terms) if term is not sympy.S.Zero]
    if len(kept) < 2:
        return kept[0] if kept else sympy.S.Zero
    return unevaluated(LargeSum if is_large(kept) else Add, *kept)


def product(*factors: Value) -> Expr:
    """The product, with its factors left as they are."""
    kept = [factor for factor in map(exact, factors) if factor is not sympy.S.One]
    if len(kept) < 2:
        return kept[0] if kept else sympy.S.One
    return unevaluated(LargeProduct if is_large(kept) else Mul, *kept)


def difference(a: Value, b: Value) -> Expr:
    b = exact(b)
    return total([a, -b if b.is_Rational else product(-1, b)])


def weighted_sum(weights: Iterable[Value], terms: Iterable[Value]) -> Expr:
    return total(product(weight, term) for weight, term in paired(weights, terms, "weights and terms"))


def absolute(value: Value) -> Expr:
    return unevaluated(sympy.Abs, exact(value))


def _extreme(kind: type, values: Iterable[Value]) -> Expr:
    args = [*map(exact, values)]
    return unevaluated(kind, *args) if require_count("the number of values", len(args), 1) > 1 else args[0]


def maximum(values: Iterable[Value]) -> Expr:
    return _extreme(sympy.Max, values)


def minimum(values: Iterable[Value]) -> Expr:
    return _extreme(sympy.Min, values)


def derivative(f: Value, variable: Symbol) -> Expr:
    """∂f/∂variable, not worked out."""
    if not isinstance(variable, Symbol):
        raise SymneuronError(f"cannot differentiate by {variable!r}: give a SymPy symbol")
    return unevaluated(sympy.Derivative, exact(f), sympy.Tuple(variable, 1))


def equal(left: Value, right: Value) -> Statement:
    return unevaluated(sympy.Eq, exact(left), exact(right))


def at_most(left: Value, right: Value) -> Statement:
    return unevaluated(sympy.Le, exact(left), exact(right))


def between(low: Value, x: Value, high: Value) -> list[Statement]:
    """The hypotheses low <= x <= high, for `given`."""
    return [at_most(low, x), at_most(x, high)]


def in_order(values: Iterable[Value]) -> Statement:
    """That no value exceeds the next, as one equation: the drops total 0.

    >>> in_order(reals("x", 3))
    Eq(relu(x_1 - x_2) + relu(x_2 - x_3), 0)
    """
    return equal(total(unevaluated(relu, difference(a, b)) for a, b in pairwise(values)), 0)
