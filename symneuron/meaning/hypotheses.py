"""The hypotheses that the givens amount to."""

from collections.abc import Collection, Iterator
from functools import partial

from symneuron.errors import Unsupported
from symneuron.meaning import doubts
from symneuron.meaning.algebra import common_shape, scalar
from symneuron.meaning.arrays import ANY, entrywise, over_entries, shape_of
from symneuron.meaning.frame import Frame
from symneuron.meaning.givens import Equation, conjuncts, subscript_letters
from symneuron.meaning.references import stored, unfold_entry
from symneuron.meaning.statements import for_all
from symneuron.meaning.subscripts import integer
from symneuron.meaning.wording import text
from symneuron.terms import Term, op
from symneuron.terms.build import TRUE, node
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
_SOMETIMES_SKIPPED = op.CASES | op.IMPLIES | op.RANGED | op.OVER | op.LIMIT | op.INTEGRAL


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
    found += _definedness(frame, claim, used)
    found += _entry_equations(frame)
    doubts.review(frame, claim)
    stated = conjuncts([*context.types, *found])
    for fact in stated:
        context.implied.pop(fact, None)
    return conjuncts([*stated, *context.implied])


def _condition(frame: Frame, statement: Term) -> Term:
    givens = frame.context.givens
    letters = [s for s in subscript_letters(statement) if s not in givens.particular]
    holds = for_all(frame, letters, givens.ranges_of(letters), statement) if letters else scalar(frame, statement)
    if _repeats_definition(statement, holds):
        return TRUE
    doubts.other_values(frame, statement, letters)
    return holds


def _repeats_definition(statement: Term, holds: Term) -> bool:
    while holds.op & (op.FORALL | op.IMPLIES):
        holds = holds.args[holds.op == op.IMPLIES]
    trivial = holds.op == op.EQ and holds.args[0] is holds.args[1]
    return trivial and bool(statement.op & (op.EQ | op.DEFINE) and statement.args[0].op & (op.INDEX | op.APPLY))


def _is_partial(t: Term) -> bool:
    if t.op & (op.DIV | op.POW) and t.args[1].op == op.NUMBER:
        right = t.args[1].value
        return right == 0 if t.op == op.DIV else right < 0 or right.denominator != 1
    return bool(t.op & _PARTIAL) and not (t.op == op.CASES and t.args[-1] is TRUE)


def _definedness(frame: Frame, claim: Term, used: Collection[Equation]) -> Iterator[Term]:
    """value = value for each defined symbol, which is true just where it is defined, unless the claim says as much."""
    definitions = [e for e in frame.context.givens.defined.values() if not e.labels + e.parameters]
    if not any(t.mask & _SOMETIMES_SKIPPED for t in frame.context.survey.roots):
        definitions = [e for e in definitions if e not in used]
    needed = set(postorder(claim, having=_PARTIAL, closed=_SOMETIMES_SKIPPED)) if definitions else set()
    for e in reversed(definitions):
        try:
            value = frame.value(e.name)
        except Unsupported:
            if e in used:
                raise
            continue  # an unused definition that has no meaning here restricts nothing
        if value not in needed and ANY not in shape_of(value):
            holds = over_entries(op.FORALL, value, lambda entry: node(op.EQ, entry, entry))
            needed.update(postorder(holds, having=_PARTIAL, closed=_SOMETIMES_SKIPPED))
            if any(map(_is_partial, postorder(holds, having=_PARTIAL))):
                yield holds


def _entry_equations(frame: Frame) -> list[Term]:
    """x_0 = a stays as a hypothesis if some x_i could be that entry."""
    context = frame.context
    entries = [e for equations in context.givens.entries.values() for e in equations]
    values = {e: unfold_entry(frame, e) for e in entries if not e.parameters}
    for e in entries:
        doubts.other_values(frame, e.statement, [])
    found = []
    for e in list(context.equations):
        if e.parameters:
            raise Unsupported(f"{text(e.statement)} defines one entry, and it is not clear which others are that one")
        plain = stored(frame, e.name, tuple(integer(frame, label) for label in e.labels))
        shape = common_shape(frame, "equate", e.statement.args, (plain, values[e]))
        found.append(over_entries(op.FORALL, entrywise(partial(node, op.EQ), shape, plain, values[e])))
    return found
