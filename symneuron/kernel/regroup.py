"""Equality up to regrouping: a normal form that keeps brackets closed, so its size is that of the term's graph.

Where the sides still differ, brackets are opened from the outside in, for as long as that stays cheap. If that fails
although the sides agree modulo a prime, the terms are read again, and each part that is shown equal to an earlier one
takes its form. The layers of two networks then match one by one.
"""

import math
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import chain

from flint import fmpq

from symneuron.kernel import order, products, signs
from symneuron.kernel.context import Context
from symneuron.kernel.line import TRUTH
from symneuron.kernel.logic import nonzero
from symneuron.kernel.polynomial import rational_power, scale
from symneuron.kernel.products import Form, Monomial
from symneuron.kernel.residues import Residues
from symneuron.kernel.weights import Weight, inverse, key_of
from symneuron.terms import Term, op
from symneuron.terms.build import TRUE, ZERO
from symneuron.terms.clock import check_time
from symneuron.terms.walk import exceeds, postorder

_ARITHMETIC = op.ADD | op.NEG | op.MUL | op.DIV | op.POW
_FUNCTIONS = op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.KINKS | op.APPLY
_OPAQUE = op.ALL & ~(_ARITHMETIC | _FUNCTIONS)
_SMALL = 4  # terms
_LITTLE_WORK, _MUCH_WORK = 3, 16  # for each node
_MOST_EQUATIONS = 4
_SHORT_HYPOTHESIS = 40  # nodes; the normal form of a long one could be enormous
_LOCAL_WORK = 600
_NO_CALL: tuple[int, list[Form]] = (0, [])
_HIGHEST_POWER = 4  # of exp(u), for exp(k u)


def same(a: Term, b: Term, hypotheses: Sequence[Term]) -> bool:
    """Whether a = b wherever both are defined, by the laws of a field and at most one equation."""
    equations = [h for h in hypotheses if h.op == op.EQ and not h.mask & (op.LIMIT | op.INFINITY)][:_MOST_EQUATIONS]
    # The sides of a gradient formula share the forward pass, so at first no function is looked into.
    roots = [a, b, *[side for equation in equations for side in equation.args]]
    for closed in (_OPAQUE | _FUNCTIONS, _OPAQUE)[: 1 + bool((a.mask | b.mask) & _FUNCTIONS)]:
        forms = _Forms(roots, closed, hypotheses)
        if forms.agree(_MUCH_WORK if equations else _LITTLE_WORK):
            return True
        if forms.seem_equal():
            return forms.agree(_MUCH_WORK) or _Forms(roots, closed, hypotheses, merging=True).agree(_MUCH_WORK)
    return False


class _Forms:
    """The forms of the sides of a claim, and then of some equations. Operators in `closed` give atoms as they are."""

    def __init__(self, roots: list[Term], closed: int, hypotheses: Sequence[Term], merging: bool = False) -> None:
        self._roots, self._closed, self._hypotheses, self._merging = roots, closed, hypotheses, merging
        self._of: dict[Term, Form] = {}
        self._atoms: dict[object, int] = {}
        self._brackets: dict[int, Form] = {}
        self._depths: dict[int, int] = {}  # of a bracket: how deep brackets are nested in it
        self._divisors: dict[int, set[int]] = {}  # of a bracket: the atoms by which its terms divide
        self._as_factor: dict[Term, tuple[Weight, Monomial]] = {}
        self._calls: dict[int, tuple[int, list[Form]]] = {}  # of a function's value: its operator and arguments
        self._residues = Residues(self._brackets, self._calls)
        self._earlier: dict[tuple[bool, int], Form] = {}  # by whether it is a bracket's, and its residue
        self._has_exponentials = any(root.mask & op.EXP for root in roots)
        self._nodes = postorder(*roots, closed=closed)
        self._spare = 4 * _MUCH_WORK * len(self._nodes)  # the work left for merging
        self._read(self._nodes)

    def agree(self, work: int) -> bool:
        left, right, *others = [self._of[t] for t in self._roots]
        gaps = [products.total([p, scale(q, -1)]) for p, q in zip(others[0::2], others[1::2], strict=True)]
        return self._equal(left, right, work * len(self._of), [products.primitive(gap)[1] for gap in gaps if gap])

    def seem_equal(self) -> bool:
        left, right = [self._residues.of(self._of[t]) for t in self._roots[:2]]
        return left == right

    def _equal(self, left: Form, right: Form, work: int, zeros: Sequence[Form] = ()) -> bool:
        """Whether opening brackets leaves nothing of left - right, or just a multiple of one of the zeros."""
        brackets = self._brackets.keys()
        while gap := products.total([left, scale(right, -1)]):
            shared = products.shared(gap)
            right = products.without({m: -c for m, c in gap.items() if m not in left}, shared)
            left = products.without({m: c for m, c in gap.items() if m in left}, shared)
            if any(len(zero) == len(gap) and zero == products.primitive(left | scale(right, -1))[1] for zero in zeros):
                return True
            in_left, in_right = set(chain.from_iterable(left)), set(chain.from_iterable(right))
            sides: list[Form | None]
            # A bracket that both sides have is likely to cancel as it is, however deep it goes.
            if present := (in_left ^ in_right) & brackets or in_left & brackets:
                outermost = max(map(self._depths.__getitem__, present))
                chosen = {atom for atom in present if self._depths[atom] == outermost}
                sides = [self._opened(side, chosen, work) for side in (left, right)]
            elif below := [-atom for atom in in_left | in_right if -atom in brackets]:
                denominator = (max(below),)
                sides = [{products.monomial(m + denominator): c for m, c in side.items()} for side in (left, right)]
            else:
                return False
            if sides[0] is None or sides[1] is None:
                return False
            left, right = sides[0], sides[1]
            if (work := work - sum(map(products.cost, chain(gap, left, right)))) < 0:
                return False
        return True

    def _merged(self, p: Form, is_bracket: bool) -> Form:
        """An earlier form, or its negative, if that is shown to equal p; else p."""
        residue = self._residues.of(p)
        for sign in (1, -1):
            earlier = self._earlier.get((is_bracket, self._residues.scaled(residue, sign)))
            if earlier is not None and self._spare > 0:
                twin = scale(earlier, sign)
                if twin == p or self._equal(p, twin, _LOCAL_WORK):
                    return twin
                self._spare -= _LOCAL_WORK
        self._earlier.setdefault((is_bracket, residue), p)
        return p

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
            if self._merging and kind & _ARITHMETIC:
                of[t] = self._merged(of[t], False)
            if not count & 127:
                check_time()

    def _atom(self, key: object) -> int:
        return self._atoms.setdefault(key, len(self._atoms) + 1)

    def _other(self, t: Term) -> Form:
        of, args, kind = self._of, t.args, t.op
        if kind == op.NEG:
            return scale(of[args[0]], -1)
        if kind == op.CASES:
            if not self._is_never_zero(args[1]):  # the guard that the derivative of a root comes with
                return step if (step := self._step(t)) is not None else {(self._atom(t),): 1}
            self._read(postorder(args[0], closed=self._closed))
            return of[args[0]]
        if kind == op.DIV and (quotient := self._power(args[1], -1)):
            return self._product(args[:1], *quotient)
        if kind == op.POW and of[args[1]].keys() == {()}:
            exponent = fmpq(of[args[1]][()])
            if exponent.q != 1:
                root = self._atom((kind, int(exponent.q), key_of(of[args[0]])))
                return {products.raised((root,), int(exponent.p)): 1}
            if power := self._power(args[0], int(exponent.p)):
                return {power[1]: power[0]}
        if kind & (op.RELU | op.ABS):
            return self._kink(args[0], kind == op.ABS)
        if kind == op.EXP:
            return self._exponential(of[args[0]])
        if kind == op.SIGMOID:
            return self._sigmoid(of[args[0]])
        if kind == op.TANH:
            return products.total([scale(self._sigmoid(scale(of[args[0]], 2)), 2), {(): -1}])
        return {(self._function(kind, [of[arg] for arg in args], t.data),): 1}

    def _kink(self, u: Term, absolute: bool) -> Form:
        """relu(c v) is c relu(v) if c > 0, and c v - c relu(v) if c < 0."""
        c, m = self._factor_of(u)
        outside = tuple([atom for atom in m if abs(atom) in self._nonnegative])
        inside = tuple([atom for atom in m if abs(atom) not in self._nonnegative])
        ramp: Form = {products.monomial((*outside, self._function(op.RELU, [{inside: 1}]))): abs(c)} if c else {}
        if absolute:
            return products.total([scale(ramp, 2), {m: -abs(c)} if c else {}])
        return products.total([ramp, {m: c}]) if c < 0 else ramp

    def _step(self, t: Term) -> Form | None:
        """Cases that are numbers, chosen by the sign of a term that is not 0, in terms of its step function."""
        values, tests = t.args[0::2], t.args[1:-1:2]
        if not tests or t.args[-1] is not TRUE or any(value.op != op.NUMBER for value in values):
            return None
        if any(not test.op & op.COMPARISONS or test.args != (tests[0].args[0], ZERO) for test in tests):
            return None
        if (u := tests[0].args[0]) not in self._nonzero:
            return None
        truths = [*[TRUTH[test.op] for test in tests], (1, 1, 1)]
        above, below = (next(v.value for v, truth in zip(values, truths, strict=True) if truth[s]) for s in (1, -1))
        parts = {(): products.whole(below), (self._atom(("step", u)),): products.whole(above - below)}
        return {m: c for m, c in parts.items() if c}

    def _exponential(self, u: Form) -> Form:
        """A product of one factor for each term of a short sum."""
        weight: Weight = 1
        factors: Monomial = ()
        for part in [u] if len(u) > _SMALL else [{m: c} for m, c in u.items()]:
            power, unit = products.primitive(part)
            if power.denominator != 1 or abs(power) > _HIGHEST_POWER:
                power = 1 if power > 0 else -1
                unit = scale(part, power)
            (first, c), *others = unit.items()
            kind, args = self._calls.get(first[0], _NO_CALL) if len(first) == c == 1 and not others else _NO_CALL
            c, m = self._factor(args[0]) if kind == op.LOG else (1, (self._function(op.EXP, [unit]),))
            if c != 1:  # c = 0 would leave the logarithm undefined everywhere
                weight = products.whole(weight * rational_power(fmpq(c or 1), int(power)))
            factors += products.raised(m, int(power))
        return {products.monomial(factors): weight}

    def _sigmoid(self, u: Form) -> Form:
        if self._has_exponentials:
            c, m = self._factor(products.total([{(): 1}, self._exponential(scale(u, -1))]))
            return {products.raised(m, -1): inverse(c or 1)}
        if u and u[min(u)] < 0:
            return {(): 1, (self._function(op.SIGMOID, [scale(u, -1)]),): -1}
        return {(self._function(op.SIGMOID, [u]),): 1}

    def _function(self, kind: int, args: list[Form], data: object = None) -> int:
        atom = self._atom((kind, data, *map(key_of, args)))
        self._calls[atom] = kind, args
        return atom

    def _is_never_zero(self, test: Term) -> bool:
        """Whether the test is u != 0, or that or something else, and the operators of u say so."""
        test = test.args[0] if test.op == op.OR else test
        if test.op != op.NE or test.args[1] is not ZERO or test.mask & (op.LIMIT | op.INFINITY):
            return False
        return signs.within(order.by_form(self._context, test.args[0]), signs.NONZERO)

    @cached_property
    def _context(self) -> Context:
        return Context([h for h in self._hypotheses if not exceeds(h, _SHORT_HYPOTHESIS)])

    @cached_property
    def _nonzero(self) -> dict[Term, None]:
        return nonzero(self._hypotheses)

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
        return products.total(forms)

    def _power(self, t: Term, e: int) -> tuple[Weight, Monomial] | None:
        c, m = self._factor_of(t)
        return (1 if c == 1 else products.whole(rational_power(fmpq(c), e)), products.raised(m, e)) if c else None

    def _product(self, factors: Sequence[Term], c: Weight = 1, m: Monomial = ()) -> Form:
        of = self._of
        sums = []
        for t in factors:
            p = of[t]
            if len(p) == 1:
                for n in p:
                    m += n
                    if (d := p[n]) != 1:
                        c = products.times(c, d)
            else:
                sums.append(t)
        if len(sums) == 1 and not m:  # a number times a sum stays a sum
            return scale(of[sums[0]], c)
        for t in sums:
            d, n = self._factor_of(t)
            c, m = products.times(c, d), m + n
        m = products.monomial(m)
        if self._divisors and not self._divisors.keys().isdisjoint(m):
            c, m = self._cancelled(c, m)
        return {m: c} if c else {}

    def _cancelled(self, c: Weight, m: Monomial) -> tuple[Weight, Monomial]:
        """Multiply into a bracket the factors that its terms divide by, as in (y/p - (1-y)/(1-p)) p (1-p)."""
        for atom in m:
            if atom in self._divisors and (taken := tuple([a for a in m if a in self._divisors[atom]])):
                d, n = self._factor({products.monomial(taken + inner): e for inner, e in self._brackets[atom].items()})
                return products.times(c, d), products.monomial(m + products.raised((*taken, atom), -1) + n)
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
        shared = products.shared(p)
        c, p = products.primitive(products.without(p, shared))
        if self._merging:
            sign, p = products.primitive(self._merged(p, True))
            c *= sign
        atom = self._atom(frozenset(p.items()))
        if atom not in brackets:
            inside = set(chain.from_iterable(p))
            brackets[atom] = p
            self._depths[atom] = 1 + max([self._depths[a] for a in inside & brackets.keys()], default=0)
            if min(inside) < 0:
                self._divisors[atom] = {-a for a in inside if a < 0}
        return c, products.monomial((*shared, atom))

    def _opened(self, p: Form, atoms: Container[int], most: int) -> Form | None:
        """p with these brackets multiplied out, if that costs at most `most`."""
        closed = [[self._brackets[atom] for atom in m if atom in atoms] for m in p]
        if (
            sum([products.cost(m) * math.prod(map(len, brackets)) for m, brackets in zip(p, closed, strict=True)])
            > most
        ):
            return None
        found: Form = {}
        for (m, c), brackets in zip(p.items(), closed, strict=True):
            terms = [(tuple([atom for atom in m if atom not in atoms]) if brackets else m, c)]
            for bracket in brackets:
                check_time()
                terms = [(n + inner, d * e) for n, d in terms for inner, e in bracket.items()]
            for n, d in terms:
                n = products.monomial(n)
                found[n] = found[n] + d if n in found else d
        return {m: c for m, c in found.items() if c}
