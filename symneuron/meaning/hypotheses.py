"""The hypotheses that the givens amount to."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from symneuron.errors import Unsupported
from symneuron.meaning.algebra import common_shape, scalar
from symneuron.meaning.arrays import ANY, entrywise, over_entries, shape_of
from symneuron.meaning.frame import Frame
from symneuron.meaning.givens import INEQUALITIES, SIZE_LETTERS, Equation, conjuncts, subscript_letters, uses_in
from symneuron.meaning.names import IDENTITIES, indexed, shape_in
from symneuron.meaning.references import label_count, stored, unfold_entry
from symneuron.meaning.sizes import is_unknown
from symneuron.meaning.statements import for_all
from symneuron.meaning.subscripts import integer
from symneuron.meaning.wording import text
from symneuron.terms import Term, op
from symneuron.terms.build import FALSE, ONE, TRUE, any_of, is_infinite, node, symbol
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
_MARKED = re.compile(r"(.+?)'+|\\d?dot\{(.+)\}")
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
    _doubt_broadcasts(frame)
    _doubt_lengths(frame)
    _doubt_identities(frame)
    _doubt_positions(frame, claim)
    _doubt_sides(frame)
    _refuse_primes(frame)
    _refuse_inverse_entries(frame)
    _show_whole_time(frame, claim)
    stated = conjuncts([*context.types, *found])
    for fact in stated:
        context.implied.pop(fact, None)
    return conjuncts([*stated, *context.implied])


def _show_whole_time(frame: Frame, claim: Term) -> None:
    """That the t of x_t is an integer does not go without saying, if the claim also computes with it."""
    context, t = frame.context, symbol("t")
    whole = node(op.INTEGER, t)
    if whole in context.types and t in postorder(claim, closed=op.INDEX | op.BINDERS):
        context.implied[whole] = context.types.pop(whole)


def _condition(frame: Frame, statement: Term) -> Term:
    givens = frame.context.givens
    letters = [s for s in subscript_letters(statement) if s not in givens.particular]
    holds = for_all(frame, letters, givens.ranges_of(letters), statement) if letters else scalar(frame, statement)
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
    own = uses_in(statement)
    places = {t.args for t in own}
    elsewhere = {t.args[0] for t in givens.uses if t.args not in places}
    elsewhere.update(s for s in context.survey.lone if label_count(frame, s) == 0)
    elsewhere.update(t.args[0] for t in own if any(s in givens.bound for s in free_symbols(*t.args[1:])))
    if any(t.mask & (op.PARTIAL | op.DERIVATIVE) for t in context.survey.roots) or any(t.data for t in givens.uses):
        elsewhere.update(t.args[0] for t in own if t.op == op.APPLY)  # a derivative looks around its point
    open_places = [t for t in own if t.args[0] in elsewhere and (t.op == op.INDEX or t.args[0] not in givens.defined)]
    fixed = (running, givens.counts, givens.defined, context.shapes, {t.args[0] for t in own})
    free = free_symbols(statement)
    letters = free_symbols(*[arg for t in open_places for arg in t.args[1:]])
    if others := [s for s in letters if s in free and not any(s in names for names in fixed)]:
        context.doubts[for_all(frame, running + others, givens.ranges_of(running + others), statement)] = None


def _is_partial(t: Term) -> bool:
    if t.op & (op.DIV | op.POW) and t.args[1].op == op.NUMBER:
        right = t.args[1].value
        return right == 0 if t.op == op.DIV else right < 0 or right.denominator != 1
    return bool(t.op & _PARTIAL) and not (t.op == op.CASES and t.args[-1] is TRUE)


def _definedness(frame: Frame, claim: Term, used: Collection[Equation]) -> Iterator[Term]:
    """value = value for each defined symbol, which is true just where it is defined, unless the claim says as much."""
    definitions = [e for e in frame.context.givens.defined.values() if not e.labels + e.parameters]
    if claim.mask & op.DERIVATIVE or not any(t.mask & _SOMETIMES_SKIPPED for t in frame.context.survey.roots):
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
        _doubt_other_values(frame, e.statement, [])
    found = []
    for e in list(context.equations):
        if e.parameters:
            raise Unsupported(f"{text(e.statement)} defines one entry, and it is not clear which others are that one")
        plain = stored(frame, e.name, tuple(integer(frame, label) for label in e.labels))
        shape = common_shape(frame, "equate", e.statement.args, (plain, values[e]))
        found.append(over_entries(op.FORALL, entrywise(partial(node, op.EQ), shape, plain, values[e])))
    return found


def _doubt_broadcasts(frame: Frame) -> None:
    """An undeclared b in Wx + b may be one number, added to every entry."""
    context = frame.context
    for name in context.guesses.maybe_scalars:
        if name in context.shapes:
            first = indexed(name, [ONE] * len(context.shapes[name]))
            context.doubts[over_entries(op.FORALL, frame.value(name), partial(node, op.EQ, first))] = None


def _doubt_lengths(frame: Frame) -> None:
    """An unstated size may be that of another sum over the same letter, or the n that the claim speaks of."""
    context = frame.context
    lengths: dict[Term, Term] = {}
    for size, letter in context.guesses.summed.items():
        size = context.sizes.resolved(size)
        other = lengths.setdefault(letter, size)
        if other is not size and (is_unknown(size) or is_unknown(other)):
            context.doubts[node(op.EQ, size, other)] = None
    if unstated := [t.args[0] for t in context.types if t.op == op.INTEGER and is_unknown(t.args[0])]:
        givens = context.givens
        for s in givens.reach(givens.in_claim):
            taken = s in givens.counts or s in givens.defined or s not in context.survey.lone
            if s.data in SIZE_LETTERS and not taken and label_count(frame, s) is None:
                context.doubts[any_of(node(op.EQ, s, size) for size in unstated)] = None


def _doubt_identities(frame: Frame) -> None:
    """An I declared as a square matrix is most likely the identity, with its size spelt out."""
    i, j = symbol("#i1"), symbol("#i2")
    for name in IDENTITIES:
        shape = frame.context.shapes.get(name, ())
        if len(shape) == 2 and shape[0] is shape[1]:
            entries = node(op.EQ, node(op.INDEX, name, i, j), node(op.DELTA, i, j))
            frame.context.doubts[node(op.FORALL, node(op.FORALL, entries, j, ONE, shape[1]), i, ONE, shape[0])] = None


def _doubt_sides(frame: Frame) -> None:
    """Given T > 0, the limit as T → 0 may be meant from above."""
    context = frame.context
    for t in postorder(*context.survey.roots, having=op.LIMIT):
        if t.op == op.LIMIT and not t.data and not is_infinite(t.args[2]):
            for c in context.givens.conditions:
                ends = (c.args[0], *c.args[1].args) if c.op == op.IN else c.args if c.op & INEQUALITIES else ()
                if t.args[1] in ends and t.args[2] in ends:
                    context.doubts[FALSE] = None


def _refuse_primes(frame: Frame) -> None:
    """An unexplained y' or ẏ may be the derivative of a y that is defined."""
    givens = frame.context.givens
    for s in frame.context.survey.lone:
        marked = _MARKED.fullmatch(s.data)
        of_defined = marked and symbol(marked[1] or marked[2]) in givens.defined
        if of_defined and s not in givens.defined and not givens.is_mentioned(s):
            raise Unsupported(f"{text(s)} may be a derivative; write it as dy/dx, or define it")


def _refuse_inverse_entries(frame: Frame) -> None:
    """A^{-1}_{ij} is read as 1/A_ij, but of a square matrix it may be an entry of the inverse."""
    context = frame.context
    for t in postorder(*context.survey.roots, having=op.POW) if context.survey.entries else ():
        if t.op == op.POW and t.args[1] is -ONE and t.args[0].op == op.INDEX:
            declared = context.givens.declared.get(t.args[0].args[0])
            if declared and len(declared.sizes) == 2 and declared.sizes[0] is declared.sizes[1]:
                raise Unsupported(f"{text(t)} may be an entry of the inverse; write (A^{{-1}})_{{ij}} or 1/A_{{ij}}")


def _doubt_positions(frame: Frame, claim: Term) -> None:
    """A subscript that no given mentions may be meant to lie in the range of a sum. That of ∂/∂w_i Σ_i surely is."""
    context, givens = frame.context, frame.context.givens
    integers = [t.args[0] for t in context.types if t.op == op.INTEGER] if claim.mask & op.RANGED else []
    placed = {side for fact in context.implied for side in fact.args}
    loose = [s for s in integers if s not in placed and s not in givens.counts and not givens.is_mentioned(s)]
    for letter, low, high in _paired_with_sums(claim) if loose else ():
        for ends in ((low, letter), (letter, high)):
            if letter in loose and not any(map(is_infinite, ends)):
                (context.implied if letter in givens.bound else context.doubts)[node(op.LE, *ends)] = None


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
