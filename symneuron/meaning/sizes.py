"""When two subscripts or sizes are the same."""

from collections.abc import Hashable

from flint import fmpq

from symneuron.meaning.arrays import ANY
from symneuron.terms import Term, number, op
from symneuron.terms.build import ONE, ZERO, symbol
from symneuron.terms.clock import check_time


def linear(t: Term) -> dict[Term, fmpq]:
    """The coefficients of `t` as a linear form, with the constant under ONE."""
    form: dict[Term, fmpq] = {}
    pending = [(t, fmpq(1))]
    while pending:
        check_time()
        u, factor = pending.pop()
        if u.op == op.ADD:
            pending += [(arg, factor) for arg in u.args]
        elif u.op == op.NEG:
            pending.append((u.args[0], -factor))
        elif u.op == op.MUL and len(u.args) == 2 and u.args[0].op == op.NUMBER:
            pending.append((u.args[1], factor * u.args[0].value))
        elif u.op == op.NUMBER:
            form[ONE] = form.get(ONE, 0) + factor * u.value
        else:
            form[u] = form.get(u, 0) + factor
    return {atom: factor for atom, factor in form.items() if factor}


def offset(a: Term, b: Term) -> fmpq | None:
    """a - b, if that is plainly a constant."""
    if a is b:
        return fmpq(0)
    form = linear(a - b)
    constant = form.pop(ONE, fmpq(0))
    return None if form else constant


def at_most(a: Term, b: Term) -> bool:
    """Whether a <= b plainly."""
    gap = offset(a, b)
    return gap is not None and gap <= 0


def folded(t: Term) -> Term:
    """`t` as a numeral if it is a constant such as 2 - 1."""
    constant = None if t.mask & op.SYMBOL else offset(t, ZERO)
    return t if constant is None else number(constant)


def is_unknown(size: Term) -> bool:
    return size.op == op.SYMBOL and size.data.startswith("#n")


class Sizes:
    """The sizes that the author left unstated, and what the notation reveals about them."""

    def __init__(self) -> None:
        self._unknowns: dict[Hashable, Term] = {}
        self.found: dict[Term, Term] = {}
        self.equations: list[Term] = []  # terms that the givens make zero

    def of(self, owner: Hashable) -> Term:
        """The size of `owner`, as far as it is known."""
        if owner not in self._unknowns:
            self._unknowns[owner] = symbol(f"#n{len(self._unknowns) + 1}")
        return self.resolved(self._unknowns[owner])

    def resolved(self, size: Term) -> Term:
        while size in self.found:
            size = self.found[size]
        return size

    def common(self, a: Term, b: Term) -> Term | None:
        """The size that both are, fixing an unknown one if need be; None if they may differ."""
        a, b = self.resolved(a), self.resolved(b)
        if a is b:
            return a
        for known, other in ((a, b), (b, a)):
            if other is ANY and known is not ONE:
                return known
        for known, other in ((a, b), (b, a)):
            if is_unknown(other) and known is not ONE:
                self.found[other] = known
                return known
        if ONE not in (a, b) and any(offset(a - b, zero) == 0 for e in (ZERO, *self.equations) for zero in (e, -e)):
            return a
        return None
