"""The meaning of each surface operator."""

from collections.abc import Callable
from functools import partial

from symneuron.errors import Unsupported
from symneuron.meaning import algebra, references, statements, subscripts
from symneuron.meaning.algebra import pointwise, scalar
from symneuron.meaning.arrays import Value, entrywise, shape_of
from symneuron.meaning.derivatives import partial_derivative
from symneuron.meaning.frame import Frame, Run
from symneuron.meaning.givens import conjuncts
from symneuron.meaning.wording import text
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, all_of, is_infinite, node
from symneuron.terms.functions import DEFINITIONS
from symneuron.terms.walk import free_symbols


def _body(frame: Frame, t: Term, run: Run) -> tuple[Value, Term]:
    """The body of a sum or the like, and its variable."""
    body, letter = t.args[:2]
    givens = frame.context.givens
    if givens.defined:
        symbols = free_symbols(body)
        references.refuse_two_readings(frame, letter, list(symbols), letter in symbols or letter in givens.in_claim)
    inner, variable = frame.binding(letter, run)
    return inner.value(body), variable


def _gathered(binder: int, t: Term, body: Value, variable: Term, low: Term, high: Term) -> Value:
    if binder == op.PRODUCT and algebra.is_square(body):
        raise Unsupported(f"{text(t)} is a product of a varying number of matrices")
    return entrywise(lambda entry: node(binder, entry, variable, low, high), shape_of(body), body)


def _ranged(frame: Frame, t: Term) -> Value:
    low, high = (subscripts.integer(frame, end) for end in t.args[2:])
    subscripts.note_bounds(frame, t.args[3], low, high)
    return _gathered(t.op, t, *_body(frame, t, (low, high)), low, high)


def _without_bounds(frame: Frame, t: Term) -> Value:
    """Σ_i runs over the given range of i, or else over all places of what i indexes."""
    context, letter = frame.context, t.args[1]
    inner, variable = frame.binding(letter)
    stated = conjuncts(scalar(inner, c) for c in context.givens.ranges_of([letter]))
    low, high, rest = statements.bounds(frame, variable, stated)
    if is_infinite(low) or is_infinite(high) or rest:
        if not t.mask & op.INDEX and not context.givens.defined:
            raise Unsupported(f"{text(t)} does not say what {text(letter)} runs over")
        low, high = ONE, subscripts.size(frame, context.sizes.of(t))
        context.guesses.summed[high] = letter
    return _gathered(t.data, t, *_body(frame, t, (low, high)), low, high)


def _continuous(frame: Frame, t: Term) -> Value:
    """A limit, integral or derivative at a point. Its variable is also the one inside the definitions."""
    inner, variable = frame.binding(t.args[1])
    values = [inner.value(t.args[0]), *map(frame.value, t.args[2:])]
    # The t of σ'(z), which is a derivative at a point, is no array even if another t is.
    is_dummy = t.op == op.DERIVATIVE and list(free_symbols(t.args[0])) == [t.args[1]]
    if references.label_count(frame.root, t.args[1]) is not None and not is_dummy:
        raise Unsupported(f"the variable of {text(t)} is an array")
    shape = algebra.common_shape(frame, "combine", (t.args[0], *t.args[2:]), values)
    return entrywise(lambda body, *ends: make(t.op, (body, variable, *ends), t.data), shape, *values)


def _of_entries(frame: Frame, t: Term) -> Value:
    """A determinant or inverse that is already a core term."""
    rest = [subscripts.integer(frame, arg) for arg in t.args[3:]]
    inner, i = frame.binding(t.args[1], (ONE, rest[0]))
    inner, j = inner.binding(t.args[2], (ONE, rest[0]))
    return node(t.op, scalar(inner, t.args[0]), i, j, *rest)


def _call(frame: Frame, t: Term) -> Value:
    if t.data == "indicator":
        return algebra.indicator(frame, t)
    return pointwise(frame, t, DEFINITIONS[t.data]) if t.data in DEFINITIONS else algebra.of_array(frame, t)


def _iff(frame: Frame, t: Term) -> Term:
    a, b = (scalar(frame, arg) for arg in t.args)
    return node(op.AND, node(op.IMPLIES, a, b), node(op.IMPLIES, b, a))


def _comparison(frame: Frame, t: Term) -> Term:
    if t.op != op.EQ and any(map(is_infinite, t.args)):
        return statements.infinite_comparison(frame, t)
    return algebra.compare(frame, t)


def _foreign(frame: Frame, t: Term) -> Value:
    raise Unsupported(f"{t.data if t.op == op.FOREIGN else text(t)} has no meaning here")


_RULES: dict[int, Callable[[Frame, Term], Value]] = {
    op.SYMBOL: references.lone,
    op.INDEX: references.entry,
    op.APPLY: references.apply,
    op.INFINITY: lambda _, t: t,
    op.DECIMAL: lambda _, t: number(t.value),
    op.CALL: _call,
    op.CASES: algebra.cases,
    op.MUL: algebra.multiply,
    op.POW: lambda frame, t: (algebra.power_of_norm if t.args[0].op == op.NORM else algebra.power)(frame, t),
    op.DOT: algebra.dot,
    op.HADAMARD: algebra.hadamard,
    op.TRANSPOSE: algebra.transpose,
    op.NORM: algebra.norm,
    op.MATRIX: algebra.matrix,
    op.PARTIAL: partial_derivative,
    op.OVER: _without_bounds,
    **dict.fromkeys((op.SUM, op.PRODUCT, op.GREATEST, op.LEAST), _ranged),
    **dict.fromkeys((op.DERIVATIVE, op.LIMIT, op.INTEGRAL), _continuous),
    **dict.fromkeys((op.DETERMINANT, op.INVERSE), _of_entries),
    **dict.fromkeys((op.EQ, op.NE, op.LT, op.LE, op.GT, op.GE, op.DEFINE), _comparison),
    op.AND: lambda frame, t: all_of(scalar(frame, arg) for arg in t.args),
    op.IFF: _iff,
    op.IN: statements.membership,
    op.APPROX: statements.approximation,
    op.FORALL: statements.quantified,
    op.SET: _foreign,
    op.FOREIGN: _foreign,
}


def lower(frame: Frame, t: Term) -> Value:
    """The meaning of one node. Operators without a rule act on each entry."""
    rule = _RULES.get(t.op)
    return rule(frame, t) if rule else pointwise(frame, t, partial(node, t.op))
