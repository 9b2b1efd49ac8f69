"""Closed forms of limits, integrals and series. The antiderivatives that an adviser proposes are checked here."""

from itertools import pairwise
from typing import Protocol

from symneuron.kernel.context import Context
from symneuron.kernel.defined import counted
from symneuron.kernel.derivative import slope, smooth_at
from symneuron.kernel.limits import Oscillates, insist, insist_defined, limit
from symneuron.kernel.series import Outside
from symneuron.kernel.sorts import require_number
from symneuron.kernel.step import Refused, Undetermined, require
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import FALSE, INFINITY, MINUS_INFINITY, ONE, TRUE, ZERO, add, all_of, is_infinite, node
from symneuron.terms.walk import depends_on, postorder, substitute

OPEN = op.LIMIT | op.INTEGRAL | op.INFINITY


class Adviser(Protocol):
    def breakpoints(self, context: Context, f: Term, x: Term, low: Term, high: Term) -> list[Term]:
        """Where to cut the range of integration, in order."""

    def antiderivative(self, context: Context, f: Term, x: Term) -> Term: ...

    def antidifference(self, context: Context, f: Term, k: Term) -> Term | None: ...


def is_open(t: Term) -> bool:
    return bool(t.op & (op.LIMIT | op.INTEGRAL) or (t.op == op.SUM and t.args[3] is INFINITY))


def between(x: Term, low: Term, high: Term) -> list[Term]:
    return [node(op.LT, a, b) for a, b in ((low, x), (x, high)) if not is_infinite(a) and not is_infinite(b)]


class Closer:
    """Rewrites a claim into one that is true at exactly the same points."""

    def __init__(self, adviser: Adviser, smooth: frozenset[Term]) -> None:
        self.adviser, self.smooth = adviser, smooth

    def statement(self, context: Context, s: Term) -> Term:
        if s.op == op.AND:
            return all_of(self.statement(context, part) for part in s.args)
        require(s.op & op.COMPARISONS or not any(map(is_open, postorder(s, having=OPEN))), "the claim is too involved")
        if not s.op & op.COMPARISONS:
            return s
        agreements: list[Term] = []
        try:
            # A limit that does not exist makes an equation or inequality false. It says nothing of ≠ or of one case.
            asserted = s.op != op.NE and not any(t.op == op.CASES for t in postorder(s, closed=op.BINDERS))
            sides = [self.value(context, side, agreements if asserted else None) for side in s.args]
        except Oscillates:
            require(
                s.op == op.EQ and s.args[0].op == op.LIMIT and not s.args[1].mask & op.BINDERS, "a limit does not exist"
            )
            insist_defined(context, s.args[1])
            return FALSE
        if not any(map(is_infinite, s.args)):  # a limit may be infinite, but an integral or a series is then undefined
            diverging = [
                a for a, value in zip(s.args, sides, strict=True) if is_infinite(value) and not a.mask & op.LIMIT
            ]
            require(not diverging, "it diverges")
        return all_of(self._finite(context, each) for each in (*agreements, node(s.op, *sides)))

    def _finite(self, context: Context, s: Term) -> Term:
        if not any(map(is_infinite, s.args)):
            return s
        for side in s.args:
            insist_defined(context, side)
        truth = context.holds(s)
        require(truth is not None, "one side may be infinite too")
        return TRUE if truth else FALSE

    def value(self, context: Context, root: Term, agreements: list[Term] | None = None) -> Term:
        """`root` in closed form. A limit exists if its sides agree: that goes into `agreements`, or must be evident."""
        done: dict[Term, Term] = {}
        for t in postorder(root, having=OPEN, closed=op.BINDERS):
            args = tuple(done.get(arg, arg) for arg in t.args)
            if t.op == op.LIMIT:
                done[t] = self._limit(context, t, agreements)
            elif t.op == op.INTEGRAL:
                done[t] = self._integral(context, t)
            elif is_open(t):
                done[t] = self._series(context, t)
            elif t.op == op.SUM and t.args[0].mask & OPEN:
                inner, body, i = context.enter(t)
                done[t] = node(op.SUM, self._real(inner, body), i, *t.args[2:])
            elif not t.op & op.BINDERS:
                require(args == t.args or t.op == op.NEG or not any(map(is_infinite, args)), "a part of it is infinite")
                done[t] = INFINITY if t.op == op.NEG and args[0] is MINUS_INFINITY else make(t.op, args, t.data)
        return done.get(root, root)

    def _real(self, context: Context, t: Term) -> Term:
        t = self.value(context, t)
        require(not is_infinite(t), "a part of it is infinite")
        return t

    def _limit(self, context: Context, t: Term, agreements: list[Term] | None) -> Term:
        body, x, point = t.args
        if point is INFINITY and any(depends_on(k, x) for k in counted(body)):
            return self._sequence(context, t)
        values = []
        for side in [t.data or 1] if t.data or is_infinite(point) else [1, -1]:
            try:
                values.append(limit(context, body, x, point, side, self.smooth))
            except Outside:  # the limit is taken within the domain, as in that of x ln x at 0
                continue
        require(values, "it is undefined near the point")
        if values[0] is not values[-1]:
            agreement = node(op.EQ, *values)
            if agreements is None:
                require(context.holds(agreement) is not False, "a limit does not exist")
                insist(context, agreement)
            else:
                agreements.append(agreement)
        return values[0]

    def _sequence(self, context: Context, t: Term) -> Term:
        """A variable that bounds a sum runs over the integers, where the sum may have a closed form."""
        inner, f, n = context.enter(node(op.SUM, *t.args[:2], ONE, INFINITY))
        insist_defined(inner, f)
        try:
            return limit(context, inner.term(inner.normal(f)), n, INFINITY, -1)
        except Oscillates as error:  # between the integers, maybe
            raise Refused("the limit is out of reach") from error

    def _integral(self, context: Context, t: Term) -> Term:
        body, variable, low, high = t.args
        x = context.unused(t)
        f = substitute(body, {variable: x})
        for end in (low, high):
            insist_defined(context, end)
        if not context.at_most(low, high):
            if not context.at_most(high, low):
                raise Undetermined(node(op.LE, low, high))
            value = self._integral(context, node(op.INTEGRAL, body, variable, high, low))
            return INFINITY if value is MINUS_INFINITY else -value
        cuts = list(self.adviser.breakpoints(context, f, x, low, high))
        require_number(*cuts)
        for cut in cuts:
            require(not depends_on(cut, x), "a breakpoint moves")
            insist_defined(context, cut)
        pieces = [self._piece(context, f, x, a, b) for a, b in pairwise([low, *cuts, high])]
        return _total([part for piece in pieces for part in piece])

    def _piece(self, context: Context, f: Term, x: Term, a: Term, b: Term) -> list[Term]:
        """The fundamental theorem of calculus, with limits at the ends."""
        require(context.at_most(a, b), "the breakpoints are out of order")
        if not is_infinite(a) and not is_infinite(b):
            if context.at_most(b, a):
                return []
            insist(context, node(op.NE, a, b))
        inner = context.over(x).given(*between(x, a, b))
        f = self._real(inner, f)
        try:
            insist_defined(inner, f)
        except Undetermined as doubt:
            raise Undetermined(doubt.statement, "the integrand may be undefined inside the range") from doubt
        primitive = self.adviser.antiderivative(inner, f, x)
        require_number(primitive)
        insist_defined(inner, primitive)
        for condition in smooth_at(primitive, x):
            insist(inner, condition)
        require(not primitive.mask & op.APPLY, "the function may not be smooth")
        require(inner.holds(node(op.EQ, slope(primitive, x), f)), "this is no antiderivative")
        return [limit(context, primitive, x, b, -1), limit(context, -primitive, x, a, 1)]

    def _series(self, context: Context, t: Term) -> Term:
        low = t.args[2]
        require(not is_infinite(low) and context.is_integer(context.normal(low)), "the series has no first term")
        insist_defined(context, low)
        inner, f, k = context.enter(t)
        insist_defined(inner, f)
        partial = self.adviser.antidifference(inner, f, k)
        if partial is None:
            return self._exponential_series(context, inner, f, k, low)
        require_number(partial)
        insist_defined(inner, partial)
        require(inner.holds(node(op.EQ, substitute(partial, {k: k + 1}) - partial, f)), "the series does not telescope")
        return _total([limit(context, partial, k, INFINITY, -1), -substitute(partial, {k: low})])

    def _exponential_series(self, context: Context, inner: Context, f: Term, k: Term, low: Term) -> Term:
        """If each term is u / (k - low + 1) times the one before, the sum is the first term times e^u."""
        if context.holds(node(op.EQ, substitute(f, {k: low}), ZERO)) and low.op == op.NUMBER and low.value < 4:
            return self._series(context, node(op.SUM, f, k, number(low.value + 1), INFINITY))
        following = (k - low + 1) * substitute(f, {k: k + 1})
        rate = inner.term(inner.atoms.factored(inner.normal(following / f)))
        if depends_on(rate, k) or not context.is_total(rate) or not inner.holds(node(op.EQ, following, rate * f)):
            raise Refused("no closed form of the series was found")
        return substitute(f, {k: low}) * node(op.EXP, rate)


def _total(parts: list[Term]) -> Term:
    infinite = list(dict.fromkeys(filter(is_infinite, parts)))
    require(len(infinite) < 2, "it diverges")
    return infinite[0] if infinite else add([ZERO, *parts])
