"""Whether a false equation is one slip of the pen away from an identity, as an equation to solve almost never is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations, islice

from symneuron import edits
from symneuron.documents.quantities import head, nodes, subscript_letters
from symneuron.documents.trials import Truth, truth_of
from symneuron.errors import OutOfTime
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TWO, ZERO, mul, negated, node
from symneuron.terms.clock import check_time, work_limit
from symneuron.terms.walk import exceeds, fold, free_symbols, postorder, substitute

_WORK = 20_000  # repairs tried, times the size of each
_POLLS = 7000
_CALCULUS = 300  # what an integral or a limit adds to that size
_MOST_NUMERALS = 3
_MOST_NODES = 80
_PRODUCTS = op.EQ | op.MUL | op.DOT | op.TRANSPOSE | op.INDEX | op.SYMBOL | op.NUMBER
_NOT_IN_BOUNDS = op.DIV | op.POW | op.EXP | op.CALL | op.TRANSPOSE
_ARRAYS = op.TRANSPOSE | op.NORM | op.HADAMARD | op.MATRIX


class Nature(Enum):
    """What a slip changes, which tells what else might explain it."""

    SIGN = auto()  # a mirror image of a definition has it too
    DETAIL = auto()  # a numeral, a bracket or an inner 2: nothing else explains it
    ORDER = auto()  # a transpose, an inverse or an exchange, which a property of the matrices may undo
    NAME = auto()  # one name for another
    PART = auto()  # a factor, a power or a function, which a special case may undo
    SURPLUS = auto()  # a term or a factor too many in the result, which no approximation adds
    TERM = auto()  # something that an approximation may have left out


BLUNDERS = (Nature.SIGN, Nature.DETAIL)


@dataclass(frozen=True)
class Slip:
    repaired: Term
    side: int
    nature: Nature
    whole: bool = False  # it changes the sign or the scale of a whole side


def find_slip(
    claim: Term,
    given: Sequence[Term],
    shapes: Mapping[Term, Sequence[Term]],
    strays: Sequence[Term] = (),
    natures: Collection[Nature] = tuple(Nature),
) -> Slip | None:
    """The first repair found. If some names stand on one side only, `strays`, they must go or cancel."""
    tried, contrived = {claim}, sum(map(_is_contrived, postorder(claim)))
    cost = 10 + len(postorder(claim, *given)) + _CALCULUS * len(nodes(claim, op.INTEGRAL | op.LIMIT))
    ranks = {s.data.partition("_")[0]: len(shape) for s, shape in shapes.items()}
    candidates = (slip for slip in _candidates(claim, given, strays, ranks) if slip.nature in natures)
    with work_limit(_POLLS), suppress(OutOfTime):
        for slip in islice(candidates, _WORK // cost):
            if slip.repaired in tried or are_alike(*slip.repaired.args):
                continue
            tried.add(slip.repaired)
            is_natural = sum(map(_is_contrived, postorder(slip.repaired))) <= contrived
            if is_natural and truth_of(slip.repaired, given) is Truth.EVERYWHERE:
                return slip
    check_time()
    return None


def repairs(t: Term, given: Sequence[Term]) -> Iterator[Term]:
    """What an expression may have been before one slip, the likeliest first."""
    candidates = _candidates(node(op.EQ, ZERO, t), given, (), {})
    most = _WORK // (100 + len(postorder(t, *given)))
    return iter(dict.fromkeys(slip.repaired.args[1] for slip in islice(candidates, most)))


def are_alike(left: Term, right: Term) -> bool:
    return left is right or (left.op == right.op in (op.ADD, op.MUL) and set(left.args) == set(right.args))


def _is_contrived(t: Term) -> bool:
    """Whether nobody would write this. A repair that undoes what it is applied to mends any equation."""
    if t.op & op.RANGED:
        return any(end.mask & _NOT_IN_BOUNDS for end in t.args[2:])
    if _is_logarithm(t) or t.op == op.EXP:
        return _is_logarithm(t.args[0]) if t.op == op.EXP else t.args[0].op == op.EXP
    if t.op & (op.TRANSPOSE | op.NEG):
        return t.args[0].op == t.op or (t.op == op.TRANSPOSE and not t.mask & op.SYMBOL)
    if t.op == op.ADD:
        terms = _terms(t)
        return any(-u in terms for u in terms) or len(set(terms)) < len(terms)
    if t.op & (op.POW | op.DIV) and t.args[1] is ONE:
        return True
    if t.op == op.DIV:
        above, below = ({u.args[0] if u.op == op.POW else u for u in _factors(part)} for part in t.args)
        return bool(above & below) or (t.args[1].op == op.DIV and t.args[1].args[0] is ONE)
    return t.op == op.MUL and any(u.op == op.DIV and u.args[1] in t.args for u in t.args)


def _is_logarithm(t: Term) -> bool:
    return t.op == op.LOG or (t.op == op.CALL and t.data == "log")


def _terms(t: Term) -> list[Term]:
    """The terms of a sum, with one level of brackets opened."""
    terms: list[Term] = []
    for arg in t.args:
        is_subtracted = arg.op == op.NEG and arg.args[0].op == op.ADD
        terms += map(negated, arg.args[0].args) if is_subtracted else arg.args if arg.op == op.ADD else [arg]
    return terms


def _factors(t: Term) -> list[Term]:
    return postorder(t, closed=op.ALL & ~op.MUL)


def _candidates(claim: Term, given: Sequence[Term], strays: Sequence[Term], ranks: Mapping[str, int]) -> Iterator[Slip]:
    sides = [k for k in (1, 0) if claim.args[k].args and not exceeds(claim.args[k], _MOST_NODES)]
    sides = [1] if not sides or (claim.args[0].op & (op.PARTIAL | op.APPLY) and 1 not in sides) else sides
    names = _names(claim, given)
    moving = [variable for t in nodes(claim, op.PARTIAL) for variable in t.args[1:]]
    numerals = [t.value for t in nodes(claim, op.NUMBER)][:_MOST_NUMERALS]
    results = list(dict.fromkeys(number(n) for a, b in combinations(numerals, 2) for n in (a * b, a + b)))
    letters = list(subscript_letters(claim, *given))
    has_arrays = any(t.mask & _ARRAYS or (t.op == op.IN and t.args[1].args) for t in (claim, *given))

    # Two products of names, with nothing to work out, are always a renaming apart.
    is_renamable = claim.mask & op.ALL & ~_PRODUCTS or any(
        t.op == op.EQ and t.args[0] in free_symbols(claim) for t in given
    )

    def changed(k: int, side: Term, nature: Nature, whole: bool = False) -> Slip:
        return Slip(make(claim.op, (claim.args[0], side) if k else (side, claim.args[1])), k, nature, whole)

    def renamed(t: Term) -> Iterator[Term]:
        if t in names and is_renamable and (not strays or any(s in strays for s in free_symbols(t))):
            yield from names
        if t.op == op.INDEX:
            for k in range(1, len(t.args)):
                yield from (make(op.INDEX, (*t.args[:k], s, *t.args[k + 1 :]), t.data) for s in letters)

    def is_array(t: Term) -> bool:
        inside = postorder(t, having=op.SYMBOL, closed=op.NORM | op.CALL | op.DOT | op.INDEX)
        return any(u.op & (op.SYMBOL | op.INDEX) and ranks.get(head(u).data, 0) > len(u.args[1:]) for u in inside)

    def wrapped(t: Term) -> Iterator[Term]:
        if not is_array(t) or t.op & (op.EXP | op.LOG | op.SIGMOID | op.TANH):
            yield from edits.wrapped(t, exponents, bool(claim.mask & op.KINKS))
        elif t.op == op.MUL:
            yield t**TWO

    for k in sides:
        side = claim.args[k]
        for stray in strays:
            yield from (changed(k, substitute(side, {stray: s}), Nature.NAME) for s in free_symbols(claim, *given))
        if not strays and k == sides[0]:
            yield changed(k, negated(side), Nature.SIGN, whole=True)
            for factor in (TWO, *names):  # a convention may leave out a constant, but not an entry or a variable
                nature = Nature.DETAIL if factor.op == op.INDEX or factor in moving else Nature.TERM
                yield from (changed(k, new, nature, whole=True) for new in edits.scaled(side, [factor]))
    exponents = [t.args[1] for t in nodes(claim, op.POW) if t.args[1].op == op.SYMBOL]
    exponents += free_symbols(*[t.args[1] for t in given if t.op == op.IN])
    exponents += [t.args[3] for t in nodes(claim, op.PRODUCT)]
    kinds: list[tuple[edits.Edit, Nature]] = [
        (edits.signs, Nature.SIGN),
        *[(edit, Nature.ORDER) for edit in (edits.transposed, edits.unmarked, edits.inverted) if has_arrays],
        (edits.numerals, Nature.DETAIL),
        (_index_shifted, Nature.DETAIL),
        (edits.dropped, Nature.TERM),
        (lambda t: _with_operand_scaled(t, [TWO]), Nature.DETAIL),
        (lambda t: edits.weighted(t, [name for name in names if is_array(name)]), Nature.PART),
        (edits.reordered, Nature.ORDER),
        (edits.regrouped, Nature.DETAIL),
        (_with_another_operator, Nature.DETAIL),
        (lambda t: iter(results if t.op == op.NUMBER else ()), Nature.DETAIL),
        (_commuted, Nature.DETAIL),
        (edits.multiplied, Nature.DETAIL),
        (renamed, Nature.NAME),
        (lambda t: _with_operand_scaled(t, [name for name in names if not is_array(name)]), Nature.PART),
        (wrapped, Nature.PART),
        (lambda t: iter(()) if is_array(t) else edits.shifted(t), Nature.TERM),
    ]
    if strays:
        may_cancel = all(_occurrences(claim.args[1], stray) > 1 for stray in strays)
        kinds = kinds if may_cancel else [(renamed, Nature.NAME), (edits.dropped, Nature.TERM)]
    for edit, nature in kinds:
        for k in sides:
            own = Nature.SURPLUS if k and edit is edits.dropped else nature
            yield from (changed(k, side, own) for side in edits.anywhere(claim.args[k], edit))


def _with_operand_scaled(t: Term, factors: Sequence[Term]) -> Iterator[Term]:
    """A factor on one operand of a product is one on the product, and is left to what holds that."""
    if t.op & (op.MUL | op.DIV | op.DOT | op.NEG | op.TRANSPOSE | op.INDEX | op.PARTIAL):
        return
    for k in range(t.op == op.APPLY, 1 if t.op & op.BINDERS else len(t.args)):
        for new in () if t.args[k].op & op.STATEMENTS else edits.scaled(t.args[k], factors):
            yield make(t.op, (*t.args[:k], new, *t.args[k + 1 :]), t.data)


def _with_another_operator(t: Term) -> Iterator[Term]:
    """With a factor for a divisor or the reverse, or as where a law of logarithms is confused with another."""
    if t.op == op.DIV:
        yield from (t.args[1] if t.args[0] is ONE else t.args[0] * t.args[1], t.args[0] - t.args[1])
    elif t.op & (op.ADD | op.MUL) and len(t.args) == 2:
        first, second = t.args
        yield first + second if t.op == op.MUL else first / second.args[0] if second.op == op.NEG else first * second
    for k, factor in enumerate(t.args if t.op == op.MUL else ()):
        yield mul([*t.args[:k], *t.args[k + 1 :]]) / factor


def _commuted(t: Term) -> Iterator[Term]:
    """With a function or a power moved into a sum, or out of it."""
    inner = t.args[0] if t.args else t
    binders, functions = op.SUM | op.PRODUCT | op.OVER, op.POW | op.EXP | op.LOG | op.CALL | op.ABS
    if (t.op & binders and inner.op & functions) or (t.op & functions and inner.op & binders):
        yield make(inner.op, (make(t.op, (inner.args[0], *t.args[1:]), t.data), *inner.args[1:]), inner.data)


def _index_shifted(t: Term) -> Iterator[Term]:
    """With a last subscript that is off by one put right."""
    if t.op == op.INDEX and t.args[-1].mask & op.SYMBOL:
        last = t.args[-1]
        others = [*edits.dropped(last), *edits.anywhere(last, edits.numerals), *edits.signs(last)] if last.args else []
        yield from (make(op.INDEX, (*t.args[:-1], s), t.data) for s in others or (last + 1, last - 1))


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
