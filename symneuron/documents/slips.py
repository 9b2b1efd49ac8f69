"""Whether a false equation is one slip of the pen away from an identity, as an equation to solve almost never is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symneuron import edits
from symneuron.documents.quantities import nodes, subscript_letters
from symneuron.documents.trials import Truth, truth_of
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, TWO, ZERO, node
from symneuron.terms.walk import exceeds, fold, free_symbols, postorder, substitute

_WORK = 30_000  # repairs tried, times the size of each
_CALCULUS = 300  # what an integral or a limit adds to that size
_MOST_NODES = 80
_PRODUCTS = op.EQ | op.MUL | op.DOT | op.TRANSPOSE | op.INDEX | op.SYMBOL | op.NUMBER
_NOT_IN_BOUNDS = op.DIV | op.POW | op.EXP | op.CALL | op.TRANSPOSE
_ARRAYS = op.TRANSPOSE | op.NORM | op.HADAMARD | op.MATRIX


@dataclass(frozen=True)
class Slip:
    repaired: Term
    side: int
    loosens: bool  # the repair changes a size, a term or a name, as an approximation might have
    whole: bool  # it changes the sign or the scale of a whole side
    renames: bool = False


def find_slip(
    claim: Term, given: Sequence[Term], strays: Sequence[Term] = (), cost: int = 0, exact: bool = False
) -> Slip | None:
    """The first repair found. If some names stand on one side only, `strays`, they must go or cancel.

    An `exact` search passes over the repairs that loosen.
    """
    tried, contrived = {claim}, sum(map(_is_contrived, postorder(claim)))
    cost += 10 + len(postorder(claim, *given)) + _CALCULUS * len(nodes(claim, op.INTEGRAL | op.LIMIT))
    for slip in islice(_candidates(claim, given, strays), _WORK // cost):
        if (exact and slip.loosens) or slip.repaired in tried or are_alike(*slip.repaired.args):
            continue
        tried.add(slip.repaired)
        is_natural = sum(map(_is_contrived, postorder(slip.repaired))) <= contrived
        if is_natural and truth_of(slip.repaired, given) is Truth.EVERYWHERE:
            return slip
    return None


def repairs(t: Term, given: Sequence[Term]) -> Iterator[Term]:
    """What an expression may have been before one slip, the likeliest first."""
    candidates = islice(_candidates(node(op.EQ, ZERO, t), given, ()), _WORK // (100 + len(postorder(t, *given))))
    return iter(dict.fromkeys(slip.repaired.args[1] for slip in candidates))


def are_alike(left: Term, right: Term) -> bool:
    return left is right or (left.op == right.op in (op.ADD, op.MUL) and set(left.args) == set(right.args))


def _is_contrived(t: Term) -> bool:
    """Whether nobody would write this. A repair that undoes what it is applied to mends any equation."""
    if t.op & op.RANGED:
        return any(end.mask & _NOT_IN_BOUNDS for end in t.args[2:])
    if t.op & (op.TRANSPOSE | op.NEG):
        return t.args[0].op == t.op or (t.op == op.TRANSPOSE and not t.mask & op.SYMBOL)
    if t.op == op.ADD:
        terms = [u for arg in t.args for u in (arg.args if arg.op == op.ADD else [arg])]
        return ONE in terms and -ONE in terms
    if t.op & (op.POW | op.DIV) and t.args[1] is ONE:
        return True
    if t.op == op.DIV:
        above, below = ({u.args[0] if u.op == op.POW else u for u in _factors(part)} for part in t.args)
        return bool(above & below) or (t.args[1].op == op.DIV and t.args[1].args[0] is ONE)
    return t.op == op.MUL and any(u.op == op.DIV and u.args[1] in t.args for u in t.args)


def _factors(t: Term) -> list[Term]:
    return postorder(t, closed=op.ALL & ~op.MUL)


def _candidates(claim: Term, given: Sequence[Term], strays: Sequence[Term]) -> Iterator[Slip]:
    sides = [k for k in (1, 0) if claim.args[k].args and not exceeds(claim.args[k], _MOST_NODES)]
    sides = [1] if not sides or (claim.args[0].op & (op.PARTIAL | op.APPLY) and 1 not in sides) else sides
    names = _names(claim, given)
    letters = list(subscript_letters(claim, *given))
    has_arrays = any(t.mask & _ARRAYS or (t.op == op.IN and t.args[1].args) for t in (claim, *given))

    # Two products of names, with nothing to work out, are always a renaming apart.
    is_renamable = claim.mask & op.ALL & ~_PRODUCTS or any(
        t.op == op.EQ and t.args[0] in free_symbols(claim) for t in given
    )

    def changed(k: int, side: Term, loosens: bool = False, whole: bool = False) -> Slip:
        return Slip(make(claim.op, (claim.args[0], side) if k else (side, claim.args[1])), k, loosens, whole)

    def renamed(t: Term) -> Iterator[Term]:
        if t in names and is_renamable and (not strays or any(s in strays for s in free_symbols(t))):
            yield from names
        if t.op == op.INDEX:
            for k in range(1, len(t.args)):
                yield from (make(op.INDEX, (*t.args[:k], s, *t.args[k + 1 :]), t.data) for s in letters)

    for k in sides:
        side = claim.args[k]
        for stray in strays:
            yield from (changed(k, substitute(side, {stray: s})) for s in free_symbols(claim, *given))
        if not strays:
            yield changed(k, edits.negated(side), whole=True)
            yield from (changed(k, new, loosens=True, whole=True) for new in edits.scaled(side, [TWO, *names]))
    exponents = [t.args[1] for t in nodes(claim, op.POW) if t.args[1].op == op.SYMBOL]
    exponents += free_symbols(
        *[t.args[1] for t in given if t.op == op.IN], *[t.args[3] for t in nodes(claim, op.PRODUCT)]
    )
    kinds: list[tuple[edits.Edit, bool]] = [
        (edits.signs, False),
        *[(edits.transposed, False), (edits.unmarked, False), (edits.inverted, False)] * has_arrays,
        (edits.numerals, True),
        (edits.dropped, True),
        (lambda t: edits.scaled(t, [TWO]), True),
        (edits.reordered, False),
        (edits.regrouped, False),
        (edits.multiplied, True),
        (lambda t: edits.weighted(t, names), True),
        (renamed, True),
        (lambda t: edits.wrapped(t, exponents, bool(claim.mask & op.KINKS)), False),
        (edits.shifted, True),
        (lambda t: edits.scaled(t, names), True),
    ]
    if strays:
        may_cancel = all(_occurrences(claim.args[1], stray) > 1 for stray in strays)
        kinds = [(renamed, True), (edits.dropped, True), *(kinds if may_cancel else [])]
    for edit, loosens in kinds:
        for k in sides:
            for side in edits.anywhere(claim.args[k], edit):
                yield replace(changed(k, side, loosens), renames=edit is renamed)


def _occurrences(t: Term, name: Term) -> int:
    return fold(t, lambda u, counts: sum(counts, int(u is name)))


def _names(claim: Term, given: Sequence[Term]) -> list[Term]:
    """The symbols and entries that might stand for one another."""
    roots = [claim, *[t.args[1] for t in given if t.op & (op.EQ | op.IN)]]
    functions = [t.args[0] for root in roots for t in nodes(root, op.APPLY)]
    found = postorder(*roots, having=op.SYMBOL, closed=op.INDEX)
    return [
        t for t in found if t.op & (op.SYMBOL | op.INDEX) and t not in functions and t not in subscript_letters(*roots)
    ]
