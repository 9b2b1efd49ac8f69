"""Partial derivatives, gradients, Jacobians and Hessians."""

from collections.abc import Callable, Sequence

from symneuron.errors import Unsupported
from symneuron.meaning.algebra import scalar, sized
from symneuron.meaning.arrays import (
    COLUMN,
    ROW,
    Array,
    Value,
    array,
    delta,
    entry_of,
    entrywise,
    height_of,
    shape_of,
)
from symneuron.meaning.frame import Frame, Shift
from symneuron.meaning.givens import Equation, uses_in
from symneuron.meaning.inference import guess
from symneuron.meaning.names import split
from symneuron.meaning.references import arguments_of, label_count, labels_of, member, position
from symneuron.meaning.sizes import at_most, offset
from symneuron.meaning.wording import described, text
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, ZERO, mul, node, symbol
from symneuron.terms.walk import depends_on, free_symbols, substitute

Body = Callable[[Frame], Value]


def partial_derivative(frame: Frame, t: Term) -> Value:
    body, variables = t.args[0], t.args[1:]
    if not variables:
        raise Unsupported(f"{text(t)} does not name its variable; write it as a subscript, as in \\nabla_w")
    function = frame.context.givens.defined.get(split(body.args[0])[0]) if body.op == op.APPLY else None
    if function and (parameters := _parameters_meant(frame, t, function)):
        frame = frame.given(dict(zip(function.parameters, arguments_of(frame, function, body), strict=True)))
        body, variables = make(op.APPLY, (body.args[0], *function.parameters), body.data), parameters
    _refuse_unknown_quantity(frame, body, variables)
    return _nested(frame, body, variables * 2 if t.data == "hessian" and len(variables) == 1 else variables)


def _parameters_meant(frame: Frame, t: Term, function: Equation) -> tuple[Term, ...]:
    """∇f(u) and ∇_w f(u) are the gradient of f by its parameter w, taken at u. Nothing for other derivatives."""
    arguments, variables = t.args[0].args[1:], t.args[1:]
    is_gradient = t.data in ("nabla", "hessian")
    if len(arguments) != len(function.parameters):
        return ()
    if is_gradient and all(arguments.count(v) == 1 for v in variables):
        return tuple(function.parameters[arguments.index(v)] for v in variables)
    reached = frame.context.givens.reach(free_symbols(*arguments))
    if not all(name in function.parameters and name not in reached for name, _ in map(split, variables)):
        return ()
    if not is_gradient:
        raise Unsupported(f"{text(t)} may be zero, or a derivative of {text(function.name)} taken at that point")
    return variables


def _refuse_unknown_quantity(frame: Frame, body: Term, variables: Sequence[Term]) -> None:
    """dy/dx speaks of a y that depends on x, so it is not zero just because no given says how."""
    name = split(body)[0]
    givens = frame.context.givens
    if name.op == op.SYMBOL and name not in givens.defined and name not in givens.entries and name not in frame.values:
        for variable in variables:
            if name not in free_symbols(variable):
                raise Unsupported(f"no given says how {text(body)} depends on {text(variable)}; define it")


def _nested(frame: Frame, body: Term, variables: Sequence[Term]) -> Value:
    if not variables:
        return sized(body, frame.value(body))
    variable = variables[0]
    across = variable.op == op.TRANSPOSE
    variable = variable.args[0] if across else variable
    name, written = split(variable)
    if name.op != op.SYMBOL:
        raise Unsupported(f"cannot differentiate by {text(variable)}; give it a name by a definition")
    point = frame.value(variable)
    if written or isinstance(point, Array) or name in frame.context.shapes:
        return _by_shift(frame, lambda inner: _nested(inner, body, variables[1:]), body, variable, across)
    inner, x = frame.binding(name)
    value = _nested(inner, body, variables[1:])
    _check_dependence(frame, body, name, point, value, x)
    return entrywise(lambda entry: node(op.DERIVATIVE, entry, x, point), shape_of(value), value)


def _check_dependence(frame: Frame, body: Term, variable: Term, point: Value, value: Value, x: Term) -> None:
    """Question a derivative whose body may depend on the variable in more ways than show."""
    _refuse_implicit(frame, body, variable, value)
    context, name = frame.context, split(variable)[0]
    if name not in context.givens.defined and name not in context.survey.entries:
        return
    entry = entry_of(value, ROW, COLUMN)
    if depends_on(entry, x):
        return
    if name in context.givens.defined and name not in frame.values:
        shared = free_symbols(entry_of(point, ROW, COLUMN))
        if any(s in shared and not s.data.startswith("#") for s in free_symbols(entry)):
            raise Unsupported(f"{text(body)} is not written in terms of {text(variable)}, yet may change with it")
    elif name is variable and name not in context.givens.declared and label_count(frame.root, name) is None:
        ranks = [len(t.args) - 1 for t in context.survey.entries.get(name, ())]
        if ranks:
            guess(frame, [name], max(ranks))


def _refuse_implicit(frame: Frame, body: Term, variable: Term, value: Value) -> None:
    """An equation that is not unfolded, such as a recurrence, hides how its entries depend on the variable."""
    givens, name = frame.context.givens, split(variable)[0]
    _refuse_unsolved(frame, body, name)
    entries = [e for equations in givens.entries.values() for e in equations]
    reached = givens.reach(free_symbols(body)) if givens.implicit or entries else {}
    for e in givens.implicit + entries:
        if e.name not in reached or name not in givens.reach(e.needs) or (e.name is name and not e.labels):
            continue
        left = [t for t in uses_in(entry_of(value, ROW, COLUMN)) if t.args[0] is e.name]
        if e in givens.implicit or not all(_is_free_of(frame, e, t, variable) for t in left):
            raise Unsupported(f"{text(e.statement)} does not say outright how {text(e.name)} depends on {text(name)}")


def _refuse_unsolved(frame: Frame, body: Term, variable: Term) -> None:
    """ln y = x makes y a function of x as surely as y = eˣ does, but is not unfolded."""
    givens = frame.context.givens
    for t in [t for t in givens.conditions if t.op == op.EQ]:
        for side, other in (t.args, t.args[::-1]):
            own, reached = list(free_symbols(side)), givens.reach(free_symbols(other))
            is_function = len(own) == 1 and own[0] not in (*reached, *givens.defined) and variable in reached
            if is_function and own[0] in givens.reach(free_symbols(body)):
                raise Unsupported(
                    f"{text(t)} makes {text(own[0])} depend on {text(variable)}; put it alone on the left"
                )


def _is_free_of(frame: Frame, e: Equation, left: Term, variable: Term) -> bool:
    """Whether an entry that `e` left folded cannot depend on the variable, unless by being it."""
    givens, (name, written) = frame.context.givens, split(variable)
    if not free_symbols(*e.labels):
        return any(map(offset, left.args[1:], e.labels))
    # h_t = tanh(w h_{t-1} + x_t) may be meant for every t. Then h_{t-1} is still free of x_t, which comes later.
    causal = all(
        not d.labels or at_most(t.args[1], d.labels[0])
        for s in givens.reach([e.name])
        for d in givens.definitions(s)
        for t in uses_in(d.body)
        if t.op == op.INDEX
    )
    return causal and bool(written) and at_most(left.args[1] + int(e.name is not name), scalar(frame, written[0]))


def _by_shift(frame: Frame, evaluate: Body, body: Term, variable: Term, across: bool) -> Value:
    """Add ε to one entry of the variable, and differentiate by ε at 0."""
    name, written = split(variable)
    count = label_count(frame, name)
    count = len(written) if count is None else count
    labels = labels_of(frame, name, written[:count])
    point = member(frame, name, labels)
    inner, (row, column, *places) = frame.placeholders([None] * (2 + count))
    epsilon = symbol(f"#e{inner.level}")
    rows, columns = shape_of(point)
    unit = array(rows, columns, lambda i, j: mul([epsilon, *_hits((i, row, rows), (j, column, columns))]))
    value = evaluate(inner.shifted(name, Shift(tuple(places), unit)))
    _check_dependence(frame, body, variable, point, value, epsilon)

    def slope(entry: Term, i: Term, j: Term) -> Term:
        chosen = dict(zip((row, column, *places), (i, j, *labels), strict=True))
        return node(op.DERIVATIVE, substitute(entry, chosen), epsilon, ZERO)

    if written[count:] or not isinstance(point, Array):
        at = position(frame, name, point, written[count:]) if written[count:] else (ONE, ONE)
        return entrywise(lambda entry: slope(entry, *at), shape_of(value), value)
    if not isinstance(value, Array):
        if across:
            return array(columns, rows, lambda i, j: slope(value, j, i))
        return array(rows, columns, lambda i, j: slope(value, i, j))
    if not value.is_vector or not point.is_vector:
        both = f"{described(body, value)} by {described(variable, point)}"
        raise Unsupported(f"the derivative of {both} has more than two axes; write it entry by entry")
    if value.rows is ONE and columns is ONE and not across:
        return array(rows, value.length, lambda i, j: slope(value.component(j), i, i), height_of(value))
    return array(value.length, point.length, lambda i, j: slope(value.component(i), j, j), height_of(value))


def _hits(*axes: tuple[Term, Term, Term]) -> list[Term]:
    return [delta(index, place) for index, place, size in axes if size is not ONE]
