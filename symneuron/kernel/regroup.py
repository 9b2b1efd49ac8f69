"""Equality up to regrouping: a normal form that keeps brackets closed, so its size is that of the term's graph."""

from flint import fmpq

from symneuron.kernel import polynomial as poly
from symneuron.kernel.polynomial import UNIT, Monomial, Poly
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_ARITHMETIC = op.ADD | op.NEG | op.MUL | op.DIV | op.POW
_FUNCTIONS = op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.KINKS | op.APPLY
_SMALL = 4


def same(a: Term, b: Term) -> bool:
    """Whether the two terms are equal wherever both are defined, by the laws of a field applied locally."""
    forms = _Forms()
    for count, t in enumerate(postorder(a, b, closed=op.ALL & ~(_ARITHMETIC | _FUNCTIONS))):
        if not count & 255:
            check_time()
        forms.of[t] = forms.node(t)
    return not forms.opened(poly.minus(forms.of[a], forms.of[b]))


class _Forms:
    def __init__(self) -> None:
        self.of: dict[Term, Poly] = {}
        self._atoms: dict[object, int] = {}
        self._brackets: dict[int, Poly] = {}
        self._divisors: dict[int, set[int]] = {}  # of a bracket: the atoms by which its terms divide
        self._as_factor: dict[Term, tuple[fmpq, Monomial]] = {}

    def _atom(self, key: object) -> int:
        return self._atoms.setdefault(key, len(self._atoms))

    def node(self, t: Term) -> Poly:
        of, args = self.of, t.args
        if t.op == op.ADD:
            return poly.total([of[arg] for arg in args])
        if t.op == op.NUMBER:
            return poly.constant(t.value)
        if t.op == op.NEG:
            return poly.scale(of[args[0]], -1)
        if t.op == op.MUL:
            return self._product([(arg, 1) for arg in args])
        if t.op == op.DIV and of[args[1]]:
            return self._product([(args[0], 1), (args[1], -1)])
        if t.op == op.POW and of[args[0]] and (e := poly.as_constant(of[args[1]])) and e.denominator == 1:
            return self._product([(args[0], int(e))])
        key = (t.op, t.data, *[_key(of[arg]) for arg in args]) if t.op & (_FUNCTIONS | _ARITHMETIC) else t
        return {((self._atom(key), 1),): UNIT}

    def _product(self, powers: list[tuple[Term, int]]) -> Poly:
        moving = [t for t, _ in powers if len(self.of[t]) > 1 or () not in self.of[t]]
        if len(moving) == 1 and (moving[0], 1) in powers:  # a number times a sum stays a sum
            factor = UNIT
            for t, e in powers:
                factor *= 1 if t is moving[0] else poly.rational_power(self.of[t][()], e)
            return poly.scale(self.of[moving[0]], factor)
        c = UNIT
        m: Monomial = ()
        for t, e in powers:
            if t not in self._as_factor:
                self._as_factor[t] = self._factor(self.of[t])
            d, n = self._as_factor[t]
            if not d:
                return {}
            c, m = c * poly.rational_power(d, e), poly.merge(m, n if e == 1 else poly.raised(n, e))
        return self._cancelled(m, c) if self._divisors else {m: c}

    def _cancelled(self, m: Monomial, c: fmpq) -> Poly:
        """Multiply into a bracket the factors that its terms divide by, as in (y/p - (1-y)/(1-p)) p (1-p)."""
        for atom, e in m:
            if e == 1 and atom in self._divisors:
                taken = tuple([(a, f) for a, f in m if a in self._divisors[atom] and f > 0])
                if taken:
                    d, n = self._factor(poly.times({taken: UNIT}, self._brackets[atom]))
                    rest = poly.merge(m, poly.raised(poly.merge(taken, ((atom, 1),)), -1))
                    return {poly.merge(rest, n): c * d} if d else {}
        return {m: c}

    def _factor(self, p: Poly) -> tuple[fmpq, Monomial]:
        """p as one term, with a bracket for whatever its terms do not share."""
        if 1 < len(p) <= _SMALL:
            p = min(self.opened(p), p, key=len)
        if len(p) < 2:
            return next(((c, m) for m, c in p.items()), (fmpq(0), ()))
        shared = tuple([(a, e) for a, e in poly.common(p) if e > 0 or all((a, e) in m for m in p)])
        c, p = poly.content(poly.times({poly.raised(shared, -1): UNIT}, p) if shared else p)
        atom = self._atom(_key(p))
        self._brackets[atom] = p
        if divisors := {a for m in p for a, e in m if e < 0}:
            self._divisors[atom] = divisors
        return c, poly.merge(shared, ((atom, 1),))

    def opened(self, p: Poly) -> Poly:
        """p with one layer of small brackets multiplied out."""
        terms = []
        for m, c in p.items():
            small = [(a, e) for a, e in m if e == 1 and len(self._brackets.get(a, ())) in (2, 3)]
            if not small or len(small) > 2:
                terms.append({m: c})
            else:
                rest = {poly.merge(m, poly.raised(tuple(small), -1)): c}
                terms.append(poly.product([rest, *(self._brackets[a] for a, _ in small)]))
        return poly.total(terms)


def _key(p: Poly) -> frozenset[tuple[Monomial, int, int]]:
    return frozenset([(m, int(c.numerator), int(c.denominator)) for m, c in p.items()])
