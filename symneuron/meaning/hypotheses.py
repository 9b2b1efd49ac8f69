"""The hypotheses that the givens amount to."""

from collections.abc import Iterator

from symneuron.errors import Unsupported
from symneuron.meaning.algebra import scalar
from symneuron.meaning.arrays import ANY, Array, over_entries, shape_of
from symneuron.meaning.frame import Frame
from symneuron.meaning.givens import Equation, conjuncts, subscript_letters
from symneuron.meaning.names import indexed, shape_in
from symneuron.meaning.references import unfold
from symneuron.meaning.sizes import is_unknown
from symneuron.meaning.statements import for_all
from symneuron.meaning.subscripts import integer
from symneuron.meaning.wording import text
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, TRUE, node
from symneuron.terms.walk import free_symbols, postorder

_PARTIAL = (
    op.DIV
    | op.POW
    | op.LOG
    | op.FACTORIAL
    | op.CASES
    | op.GREATEST
    | op.LEAST
    | op.DERIVATIVE
    | op.LIMIT
    | op.INTEGRAL
    | op.INVERSE
)
_SOMETIMES_SKIPPED = op.CASES | op.IMPLIES | op.RANGED | op.LIMIT | op.INTEGRAL


def note_equal_sizes(frame: Frame) -> None:
    givens = frame.context.givens
    equations = [t for t in givens.conditions if t.op == op.EQ and all(s in givens.counts for s in free_symbols(t))]
    frame.context.sizes.equations = [scalar(frame, t.args[0] - t.args[1]) for t in equations]


def find_defined_arrays(frame: Frame) -> None:
    """Whether z_1 is an entry of z = Wx shows only once the definition is read."""
    context = frame.context
    for name, e in context.givens.defined.items():
        spellings = (name.data, name.data.removeprefix("\\mathbf{").removesuffix("}"))
        if not e.labels and not e.parameters and any(s.data in spellings for s in context.survey.entries):
            frame.value(name)
    context.unfolded.clear()


def gather(frame: Frame, claim: Term) -> list[Term]:
    """All hypotheses of the claim, which has just been read in this frame."""
    context = frame.context
    used = dict(context.unfolded)
    found = [_condition(frame, t) for t in context.givens.conditions]
    for e in context.givens.defined.values():
        if not e.labels and not e.parameters:
            found.append(_definedness(frame, e, claim if e in used else None))
    for entries in context.givens.entries.values():
        found += [_entry_equation(frame, e) for e in entries]
    _doubt_broadcasts(frame)
    _doubt_lengths(frame)
    _doubt_positions(frame, claim)
    return conjuncts([*context.types, *found, *context.implied])


def _condition(frame: Frame, statement: Term) -> Term:
    givens = frame.context.givens
    letters = [s for s in subscript_letters(statement) if s not in givens.particular]
    if letters:
        holds = for_all(frame, letters, givens.ranges_of(letters), statement)
    else:
        holds = scalar(frame, statement)
    if _repeats_definition(statement, holds):
        return TRUE
    _doubt_other_values(frame, statement, letters)
    return holds


def _repeats_definition(statement: Term, holds: Term) -> bool:
    while holds.op & (op.FORALL | op.IMPLIES):
        holds = holds.args[holds.op == op.IMPLIES]
    trivial = holds.op == op.EQ and holds.args[0] is holds.args[1]
    return trivial and bool(statement.op & (op.EQ | op.DEFINE) and statement.args[0].op & (op.INDEX | op.APPLY))


def _doubt_other_values(frame: Frame, statement: Term, running: list[Term]) -> None:
    """p_i > 0 and f(x) > 0 may be meant for every i and x, which matters if p or f occurs at other places."""
    if not statement.mask & (op.INDEX | op.APPLY) or (statement.op == op.IN and shape_in(statement.args[1])):
        return
    context, givens = frame.context, frame.context.givens
    own = [t for t in postorder(statement, having=op.INDEX | op.APPLY) if t.op & (op.INDEX | op.APPLY)]
    places = {t.args for t in own}
    elsewhere = {t.args[0] for t in givens.uses if t.args not in places}
    free = free_symbols(statement)
    letters = [
        s
        for s in free_symbols(
            *[arg for t in own if t.args[0] in elsewhere and t.args[0] not in givens.defined for arg in t.args[1:]]
        )
        if s in free
        and s not in running
        and s not in givens.counts
        and s not in givens.defined
        and s not in context.shapes
        and s not in context.survey.entries
        and s not in context.survey.functions
    ]
    if letters:
        letters = running + letters
        context.doubts[for_all(frame, letters, givens.ranges_of(letters), statement)] = None


def _is_partial(t: Term) -> bool:
    if t.op & (op.DIV | op.POW) and t.args[1].op == op.NUMBER:
        right = t.args[1].value
        return right == 0 if t.op == op.DIV else right < 0 or right.denominator != 1
    return bool(t.op & _PARTIAL) and not (t.op == op.CASES and t.args[-1] is TRUE)


def _definedness(frame: Frame, e: Equation, claim: Term | None) -> Term:
    """value = value, which is true just where the value is defined; unless the claim, which uses it, says as much."""
    if claim and (claim.mask & op.DERIVATIVE or not claim.mask & _SOMETIMES_SKIPPED):
        return TRUE
    givens = frame.context.givens
    if (
        not claim
        and any(e.name in other.symbols for other in givens.defined.values() if not other.labels + other.parameters)
        and len(givens.defined) > 20
    ):
        return TRUE
    try:
        value = frame.value(e.name)
    except Unsupported:
        if claim:
            raise
        return TRUE  # an unused definition that has no meaning here restricts nothing
    if ANY in shape_of(value):
        return TRUE
    holds = over_entries(op.FORALL, value, lambda entry: node(op.EQ, entry, entry))
    if not any(map(_is_partial, postorder(holds, having=_PARTIAL))):
        return TRUE
    return TRUE if claim and value in postorder(claim, having=_PARTIAL, closed=_SOMETIMES_SKIPPED) else holds


def _entry_equation(frame: Frame, e: Equation) -> Term:
    """x_0 = a stays as a hypothesis if some x_i could be that entry."""
    context = frame.context
    _doubt_other_values(frame, e.statement, [])
    if e.statement not in context.equations:
        return TRUE
    if e.statement in context.watched or e.parameters:
        raise Unsupported(f"{text(e.statement)} defines one entry, and it is not clear which others are that one")
    labels = [integer(frame, label) for label in e.labels]
    value = unfold(frame, e, {}, None)
    if not isinstance(value, Array) and e.name not in context.guesses.arrays and not _is_family_of_arrays(frame, e):
        return node(op.EQ, indexed(e.name, labels), value)
    from symneuron.meaning.arrays import Array as A
    from symneuron.meaning.arrays import entry_of

    rows, columns = shape_of(frame.value(e.statement.args[0]))
    axes = 1 + (columns is not ONE)
    same = A(
        rows, columns, lambda i, j: node(op.EQ, indexed(e.name, [*labels, *(i, j)[:axes]]), entry_of(value, i, j)), 50
    )
    return over_entries(op.FORALL, same)


def _is_family_of_arrays(frame: Frame, e: Equation) -> bool:
    return isinstance(frame.value(e.statement.args[0]), Array)


def _doubt_broadcasts(frame: Frame) -> None:
    """An undeclared b in Wx + b may be one number, added to every entry."""
    context = frame.context
    for name in context.guesses.maybe_scalars:
        if name in context.shapes:
            first = indexed(name, [ONE] * len(context.shapes[name]))
            context.doubts[
                over_entries(op.FORALL, frame.value(name), lambda entry, first=first: node(op.EQ, entry, first))
            ] = None


def _doubt_lengths(frame: Frame) -> None:
    """Sums without bounds that use the same letter may be meant to have the same length."""
    context = frame.context
    lengths: dict[Term, Term] = {}
    for size, letter in context.guesses.summed.items():
        size = context.sizes.resolved(size)
        other = lengths.setdefault(letter, size)
        if other is not size and (is_unknown(size) or is_unknown(other)):
            context.doubts[node(op.EQ, size, other)] = None


def _doubt_positions(frame: Frame, claim: Term) -> None:
    """A subscript that no given mentions, as in ∂/∂w_j Σ w_i x_i, may be meant to lie in the range of the sum."""
    context = frame.context
    if not claim.mask & op.RANGED:
        return
    for letter, low, high in _paired_with_sums(claim):
        if node(op.INTEGER, letter) in context.types and not context.givens.is_mentioned(letter):
            if letter not in context.givens.counts and not any(letter in fact.args for fact in context.implied):
                context.doubts.update(
                    dict.fromkeys(
                        t for t in (node(op.LE, low, letter), node(op.LE, letter, high)) if not t.mask & op.INFINITY
                    )
                )


def _paired_with_sums(claim: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The free symbols that stand where the variable of a sum does, or in a δ with it, and that sum's bounds."""
    nodes = postorder(claim, having=op.INDEX | op.DELTA | op.RANGED)
    free = free_symbols(claim)
    spans = {
        t.args[1]: t.args[2:] for t in nodes if t.op & op.RANGED and all(s in free for s in free_symbols(*t.args[2:]))
    }
    places: dict[tuple[Term, int], list[Term]] = {}
    for t in nodes:
        if t.op == op.DELTA:
            places[t, 0] = list(t.args)
        elif t.op == op.INDEX:
            for axis, subscript in enumerate(t.args[1:]):
                places.setdefault((t.args[0], axis), []).append(subscript)
    for subscripts in places.values():
        for low, high in [spans[s] for s in subscripts if s in spans][:1]:
            yield from ((s, low, high) for s in subscripts if s in free)
