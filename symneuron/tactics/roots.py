"""Where an expression vanishes, as far as that can be written down."""

from symneuron.kernel import polynomial as poly
from symneuron.kernel import powers, signs
from symneuron.kernel.context import Context
from symneuron.kernel.polynomial import UNIT, Monomial, Poly
from symneuron.kernel.sums import separate
from symneuron.terms import Term, op
from symneuron.terms.build import HALF
from symneuron.terms.walk import depends_on


def collected(context: Context, p: Poly, x: Term) -> dict[Monomial, Poly]:
    """p as a combination of monomials that depend on x, with coefficients that do not."""
    result: dict[Monomial, Poly] = {}
    for m, c in p.items():
        fixed, moving = separate(context, m, x)
        result.setdefault(moving, {})[fixed] = c
    return result


def roots(context: Context, p: Poly, x: Term, depth: int = 3) -> list[Term]:
    """Values of x at which a factor of p is 0. They are guesses: some may be undefined, and some are missed."""
    atoms = context.atoms
    found: list[Term] = []
    for atom, e in atoms.factors(p)[1] if depth else ():
        if e > 0 and depends_on(atoms.terms[atom], x):
            found += _of_factor(context, atoms.inside(atom), x, depth)
    return list(dict.fromkeys(context.term(context.normal(root)) for root in found))


def _of_factor(context: Context, p: Poly, x: Term, depth: int) -> list[Term]:
    atoms = context.atoms
    by_shape = collected(context, p, x)
    linear, square = (((atoms.number(x), k),) for k in (1, 2))
    if all(shape in ((), linear, square) for shape in by_shape):
        c, b, a = (context.term(by_shape.get(shape, {})) for shape in ((), linear, square))
        return [(-b + k * (b**2 - 4 * a * c) ** HALF) / (2 * a) for k in (-1, 1)] if square in by_shape else [-c / b]
    shapes = [shape for shape, c in by_shape.items() if c]
    if all(len(shape) == 1 and shape[0][1] == 1 and atoms.terms[shape[0][0]].op == op.LOG for shape in shapes if shape):
        unit = powers.power(context, by_shape[max(shapes)], -1)
        return roots(context, poly.plus(powers.exp(context, poly.times(p, unit)), -1), x, depth - 1)
    if len(shapes) == 2:
        first, second = (poly.times({shape: UNIT}, by_shape[shape]) for shape in shapes)
        ratio = poly.scale(poly.times(first, powers.power(context, second, -1)), -1)
        if context.sign(ratio) & signs.POSITIVE and any(
            atoms.terms[atom].op == op.EXP for s in shapes for atom, _ in s
        ):
            return roots(context, powers.log(context, ratio), x, depth - 1)
    return []
