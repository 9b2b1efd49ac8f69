"""What the author may have meant besides the givens.

A counterexample must satisfy each such doubt too. One that is all but certain is assumed, and shown in `provided`;
one that cannot be stated makes the claim unknown.
"""

from collections.abc import Iterator
from functools import partial

from symneuron.errors import Unsupported
from symneuron.meaning.arrays import over_entries
from symneuron.meaning.conventions import unprimed
from symneuron.meaning.frame import Frame
from symneuron.meaning.givens import SIZE_LETTERS, uses_in
from symneuron.meaning.names import IDENTITIES, indexed, shape_in
from symneuron.meaning.references import label_count
from symneuron.meaning.sizes import is_unknown
from symneuron.meaning.statements import for_all
from symneuron.meaning.wording import text
from symneuron.terms import Term, op
from symneuron.terms.build import FALSE, ONE, any_of, is_infinite, node, symbol
from symneuron.terms.walk import free_symbols, postorder


def review(frame: Frame, claim: Term) -> None:
    """Note each doubt about a claim that has just been read in this frame."""
    _doubt_broadcasts(frame)
    _doubt_lengths(frame)
    _doubt_identities(frame)
    _doubt_positions(frame, claim)
    _doubt_sides(frame)
    _refuse_primes(frame)
    _refuse_inverse_entries(frame)
    _show_whole_time(frame, claim)


def other_values(frame: Frame, statement: Term, running: list[Term]) -> None:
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
                ends = (c.args[0], *c.args[1].args) if c.op == op.IN else c.args if c.op & op.ORDERINGS else ()
                if t.args[1] in ends and t.args[2] in ends:
                    context.doubts[FALSE] = None


def _refuse_primes(frame: Frame) -> None:
    """An unexplained y' or ẏ may be the derivative of a y that is defined."""
    givens = frame.context.givens
    for s in frame.context.survey.lone:
        if unprimed(s) in givens.defined and s not in givens.defined and not givens.is_mentioned(s):
            raise Unsupported(f"{text(s)} may be a derivative; write it as dy/dx, or define it")


def _refuse_inverse_entries(frame: Frame) -> None:
    """A_{ij}^{-1} is read as 1/A_ij, but of a square matrix it may be an entry of the inverse."""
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


def _show_whole_time(frame: Frame, claim: Term) -> None:
    """That the t of x_t is an integer does not go without saying, if the claim also computes with it."""
    context, t = frame.context, symbol("t")
    whole = node(op.INTEGER, t)
    if whole in context.types and t in postorder(claim, closed=op.INDEX | op.BINDERS):
        context.implied[whole] = context.types.pop(whole)
