"""Equality up to regrouping: a normal form that keeps brackets closed, so its size is that of the term's graph.

Where the sides still differ, brackets are opened from the outside in, for as long as that stays cheap.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from itertools import chain

from flint import fmpq

from symneuron.kernel import order, signs
from symneuron.kernel.context import Context
from symneuron.kernel.polynomial import Overgrown, checked, rational_power
from symneuron.kernel.weights import Weight
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

# Atoms count from 1, and -a is the reciprocal of a. One appears only where a defined term divides by a, so a is not 0.
Monomial = tuple[int, ...]  # sorted, and with an atom as often as its exponent says
Form = dict[Monomial, Weight]  # never changed once made

_ARITHMETIC = op.ADD | op.NEG | op.MUL | op.DIV | op.POW
_FUNCTIONS = op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.KINKS | op.APPLY
_OPAQUE = op.ALL & ~(_ARITHMETIC | _FUNCTIONS)
_SMALL = 4  # terms
_MOST_FACTORS = 1024
_MOST_BITS = 1 << 16
_WORK_PER_NODE = 16


def same(a: Term, b: Term, equations: Sequence[Term], known: Callable[[], Context] = lambda: Context(())) -> bool:
    """Whether a = b wherever both are defined, by the laws of a field and at most one equation.

    `known` gives the hypotheses, and is called only if the sign of something matters.
    """
    # The sides of a gradient formula share the forward pass, so at first no function is looked into.
    roots = [a, b, *[side for equation in equations for side in equation.args]]
    if _Forms(roots, _OPAQUE | _FUNCTIONS, known).agree():
        return True
    if not (a.mask | b.mask) & _FUNCTIONS:
        return False
    forms = _Forms(roots, _OPAQUE, known)
    return forms.has_twins and forms.agree()


class _Forms:
    """The forms of the sides of a claim, and then of some equations. Operators in `closed` give atoms as they are."""

    def __init__(self, roots: list[Term], closed: int, known: Callable[[], Context]) -> None:
        self.has_twins = False  # whether two applications of a function came out as one atom
        self._roots, self._closed, self._known = roots, closed, known
        self._of: dict[Term, Form] = {}
        self._atoms: dict[object, int] = {}
        self._brackets: dict[int, Form] = {}
        self._depths: dict[int, int] = {}  # of a bracket: how deep brackets are nested in it
        self._divisors: dict[int, set[int]] = {}  # of a bracket: the atoms by which its terms divide
        self._as_factor: dict[Term, tuple[Weight, Monomial]] = {}
        self._nodes = postorder(*roots, closed=closed)
        self._read(self._nodes)

    def agree(self) -> bool:
        forms = [self._of[t] for t in self._roots]
        gap, *zeros = [_total([p, _scaled(q, -1)]) for p, q in zip(forms[0::2], forms[1::2], strict=True)]
        zeros = [_primitive(zero)[1] for zero in zeros if zero]
        work = _WORK_PER_NODE * len(self._of)
        while gap:
            gap = _without(gap, _shared(gap))
            if any(len(zero) == len(gap) and zero == _primitive(gap)[1] for zero in zeros):
                return True
            atoms = set(chain.from_iterable(gap))
            if present := atoms & self._brackets.keys():
                outermost = max(map(self._depths.__getitem__, present))
                opened = self._opened(gap, {atom for atom in present if self._depths[atom] == outermost}, work)
            elif below := [-atom for atom in atoms if -atom in self._brackets]:
                denominator = (max(below),)
                opened = {_monomial(m + denominator): c for m, c in gap.items()}
            else:
                return False
            if opened is None or (work := work - sum(map(_cost, chain(gap, opened)))) < 0:
                return False
            gap = opened
        return True

    def _read(self, nodes: list[Term]) -> None:
        of, closed = self._of, self._closed
        for count, t in enumerate(nodes):
            kind = t.op
            if t in of:
                continue
            if kind == op.MUL:
                of[t] = self._product(t.args)
            elif kind == op.ADD:
                of[t] = self._sum(t.args)
            elif kind == op.NUMBER:
                of[t] = {(): t.data[0] if t.data[1] == 1 else t.value} if t.data[0] else {}
            elif kind & closed and kind != op.CASES:
                of[t] = {(self._atom(t),): 1}
            else:
                of[t] = self._other(t)
            if not count & 127:
                check_time()

    def _atom(self, key: object) -> int:
        return self._atoms.setdefault(key, len(self._atoms) + 1)

    def _other(self, t: Term) -> Form:
        of, args, kind = self._of, t.args, t.op
        if kind == op.NEG:
            return _scaled(of[args[0]], -1)
        if kind == op.CASES:
            if not self._is_never_zero(args[1]):  # the guard that the derivative of a root comes with
                return {(self._atom(t),): 1}
            self._read(postorder(args[0], closed=self._closed))
            return of[args[0]]
        if kind == op.DIV and (quotient := self._power(args[1], -1)):
            return self._product(args[:1], *quotient)
        if kind == op.POW and of[args[1]].keys() == {()}:
            exponent = fmpq(of[args[1]][()])
            if exponent.q != 1:
                root = self._atom((kind, int(exponent.q), _key(of[args[0]])))
                return {_raised((root,), int(exponent.p)): 1}
            if power := self._power(args[0], int(exponent.p)):
                return {power[1]: power[0]}
        if kind & (op.RELU | op.ABS):  # these are positively homogeneous
            c, m = self._factor_of(args[0])
            outside = tuple([atom for atom in m if abs(atom) in self._nonnegative])
            inside = tuple([atom for atom in m if abs(atom) not in self._nonnegative])
            return {_monomial((*outside, self._function((kind, c > 0 or kind == op.ABS, inside)))): abs(c)} if c else {}
        if kind == op.SIGMOID:
            return self._sigmoid(of[args[0]])
        if kind == op.TANH:
            return _total([_scaled(self._sigmoid(_scaled(of[args[0]], 2)), 2), {(): -1}])
        return {(self._function((kind, t.data, *[_key(of[arg]) for arg in args])),): 1}

    def _sigmoid(self, u: Form) -> Form:
        if u and u[min(u)] < 0:
            return {(): 1, (self._function((op.SIGMOID, _key(_scaled(u, -1)))),): -1}
        return {(self._function((op.SIGMOID, _key(u))),): 1}

    def _function(self, key: object) -> int:
        self.has_twins |= key in self._atoms
        return self._atom(key)

    def _is_never_zero(self, test: Term) -> bool:
        """Whether the test is u != 0, or that or something else, and the operators of u say so."""
        test = test.args[0] if test.op == op.OR else test
        if test.op != op.NE or test.args[1] is not ZERO or test.mask & (op.LIMIT | op.INFINITY):
            return False
        return signs.within(order.by_form(self._context, test.args[0]), signs.NONZERO)

    @cached_property
    def _context(self) -> Context:
        return self._known()

    @cached_property
    def _nonnegative(self) -> set[int]:
        """The atoms that are symbols, and by hypothesis not negative."""
        context = self._context
        symbols = [t for t in self._nodes if t.op == op.SYMBOL] if context.hypotheses else []
        return {self._atom(t) for t in symbols if signs.within(order.by_form(context, t), signs.NONNEGATIVE)}

    @cached_property
    def _uses(self) -> Counter[Term]:
        return Counter([arg for t in self._nodes if t.op == op.ADD for arg in t.args])

    def _sum(self, args: Sequence[Term]) -> Form:
        forms = [self._of[t] for t in args]
        if max(map(len, forms)) > _SMALL:  # a mean that is subtracted from every entry stays a bracket
            for k, t in enumerate(args):
                if len(forms[k]) > _SMALL and self._uses[t] > 2:
                    c, m = self._factor_of(t)
                    forms[k] = {m: c}
        if len(args) == 2:  # u + u f is u (1 + f), as along a residual connection
            for k, t in enumerate(args):
                if len(forms[k]) > 1 and t in self._as_factor and len(forms[1 - k]) == 1:
                    c, m = self._as_factor[t]
                    if c and set(m).issubset(*forms[1 - k]):
                        forms[k] = {m: c}
        return _total(forms)

    def _power(self, t: Term, e: int) -> tuple[Weight, Monomial] | None:
        c, m = self._factor_of(t)
        return (1 if c == 1 else _whole(rational_power(fmpq(c), e)), _raised(m, e)) if c else None

    def _product(self, factors: Sequence[Term], c: Weight = 1, m: Monomial = ()) -> Form:
        of = self._of
        sums = []
        for t in factors:
            p = of[t]
            if len(p) == 1:
                for n in p:
                    m += n
                    if (d := p[n]) != 1:
                        c = _times(c, d)
            else:
                sums.append(t)
        if len(sums) == 1 and not m:  # a number times a sum stays a sum
            return _scaled(of[sums[0]], c)
        for t in sums:
            d, n = self._factor_of(t)
            c, m = _times(c, d), m + n
        m = _monomial(m)
        if self._divisors and not self._divisors.keys().isdisjoint(m):
            c, m = self._cancelled(c, m)
        return {m: c} if c else {}

    def _cancelled(self, c: Weight, m: Monomial) -> tuple[Weight, Monomial]:
        """Multiply into a bracket the factors that its terms divide by, as in (y/p - (1-y)/(1-p)) p (1-p)."""
        for atom in m:
            if atom in self._divisors and (taken := tuple([a for a in m if a in self._divisors[atom]])):
                d, n = self._factor({_monomial(taken + inner): e for inner, e in self._brackets[atom].items()})
                return _times(c, d), _monomial(m + _raised((*taken, atom), -1) + n)
        return c, m

    def _factor_of(self, t: Term) -> tuple[Weight, Monomial]:
        if t not in self._as_factor:
            self._as_factor[t] = self._factor(self._of[t])
        return self._as_factor[t]

    def _factor(self, p: Form) -> tuple[Weight, Monomial]:
        """p as one term, with a bracket for whatever its terms do not share."""
        brackets = self._brackets
        if 1 < len(p) <= _SMALL and not brackets.keys().isdisjoint(chain.from_iterable(p)):
            opened = self._opened(p, brackets.keys(), 2 * _SMALL)
            p = p if opened is None or len(opened) > len(p) else opened
        if len(p) < 2:
            return next(((c, m) for m, c in p.items()), (0, ()))
        shared = _shared(p)
        c, p = _primitive(_without(p, shared))
        atom = self._atom(frozenset(p.items()))
        if atom not in brackets:
            inside = set(chain.from_iterable(p))
            brackets[atom] = p
            self._depths[atom] = 1 + max([self._depths[a] for a in inside & brackets.keys()], default=0)
            if min(inside) < 0:
                self._divisors[atom] = {-a for a in inside if a < 0}
        return c, _monomial((*shared, atom))

    def _opened(self, p: Form, atoms: Container[int], most: int) -> Form | None:
        """p with these brackets multiplied out, if that costs at most `most`."""
        closed = [[self._brackets[atom] for atom in m if atom in atoms] for m in p]
        if sum([_cost(m) * math.prod(map(len, brackets)) for m, brackets in zip(p, closed, strict=True)]) > most:
            return None
        found: Form = {}
        for (m, c), brackets in zip(p.items(), closed, strict=True):
            terms = [(tuple([atom for atom in m if atom not in atoms]) if brackets else m, c)]
            for bracket in brackets:
                check_time()
                terms = [(n + inner, d * e) for n, d in terms for inner, e in bracket.items()]
            for n, d in terms:
                n = _monomial(n)
                found[n] = found[n] + d if n in found else d
        return {m: c for m, c in found.items() if c}


def _cost(m: Monomial) -> int:
    return 1 + len(m) // 12


def _monomial(factors: Monomial) -> Monomial:
    if len(factors) > 64:
        check_time()
        if len(factors) > _MOST_FACTORS:
            raise Overgrown
    m = sorted(factors)
    if m and m[0] < 0 < m[-1]:
        for reciprocal in m[: bisect_left(m, 0)]:
            if -reciprocal in m:
                m.remove(reciprocal)
                m.remove(-reciprocal)
    return tuple(m)


def _raised(m: Monomial, e: int) -> Monomial:
    if len(m) * abs(e) > _MOST_FACTORS:
        raise Overgrown
    return tuple(sorted(m * e if e > 0 else [-atom for atom in m] * -e)) if m else m


def _whole(c: fmpq) -> Weight:
    return int(c.p) if c.q == 1 else c


def _times(c: Weight, d: Weight) -> Weight:
    product = c * d
    if type(product) is not int:
        return checked(product)
    return product if product.bit_length() < _MOST_BITS else checked(fmpq(product))


def _scaled(p: Form, factor: Weight) -> Form:
    return {m: c * factor for m, c in p.items()} if factor else {}


def _total(forms: Iterable[Form]) -> Form:
    total: Form = {}
    for p in forms:
        for m, c in p.items():
            if m not in total or (c := c + total[m]):
                total[m] = c
            else:
                del total[m]
    return total


def _shared(p: Form) -> Monomial:
    """The factors that all the terms have."""
    monomials = iter(p)
    atoms = set(next(monomials))
    for m in monomials:
        if not atoms:
            return ()
        atoms.intersection_update(m)
    return tuple([atom for atom in sorted(atoms) for _ in range(min([m.count(atom) for m in p]))])


def _without(p: Form, shared: Monomial) -> Form:
    if not shared:
        return p
    quotient = {}
    for m, c in p.items():
        rest = list(m)
        for atom in shared:
            rest.remove(atom)
        quotient[tuple(rest)] = c
    return quotient


def _primitive(p: Form) -> tuple[Weight, Form]:
    """(c, q) with p = c q, where q has coprime ints for coefficients and a positive first one."""
    unit: Weight = 1
    if fmpq in map(type, p.values()):
        denominator = math.lcm(*[int(c.denominator) for c in p.values()])
        unit, p = fmpq(1, denominator), {m: int((c * denominator).numerator) for m, c in p.items()}
    content = math.gcd(*p.values()) * (1 if p[min(p)] > 0 else -1)
    return unit * content, p if content == 1 else {m: c // content for m, c in p.items()}


def _key(p: Form) -> frozenset[tuple[Monomial, int, int]]:
    return frozenset([(m, int(c.numerator), int(c.denominator)) for m, c in p.items()])
