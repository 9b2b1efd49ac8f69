"""The atoms of normal forms: subterms that polynomial arithmetic treats as variables.

Nothing here depends on hypotheses. Each result equals its input, and is defined, wherever the input is defined.
"""

import math

from flint import fmpq, fmpq_mpoly_ctx

from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import UNIT, Exponent, Monomial, Poly
from symneuron.terms import Term, build, make, number, op
from symneuron.terms.clock import check_time

# FLINT cannot be interrupted, so it factors only what it is sure to finish at once.
_MOST_TERMS, _MOST_DEGREE, _MOST_ATOMS, _MOST_BITS = 120, 24, 16, 256


class Atoms:
    """Numbers atoms in order of appearance, which orders every normal form of one proof."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.numbers: dict[Term, int] = {}
        self.polys: dict[Term, Poly] = {}  # undoes `term`
        self.laws: dict[int, tuple[int, Poly]] = {}  # atom -> (k, p) with atom^k = p; k = 1 makes it a bracket
        self.enclosed = False  # whether Arb has been asked about any of them
        self.instantiating = False  # an instance must not call for further instances, in any context
        self._factored: dict[Term, tuple[fmpq, Monomial]] = {}

    def number(self, t: Term) -> int:
        if t not in self.numbers:
            self.numbers[t] = len(self.terms)
            self.terms.append(t)
        return self.numbers[t]

    def atom(self, t: Term) -> Poly:
        return {((self.number(t), 1),): UNIT}

    def bracket(self, p: Poly) -> int:
        """An atom that stands for p, so that p can have a negative or fractional exponent."""
        atom = self.number(self.term(p))
        if p != {((atom, 1),): UNIT}:
            self.laws[atom] = (1, p)
        return atom

    def inside(self, atom: int) -> Poly:
        """What a bracket stands for; any other atom itself."""
        k, p = self.laws.get(atom, (0, {}))
        return p if k == 1 else {((atom, 1),): UNIT}

    def argument(self, atom: int, position: int = 0) -> Poly:
        return self.polys[self.terms[atom].args[position]]

    def term(self, p: Poly) -> Term:
        ordered = sorted(p.items(), key=lambda item: (item[1] < 0, not item[0], item[0])) if len(p) > 1 else p.items()
        t = build.add([self._monomial(m, c) for m, c in ordered])
        self.polys.setdefault(t, p)
        return t

    def _monomial(self, m: Monomial, c: fmpq) -> Term:
        check_time()
        above = [number(abs(c))]
        below: list[Term] = []
        for atom, e in m:
            t = self.terms[atom]
            if e != 1 and t.op == op.EXP:
                above.append(make(op.EXP, (self.term(poly.scale(self.argument(atom), e)),)))
            else:
                (above if e > 0 else below).append(t if e in (1, -1) else t ** number(e if e > 0 else -e))
        t = build.mul(above) / build.mul(below) if below else build.mul(above)
        return -t if c < 0 else t

    def flat(self, p: Poly) -> Poly:
        """p with its brackets multiplied out and the other laws applied."""
        laws = self.laws
        while laws:
            kept: Poly = {}
            opened = []
            for m, c in p.items():
                for atom, e in m:
                    if atom in laws and (e >= laws[atom][0] or (e < 0 and self.terms[atom].op == op.NUMBER)):
                        check_time()
                        opened.append(self._apply_law(m, c, atom, e))
                        break
                else:
                    kept[m] = c
            if not opened:
                break
            p = poly.total([kept, *opened])
            if len(p) > poly.MOST_PRODUCTS:
                raise poly.Overgrown
        return p

    def _apply_law(self, m: Monomial, c: fmpq, atom: int, e: Exponent) -> Poly:
        k, value = self.laws[atom]
        count = int((fmpq(e) / k).floor())
        return poly.times({poly.merge(m, ((atom, -k * count),)): c}, poly.expand_power(value, count))

    def cleared(self, p: Poly) -> tuple[Monomial, Poly]:
        """(m, q) with p = m q, where q is flat and has no denominator or common factor. If p is 0, q is empty."""
        outside: Monomial = ()
        while p:
            m = poly.common(p)
            outside = poly.merge(outside, m)
            inner = poly.times({poly.raised(m, -1): UNIT}, p) if m else p
            p = self.flat(inner)
            if p is inner:
                break
        return outside, p

    def is_zero(self, p: Poly) -> bool:
        return not self.cleared(p)[1]

    def factors(self, p: Poly) -> tuple[fmpq, Monomial]:
        """p as one term, in which each irreducible factor is a bracket."""
        outside, p = self.cleared(p)
        if len(p) < 2:
            return p.get((), fmpq(0)), outside
        c, p = poly.content(p)
        key = self.term(p)
        if key not in self._factored:
            self._factored[key] = self._irreducibles(p)
        d, m = self._factored[key]
        return c * d, poly.merge(outside, m)

    def factored(self, p: Poly) -> Poly:
        c, m = self.factors(p)
        return {m: c} if c else {}

    def _irreducibles(self, p: Poly) -> tuple[fmpq, Monomial]:
        atoms = poly.atoms_of(p)
        steps = {
            atom: self._step(atom, [fmpq(e) for m in p for a, e in m if a == atom]) for atom in atoms[:_MOST_ATOMS]
        }
        large = len(p) > _MOST_TERMS or len(atoms) > _MOST_ATOMS or max(map(poly.bits, p.values())) > _MOST_BITS
        degree = math.inf if large else max(sum(int(e / steps[atom]) for atom, e in m) for m in p)
        if degree == 1 or degree > _MOST_DEGREE:
            return UNIT, ((self.bracket(p), 1),)
        ring = fmpq_mpoly_ctx.get(("x", len(atoms)))
        dense = ring.from_dict({tuple(int(dict(m).get(a, 0) / steps[a]) for a in atoms): c for m, c in p.items()})
        c, found = dense.factor()
        result: Monomial = ()
        for factor, times in found:
            d, q = poly.content(
                {
                    tuple(
                        (a, poly.whole(steps[a] * e)) for a, e in zip(atoms, exponents, strict=True) if e
                    ): coefficient
                    for exponents, coefficient in factor.to_dict().items()
                }
            )
            c *= d**times
            result = poly.merge(result, ((self.bracket(q), int(times)),))
        return c, result

    def _step(self, atom: int, exponents: list[fmpq]) -> fmpq:
        """The power of the atom that serves as FLINT's variable. It keeps 1 + e^{3x} in one piece."""
        step = fmpq(0 if self.terms[atom].op == op.EXP else 1)
        for e in exponents:
            step = step.gcd(e)
        return step
