"""Sums, quantifiers and subscripts written out at fixed sizes, so that every entry is a variable of its own."""

from itertools import product

from flint import fmpq

from symneuron.errors import TooLarge
from symneuron.floats.exact import constant
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TRUE, ZERO, add, all_of, is_infinite, mul, node, symbol
from symneuron.terms.walk import free_symbols, postorder, substitute

MOST_TERMS = 100_000
_REPEATED = op.RANGED | op.FORALL | op.TWO_INDICES

Cell = tuple[Term, tuple[int, ...]]  # a family with its subscripts


def whole(term: Term) -> int | None:
    """The value of a term, if it is a constant integer."""
    value = None if term.mask & op.SYMBOL else constant(term)
    return int(value.p) if isinstance(value, fmpq) and value.q == 1 else None


def at(term: Term, values: dict[Term, int]) -> Term:
    return substitute(term, {variable: number(value) for variable, value in values.items()})


class Unroller:
    def __init__(self) -> None:
        self.cells: dict[Term, Cell] = {}
        self.existing: dict[Term, None] = {}  # the entries that "for all subscripts" speaks of
        self._done: dict[Term, Term] = {}
        self._terms = 0

    def entry(self, family: Term, subscripts: tuple[int, ...]) -> Term:
        variable = symbol(f"#{family.data}{subscripts}")
        self.cells[variable] = family, subscripts
        return variable

    def __call__(self, root: Term) -> Term:
        done = self._done
        for t in postorder(root, closed=_REPEATED):
            if t not in done:
                done[t] = self._binder(t) if t.op & _REPEATED else self._node(t, [done[arg] for arg in t.args])
        return done[root]

    def _node(self, t: Term, args: list[Term]) -> Term:
        if t.op == op.INDEX:
            subscripts = [k for arg in args[1:] if (k := whole(arg)) is not None]
            if len(subscripts) == len(args) - 1:
                return self.entry(args[0], tuple(subscripts))
        if t.op == op.DELTA and None not in (pair := [whole(arg) for arg in args]):
            return ONE if pair[0] == pair[1] else ZERO
        if t.op == op.CASES:
            # A case that cannot apply may name an entry that does not exist, such as the one before the first.
            while len(args) > 2 and not args[1].mask & op.SYMBOL and constant(args[1]) is False:
                args = args[2:]
            if not args[1].mask & op.SYMBOL and constant(args[1]) is True:
                return args[0]
        if t.op == op.IMPLIES and not args[0].mask & op.SYMBOL:
            return args[1] if constant(args[0]) else TRUE
        return make(t.op, tuple(args), t.data)

    def _spend(self, terms: int) -> None:
        self._terms += terms
        if self._terms > MOST_TERMS:
            raise TooLarge(f"at these sizes the formula has over {MOST_TERMS:,} terms; give smaller ones in `fixed`")

    def _binder(self, t: Term) -> Term:
        body, i, *rest = t.args
        if t.op & op.TWO_INDICES:
            return self._matrix(t)
        if t.op == op.FORALL and any(map(is_infinite, rest)) and body.mask & op.INDEX:
            return self._for_all_entries(body, i, *rest)
        ends = [k for end in rest if (k := whole(self(end))) is not None]
        if len(ends) != 2:
            return make(t.op, (self(body), i, *map(self, rest)), t.data)
        self._spend(max(0, ends[1] - ends[0] + 1))
        parts = [self(at(body, {i: k})) for k in range(ends[0], ends[1] + 1)]
        if t.op & (op.SUM | op.PRODUCT | op.FORALL):
            return {op.SUM: add, op.PRODUCT: mul, op.FORALL: all_of}[t.op](parts)
        if len(parts) < 2:
            return parts[0] if parts else ONE / ZERO  # the extreme of no numbers is undefined
        return node(op.MAX if t.op == op.GREATEST else op.MIN, *parts)

    def names_only_entries(self, t: Term) -> bool:
        return all(s in self.existing or s not in self.cells for s in free_symbols(t))

    def _for_all_entries(self, body: Term, i: Term, low: Term, high: Term) -> Term:
        subscripts = [k for entry in self.existing for k in self.cells[entry][1]]
        first, last = min(subscripts, default=0) - 1, max(subscripts, default=0) + 1
        first = first if (end := whole(low)) is None else max(first, end)
        last = last if (end := whole(high)) is None else min(last, end)
        self._spend(max(0, last - first + 1))
        parts = (self(at(body, {i: k})) for k in range(first, last + 1))
        return all_of(filter(self.names_only_entries, parts))

    def _matrix(self, t: Term) -> Term:
        """A determinant or an inverse stays one, with a case for each entry of its matrix."""
        body, i, j, *rest = t.args
        size = whole(rest[0]) or 0
        self._spend(size * size)
        cases: list[Term] = []
        for row, column in product(range(1, size + 1), repeat=2):
            here = node(op.AND, node(op.EQ, i, number(row)), node(op.EQ, j, number(column)))
            cases += [self(at(body, {i: row, j: column})), here]
        return make(t.op, (node(op.CASES, *cases) if cases else body, i, j, *rest), t.data)
