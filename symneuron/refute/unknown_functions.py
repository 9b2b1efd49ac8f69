"""What a point gives to an unknown function: a short polynomial plus a multiple of an exponential.

The coefficients are cells like the entries of a family, so they are drawn, solved for and shrunk in the same way.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import perm

from flint import fmpq

from symneuron.refute.arithmetic import ZERO, Value, add, multiply, product, total
from symneuron.refute.elementary import exp, power

EXPONENTIAL = -1  # in place of every exponent: e to the sum of the arguments


@cache
def basis(arity: int) -> list[tuple[int, ...]]:
    """The exponents of each monomial, lowest degree first, and last the exponential."""
    degrees = range(4 if arity <= 2 else 3 if arity <= 6 else 2)
    monomials = [m for degree in degrees for m in combinations_with_replacement(range(arity), degree)]
    return [tuple(m.count(k) for k in range(arity)) for m in monomials] + [(EXPONENTIAL,) * arity] * (arity > 0)


def apply(coefficients: Sequence[Value], orders: Sequence[int], arguments: Sequence[Value]) -> Value:
    """The value of the function, differentiated `orders` times in each argument."""
    result: Value = ZERO
    for coefficient, exponents in zip(coefficients, basis(len(arguments)), strict=True):
        if not coefficient:
            continue
        if EXPONENTIAL in exponents:
            result = add(result, multiply(coefficient, exp(total(*arguments))))
        elif all(n >= k for n, k in zip(exponents, orders, strict=True)):
            parts = zip(arguments, exponents, orders, strict=True)
            factors = [multiply(fmpq(perm(n, k)), power(x, fmpq(n - k))) for x, n, k in parts]
            result = add(result, product(coefficient, *factors))
    return result


def describe(coefficients: Mapping[tuple[int, ...], fmpq]) -> str:
    """The function as text.

    >>> describe({(0,): fmpq(-1), (2,): fmpq(3)})
    't ↦ 3 t^2 - 1'
    """
    arity = len(next(iter(coefficients)))
    names = list("tuv"[:arity]) if arity <= 3 else [f"t_{k + 1}" for k in range(arity)]
    terms = []
    for exponents in reversed(basis(arity)):
        if coefficient := coefficients.get(exponents):
            factors = [name if n == 1 else f"{name}^{n}" for name, n in zip(names, exponents, strict=True) if n]
            monomial = f"exp({' + '.join(names)})" if EXPONENTIAL in exponents else " ".join(factors)
            size = "" if monomial and abs(coefficient) == 1 else str(abs(coefficient))
            terms.append(("- " if coefficient < 0 else "+ ") + f"{size} {monomial}".strip())
    text = " ".join(terms).removeprefix("+ ") or "0"
    return f"{names[0] if arity == 1 else '(' + ', '.join(names) + ')'} ↦ {'-' + text[2:] if text[0] == '-' else text}"
