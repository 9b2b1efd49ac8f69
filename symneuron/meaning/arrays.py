"""Vectors and matrices, given by their entries."""

from collections.abc import Callable, Sequence
from functools import partial

from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TRUE, ZERO, add, all_of, mul, node, symbol
from symneuron.terms.clock import check_time
from symneuron.terms.walk import substitute

ANY = symbol("#any")  # a size of I, 𝟏 or 𝟎, which fits whatever it meets
ROW, COLUMN = symbol("#i"), symbol("#ii")
LONGEST_UNROLLED = 16
LARGEST_EXPANDED_DETERMINANT = 4

Entry = Callable[[Term, Term], Term]


class Array:
    """A matrix, or a vector as one column or row.

    Entries are built on demand. Around its indices an entry binds only #i1 to #i<height>, and whoever binds an index
    that it passes in picks a higher one, so nothing is captured.
    """

    def __init__(self, rows: Term, columns: Term, entry: Entry, height: int) -> None:
        self.rows, self.columns, self.height = rows, columns, height
        self._entry = entry
        self._built: dict[tuple[Term, Term], Term] = {}

    @property
    def is_vector(self) -> bool:
        return self.rows is ONE or self.columns is ONE

    @property
    def length(self) -> Term:
        return self.rows if self.columns is ONE else self.columns

    def at(self, i: Term, j: Term) -> Term:
        i, j = ONE if self.rows is ONE else i, ONE if self.columns is ONE else j
        if (i, j) not in self._built:
            check_time()
            # A sum of the author's could capture a subscript of the author's, so those go in by substitution.
            row, column = i if _is_ours(i) else ROW, j if _is_ours(j) else COLUMN
            rest = {ours: theirs for ours, theirs in ((row, i), (column, j)) if ours is not theirs}
            self._built[i, j] = substitute(self.at(row, column), rest) if rest else self._entry(i, j)
        return self._built[i, j]

    def component(self, i: Term) -> Term:
        """Entry i of a row or column."""
        return self.at(i, i)


Value = Term | Array


def _is_ours(i: Term) -> bool:
    return i.op == op.NUMBER or (i.op == op.SYMBOL and i.data.startswith("#i"))


def index(height: int) -> Term:
    return symbol(f"#i{height}")


def array(rows: Term, columns: Term, entry: Entry, height: int = 0) -> Value:
    """An array, or its one entry if it is 1 × 1."""
    return entry(ONE, ONE) if rows is ONE and columns is ONE else Array(rows, columns, entry, height)


def shape_of(value: Value) -> tuple[Term, Term]:
    return (value.rows, value.columns) if isinstance(value, Array) else (ONE, ONE)


def height_of(*values: Value) -> int:
    return max((value.height for value in values if isinstance(value, Array)), default=0)


def entry_of(value: Value, i: Term, j: Term) -> Term:
    """An entry, where a scalar stands for itself at every place."""
    return value.at(i, j) if isinstance(value, Array) else value


def entrywise(function: Callable[..., Term], shape: tuple[Term, Term], *operands: Value) -> Value:
    return array(*shape, lambda i, j: function(*[entry_of(a, i, j) for a in operands]), height_of(*operands))


def delta(i: Term, j: Term) -> Term:
    return ONE if i is j else ZERO if i.op == j.op == op.NUMBER else node(op.DELTA, i, j)


def numerals(size: Term, most: int = LONGEST_UNROLLED) -> list[Term]:
    """1, ..., size if that is a small numeral, else nothing."""
    return [number(k + 1) for k in range(int(size.value))] if size.op == op.NUMBER and size.value <= most else []


def _greatest(terms: Sequence[Term]) -> Term:
    return node(op.MAX, *terms) if len(terms) > 1 else terms[0]


_UNROLLED: dict[int, Callable[[Sequence[Term]], Term]] = {op.SUM: add, op.GREATEST: _greatest, op.FORALL: all_of}


def over(binder: int, size: Term, body: Callable[[Term], Term], height: int) -> Term:
    """The SUM, GREATEST or FORALL of body(1), ..., body(size), where the body binds indices up to `height`."""
    if each := numerals(size):
        return _UNROLLED[binder]([body(k) for k in each])
    return node(binder, body(index(height + 1)), index(height + 1), ONE, size)


def over_entries(binder: int, a: Value, function: Callable[[Term], Term] = lambda t: t) -> Term:
    rows, columns = shape_of(a)
    height = height_of(a)

    def row(i: Term) -> Term:
        return over(binder, columns, lambda j: function(entry_of(a, i, j)), height)

    return over(binder, rows, row, height + (columns is not ONE))


def literal(rows: int, columns: int, cells: Sequence[Term]) -> Value:
    def pick(k: Term, count: int, choice: Callable[[int], Term]) -> Term:
        if k.op == op.NUMBER:
            return choice(int(k.value) - 1)
        cases = [part for n in range(count - 1) for part in (choice(n), node(op.EQ, k, number(n + 1)))]
        return node(op.CASES, *cases, choice(count - 1), TRUE)

    def entry(i: Term, j: Term) -> Term:
        return pick(i, rows, lambda r: pick(j, columns, lambda c: cells[r * columns + c]))

    return array(number(rows), number(columns), entry)


def transposed(a: Array) -> Array:
    return Array(a.columns, a.rows, lambda i, j: a.at(j, i), a.height)


def product(a: Array, b: Array, inner: Term) -> Value:
    height = height_of(a, b)

    def entry(i: Term, j: Term) -> Term:
        return over(op.SUM, inner, lambda k: mul([a.at(i, k), b.at(k, j)]), height)

    # An operand that has neither size of its own is square.
    rows = inner if a.rows is a.columns is ANY else a.rows
    columns = inner if b.rows is b.columns is ANY else b.columns
    return array(rows, columns, entry, height + 1)


def _expanded(a: Array, rows: Sequence[Term], columns: Sequence[Term]) -> Term:
    """A minor, by Laplace's expansion. Products with zero stay, as they are undefined if the other factor is."""
    terms = [mul([a.at(rows[0], j), _expanded(a, rows[1:], [c for c in columns if c is not j])]) for j in columns]
    return add([-t if k % 2 else t for k, t in enumerate(terms)]) if terms else ONE


def _of_matrix(operator: int, a: Array, *place: Term) -> Term:
    i, j = index(a.height + 1), index(a.height + 2)
    return make(operator, (a.at(i, j), i, j, a.rows, *place))


def determinant(a: Array) -> Term:
    each = numerals(a.rows, LARGEST_EXPANDED_DETERMINANT)
    return _expanded(a, each, each) if each else _of_matrix(op.DETERMINANT, a)


def inverse(a: Array) -> Value:
    each = numerals(a.rows, LARGEST_EXPANDED_DETERMINANT)
    if not each:
        return Array(a.rows, a.rows, partial(_of_matrix, op.INVERSE, a), a.height + 2)

    def cofactor(i: Term, j: Term) -> Term:
        minor = _expanded(a, [r for r in each if r is not i], [c for c in each if c is not j])
        return -minor if int(i.value + j.value) % 2 else minor

    whole = determinant(a)
    return literal(len(each), len(each), [cofactor(j, i) / whole for i in each for j in each])
