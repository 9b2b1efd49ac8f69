"""Small changes to a formula as it was written, each of which undoes one kind of slip of the pen."""

from collections.abc import Callable, Iterator, Sequence

from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TWO, ZERO, add, call, mul, negated, node

Edit = Callable[[Term], Iterator[Term]]  # what a term may have been, changed at its root
_TWINS = [(op.MAX, op.MIN), (op.SIN, op.COS), (op.SUM, op.PRODUCT), (op.EXP, op.LOG)]
_TWIN = {**dict(_TWINS), **{b: a for a, b in _TWINS}}


def anywhere(t: Term, edit: Edit) -> Iterator[Term]:
    """The term with the edit made at one place."""
    yield from edit(t)
    for k, arg in enumerate(t.args):
        is_label = t.op == op.INDEX or (t.op == op.APPLY and k == 0) or (t.op & op.BINDERS and k == 1)
        if not is_label and not (t.op == op.PARTIAL and k) and not arg.op & op.STATEMENTS:
            yield from (make(t.op, (*t.args[:k], new, *t.args[k + 1 :]), t.data) for new in anywhere(arg, edit))


def signs(t: Term) -> Iterator[Term]:
    if t.op & (op.ADD | op.MATRIX):
        yield from (make(t.op, (*t.args[:k], negated(a), *t.args[k + 1 :]), t.data) for k, a in enumerate(t.args))
    elif t.op != op.MUL and t.args and not t.op & (op.INDEX | op.APPLY | op.NEG | op.TRANSPOSE | op.PARTIAL):
        k = len(t.args) - 1 if t.op == op.POW else 0
        yield make(t.op, (*t.args[:k], negated(t.args[k]), *t.args[k + 1 :]), t.data)
    elif t.op == op.APPLY:
        yield make(t.op, (*t.args[:-1], negated(t.args[-1])), t.data)


def numerals(t: Term) -> Iterator[Term]:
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


def transposed(t: Term) -> Iterator[Term]:
    if t.op & (op.SYMBOL | op.INDEX | op.ADD):
        yield node(op.TRANSPOSE, t)
    elif t.op == op.MUL:
        flipped = [a.args[0] if a.op == op.TRANSPOSE else node(op.TRANSPOSE, a) for a in t.args]
        yield from (mul([*t.args[:k], *flipped[k : k + 2], *t.args[k + 2 :]]) for k in range(len(t.args) - 1))


def inverted(t: Term) -> Iterator[Term]:
    if t.op & (op.SYMBOL | op.INDEX | op.ADD):
        yield t**-ONE


def unmarked(t: Term) -> Iterator[Term]:
    if t.op & (op.NEG | op.TRANSPOSE):
        yield t.args[0]


def dropped(t: Term) -> Iterator[Term]:
    if t.op & (op.ADD | op.MUL):
        yield from ((add if t.op == op.ADD else mul)([*t.args[:k], *t.args[k + 1 :]]) for k in range(len(t.args)))
    elif t.args and not t.op & (op.INDEX | op.APPLY | op.CASES | op.MATRIX):
        yield t.args[0]


def reordered(t: Term) -> Iterator[Term]:
    if t.op in _TWIN:
        yield make(_TWIN[t.op], t.args, t.data)
    if t.op & (op.DIV | op.MUL | op.POW):
        yield make(t.op, t.args[::-1], t.data)
    if t.op == op.MUL:
        yield from (mul([*t.args[:k], t.args[k + 1], t.args[k], *t.args[k + 2 :]]) for k in range(len(t.args) - 1))
        if (last := t.args[-1]).op == op.MUL:  # A (B x) was B (A x)
            yield mul([*t.args[:-2], last.args[0], mul([t.args[-2], *last.args[1:]])])
    elif t.op == op.INDEX and len(t.args) == 3:
        yield make(op.INDEX, (t.args[0], t.args[2], t.args[1]), t.data)
    elif t.op == op.ADD and len(t.args) == 2:
        yield -t


def regrouped(t: Term) -> Iterator[Term]:
    """With a bracket put back around two terms: a - 1 - y b was a - (1 - y) b, and w x + b was w (x + b)."""
    for k in range(len(t.args) - 1) if t.op == op.ADD else ():
        first, second = (arg.args[0] if arg.op == op.NEG else arg for arg in t.args[k : k + 2])
        sign = negated if t.args[k].op == op.NEG else _unchanged
        join = negated if t.args[k + 1].op == op.NEG else _unchanged
        groups = [first + join(second)]
        if second.op == op.MUL:
            groups.append(mul([first + join(second.args[0]), *second.args[1:]]))
        if second.op == op.DIV:
            groups.append((first + join(second.args[0])) / second.args[1])
        if first.op & (op.MUL | op.DIV):
            groups.append(make(first.op, (*first.args[:-1], first.args[-1] + join(second))))
        yield from (add([*t.args[:k], sign(group), *t.args[k + 2 :]]) for group in groups)


def multiplied(t: Term) -> Iterator[Term]:
    """With a stray sign taken out of a product: a + b was a b."""
    for k in range(len(t.args) - 1) if t.op == op.ADD else ():
        first, second = (arg.args[0] if arg.op == op.NEG else arg for arg in t.args[k : k + 2])
        if first.mask & second.mask & op.SYMBOL and len(t.args) > 2:
            sign = negated if t.args[k].op == op.NEG else _unchanged
            yield add([*t.args[:k], sign(first * second), *t.args[k + 2 :]])


def weighted(t: Term, factors: Sequence[Term]) -> Iterator[Term]:
    """With a factor put back on one term of a sum, as after a forgotten inner derivative."""
    for k, term in enumerate(t.args if t.op == op.ADD else ()):
        yield from (add([*t.args[:k], factor * term, *t.args[k + 1 :]]) for factor in factors)


def _unchanged(t: Term) -> Term:
    return t


def wrapped(t: Term, exponents: Sequence[Term], has_cases: bool) -> Iterator[Term]:
    if t.mask & op.SYMBOL and t.op != op.NEG:
        yield from (t**TWO, ONE / t, node(op.EXP, t))
        yield t.args[1].args[0] if _is_complement(t) else ONE - t
        yield from (t**exponent for exponent in exponents)
        # These would mend a case split by making one case undefined.
        if not has_cases:
            yield from (call("log", t), call("sqrt", t))


def _is_complement(t: Term) -> bool:
    return t.op == op.ADD and len(t.args) == 2 and t.args[0] is ONE and t.args[1].op == op.NEG


def shifted(t: Term) -> Iterator[Term]:
    if t.mask & op.SYMBOL and t.op != op.NEG:
        yield from (ONE + t, t - ONE)


def scaled(t: Term, factors: Sequence[Term]) -> Iterator[Term]:
    if t is not ZERO:
        for factor in factors:
            yield from (factor * t, t / factor)
