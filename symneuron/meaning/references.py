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
from symneuron.terms.build import ONE, ZERO, all_of, if_else, mul, node
from symneuron.terms.functions import OF_ARRAYS
from symneuron.terms.walk import depends_on, free_symbols, postorder, substitute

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
        return len(givens.defined[name].labels)
    return None


def _sizes(frame: Frame, name: Term, labels: tuple[Term, ...]) -> tuple[Term, ...]:
    context = frame.context
    declaration = context.givens.declared.get(name)
    if declaration and declaration.sizes:
        letters = {s: label for s, label in zip(declaration.labels, labels, strict=True) if s.op == op.SYMBOL}
        inner = frame.given(letters) if letters else frame
        sizes = tuple(subscripts.size(inner, t) for t in declaration.sizes)
    elif name in context.guesses.arrays:
        axes = range(context.guesses.arrays[name][1])
        sizes = tuple(subscripts.size(frame, context.sizes.of((name, "size", axis))) for axis in axes)
    else:
        return ()
    return sizes[:1] if sizes[1:] == (ONE,) else sizes


def _shaped(sizes: tuple[Term, ...], entry: Term, places: Sequence[Term]) -> Value:
    """The array whose entry is `entry`, with its position at `places`."""
    rows, columns = (*sizes, ONE)[:2]
    return array(rows, columns, lambda i, j: substitute(entry, dict(zip(places, (i, j), strict=False))))


def member(frame: Frame, name: Term, labels: tuple[Term, ...] = ()) -> Value:
    """The scalar or array that a name and its labels stand for."""
    value = frame.values[name] if name in frame.values else _unshifted(frame, name, labels)
    for shift in frame.shifts.get(name, ()):
        if len(shift.labels) != len(labels):
            raise Unsupported(f"{text(name)} is used with different numbers of subscripts; declare its shape")
        here = mul(map(delta, labels, shift.labels))
        value = entrywise(lambda old, step, here=here: old + mul([step, here]), shape_of(value), value, shift.step)
    return value


def _unshifted(frame: Frame, name: Term, labels: tuple[Term, ...]) -> Value:
    context = frame.context
    sizes = _sizes(frame, name, labels)
    if len(sizes) > 2:
        raise Unsupported(f"{text(name)} has more than two axes; write its entries with subscripts instead")
    definitions = [*context.givens.entries.get(name, ())]
    if name in context.givens.defined:
        definitions.append(context.givens.defined[name])
    if sizes and definitions and len(definitions[0].labels) == len(labels) + len(sizes):
        inner, places = frame.placeholders([(ONE, size) for size in sizes])
        entry = defined(inner, name, (*labels, *places))
        if isinstance(entry, Array):
            raise ShapeError(f"an entry of {text(name)} is defined as an array")
        if name not in context.givens.defined and not labels:
            context.shapes[name] = sizes
        return _shaped(sizes, indexed(name, (*labels, *places)) if entry is None else entry, places)
    value = defined(frame, name, labels) if definitions else None
    if not sizes:
        return indexed(name, labels) if value is None else value
    rows, columns = (*sizes, ONE)[:2]
    plain = array(rows, columns, lambda i, j: indexed(name, (*labels, i, j)[: len(labels) + len(sizes)]))
    if value is None:
        if not labels:
            context.shapes[name] = sizes
        return plain
    body = definitions[0].body
    if isinstance(value, Array) != isinstance(plain, Array) and value is not ZERO:
        expect_array(frame, body, len(sizes) if body.op == op.SYMBOL else None)
        raise ShapeError(f"{described(name, plain)} is defined as {described(body, value)}")
    return entrywise(lambda entry: entry, common_shape(frame, "equate", (name, body), (plain, value)), value)


def defined(
    frame: Frame, name: Term, labels: tuple[Term, ...], arguments: Sequence[Value] | None = None
) -> Value | None:
    """What the definitions make of name_labels(arguments), if they settle it."""
    context = frame.context
    general = context.givens.defined.get(name)
    cases: list[tuple[Equation, Term]] = []
    for e in context.givens.entries.get(name, ()):
        if len(e.labels) != len(labels):
            raise Unsupported(f"{text(name)} is used with different numbers of subscripts; declare its shape")
        own = [subscripts.integer(frame.root, label) for label in e.labels]
        gaps = list(map(offset, labels, own))
        if all(gap == 0 for gap in gaps):
            return unfold(frame, e, {s: frame.root.value(s) for s in free_symbols(*e.labels)}, arguments)
        if not any(gaps):
            cases.append((e, all_of(node(op.EQ, *pair) for pair in zip(labels, own, strict=True))))
    if general is None:
        context.equations.update({e.statement: None for e, _ in cases})
        return None
    if len(general.labels) != len(labels):
        raise Unsupported(f"{text(name)} is defined with {len(general.labels)} subscripts but used with {len(labels)}")
    letters = dict(zip(general.labels, labels, strict=True))
    value = _within_range(frame, general, letters, arguments)
    for e, condition in cases:
        special = unfold(frame, e, {s: frame.root.value(s) for s in free_symbols(*e.labels)}, arguments)
        shape = common_shape(frame, "combine", (e.body, general.body), (special, value))
        value = entrywise(if_else, shape, condition, special, value)
    return value


def _within_range(frame: Frame, e: Equation, letters: dict[Term, Term], arguments: Sequence[Value] | None) -> Value:
    """x_i = ... for 1 <= i <= n says nothing of other entries."""
    givens = frame.context.givens
    value = unfold(frame, e, letters, arguments)
    running = [s for s in letters if s not in givens.particular]
    ranges = givens.ranges_of(running) if running else []
    inner = frame.given(letters)
    unsure = [c for c in conjuncts(scalar(inner, t) for t in ranges) if not _is_evident(frame, c)]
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
    if not condition.op & subscripts.INEQUALITIES:
        return False
    low, high = condition.args if condition.op & (op.LT | op.LE) else condition.args[::-1]
    low = low + 1 if condition.op & (op.LT | op.GT) else low
    ends = [{s: end} for s, run in frame.runs.items() if isinstance(run, tuple) for end in run]
    if at_most(low, high):
        return True
    # A linear condition that holds at the end of the range that is worst for it holds throughout.
    return any(
        at_most(low - (s - end), high) if k % 2 else at_most(low + (s - end), high)
        for k, pair in enumerate(ends)
        for s, end in pair.items()
    )


def unfold(frame: Frame, e: Equation, letters: Mapping[Term, Value], arguments: Sequence[Value] | None) -> Value:
    """The body of a definition. Without arguments, a function's parameters keep the values they have here."""
    context = frame.context
    context.unfolded[e] = None
    values = dict(letters)
    if arguments is not None:
        if len(arguments) != len(e.parameters):
            raise Unsupported(f"{text(e.name)} takes {len(e.parameters)} arguments, not {len(arguments)}")
        values.update(zip(e.parameters, arguments, strict=True))
    if values:
        for letter, value in values.items():
            if value is not letter and letter not in free_symbols(*e.labels).keys() - set(e.labels):
                refuse_two_readings(frame, letter, e.needs, letter in e.symbols)
        value = frame.given(values).value(e.body)
    else:
        home = frame if e.parameters else frame.home(e.name)
        if len(context.givens.defined) > _LONG_CHAIN:  # work upwards, so that the call stack stays shallow
            for name in context.givens.reach(e.needs, known=home.done):
                if (other := context.givens.defined.get(name)) and not other.labels and not other.parameters:
                    home.value(name)
        value = home.value(e.body)
    if isinstance(value, Array) and not e.parameters and e is context.givens.defined.get(e.name):
        if e.name not in context.guesses.results:
            context.guesses.results[e.name] = None
            if e.name in context.survey.entries:
                raise ReadAgain
    return value


def refuse_two_readings(frame: Frame, letter: Term, needs: Sequence[Term], also_plain: bool) -> None:
    """With c = 2x, the x inside c may or may not be the parameter of f(x) = x + c."""
    givens = frame.context.givens
    through = [s for s in needs if s is not letter and (s in givens.defined or s in givens.entries)]
    if also_plain and through and letter not in givens.defined and letter in givens.reach(through):
        names = ", ".join(text(s) for s in through if letter in givens.reach([s]))
        raise Unsupported(f"it is not clear whether the {text(letter)} in the definition of {names} varies too")


def lone(frame: Frame, t: Term) -> Value:
    if t in frame.context.constants and t not in frame.values:
        return array(ANY, ONE, lambda *_: FILLED[t]) if t in FILLED else identity(ANY)
    definition = frame.context.givens.defined.get(t)
    if t not in frame.values and not frame.shifts.get(t) and definition and definition.labels and t is KRONECKER:
        return t
    if label_count(frame, t):
        raise Unsupported(f"{text(t)} is a family of arrays, and needs a subscript")
    return member(frame, t)


def _constant(frame: Frame, name: Term, written: tuple[Term, ...]) -> Value:
    if name in FILLED and len(written) == 1:
        return array(subscripts.size(frame, written[0]), ONE, lambda *_: FILLED[name])
    if len(written) == 1:
        size = written[0]
        return identity(
            subscripts.size(frame, size.args[0] if size.op & (op.MUL | op.DOT) and len(set(size.args)) == 1 else size)
        )
    if len(written) > 2 or name in FILLED:
        raise Unsupported(f"{text(name)} has too many subscripts")
    return delta(*[subscripts.integer(frame, s) for s in written])


def labels_of(frame: Frame, name: Term, written: Sequence[Term]) -> tuple[Term, ...]:
    labels = tuple(subscripts.integer(frame, s) for s in written)
    for axis, label in enumerate(labels):
        subscripts.along_family(frame, name, axis, label)
    return labels


def entry(frame: Frame, t: Term) -> Value:
    name, written = split(t)
    givens = frame.context.givens
    if name.op != op.SYMBOL:
        return pick(frame, name, sized(name, expect_array(frame, name)), written)
    is_ours = name not in givens.defined and name not in givens.declared and name not in givens.entries
    if name in frame.context.constants or (name is KRONECKER and len(written) == 2 and is_ours):
        return _constant(frame, name, written)
    count = label_count(frame, name)
    if count is None:
        return member(frame, name, labels_of(frame, name, written))
    if len(written) < count:
        raise Unsupported(f"{text(t)} needs {count} subscripts")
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
    arguments = [frame.value(arg) for arg in t.args[1:]]
    e = givens.defined.get(name) or next(iter(givens.entries.get(name, ())), None)
    if e and not e.parameters:
        raise Unsupported(f"{text(name)} is defined without arguments; write {text(name)} \\cdot (...) for a product")
    if e:
        _expect_arguments(frame, e, t.args[1:])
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


def _expect_arguments(frame: Frame, e: Equation, arguments: Sequence[Term]) -> None:
    """A parameter that has subscripts in the body, or is known as an array, needs an array."""
    entries = frame.context.survey.entries
    for parameter, argument in zip(e.parameters, arguments, strict=False):
        if label_count(frame.root, parameter) is not None:
            expect_array(frame, argument)
        elif parameter in entries and parameter not in e.symbols and parameter not in frame.context.givens.declared:
            guess(frame, [parameter])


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
