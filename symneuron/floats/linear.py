"""Linear hypotheses, rearranged so that each input's range follows from the inputs before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from symneuron.floats.exact import constant
from symneuron.floats.formats import Scale
from symneuron.refute.point import plain_number
from symneuron.terms import Term, op
from symneuron.terms.walk import fold

_MOST_IMPLIED = 12  # rows for each eliminated input; all of them would be exponentially many
_CONSTANT = -1

Form = dict[int, Fraction]  # the coefficient of each input, and of _CONSTANT


@dataclass(frozen=True)
class Row:
    """form ≥ 0, or form > 0."""

    form: Form
    strict: bool

    @staticmethod
    def beyond(k: int, end: float, way: int) -> "Row":
        """The k-th input is at least `end`, or at most that if `way` is −1."""
        return Row(_combined((way, {k: Fraction(1), _CONSTANT: -Fraction(end)})), strict=False)

    @property
    def inputs(self) -> list[int]:
        return [k for k in self.form if k != _CONSTANT]

    @property
    def last(self) -> int:
        return max(self.form, default=_CONSTANT)

    def limits(self, earlier: Sequence[float], scale: Scale) -> tuple[float, float]:
        """The range that it leaves for its last input, which is empty if the ends are crossed."""
        last, top = self.last, scale.largest
        rest = sum(c * Fraction(earlier[k]) if k >= 0 else c for k, c in self.form.items() if k != last)
        edge, way = -rest / self.form[last], 1 if self.form[last] > 0 else -1
        x = scale.round(float(edge) if abs(edge) < top else top if edge > 0 else -top)
        if (Fraction(x) - edge) * way < 0 or (self.strict and x == edge):
            if x == way * top:
                return top, -top
            x = scale.step(x, way)
        return (x, top) if way > 0 else (-top, x)


def _combined(*parts: tuple[Fraction | int, Form]) -> Form:
    total: Form = {}
    for weight, form in parts:
        for k, c in form.items():
            total[k] = total.get(k, 0) + weight * c
    return {k: c for k, c in total.items() if c}


def _form(term: Term, places: Mapping[Term, int]) -> Form | None:
    def visit(t: Term, below: list[Form | None]) -> Form | None:
        if t in places:
            return {places[t]: Fraction(1)}
        if not t.mask & op.SYMBOL:
            value = constant(t)
            return _combined((plain_number(value), {_CONSTANT: Fraction(1)})) if isinstance(value, fmpq) else None
        forms = [form for form in below if form is not None]
        if len(forms) < len(below) or not t.op & (op.ADD | op.NEG | op.MUL | op.DIV):
            return None
        if t.op & (op.ADD | op.NEG):
            return _combined(*[(-1 if t.op == op.NEG else 1, form) for form in forms])
        varying = [form for form in forms if form.keys() - {_CONSTANT}]
        if t.op == op.DIV:
            return _combined((1 / forms[1][_CONSTANT], forms[0])) if forms[1].keys() == {_CONSTANT} else None
        if len(varying) != 1:
            return None
        weight = Fraction(1)
        for form in forms:
            weight *= 1 if form is varying[0] else form.get(_CONSTANT, 0)
        return _combined((weight, varying[0]))

    return fold(term, visit)


def rows_of(hypothesis: Term, places: Mapping[Term, int]) -> list[Row]:
    """The hypothesis as rows, or none if it is not linear with rational coefficients."""
    if not hypothesis.op & op.COMPARISONS & ~op.NE:
        return []
    form = _form(hypothesis.args[0] - hypothesis.args[1], places)
    if form is None or not form.keys() - {_CONSTANT}:
        return []
    signs = (1, -1) if hypothesis.op == op.EQ else (1,) if hypothesis.op & (op.GT | op.GE) else (-1,)
    return [Row(_combined((sign, form)), bool(hypothesis.op & (op.LT | op.GT))) for sign in signs]


def by_last_input(rows: Sequence[Row], count: int) -> list[list[Row]]:
    """The rows that bound each input, with those that later rows imply (Fourier–Motzkin elimination)."""
    bounding: list[list[Row]] = [[] for _ in range(count)]
    for row in rows:
        bounding[row.last].append(row)
    for k in reversed(range(count)):
        lower = [row for row in bounding[k] if row.form[k] > 0]
        upper = [row for row in bounding[k] if row.form[k] < 0]
        for a, b in [(a, b) for a in lower for b in upper][:_MOST_IMPLIED]:
            implied = Row(_combined((1 / a.form[k], a.form), (-1 / b.form[k], b.form)), a.strict or b.strict)
            if implied.last != _CONSTANT and implied not in bounding[implied.last]:
                bounding[implied.last].append(implied)
    return bounding
