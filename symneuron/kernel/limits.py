"""One-sided limits, read off an asymptotic expansion. Building it shows that the term is defined near the point."""

from functools import reduce

from symneuron.kernel import polynomial as poly
from symneuron.kernel import signs
from symneuron.kernel.context import Context
from symneuron.kernel.defined import conditions, is_continuous, is_smooth
from symneuron.kernel.derivative import slope, smooth_at
from symneuron.kernel.series import CONSTANT, LINEAR, Expansions, Imprecise, Series
from symneuron.kernel.step import Refused, Undetermined, require
from symneuron.terms import Term, make, op
from symneuron.terms.build import INFINITY, MINUS_INFINITY, MINUS_ONE, ONE, PI, ZERO, is_infinite, node
from symneuron.terms.walk import depends_on, postorder, rewrite, substitute


class Oscillates(Refused):
    """The limit certainly does not exist."""


def insist(context: Context, statement: Term) -> None:
    truth = context.holds(statement)
    if truth is None:
        raise Undetermined(statement)
    require(truth, "a part of it is undefined")


def insist_defined(context: Context, t: Term) -> None:
    require(not t.mask & op.LIMIT, "a limit inside it may not exist")
    for condition in conditions(t):
        insist(context, condition)


def limit(context: Context, f: Term, x: Term, point: Term, side: int, smooth: frozenset[Term] = frozenset()) -> Term:
    """The limit from above (side 1) or below (-1): a term or an infinity. Functions in `smooth` are smooth."""
    if not is_infinite(point):
        insist_defined(context, point)
        value = substitute(f, {x: point})
        if is_smooth(f, x) and not f.mask & op.APPLY and context.is_total(value):
            return value
    far = context.unused(f, point)
    approach = far if point is INFINITY else -far if point is MINUS_INFINITY else point + side / far
    f = substitute(f, {x: approach})
    for length in (2, 4, 8):
        expander = _Expander(context, length, far, smooth)
        try:
            series = expander.expand(f)
            if growth := expander.growth(series):
                return INFINITY if growth > 0 else MINUS_INFINITY
            return context.term(expander.parts(series)[1])
        except Imprecise:
            continue
    raise Oscillates("it oscillates") if _oscillates(context, f, far) else Refused("the limit is out of reach")


def _oscillates(context: Context, f: Term, x: Term) -> bool:
    """Whether f has different limits along the peaks, the zeros and the troughs of its one wave, as x → ∞."""
    waves = [t for t in postorder(f, having=op.SIN | op.COS) if t.op & (op.SIN | op.COS) and depends_on(t, x)]
    angles = list(dict.fromkeys(t.args[0] for t in waves))
    # With π in the angle, or in its limit, a sequence such as sin(π n) may be meant.
    if (
        len(angles) != 1
        or f.mask & op.BINDERS
        or angles[0].mask & (op.PI | op.ATAN | op.APPLY)
        or not is_continuous(angles[0], x)
    ):
        return False

    def at_phase(sin: Term, cos: Term) -> Term:
        return rewrite(f, lambda t: (sin if t.op == op.SIN else cos) if t in waves else t)

    functions = [angles[0], at_phase(ZERO, ONE), at_phase(ONE, ZERO), at_phase(MINUS_ONE, ZERO)]
    try:
        angle, first, *others = (limit(context, g, x, INFINITY, -1) for g in functions)
    except Refused:
        return False
    return is_infinite(angle) and any(context.holds(node(op.NE, first, other)) for other in others)


class _Expander(Expansions):
    """Formulas under a limit are short, and a case must be chosen before it is expanded, so this recurses."""

    def __init__(self, context: Context, length: int, x: Term, smooth: frozenset[Term]) -> None:
        super().__init__(context, length)
        self.x, self.smooth = x, smooth
        self.done = {x: Series(((LINEAR, poly.ONE),))}

    def expand(self, t: Term) -> Series:
        if t not in self.done:
            if depends_on(t, self.x):
                self.done[t] = self._node(t)
            else:
                insist_defined(self.context, t)
                self.done[t] = self.constant(self.context.normal(t))
        return self.done[t]

    def _node(self, t: Term) -> Series:
        expand, args = self.expand, t.args
        u = args[0]
        match t.op:
            case op.ADD:
                return self.add(*map(expand, args))
            case op.NEG:
                return self.negate(expand(u))
            case op.MUL:
                return reduce(self.multiply, map(expand, args))
            case op.DIV:
                return self.multiply(expand(u), self.power(expand(args[1]), MINUS_ONE))
            case op.POW:
                return self._power(*args)
            case op.EXP:
                return self.exp(expand(u))
            case op.LOG:
                return self.log(expand(u))
            case op.SIGMOID:
                return expand(self._logistic(u))
            case op.TANH:
                return expand(2 * node(op.SIGMOID, 2 * u) - 1)
            case op.ABS | op.RELU:
                return expand(node(op.MAX, u, -u if t.op == op.ABS else ZERO))
            case op.MAX | op.MIN:
                test = op.GE if t.op == op.MAX else op.LE
                return expand(reduce(lambda a, b: a if self._eventually(node(test, a, b)) else b, args))
            case op.CASES:
                for value, condition in zip(args[::2], args[1::2], strict=True):
                    if self._eventually(condition):
                        return expand(value)
            case op.DELTA:
                return expand(ONE if self._eventually(node(op.EQ, *args)) else ZERO)
            case op.SIN | op.COS | op.ERF | op.ATAN | op.FLOOR:
                return self._bounded(t)
            case op.APPLY if u in self.smooth and len(args) == 2 and not self.growth(expand(args[1])):
                return self._near_constant(t)
            case op.SUM if not t.mask & op.INFINITY and not any(depends_on(end, self.x) for end in args[2:]):
                return self._sum(t)
            case op.DERIVATIVE:
                body, v, at = args
                expand(substitute(body, {v: at}))
                if not body.mask & op.APPLY and all(
                    self._eventually(substitute(c, {v: at})) for c in smooth_at(body, v)
                ):
                    return expand(substitute(slope(body, v), {v: at}))
        raise Refused(f"no rule takes the limit of this {op.NAMES[t.op]}")

    def _sum(self, t: Term) -> Series:
        """A finite sum is expanded term by term, if the scales are the same for all its terms."""
        insist_defined(self.context, node(op.SUM, ZERO, *t.args[1:]))
        insist(self.context, node(op.LE, *t.args[2:]))
        inner, body, i = self.context.enter(t)
        terms, error = _Expander(inner, self.length, self.x, self.smooth).expand(body)
        scales = [*(scale for scale, _ in terms), error or ()]
        require(not any(depends_on(part, i) for scale in scales for part in scale), "the terms grow at different rates")
        summed = [(scale, self.context.normal(node(op.SUM, inner.term(c), i, *t.args[2:]))) for scale, c in terms]
        return self.collect(summed, [error])

    def _logistic(self, u: Term) -> Term:
        """The form whose exponential stays small."""
        if self.growth(self.expand(u)) < 0:
            return node(op.EXP, u) / (1 + node(op.EXP, u))
        return 1 / (1 + node(op.EXP, -u))

    def _power(self, base: Term, exponent: Term) -> Series:
        series = self.expand(base)
        if not depends_on(exponent, self.x):
            insist_defined(self.context, exponent)
            return self.power(series, exponent)
        sign = self.leading(series)[0]
        if sign > 0:
            return self.expand(node(op.EXP, exponent * node(op.LOG, base)))
        require(self._eventually(node(op.GT, exponent, ZERO)), "a power is undefined near the point")
        if not sign:
            return Series(())
        # A negative base makes it a sequence, of which only the size is known.
        require(self.context.over(self.x, ONE, INFINITY).holds(node(op.INTEGER, exponent)), "a base is negative")
        return Series((), self.size(self.expand((-base) ** exponent)))

    def _near_constant(self, t: Term) -> Series:
        _, c, small = self.parts(self.expand(t.args[-1]))
        return self.taylor(make(t.op, (*t.args[:-1], self.x), t.data), self.x, c, small)

    def _bounded(self, t: Term) -> Series:
        u = t.args[0]
        series = self.expand(u)
        growth = self.growth(series)
        if t.op == op.FLOOR and not growth:
            c = self.context.term(self.parts(series)[1])
            below = self._eventually(node(op.LT, u, c))
            return self.expand(-node(op.FLOOR, -c) - 1 if below else node(op.FLOOR, c))
        if not growth:
            return self._near_constant(t)
        if t.op == op.ATAN:
            return self.expand(growth * PI / 2 - node(op.ATAN, 1 / u))
        if t.op == op.ERF:
            return self.add(self.expand(ZERO + growth), Series((), self.size(self.expand(node(op.EXP, -(u**2))))))
        return self.add(Series((), CONSTANT), series if t.op == op.FLOOR else Series(()))

    def _eventually(self, s: Term) -> bool:
        """Whether the statement holds near the point; if not, it fails there."""
        if not depends_on(s, self.x):
            insist_defined(self.context, s)
            if (truth := self.context.holds(s)) is None:
                raise Undetermined(s)
            return truth
        if s.op & op.COMPARISONS:
            return bool(signs.SIGNS[s.op] & signs.of_number(self.leading(self.expand(s.args[0] - s.args[1]))[0]))
        if s.op == op.IMPLIES:
            return not self._eventually(s.args[0]) or self._eventually(s.args[1])
        require(s.op & (op.NOT | op.AND | op.OR), "no rule decides this condition near the point")
        truths = [self._eventually(part) for part in s.args]
        return not truths[0] if s.op == op.NOT else all(truths) if s.op == op.AND else any(truths)
