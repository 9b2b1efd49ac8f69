"""The meaning of a name, with or without subscripts and arguments."""

from collections.abc import Mapping, Sequence

from symneuron.errors import ShapeError, Unsupported
from symneuron.meaning import subscripts
from symneuron.meaning.algebra import common_shape, identity, scalar, sized
from symneuron.meaning.arrays import ANY, Array, Value, array, delta, entry_of, entrywise, shape_of
from symneuron.meaning.frame import Frame, ReadAgain
from symneuron.meaning.givens import Equation, conjuncts
from symneuron.meaning.inference import expect_array, guess
from symneuron.meaning.names import FILLED, KRONECKER, indexed, split, two_digits
from symneuron.meaning.sizes import at_most, offset
from symneuron.meaning.wording import described, text
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, ZERO, all_of, ascending, if_else, mul, node, symbol
from symneuron.terms.functions import OF_ARRAYS
from symneuron.terms.walk import depends_on, free_symbols, postorder, substitute

Arguments = Sequence[Value] | None

_LONG_CHAIN = 20
_ARRAY_OPERATORS = op.TRANSPOSE | op.HADAMARD | op.NORM | op.MATRIX


def label_count(frame: Frame, name: Term) -> int | None:
    """How many subscripts pick one array of this name; the rest pick an entry. None for a family of scalars."""
    givens, guesses = frame.context.givens, frame.context.guesses
    if name in frame.values:
        return 0
    if name in givens.declared and givens.declared[name].sizes:
        return len(givens.declared[name].labels)
    if name in guesses.arrays:
        return guesses.arrays[name][0]
    if name in guesses.results:
        return guesses.results[name]
    return None


def _sizes(frame: Frame, name: Term, labels: tuple[Term, ...]) -> tuple[Term, ...]:
    context = frame.context
    declaration = context.givens.declared.get(name)
    if declaration and declaration.sizes:
        if name in declaration.sizes:
            raise ShapeError(f"{text(name)} is declared with itself as a size; use another letter for the size")
        letters = {s: label for s, label in zip(declaration.labels, labels, strict=True) if s.op == op.SYMBOL}
        inner = frame.given(letters) if letters else frame
        sizes = tuple(subscripts.size(inner, t) for t in declaration.sizes)
    elif name in context.guesses.arrays:
        axes = range(context.guesses.arrays[name][1])
        sizes = tuple(subscripts.size(frame, context.sizes.of((name, "size", axis))) for axis in axes)
    else:
        return ()
    if len(sizes) > 2:
        raise Unsupported(f"{text(name)} has more than two axes; leave it undeclared, and write its entries")
    return sizes[:1] if sizes[1:] == (ONE,) else sizes


def member(frame: Frame, name: Term, labels: tuple[Term, ...] = ()) -> Value:
    """The scalar or array that a name and its labels stand for."""
    value = frame.values[name] if name in frame.values else _unshifted(frame, name, labels)
    for shift in frame.shifts.get(name, ()):
        if len(shift.labels) != len(labels):
            raise Unsupported(f"{text(name)} is used with different numbers of subscripts; declare its shape")
        here = mul(map(delta, labels, shift.labels))
        value = entrywise(lambda old, step, here=here: old + mul([step, here]), shape_of(value), value, shift.step)
    return value


def stored(frame: Frame, name: Term, labels: tuple[Term, ...]) -> Value:
    """The scalar or array, as if nothing defined it."""
    sizes = _sizes(frame, name, labels) if len(labels) == label_count(frame.root, name) else ()
    rows, columns = (*sizes, ONE, ONE)[:2]
    return array(rows, columns, lambda i, j: indexed(name, (*labels, *(i, j)[: len(sizes)])))


def _unshifted(frame: Frame, name: Term, labels: tuple[Term, ...]) -> Value:
    context = frame.context
    sizes = _sizes(frame, name, labels)
    plain = stored(frame, name, labels)
    if sizes and not labels and name not in context.givens.defined:
        context.shapes[name] = sizes
    definition = next(context.givens.definitions(name), None)
    if definition and sizes and len(definition.labels) == len(labels) + len(sizes):
        inner, places = frame.placeholders([(ONE, size) for size in sizes])
        entry = defined(inner, name, (*labels, *places))
        if isinstance(entry, Array):
            raise ShapeError(f"an entry of {text(name)} is defined as an array")
        if entry is None:
            return plain
        return array(*shape_of(plain), lambda i, j: substitute(entry, dict(zip(places, (i, j), strict=False))))
    value = defined(frame, name, labels)
    if definition is None or value is None:
        return plain
    if name not in context.givens.declared and not sizes:
        return value
    if isinstance(value, Array) != isinstance(plain, Array) and value is not ZERO:
        expect_array(frame, definition.body, len(sizes) if definition.body.op == op.SYMBOL else None)
        raise ShapeError(f"{described(name, plain)} is defined as {described(definition.body, value)}")
    shape = common_shape(frame, "equate", (name, definition.body), (plain, value))
    return entrywise(lambda entry: entry, shape, value)


def defined(frame: Frame, name: Term, labels: tuple[Term, ...], arguments: Arguments = None) -> Value | None:
    """What the definitions make of name_labels(arguments), if they settle it."""
    context = frame.context
    general = context.givens.defined.get(name)
    same: list[Equation] = []
    maybe: dict[Equation, Term] = {}
    for e in context.givens.definitions(name):
        if len(e.labels) != len(labels):
            raise Unsupported(f"{text(name)} is defined with {len(e.labels)} subscripts but used with {len(labels)}")
        if e is not general:
            own = [subscripts.integer(frame.root, label) for label in e.labels]
            gaps = list(map(offset, labels, own))
            if all(gap == 0 for gap in gaps):
                same.append(e)
            elif not any(gaps):
                maybe[e] = all_of(node(op.EQ, *pair) for pair in zip(labels, own, strict=True))
    if general is None and (maybe or same[1:]):
        context.equations.update(dict.fromkeys([*same, *maybe]))
    if same or general is None:
        return unfold_entry(frame, same[0], arguments) if same else None
    value = _within_range(frame, general, dict(zip(general.labels, labels, strict=True)), arguments)
    for e, condition in maybe.items():
        special = unfold_entry(frame, e, arguments)
        shape = common_shape(frame, "combine", (e.body, general.body), (special, value))
        value = entrywise(if_else, shape, condition, special, value)
    return value


def unfold_entry(frame: Frame, e: Equation, arguments: Arguments = None) -> Value:
    """The letters in the subscripts of one entry are the claim's own, whatever binds them here."""
    unfolding = frame.context.unfolding
    if e in unfolding:
        raise Unsupported(f"{text(e.statement)} leads back to itself")
    letters = {s: frame.root.value(s) for s in free_symbols(*e.labels)}
    unfolding.add(e)
    try:
        return _unfold(frame.given(letters) if letters else frame, e, {}, arguments)
    finally:
        unfolding.remove(e)


def _within_range(frame: Frame, e: Equation, letters: dict[Term, Term], arguments: Arguments) -> Value:
    """x_i = ... for 1 <= i <= n says nothing of other entries."""
    givens = frame.context.givens
    value = _unfold(frame, e, letters, arguments)
    running = [s for s in letters if s not in givens.particular]
    ranges = e.guards or (givens.ranges_of(running) if running else ())
    unsure = [c for c in conjuncts(scalar(frame.given(letters), t) for t in ranges) if not _is_evident(frame, c)]
    if not unsure:
        return value
    for condition in unsure:
        if condition.mask & op.SYMBOL:
            frame.assume(condition, frame.context.doubts)
    if isinstance(value, Array) or any(isinstance(a, Array) for a in arguments or ()):
        raise Unsupported(f"{text(e.name)} may be used outside the range of its definition")
    places = (*letters.values(), *[entry_of(a, ONE, ONE) for a in arguments or ()])
    return if_else(all_of(unsure), value, node(op.APPLY if arguments else op.INDEX, e.name, *places))


def _is_evident(frame: Frame, condition: Term) -> bool:
    """Whether a condition on a subscript follows at sight from the sums around it or from the givens."""
    if condition.op == op.INTEGER or condition in frame.context.givens.conditions:
        return True
    if not condition.op & op.ORDERINGS:
        return False
    low, high = ascending(condition)
    low = low + 1 if condition.op & (op.LT | op.GT) else low
    # low + slack <= high is enough, for any slack that is not negative here.
    runs = [(s, run) for s, run in frame.runs.items() if isinstance(run, tuple)]
    slacks = [ZERO, *[slack for s, (first, last) in runs for slack in (s - first, last - s)]]
    return any(at_most(low + slack, high) for slack in slacks)


def _unfold(frame: Frame, e: Equation, letters: Mapping[Term, Value], arguments: Arguments) -> Value:
    """The body of a definition. Without arguments, a function's parameters keep the values they have here."""
    context = frame.context
    context.unfolded[e] = None
    values = dict(letters)
    if arguments is not None:
        if len(arguments) != len(e.parameters):
            raise Unsupported(f"{text(e.name)} is defined with different numbers of arguments")
        values.update(zip(e.parameters, arguments, strict=True))
    if values:
        for letter, value in values.items():
            if value is not letter:
                refuse_two_readings(frame, letter, e.needs, letter in e.symbols)
        value = frame.given(values).value(e.body)
    else:
        home = frame if e.parameters else frame.home(e.name)
        if len(context.givens.defined) > _LONG_CHAIN:  # work upwards, so that the call stack stays shallow
            for name in context.givens.reach(e.needs, known=home.done):
                if (other := context.givens.defined.get(name)) and not other.labels and not other.parameters:
                    home.value(name)
        value = home.value(e.body)
    if isinstance(value, Array) and not e.parameters and label_count(frame.root, e.name) is None:
        if e is not context.givens.defined.get(e.name):
            guess(frame, [e.statement.args[0]], 2 - value.is_vector)
        context.guesses.results[e.name] = len(e.labels)
        if context.survey.entries:
            raise ReadAgain
    return value


def refuse_two_readings(frame: Frame, letter: Term, needs: Sequence[Term], also_plain: bool) -> None:
    """With c = 2x, the x inside c may or may not be the parameter of f(x) = x + c."""
    givens = frame.context.givens
    through = [s for s in needs if s is not letter and (s in givens.defined or s in givens.entries)]
    if also_plain and through and letter in givens.reach(through):
        names = ", ".join(text(s) for s in through if letter in givens.reach([s]))
        raise Unsupported(f"it is not clear whether the {text(letter)} in the definition of {names} varies too")


def lone(frame: Frame, t: Term) -> Value:
    if t in frame.context.constants and t not in frame.values:
        return array(ANY, ONE, lambda *_: FILLED[t]) if t in FILLED else identity(ANY)
    if label_count(frame, t):
        raise Unsupported(f"{text(t)} is a family of arrays, and needs a subscript")
    return member(frame, t)


def _constant(frame: Frame, name: Term, written: tuple[Term, ...]) -> Value:
    """δ_ij, I_ij, I_n, I_{n × n} or 𝟏_n."""
    if len(written) == 2 and name not in FILLED:
        return delta(*[subscripts.integer(frame, s) for s in written])
    if len(written) > 1:
        raise Unsupported(f"{text(name)} has too many subscripts")
    size = subscripts.size(frame, written[0])
    return array(size, ONE, lambda *_: FILLED[name]) if name in FILLED else identity(size)


def _is_kronecker(frame: Frame, t: Term) -> bool:
    """δ_ij, unless the author has a δ that takes two subscripts."""
    if t.args[0] is not KRONECKER or len(t.args) != 3:
        return False
    givens = frame.context.givens
    declared = givens.declared.get(KRONECKER)
    counts = [len(e.labels) for e in givens.definitions(KRONECKER)]
    return 2 not in counts and not (declared and len(declared.labels + declared.sizes) == 2)


def labels_of(frame: Frame, name: Term, written: Sequence[Term]) -> tuple[Term, ...]:
    labels = tuple(subscripts.integer(frame, s) for s in written)
    for axis, label in enumerate(labels):
        subscripts.along_family(frame, name, axis, label)
    return labels


def _matrix_of(frame: Frame, name: Term) -> Term | None:
    """The matrix X beside a family of vectors x_i."""
    letter = name.data.removeprefix("\\mathbf").strip("{}")
    capitals = (symbol(letter.upper()), symbol(f"\\mathbf{{{letter.upper()}}}")) if letter.islower() else ()
    return next((s for s in capitals if label_count(frame.root, s) == 0), None)


def entry(frame: Frame, t: Term) -> Value:
    name, written = split(t)
    if name.op != op.SYMBOL:
        return pick(frame, name, sized(name, expect_array(frame, name)), written)
    if name in frame.context.constants or _is_kronecker(frame, t):
        return _constant(frame, name, written)
    count = label_count(frame, name)
    if count is None:
        return member(frame, name, labels_of(frame, name, written))
    if len(written) < count:
        raise Unsupported(f"{text(t)} needs {count} subscripts")
    if count == 1 and (matrix := _matrix_of(frame, name)):
        raise Unsupported(f"{text(t)} may be a row or a column of {text(matrix)}; use another letter, or entries")
    value = member(frame, name, labels_of(frame, name, written[:count]))
    return pick(frame, name, value, written[count:]) if written[count:] else value


def position(frame: Frame, owner: Term, value: Value, written: tuple[Term, ...]) -> tuple[Term, Term]:
    """The row and column that the subscripts pick."""
    rows, columns = shape_of(value)
    is_matrix = rows is not ONE and columns is not ONE
    places = [subscripts.integer(frame, s) for s in (two_digits(written) if is_matrix else written)]
    if len(places) == 1 and not is_matrix:
        places.insert(0 if rows is ONE else 1, ONE)
    if len(places) != 2:
        raise Unsupported(f"{described(owner, value)} cannot take {len(places)} subscript{'s' * (len(places) > 1)}")
    for place, length in zip(places, (rows, columns), strict=True):
        if place is not ONE or length is not ONE:
            subscripts.within(frame, owner, place, length)
    return places[0], places[1]


def pick(frame: Frame, owner: Term, value: Value, written: tuple[Term, ...]) -> Term:
    if not isinstance(value, Array) and not (owner.op == op.SYMBOL and owner in frame.context.shapes):
        raise Unsupported(f"{described(owner, value)} has no entries; declare its shape")
    return entry_of(value, *position(frame, owner, value, written))


def _acts_on_entries(frame: Frame, e: Equation) -> bool:
    """Whether the definition is one of a function of numbers, such as f(x) = x σ(x)."""
    if e.body.mask & (_ARRAY_OPERATORS | op.INDEX) or any(t.data in (*OF_ARRAYS, "angle") for t in postorder(e.body)):
        return False
    names = frame.context.givens.reach([*e.needs, *e.parameters])
    return all(label_count(frame.root, s) is None and s not in frame.context.constants for s in names)


def apply(frame: Frame, t: Term) -> Value:
    name, written = split(t.args[0])
    if name.op != op.SYMBOL:
        raise Unsupported(f"{text(t.args[0])} is not the name of a function")
    givens = frame.context.givens
    labels = labels_of(frame, name, written)
    e = next(givens.definitions(name), None)
    if e and not e.parameters:
        raise Unsupported(f"{text(name)} is defined without arguments; give it some, or write {text(name)} * (...)")
    if e and len(e.parameters) != len(t.args) - 1:
        raise Unsupported(f"{text(t)} does not have the arguments of {text(e.statement.args[0])}")
    arguments = arguments_of(frame, e, t) if e else [frame.value(arg) for arg in t.args[1:]]
    shaped = any(isinstance(a, Array) for a in arguments)
    if e and not t.data and not (shaped and _acts_on_entries(frame, e)):
        value = defined(frame, name, labels, arguments)
        if value is not None:
            return value
    if shaped and not (e and _acts_on_entries(frame, e)):
        raise Unsupported(f"{text(t)} takes an array; define {text(name)}, and write its gradient with \\nabla")
    body, variables = _at_variables(frame, t, e, labels)
    return entrywise(
        lambda *points: substitute(body, dict(zip(variables, points, strict=True))),
        common_shape(frame, "combine", t.args[1:], arguments),
        *arguments,
    )


def arguments_of(frame: Frame, e: Equation, application: Term) -> list[Value]:
    """A parameter that is known as an array, or has only subscripted uses in the body, needs an array."""
    context = frame.context
    for parameter, argument in zip(e.parameters, application.args[1:], strict=False):
        if label_count(frame.root, parameter) is not None:
            expect_array(frame, argument)
        elif parameter in context.survey.entries and parameter not in (*e.symbols, *context.givens.declared):
            guess(frame, [parameter])
    return [frame.value(argument) for argument in application.args[1:]]


def _at_variables(frame: Frame, t: Term, e: Equation | None, labels: tuple[Term, ...]) -> tuple[Term, list[Term]]:
    """The function of numbers that `t` applies, differentiated as `t` says, at variables of its own."""
    name, _ = split(t.args[0])
    count = len(t.args) - 1
    inner, points = frame.placeholders([None] * count)
    variables = list(points)
    if e and t.data:
        variables = []
        for parameter in e.parameters:
            inner, variable = inner.binding(parameter)
            variables.append(variable)
    body = defined(inner, name, labels, variables) if e else None
    if body is None:
        return make(op.APPLY, (name, *labels, *points), t.data and (0,) * len(labels) + t.data), points
    if isinstance(body, Array):
        raise Unsupported(f"{text(t)} is an array; write its derivative with \\partial")
    if not t.data:
        return body, points
    if any(depends_on(label, variable) for label in labels for variable in variables):
        raise Unsupported(f"{text(t)} has its parameter as a subscript")
    for variable, order in zip(variables, t.data, strict=True):
        for _ in range(order):
            body = node(op.DERIVATIVE, body, variable, variable)
    return body, variables
