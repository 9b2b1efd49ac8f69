"""Roots of a linear function of the variable, as whole powers of another variable."""

import math
from collections.abc import Sequence

from flint import fmpq

from symneuron.kernel.weights import VARYING, Undecided, Weights
from symneuron.terms import Term, number, op
from symneuron.terms.walk import postorder, replaced

_HIGHEST_ORDER = 6


class Radical:
    """If a x + b = t^q with t ≥ 0, then (a x + b)^(p/q) is t^p. The symbol x then stands for t."""

    def __init__(self, variable: Term, powers: dict[Term, fmpq]) -> None:
        self.base, *others = dict.fromkeys(t.args[0] for t in powers)
        self._a, inside, self._b = Weights().affine(self.base)
        self._order = math.lcm(*[int(exponent.q) for exponent in powers.values()])
        if others or inside is not variable or not self._a or self._order > _HIGHEST_ORDER:
            raise Undecided
        self._images = {t: variable ** number(exponent * self._order) for t, exponent in powers.items()}
        self._images[variable] = (variable**self._order - number(self._b)) / number(self._a)

    def moved(self, statements: Sequence[Term]) -> list[Term]:
        return [replaced(statement, self._images) for statement in statements]

    def origin_of(self, t: fmpq) -> fmpq:
        return fmpq((t**self._order - self._b) / self._a)


def fractional_powers(claim: Term) -> dict[Term, fmpq]:
    """With their exponents."""
    powers = [t for t in postorder(claim, having=op.POW) if t.op == op.POW and not t.args[1].mask & VARYING]
    exponents = {t: fmpq(Weights().constant(t.args[1])) for t in powers if t.mask & VARYING}
    return {t: exponent for t, exponent in exponents.items() if exponent.q != 1}
