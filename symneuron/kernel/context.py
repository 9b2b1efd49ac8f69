"""What a list of hypotheses makes evident: normal forms, signs and the truth of statements."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from symneuron.kernel import enclosure, facts, normal, order, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.atoms import Atoms
from symneuron.kernel.defined import conditions
from symneuron.kernel.linear import Row
from symneuron.kernel.logic import negation
from symneuron.kernel.polynomial import Monomial, Poly
from symneuron.kernel.signs import SIGNS
from symneuron.terms import Term, op
from symneuron.terms.build import INFINITY, MINUS_INFINITY, ZERO, is_infinite, node, symbol
from symneuron.terms.clock import check_time
from symneuron.terms.walk import depends_on, exceeds, fresh, postorder, substitute

_DUMMY = symbol("#k")
_KEEPS_WHOLE = op.ADD | op.NEG | op.MUL | op.KINKS
_SHORT = 16  # nodes


class Context:
    """Every answer is about the points where the hypotheses hold and the thing asked about is defined."""

    def __init__(
        self, hypotheses: Sequence[Term], parent: Context | None = None, bound: Term | None = None, brief: bool = False
    ) -> None:
        self.atoms: Atoms = parent.atoms if parent else Atoms()
        self.hypotheses: tuple[Term, ...] = (parent.hypotheses if parent else ()) + tuple(hypotheses)
        self.bound: tuple[Term, ...] = (parent.bound if parent else ()) + ((bound,) if bound else ())
        self.outer = parent if bound else None
        self._normal: dict[Term, Poly] = {}
        self._inner: dict[tuple[Term, ...], Context] = {}
        self._solving: set[Term] = set()
        self.atom_signs: dict[int, int] = {}
        self.poly_signs: dict[Term, int] = {}
        self.form_signs: dict[Term, int] = {}

        self.absurd: bool = parent.absurd if parent else False
        self.assumed: dict[Term, None] = dict(parent.assumed) if parent else {}
        self.rows: dict[Monomial, tuple[Row, ...]] = dict(parent.rows) if parent else {}
        self.nonzero: set[Term] = set(parent.nonzero) if parent else set()
        self.integers: set[Term] = set(parent.integers) if parent else set()
        self.solved: dict[Term, Term] = dict(parent.solved) if parent else {}
        self.symmetric: dict[Term, tuple[Term, ...]] = dict(parent.symmetric) if parent else {}
        # Disjunctions and implications that are not yet resolved. Passing contexts leave them out, or would never end.
        self.open: list[Term] = list(parent.open) if parent and not (bound or brief) else []
        self.universals: list[facts.Universal] = list(parent.universals) if parent else []
        self.instances: list[Term] = list(parent.instances) if parent else []
        self.met: set[tuple[int, ...]] = set()  # atoms for which the universals have been instantiated
        self.learning = False
        facts.learn(self, hypotheses)

    def forget(self, forms: bool = False) -> None:
        """Drop answers that a new fact could improve. They are still true."""
        self.atom_signs, self.poly_signs, self.form_signs = {}, {}, {}
        if forms:
            self._normal, self._inner = {}, {}

    def given(self, *hypotheses: Term) -> Context:
        return Context(hypotheses, self) if hypotheses else self

    def over(self, i: Term, *ends: Term) -> Context:
        """With one more variable, which no hypothesis mentions: an integer between the ends, or else any real."""
        key = (i, *ends)
        if key not in self._inner:
            self._inner[key] = Context(range_of(i, *ends), self, i)
        return self._inner[key]

    def mentions(self, i: Term) -> bool:
        return i in self.bound or any(depends_on(h, i) for h in self.hypotheses)

    def unused(self, *avoiding: Term) -> Term:
        return fresh(_DUMMY, *avoiding, *self.bound, *self.hypotheses)

    def enter(self, binder: Term) -> tuple[Context, Term, Term]:
        """The context inside a sum or quantifier, its body, and its variable, renamed if need be."""
        body, i, *ends = binder.args
        if i.data[1:].isdigit() or self.mentions(i) or any(depends_on(end, i) for end in ends):
            j = self.unused(binder)
            body, i = substitute(body, {i: j}), j
        return self.over(i, *ends), body, i

    def normal(self, root: Term) -> Poly:
        done = self._normal
        if root in done:
            return done[root]
        outer, bit = self.outer, self.bound[-1].mask & ~op.ALL if self.outer else 0
        stack = [root]
        while stack:
            t = stack[-1]
            if t in done:
                stack.pop()
            elif outer and not t.mask & bit:
                done[t] = outer.normal(t)
            elif not t.op & normal.LAZY and (waiting := [arg for arg in t.args if arg not in done]):
                stack += reversed(waiting)
            else:
                if not len(done) & 31:
                    check_time()
                done[t] = normal.of_node(self, t, [] if t.op & normal.LAZY else [done[arg] for arg in t.args])
        return done[root]

    def atom(self, t: Term) -> Poly:
        """The atom, or what an equation among the hypotheses says that it is."""
        if t not in self.solved or t in self._solving:
            return self.atoms.atom(t)
        self._solving.add(t)
        try:
            return self.normal(self.solved[t])
        finally:
            self._solving.discard(t)

    def term(self, p: Poly) -> Term:
        return self.atoms.term(self.atoms.flat(p))

    def gap(self, comparison: Term) -> Poly:
        return poly.minus(self.normal(comparison.args[0]), self.normal(comparison.args[1]))

    def sign(self, p: Poly) -> int:
        return order.of_poly(self, p)

    def sign_of(self, t: Term) -> int:
        s = order.by_form(self, t)
        return s if s.bit_count() < 2 else s & self.sign(self.normal(t))

    def instantiate_for(self, p: Poly) -> None:
        if self.universals and not self.learning and not self.atoms.instantiating:
            facts.instantiate(self, p)

    def is_integer(self, p: Poly) -> bool:
        terms = self.atoms.terms
        if all(
            c.denominator == 1 and all(isinstance(e, int) and e > 0 and self._is_whole(terms[a]) for a, e in m)
            for m, c in p.items()
        ):
            return True
        return len(self.integers) > 0 and self.term(poly.plus(p, -fmpq(p.get((), fmpq(0)).floor()))) in self.integers

    def _is_whole(self, t: Term) -> bool:
        return t in self.integers or bool(t.op & (op.FLOOR | op.FACTORIAL | op.DELTA))

    def _is_whole_by_form(self, root: Term) -> bool:
        """The normal forms of min(m, n) and of 2^n hide that they are integers."""
        for t in postorder(root, closed=op.ALL & ~(_KEEPS_WHOLE | op.POW)):
            if t.op == op.POW:
                if not self.at_most(ZERO, t.args[1]):
                    return False
            elif not (t.op & _KEEPS_WHOLE or self._is_whole(t) or (t.op == op.NUMBER and t.value.denominator == 1)):
                return False
        return True

    def at_most(self, a: Term, b: Term) -> bool:
        if is_infinite(a) or is_infinite(b):
            return a is not INFINITY and b is not MINUS_INFINITY
        return signs.within(self.sign(poly.minus(self.normal(b), self.normal(a))), signs.NONNEGATIVE)

    def in_range(self, k: Term, low: Term, high: Term) -> bool:
        return self.is_integer(self.normal(k)) and self.at_most(low, k) and self.at_most(k, high)

    def is_total(self, t: Term) -> bool:
        """Whether `t` is evidently defined at every point where the hypotheses hold."""
        return not t.mask & op.LIMIT and all(self.holds(c) for c in conditions(t))

    def holds(self, s: Term) -> bool | None:
        """Whether the statement is true, if that is evident."""
        if s in self.assumed or s.op == op.TRUE:
            return True
        if s.mask & op.LIMIT:
            return None
        if s.op & op.COMPARISONS:
            return False if negation(s) in self.assumed else self._compare(s)
        match s.op:
            case op.AND | op.OR:
                decisive, answer = s.op == op.OR, s.op == op.AND
                open_parts = False
                for part in s.args:
                    truth = self.holds(part)
                    if truth is decisive:
                        return decisive
                    open_parts |= truth is None
                return None if open_parts else answer
            case op.NOT:
                truth = self.holds(s.args[0])
                return None if truth is None else not truth
            case op.IMPLIES:
                truth = self.holds(s.args[0])
                if truth is None:
                    inner = Context(s.args[:1], self, brief=True)
                    return inner.absurd or inner.holds(s.args[1]) or None
                return self.holds(s.args[1]) if truth else True
            case op.INTEGER if self._is_whole_by_form(s.args[0]):
                return True
            case op.INTEGER:
                p = self.atoms.flat(self.normal(s.args[0]))
                return True if self.is_integer(p) else None if poly.as_constant(p) is None else False
            case op.FORALL:
                inner, body, _ = self.enter(s)
                return inner.absurd or inner.holds(body) or None
        return None

    def _compare(self, s: Term) -> bool | None:
        check_time()
        a, b = s.args
        if is_infinite(a) or is_infinite(b):
            ranks = [(t is INFINITY) - (t is MINUS_INFINITY) for t in s.args]
            unbounded = any(t.mask & (op.INFINITY | op.INTEGRAL) and not is_infinite(t) for t in s.args)
            return None if unbounded else bool(SIGNS[s.op] & signs.of_number(ranks[0] - ranks[1]))
        wanted = SIGNS[s.op]
        possible = order.by_form(self, a) if b is ZERO and s.op != op.EQ else signs.ANY
        if not s.mask & op.SYMBOL and (exceeds(s, _SHORT) or _has_tower(s)):  # its normal form would be enormous
            self.atoms.enclosed = True
            possible &= signs.of_number(enclosure.strict_sign(a - b)) & signs.NONZERO or signs.ANY
        if possible & wanted and possible & ~wanted:
            p = self.gap(s)
            if s.op == op.EQ and self.atoms.is_zero(p):
                return True
            possible &= self.sign(p)
        return True if not possible & ~wanted else None if possible & wanted else False


def _has_tower(t: Term) -> bool:
    return any(u.op == op.POW and u.args[1].mask & op.POW for u in postorder(t, having=op.POW))


def range_of(i: Term, *ends: Term) -> list[Term]:
    """What a binder with these ends says of its variable."""
    if not ends:
        return []
    low, high = ends
    bounds = [node(op.LE, low, i)] * (low is not MINUS_INFINITY) + [node(op.LE, i, high)] * (high is not INFINITY)
    return [node(op.INTEGER, i), *bounds]
