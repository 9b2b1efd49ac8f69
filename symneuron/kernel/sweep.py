"""Decide claims about piecewise rational functions of one real variable, by an exact sweep over their breakpoints."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from symneuron.kernel import folding, pieces
from symneuron.kernel.denominators import cleared
from symneuron.kernel.line import AFTER, BEFORE, END, START, Cut, cut_at, plainest, rank
from symneuron.kernel.pieces import ZERO, Pieces, X, aligned, ends, in_pairs, joined
from symneuron.kernel.radicals import Radical, fractional_powers
from symneuron.kernel.weights import ARITHMETIC, VARYING, Sum, Undecided, Weight, Weights
from symneuron.terms import Term, number, op
from symneuron.terms.build import node
from symneuron.terms.clock import check_time

MAX_PIECES = 1 << 21  # in all the functions of one claim

FRAGMENT = ARITHMETIC | op.CASES | op.COMPARISONS | op.TRUE | op.NOT | op.AND | op.OR | op.IMPLIES
_RAMPS = op.RELU | op.ABS


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it fails, or False.

    Hypotheses outside the fragment are ignored, so the point is only a candidate.
    """
    symbols = claim.mask & ~op.ALL
    if claim.mask & op.ALL & ~FRAGMENT or symbols.bit_count() != 1:
        return False
    variable = claim
    while variable.args:
        variable = next(arg for arg in variable.args if arg.mask & symbols)

    domain = domain_of(variable, hypotheses)
    if not any(inside for _, inside in domain):
        return True
    sweep = Sweep(variable, domain)
    try:
        if powers := fractional_powers(claim):
            return _decide_with_roots(claim, hypotheses, sweep, Radical(variable, powers))
        claim = cleared(claim, sweep.sign)
    except Undecided:
        return False
    low, high = sweep.start[1], sweep.end[1]
    if isinstance(low, fmpq) and isinstance(high, fmpq) and folding.is_worthwhile(claim):
        with suppress(Undecided):
            point = folding.failure(claim, variable, low, high)
            if point is None:
                return True
            if pieces.within(domain, cut_at(point, BEFORE), cut_at(point, AFTER))[0][1]:
                return {variable: point}
    try:
        truth = sweep.function(claim)
    except Undecided:
        return False
    failures = sweep.where_false(truth)
    points = [point for left, right in failures[:64] if (point := plainest(left, right)) is not None]
    if points:
        return {variable: min(points, key=lambda q: (q.q, abs(q), q < 0))}
    return not failures


def _decide_with_roots(
    claim: Term, hypotheses: Sequence[Term], sweep: "Sweep", radical: Radical
) -> bool | dict[Term, fmpq]:
    if sweep.where_false(pieces.compared(sweep.function(radical.base), op.GE, sweep.end)):
        return False
    claim, *hypotheses = radical.moved([claim, *[h for h in hypotheses if not h.mask & op.ALL & ~FRAGMENT]])
    answer = decide(claim, [*hypotheses, node(op.GE, sweep.variable, number(0))])
    return {x: radical.origin_of(t) for x, t in answer.items()} if isinstance(answer, dict) else answer


def domain_of(variable: Term, hypotheses: Sequence[Term]) -> Pieces:
    """Where those hypotheses hold that speak of this variable alone."""
    truths: list[Pieces] = []
    everywhere = Sweep(variable, [(START, 1)])
    for h in hypotheses:
        if h.mask & ~(FRAGMENT | variable.mask):
            continue
        if h.op & op.COMPARISONS and variable in h.args and (h.args[0].op | h.args[1].op) & op.NUMBER:
            gap = X - h.args[1].value if h.args[0] is variable else h.args[0].value - X
            truths.append(pieces.compared([(START, gap)], h.op, END))
        else:
            with suppress(Undecided):
                truths.append(everywhere.function(h))
    return in_pairs(truths, operator.and_) if truths else [(START, 1)]


class _Operand(NamedTuple):
    """A constant, plus weighted parts, plus for each of some terms a broken line in that term."""

    constant: Weight
    parts: dict[Term, Weight]
    bent: dict[Term, Pieces]


class Sweep:
    """Works out terms as Pieces, on the least interval that holds the domain."""

    def __init__(self, variable: Term, domain: Pieces) -> None:
        self._domain = domain if domain[0][1] else domain[1:]
        self.start, self.end = self._domain[0][0], END
        if not domain[-1][1]:
            self._domain, self.end = self._domain[:-1], domain[-1][0]
        self.variable = variable
        self._known: dict[Term, Pieces] = {variable: [(self.start, X)]}
        self._leading: dict[Term, list[Pieces]] = {}  # of CASES: its first branches as one value and one condition
        self._weights = Weights()
        self._room = MAX_PIECES

    def function(self, root: Term) -> Pieces:
        """The term on the window. Raises Undecided unless it is defined all over the domain."""
        known = self._known
        stack: list[tuple[Term, Any]] = [(root, None)]
        while stack:
            t, operands = stack.pop()
            if t in known:
                continue
            if operands is None:
                operands = self._operands(t)
                if missing := [(u, None) for _, parts, bent in operands for u in (*parts, *bent) if u not in known]:
                    stack.append((t, operands))
                    stack += missing
                    continue
            check_time()
            known[t] = f = self._apply(t, [self._sum(operand) for operand in operands])
            self._room -= len(f)
            if self._room < 0:
                raise Undecided
        return known[root]

    def values(self, t: Term) -> Pieces:
        """The same, for a number that may be constant."""
        return self.function(t) if t.mask & VARYING else [(self.start, ZERO + self._weights.constant(t))]

    def sign(self, t: Term) -> int:
        """1 or -1, if the term has that sign all over the domain."""
        f = self.values(t)
        for sign, comparison in ((1, op.GT), (-1, op.LT)):
            if not self.where_false(pieces.compared(f, comparison, self.end)):
                return sign
        raise Undecided

    def where_false(self, truth: Pieces) -> list[tuple[Cut, Cut]]:
        """The intervals of the domain on which a statement fails."""
        failing = joined((cut, inside > holds) for cut, inside, holds in aligned(self._domain, truth))
        return [(left, right) for (left, fails), right in zip(failing, ends(failing, self.end), strict=True) if fails]

    def _operands(self, t: Term) -> list[_Operand]:
        """The sums from which `_apply` makes t."""
        if t.op & _RAMPS:
            return [self._grouped((0, {t: 1}), least=1)]
        if t.op != op.CASES:
            return [self._grouped(operand) for operand in self._weights.operands(t)]
        branches = list(t.args)
        while branches[-1].op == op.TRUE and branches[-2].op == op.CASES:  # a chain of "else if" is one sweep
            branches[-2:] = branches[-2].args
        return [self._grouped(self._weights.operand(arg)) for arg in branches[self._lead(t, branches) :]]

    def _grouped(self, operand: Sum, least: int = 2) -> _Operand:
        """Kinks in one and the same term, such as a hidden layer in its input, are a single function of it.

        A lone kink stays a part, since other sums may share it.
        """
        constant, parts = operand
        affine = self._weights.affine
        others: dict[Term, Weight] = {}
        kinks: dict[Term, list[tuple[Weight, bool, Weight, Weight]]] = {}
        first: dict[Term, Term] = {}
        for part, weight in parts.items():
            if part.op & _RAMPS:
                a, u, b = affine(part.args[0])
                if u not in kinks:
                    kinks[u], first[u] = [], part
                kinks[u].append((weight, part.op == op.ABS, a, b))
            else:
                others[part] = weight
        bent = {}
        for u, group in kinks.items():
            check_time()
            if len(group) >= least or u is self.variable:
                bent[u] = pieces.broken_line(group)
            else:
                others[first[u]] = group[0][0]
        return _Operand(constant, others, bent)

    def _lead(self, t: Term, branches: list[Term]) -> int:
        """Reads the first branches, as long as they are like a x + b if x <= c. Says how many arguments those are."""
        x, weights = self.variable, self._weights
        here, end, count = self.start, self.end, 0
        found: Pieces = []
        for value, condition in zip(branches[0::2], branches[1::2], strict=True):
            if not condition.op & (op.LE | op.LT) or condition.args[0] is not x or condition.args[1].mask & VARYING:
                break
            a, u, b = weights.affine(value) if value.mask & VARYING else (0, x, weights.constant(value))
            if u is not x:
                break
            bound = condition.args[1]
            point = bound.value if bound.op == op.NUMBER else fmpq(weights.constant(bound))
            stop = (rank(point), point, AFTER if condition.op == op.LE else BEFORE)
            if here < stop and here < end:
                found.append((here, fmpq_poly([b, a])))
                here = stop
            count += 2
            if not count & 511:
                check_time()
        holds = [(self.start, 1), (here, 0)] if here < end else [(self.start, 1)]
        self._leading[t] = [found, holds] if found else [[(self.start, ZERO)], [(self.start, 0)]]
        return count

    def _sum(self, operand: _Operand) -> Pieces:
        known = self._known
        terms = [(1, pieces.composed(g, known[u], self.end, self._room)) for u, g in operand.bent.items()]
        terms += [(weight, known[part]) for part, weight in operand.parts.items()]
        return pieces.total(self.start, operand.constant, terms, self._room)

    def _apply(self, t: Term, args: list[Pieces]) -> Pieces:
        if t.op & op.COMPARISONS:
            return pieces.compared(args[0], t.op, self.end)
        match t.op:
            case op.ADD | op.NEG | op.DIV | op.RELU | op.ABS:
                return args[0]
            case op.MAX | op.MIN:
                return pieces.balanced(args, lambda f, g: pieces.extreme(f, g, 1 if t.op == op.MAX else -1, self.end))
            case op.MUL:
                return in_pairs(args, pieces.times)
            case op.POW:
                return in_pairs(args, pieces.power)
            case op.CASES:
                branches = self._leading.pop(t) + args
                value, covered = pieces.by_cases(branches[0::2], branches[1::2], self.end)
                if self.where_false(covered):
                    raise Undecided
                return value
            case op.TRUE:
                return [(self.start, 1)]
            case op.NOT:
                return [(cut, 1 - a) for cut, a in args[0]]
            case op.AND | op.OR:
                return in_pairs(args, operator.and_ if t.op == op.AND else operator.or_)
            case op.IMPLIES:
                return in_pairs(args, lambda a, b: int(a <= b))
        raise Undecided  # a second symbol
