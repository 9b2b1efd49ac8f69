"""Whether a false equation is one slip of the pen away from an identity, as an equation to solve almost never is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from symneuron.documents.quantities import nodes, subscript_letters
from symneuron.documents.trials import Truth, truth_of
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TWO, ZERO, add, call, mul, node
from symneuron.terms.walk import exceeds, free_symbols, postorder, substitute

_WORK = 30_000  # repairs tried, times the size of each
_MOST_NODES = 80
_TWINS = [(op.MAX, op.MIN), (op.SIN, op.COS), (op.SUM, op.PRODUCT), (op.EXP, op.LOG)]
_TWIN = {**dict(_TWINS), **{b: a for a, b in _TWINS}}
_PRODUCTS = op.EQ | op.MUL | op.DOT | op.TRANSPOSE | op.INDEX | op.SYMBOL | op.NUMBER
_ARRAYS = op.TRANSPOSE | op.NORM | op.HADAMARD | op.MATRIX
Edit = Callable[[Term], Iterator[Term]]


@dataclass(frozen=True)
class Slip:
    repaired: Term
    side: int
    loosens: bool  # the repair changes a size, a term or a name, as an approximation might have
    whole: bool  # it changes the sign or the scale of a whole side


def find_slip(claim: Term, given: Sequence[Term], strays: Sequence[Term] = (), cost: int = 0) -> Slip | None:
    """The first repair found. If some names stand on one side only, `strays`, only their removal is tried."""
    tried = {claim}
    for slip in islice(_candidates(claim, given, strays), _WORK // (10 + len(postorder(claim, *given)) + cost)):
        if slip.repaired not in tried and not _is_trivial(slip.repaired):
            tried.add(slip.repaired)
            if truth_of(slip.repaired, given, points=6) is Truth.EVERYWHERE:
                return slip
    return None


def repairs(t: Term, given: Sequence[Term]) -> Iterator[Term]:
    """What an expression may have been before one slip, the likeliest first."""
    candidates = islice(_candidates(node(op.EQ, ZERO, t), given, ()), _WORK // (100 + len(postorder(t, *given))))
    return iter(dict.fromkeys(slip.repaired.args[1] for slip in candidates))


def _is_trivial(claim: Term) -> bool:
    left, right = (side.args[0] if side.op == op.POW and side.args[1] is ONE else side for side in claim.args)
    return left is right or (left.op == right.op in (op.ADD, op.MUL) and set(left.args) == set(right.args))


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
            yield changed(k, _negated(side), whole=True)
            yield from (changed(k, scaled, loosens=True, whole=True) for scaled in _scaled(side, [TWO, *names]))
    exponents = [t.args[1] for t in nodes(claim, op.POW) if t.args[1].op == op.SYMBOL]
    edits: list[tuple[Edit, bool]] = [
        (_signs, False),
        *[(_transposed, False)] * has_arrays,
        (_numerals, True),
        (_dropped, True),
        (lambda t: _scaled(t, [TWO]), True),
        (_reordered, False),
        (_regrouped, False),
        (renamed, True),
        (lambda t: _wrapped(t, exponents, bool(claim.mask & op.KINKS)), False),
        (_shifted, True),
        (lambda t: _scaled(t, names), True),
    ]
    for edit, loosens in [(renamed, True), (_dropped, True)] if strays else edits:
        for k in sides:
            yield from (changed(k, side, loosens) for side in _anywhere(claim.args[k], edit))


def _names(claim: Term, given: Sequence[Term]) -> list[Term]:
    """The symbols and entries that might stand for one another."""
    roots = [claim, *[t.args[1] for t in given if t.op == op.EQ]]
    functions = [t.args[0] for root in roots for t in nodes(root, op.APPLY)]
    found = postorder(*roots, having=op.SYMBOL, closed=op.INDEX)
    return [
        t for t in found if t.op & (op.SYMBOL | op.INDEX) and t not in functions and t not in subscript_letters(*roots)
    ]


def _anywhere(t: Term, edit: Edit) -> Iterator[Term]:
    yield from edit(t)
    for k, arg in enumerate(t.args):
        is_label = t.op == op.INDEX or (t.op == op.APPLY and k == 0) or (t.op & op.BINDERS and k == 1)
        if not is_label and not (t.op == op.PARTIAL and k) and not arg.op & op.STATEMENTS:
            yield from (make(t.op, (*t.args[:k], new, *t.args[k + 1 :]), t.data) for new in _anywhere(arg, edit))


def _negated(t: Term) -> Term:
    return t.args[0] if t.op == op.NEG else -t


def _signs(t: Term) -> Iterator[Term]:
    if t.op & (op.ADD | op.MATRIX):
        yield from (make(t.op, (*t.args[:k], _negated(a), *t.args[k + 1 :]), t.data) for k, a in enumerate(t.args))
    elif t.op != op.MUL and t.args and not t.op & (op.INDEX | op.APPLY | op.NEG | op.TRANSPOSE | op.PARTIAL):
        k = len(t.args) - 1 if t.op == op.POW else 0
        yield make(t.op, (*t.args[:k], _negated(t.args[k]), *t.args[k + 1 :]), t.data)
    elif t.op == op.APPLY:
        yield make(t.op, (*t.args[:-1], _negated(t.args[-1])), t.data)


def _numerals(t: Term) -> Iterator[Term]:
    if t.op == op.NUMBER:
        yield from (number(n) for n in (t.value + 1, t.value - 1, 2 * t.value, t.value / 2, t.value**2) if n > 0)
    elif t.op & op.RANGED or (t.op == op.POW and t.args[1].op != op.NUMBER):
        for k in range(2 if t.op & op.RANGED else 1, len(t.args)):
            yield from (
                make(t.op, (*t.args[:k], end, *t.args[k + 1 :]), t.data) for end in (t.args[k] + 1, t.args[k] - 1)
            )
    elif t.op == op.APPLY and len(t.args) == 2:
        order = t.data[0] if t.data else 0
        yield from (make(op.APPLY, t.args, (n,) if n else None) for n in (order + 1, order - 1) if n >= 0)


def _transposed(t: Term) -> Iterator[Term]:
    if t.op & (op.SYMBOL | op.INDEX | op.ADD):
        yield from (node(op.TRANSPOSE, t), t**-ONE)
    elif t.op == op.MUL:
        flipped = [a.args[0] if a.op == op.TRANSPOSE else node(op.TRANSPOSE, a) for a in t.args]
        yield from (mul([*t.args[:k], *flipped[k : k + 2], *t.args[k + 2 :]]) for k in range(len(t.args) - 1))


def _dropped(t: Term) -> Iterator[Term]:
    if t.op & (op.ADD | op.MUL):
        yield from ((add if t.op == op.ADD else mul)([*t.args[:k], *t.args[k + 1 :]]) for k in range(len(t.args)))
    elif t.args and not t.op & (op.INDEX | op.APPLY | op.CASES | op.MATRIX):
        yield t.args[0]


def _reordered(t: Term) -> Iterator[Term]:
    if t.op in _TWIN:
        yield make(_TWIN[t.op], t.args, t.data)
    if t.op & (op.DIV | op.MUL | op.POW):
        yield make(t.op, t.args[::-1], t.data)
    if t.op == op.MUL:
        yield from (mul([*t.args[:k], t.args[k + 1], t.args[k], *t.args[k + 2 :]]) for k in range(len(t.args) - 1))
    elif t.op == op.INDEX and len(t.args) == 3:
        yield make(op.INDEX, (t.args[0], t.args[2], t.args[1]), t.data)
    elif t.op == op.ADD and len(t.args) == 2:
        yield -t


def _regrouped(t: Term) -> Iterator[Term]:
    """With a bracket put back around two terms: a - 1 - y b was a - (1 - y) b, and w x + b was w (x + b)."""
    for k in range(len(t.args) - 1) if t.op == op.ADD else ():
        first, second = (arg.args[0] if arg.op == op.NEG else arg for arg in t.args[k : k + 2])
        sign = _negated if t.args[k].op == op.NEG else _unchanged
        join = _negated if t.args[k + 1].op == op.NEG else _unchanged
        groups = [first + join(second)]
        if second.op == op.MUL:
            groups.append(mul([first + join(second.args[0]), *second.args[1:]]))
        if second.op == op.DIV:
            groups.append((first + join(second.args[0])) / second.args[1])
        if first.op & (op.MUL | op.DIV):
            groups.append(make(first.op, (*first.args[:-1], first.args[-1] + join(second))))
        yield from (add([*t.args[:k], sign(group), *t.args[k + 2 :]]) for group in groups)


def _unchanged(t: Term) -> Term:
    return t


def _wrapped(t: Term, exponents: Sequence[Term], has_cases: bool) -> Iterator[Term]:
    if t.mask & op.SYMBOL and t.op != op.NEG:
        yield from (t**TWO, ONE - t, ONE / t, node(op.EXP, t))
        yield from (t**exponent for exponent in exponents)
        # These would mend a case split by making one case undefined.
        if not has_cases:
            yield from (call("log", t), call("sqrt", t))


def _shifted(t: Term) -> Iterator[Term]:
    if t.mask & op.SYMBOL and t.op != op.NEG:
        yield from (ONE + t, t - ONE)


def _scaled(t: Term, factors: Sequence[Term]) -> Iterator[Term]:
    if t is not ZERO:
        for factor in factors:
            yield from (factor * t, t / factor)
