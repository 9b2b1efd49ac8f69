"""Normal forms of sines and cosines, by the addition formulas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from symneuron.kernel import polynomial as poly
from symneuron.kernel import powers
from symneuron.kernel.polynomial import ONE, UNIT, Monomial, Poly
from symneuron.terms import op
from symneuron.terms.build import PI, node

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_LARGEST_MULTIPLE = 24


def rotation(context: Context, angle: Poly) -> tuple[Poly, Poly]:
    """(cos, sin) of the angle."""
    cos: Poly = ONE
    sin: Poly = {}
    for m, c in context.atoms.flat(angle).items():
        (a, b), count = _step(context, m, abs(c))
        b = b if c > 0 else poly.scale(b, -1)
        for _ in range(count):
            cos, sin = (
                context.atoms.flat(poly.minus(poly.times(cos, a), poly.times(sin, b))),
                context.atoms.flat(poly.total((poly.times(sin, a), poly.times(cos, b)))),
            )
    return cos, sin


def _step(context: Context, m: Monomial, c: fmpq) -> tuple[tuple[Poly, Poly], int]:
    """A rotation, and how often it goes into the angle c m."""
    atoms = context.atoms
    turns = {poly.merge(m, ((atoms.number(PI), -1),)): c}
    if context.is_integer(turns):
        return (powers.parity(context, turns), {}), 1
    if () in turns and (12 * c).denominator == 1:
        six, two = (poly.scale(powers.power(context, poly.constant(n), fmpq(1, 2)), fmpq(1, 4)) for n in (6, 2))
        return (poly.total((six, two)), poly.minus(six, two)), int(12 * c) % 24
    count = int(c.numerator) if m and c.numerator <= _LARGEST_MULTIPLE else 1
    angle = atoms.term({m: c / count})
    cos, sin = atoms.number(node(op.COS, angle)), atoms.number(node(op.SIN, angle))
    atoms.laws[cos] = (2, {(): UNIT, ((sin, 2),): -UNIT})
    return ({((cos, 1),): UNIT}, {((sin, 1),): UNIT}), count
