"""How a family is entered, and the expressions that several use."""

import functools
import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Symbol
from sympy.core.cache import clear_cache

from symneuron import constructions as c
from symneuron.constructions import equal, product, total


class Problem(NamedTuple):
    claim: Any
    given: Sequence[Any] = ()
    truth: bool = True


class Family(NamedTuple):
    build: Callable[[int], Problem]
    sizes: tuple[int, ...]
    group: str
    linear: bool  # whether the claim grows in proportion to the size


FAMILIES: dict[str, Family] = {}
SLIP = sympy.Rational(1, 1000)
x, y = Symbol("x", real=True), Symbol("y", real=True)
UNIT_INTERVAL = c.between(0, x, 1)


def family(group: str, *sizes: int, linear: bool = False, twin: bool = False) -> Callable[[Any], Any]:
    """Enter a generator in FAMILIES. With `twin`, it also takes a `slip`, which makes the claim false."""

    def register(generator: Callable[..., Problem]) -> Callable[..., Problem]:
        def build(size: int, **slip: Expr) -> Problem:
            clear_cache()  # meeting an equal graph from an earlier build there would compare the two as trees
            return generator(size, **slip)._replace(truth=not slip)

        FAMILIES[generator.__name__] = Family(build, sizes, group, linear)
        if twin:
            FAMILIES[f"{generator.__name__}_false"] = Family(functools.partial(build, slip=SLIP), sizes, group, linear)
        return generator

    return register


def apply(function: type, *args: Any) -> Expr:
    """function(*args), without the constructor's walk over the tree."""
    return sympy.Basic.__new__(function, *map(sympy.S, args))


def power(base: Expr, exponent: int | Fraction) -> Expr:
    result = apply(sympy.Pow, base, exponent)
    result.is_commutative = True
    return result


def slipped(values: Sequence[Any], slip: Any) -> list[Any]:
    k = 2 * len(values) // 3
    return [*values[:k], total([values[k], slip]), *values[k + 1 :]]


def fractions(count: int, seed: int) -> list[Fraction]:
    rng = random.Random(seed)
    return [Fraction(rng.randint(-99, 99), rng.randint(1, 12)) for _ in range(count)]


def softmax(logits: Sequence[Expr]) -> list[Expr]:
    weights = [apply(sympy.exp, z) for z in logits]
    normaliser = power(total(weights), -1)
    return [product(w, normaliser) for w in weights]


def mean(values: Sequence[Expr]) -> Expr:
    return product(Fraction(1, len(values)), total(values))


def interpolation(nodes: Sequence[Any], slip: Any) -> Problem:
    values = fractions(len(nodes), len(nodes))
    network = c.hat_interpolant(x, nodes, slipped(values, slip))
    return Problem(equal(network, c.broken_line(x, nodes, values)), c.between(nodes[0], x, nodes[-1]))
