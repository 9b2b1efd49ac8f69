"""Decide equations that are piecewise in one variable and polynomial in the others, such as Σ vₖ φₖ(x) with unknown vₖ.

Such a term is a polynomial in the parameters whose coefficients are functions of the variable. The sweep finds those.
"""

from collections.abc import Sequence
from functools import reduce

from flint import fmpq, fmpq_poly

from symneuron.kernel import pieces
from symneuron.kernel.line import plainest
from symneuron.kernel.pieces import ZERO, Pieces, ends, in_pairs
from symneuron.kernel.sweep import FRAGMENT, MAX_PIECES, Sweep, domain_of
from symneuron.kernel.weights import Undecided, Weight, Weights
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_MOST_DEGREE = 16
_MOST_TERMS = 1 << 18  # in all the polynomials of one claim

_Monomial = tuple[int, ...]  # the numbers of its parameters, sorted
_Polynomial = dict[_Monomial, Pieces]


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it may fail, or False."""
    if claim.op != op.EQ or claim.mask & op.ALL & ~FRAGMENT or not claim.mask & (op.KINKS | op.CASES):
        return False
    try:
        variable = _branching_variable(claim)
        domain = domain_of(variable, hypotheses)
        if not any(inside for _, inside in domain):
            return True
        sweep = Sweep(variable, domain)
        reader = _Reader(sweep, variable, claim)
        gap = reader.gap(claim)
        for monomial in sorted(gap, key=len):
            for left, right in sweep.where_false(pieces.compared(gap[monomial], op.EQ, sweep.end)):
                # With 1 for its parameters and 0 for the others only this term is left, unless some have powers.
                x = plainest(left, right)
                if x is None or any(len(set(m)) < len(m) for m in gap):
                    return False
                return {t: fmpq(int(k in monomial)) for t, k in reader.parameters.items()} | {variable: x}
    except Undecided:
        return False
    return True


def _branching_variable(claim: Term) -> Term:
    """A symbol in some kink or condition. If those have others as well, reading the claim will find out."""
    t = claim
    while not t.op & (op.KINKS | op.CASES):
        t = next(arg for arg in t.args if arg.mask & (op.KINKS | op.CASES))
    t = t.args[1] if t.op == op.CASES else t
    if (t.mask & ~op.ALL).bit_count() != 1:
        raise Undecided
    while t.args:
        t = next(arg for arg in t.args if arg.mask & op.SYMBOL)
    return t


class _Reader:
    def __init__(self, sweep: Sweep, variable: Term, claim: Term) -> None:
        self.parameters: dict[Term, int] = {}
        self._sweep, self._room = sweep, _MOST_TERMS
        self._of: dict[Term, _Polynomial] = {}  # the nodes that have parameters
        for t in postorder(*claim.args, having=op.SYMBOL):
            if t.op == op.SYMBOL and t is not variable:
                self.parameters[t] = len(self.parameters)
                self._of[t] = {(self.parameters[t],): [(sweep.start, ZERO + 1)]}
            elif not self._of.keys().isdisjoint(t.args):
                self._of[t] = self._node(t)
        if not self.parameters:
            raise Undecided

    def gap(self, equation: Term) -> _Polynomial:
        return self._sum([(1, equation.args[0]), (-1, equation.args[1])])

    def _polynomial(self, t: Term) -> _Polynomial:
        return self._of[t] if t in self._of else {(): self._sweep.values(t)}

    def _node(self, t: Term) -> _Polynomial:
        if t.op == op.ADD:
            return self._sum([(1, arg) for arg in t.args])
        if t.op & (op.NEG | op.MUL | op.DIV) and (scaled := Weights().multiple(t)):
            return self._sum([scaled])
        if t.op == op.MUL:
            return reduce(self._product, map(self._polynomial, t.args))
        if t.op == op.CASES and self._of.keys().isdisjoint(t.args[1::2]):
            return self._cases(t.args[0::2], t.args[1::2])
        raise Undecided

    def _sum(self, terms: list[tuple[Weight, Term]]) -> _Polynomial:
        return self._collected([(m, weight, f) for weight, t in terms for m, f in self._polynomial(t).items()])

    def _product(self, p: _Polynomial, q: _Polynomial) -> _Polynomial:
        if len(p) * len(q) > self._room or max(map(len, p), default=0) + max(map(len, q), default=0) > _MOST_DEGREE:
            raise Undecided
        return self._collected([(tuple(sorted(m + n)), 1, in_pairs([p[m], q[n]], pieces.times)) for m in p for n in q])

    def _cases(self, values: Sequence[Term], conditions: Sequence[Term]) -> _Polynomial:
        start, end = self._sweep.start, self._sweep.end
        numbers = [[(start, fmpq_poly([branch]))] for branch in range(len(values))]
        chosen, covered = pieces.by_cases(numbers, [self._sweep.function(c) for c in conditions], end)
        if self._sweep.where_false(covered):
            raise Undecided
        polynomials = [self._polynomial(value) for value in values]
        return self._collected(
            [
                (
                    m,
                    1,
                    [(start, ZERO)] * (start < left) + pieces.within(f, left, right) + [(right, ZERO)] * (right < end),
                )
                for (left, number), right in zip(chosen, ends(chosen, end), strict=True)
                for m, f in polynomials[int(number[0])].items()
            ]
        )

    def _collected(self, terms: list[tuple[_Monomial, Weight, Pieces]]) -> _Polynomial:
        check_time()
        self._room -= sum([len(f) for _, _, f in terms])
        if self._room < 0:
            raise Undecided
        groups: dict[_Monomial, list[tuple[Weight, Pieces]]] = {}
        for m, weight, f in terms:
            groups.setdefault(m, []).append((weight, f))
        return {m: pieces.total(self._sweep.start, 0, group, MAX_PIECES) for m, group in groups.items()}
