"""Antiderivatives and antidifferences, by undetermined coefficients over terms that resemble the integrand."""

import itertools
from collections.abc import Callable, Iterator

from flint import fmpq

from symneuron.kernel import Refused, powers, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.context import Context
from symneuron.kernel.derivative import slope
from symneuron.kernel.polynomial import UNIT, Exponent, Monomial, Poly
from symneuron.kernel.step import Undetermined
from symneuron.tactics import cases
from symneuron.tactics.roots import collected, roots
from symneuron.tactics.span import Span, Vector
from symneuron.terms import Term, op
from symneuron.terms.build import HALF, ZERO, is_infinite, node
from symneuron.terms.walk import depends_on, postorder, substitute

_MOST_GUESSES = 90


class Adviser:
    def breakpoints(self, context: Context, f: Term, x: Term, low: Term, high: Term) -> list[Term]:
        def before(a: Term, b: Term) -> bool:
            if not is_infinite(a) and not is_infinite(b) and context.holds(test := node(op.LT, a, b)) is None:
                raise Undetermined(test)
            return not context.at_most(b, a)

        found: list[Term] = []
        for kink in postorder(f, having=op.KINKS | op.COMPARISONS):
            if kink.op & (op.KINKS | op.COMPARISONS):
                for a, b in itertools.combinations((*kink.args, ZERO)[: max(2, len(kink.args))], 2):
                    found += _piecewise_roots(context.over(x), a - b, x, 4)
        inside = [c for c in dict.fromkeys(found) if context.is_total(c) and before(low, c) and before(c, high)]
        return sorted(inside, key=lambda c: sum(before(other, c) for other in inside))

    def antiderivative(self, context: Context, f: Term, x: Term) -> Term:
        for case in cases.splits(context, context.term(context.normal(f))):
            if not depends_on(case, x):
                raise Undetermined(case)
        found = _invert(context, f, x, lambda g: slope(g, x), _special)
        if found is None:
            raise Refused("no antiderivative was found")
        return found

    def antidifference(self, context: Context, f: Term, k: Term) -> Term | None:
        return _invert(context, f, k, lambda g: substitute(g, {k: k + 1}) - g, _shifts)


def _piecewise_roots(context: Context, u: Term, x: Term, depth: int) -> list[Term]:
    t = context.term(context.normal(u))
    for case in cases.splits(context, t)[: bool(depth)]:
        branches = (context.given(side) for side in (case, node(op.NOT, case)))
        return [root for branch in branches for root in _piecewise_roots(branch, u, x, depth - 1)]
    return roots(context, context.normal(u), x)


def _invert(
    context: Context,
    f: Term,
    x: Term,
    operator: Callable[[Term], Term],
    extras: Callable[[Context, Monomial, Term], Iterator[Term]],
) -> Term | None:
    atoms = context.atoms
    target = atoms.flat(context.normal(f))
    shapes = list(collected(context, target, x))
    similar = [
        atoms.term({m: UNIT}) for shape in shapes for m in itertools.islice(_similar(context, shape, x), _MOST_GUESSES)
    ]
    guesses = list(dict.fromkeys([x, *(g for shape in shapes for g in extras(context, shape, x)), *similar]))
    guesses = [g for g in guesses[: 2 * _MOST_GUESSES] if depends_on(g, x) and context.is_total(g)]
    images = [context.normal(operator(g)) for g in guesses]
    every = {m: UNIT for p in (target, *images) for m in p}
    denominator = {tuple((atom, -e) for atom, e in poly.common(every) if e < 0 and atom in atoms.laws): UNIT}

    def vector(p: Poly) -> Vector:
        result = collected(context, atoms.flat(poly.times(p, denominator)), x)
        return {m: c for m, c in result.items() if not atoms.is_zero(c)}

    span = Span(context)
    for image in images:
        span.add(vector(image))
    weights = span.solve(vector(target))
    if weights is None:
        return None
    return context.term(poly.total(poly.times(c, context.normal(guesses[k])) for k, c in weights.items()))


def _similar(context: Context, m: Monomial, x: Term) -> Iterator[Monomial]:
    """Monomials whose derivatives or differences may contain m."""
    atoms = context.atoms
    exponents: dict[int, Exponent] = {atoms.number(x): 0, **dict(m)}
    waves = [atoms.terms[atom] for atom in exponents if atoms.terms[atom].op & (op.SIN | op.COS)]
    degree = sum(abs(int(e)) for atom, e in m if atoms.terms[atom] in waves)
    choices: dict[int, list[Exponent]] = {}
    for atom, e in exponents.items():
        t = atoms.terms[atom]
        if t in waves:
            choices[atoms.number(node(op.SIN, *t.args))] = list(range(degree + 2))
            choices[atoms.number(node(op.COS, *t.args))] = [0, 1]
        elif t.op & (op.EXP | op.POW | op.FACTORIAL):
            choices[atom] = [e, 0] if any(a in atoms.laws for a, _ in m) else [e]
        else:
            steps = range(-1, max(1, int(e) + 1)) if e >= 0 else range(min(int(e), -1), 1)
            choices[atom] = [poly.whole(e - k) for k in steps]
    for choice in itertools.product(*choices.values()):
        yield tuple(sorted((atom, e) for atom, e in zip(choices, choice, strict=True) if e))


def _special(context: Context, m: Monomial, x: Term) -> Iterator[Term]:
    """The logarithms, arctangents and error functions that integrating m may bring in."""
    atoms = context.atoms
    exponent = powers.log(context, {tuple(f for f in m if atoms.terms[f[0]].op == op.EXP): UNIT})
    if square := _completed_square(context, exponent, x):
        a, centre, _ = square
        if context.sign_of(a) & signs.NONZERO == signs.NONZERO:
            raise Undetermined(node(op.LT, a, ZERO))
        yield node(op.ERF, (-a) ** HALF * (x - centre))
    divisors = [atoms.inside(atom) for atom, e in m if e < 0 and atoms.terms[atom].op != op.EXP]
    for atom, _ in m:
        t = atoms.terms[atom]
        if t.op & (op.LOG | op.ATAN):
            divisors.append(context.normal(t.args[0] if t.op == op.LOG else 1 + t.args[0] ** 2))
        elif t.op == op.ERF:
            yield node(op.EXP, -(t.args[0] ** 2))
    for p in divisors:
        yield node(op.LOG, -context.term(p) if context.sign(p) == signs.NEGATIVE else context.term(p))
        if square := _completed_square(context, p, x):
            a, centre, height = square
            yield node(op.ATAN, (x - centre) * (a / height) ** HALF)
    if divisors:
        yield x**2


def _completed_square(context: Context, p: Poly, x: Term) -> tuple[Term, Term, Term] | None:
    """(a, centre, height) with p = a (x - centre)² + height."""
    t = context.term(p)
    a = context.term(poly.scale(context.normal(slope(slope(t, x), x)), fmpq(1, 2))) if not t.mask & op.KINKS else ZERO
    if a is ZERO or depends_on(a, x):
        return None
    centre = context.term(context.normal(-substitute(slope(t, x), {x: ZERO}) / (2 * a)))
    return a, centre, context.term(context.normal(substitute(t, {x: centre})))


def _shifts(context: Context, m: Monomial, k: Term) -> Iterator[Term]:
    for atom, e in m:
        if e < 0 and context.atoms.terms[atom].op & (op.ADD | op.SYMBOL):
            yield from (1 / substitute(context.atoms.terms[atom], {k: k + step}) for step in range(3))
