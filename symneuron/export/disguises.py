r"""Whether an answer only restates a line of the question. The two are equal, so only their form can tell.

The skeleton of a formula forgets order, grouping, signs, repeated terms and the names of bound variables. It does not
multiply out, use an identity or work out a derivative: doing one of those is taking a step.

>>> from symneuron.notation import parse
>>> question, solution = parse("(a + b)^2"), parse("a^2 + 2ab + b^2")
>>> [restates(parse(text), question, solution) for text in ("(b + a)(a + b) + 0", "a(a + 2b) + b^2")]
[True, False]
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from flint import fmpq

from symneuron.terms import Term, make, number, op
from symneuron.terms.build import HALF, ONE, symbol
from symneuron.terms.walk import fold, postorder, rewrite

Scaled = tuple[fmpq, Term]  # a coefficient, and the skeleton that it multiplies

_BOUND = symbol("#bound")
_SPELLINGS = {"exp": op.EXP, "log": op.LOG}
_LARGEST_POWER = 64


def restates(answer: Term, shown: Term, solution: Term) -> bool:
    """Whether the answer is the shown line in other words. Where even the solution is, the nearer of the two counts."""
    if _skeleton(answer) != _skeleton(shown):
        return False
    if _skeleton(solution) != _skeleton(shown):
        return True
    parts = _parts(answer)
    return _distance(parts, _parts(shown)) < max(1, _distance(parts, _parts(solution)))


def wraps(answer: Term, shown: Term, solution: Term) -> bool:
    """Whether the shown line is still there in the answer, inside operations that cancel, and not in the solution."""
    core = _skeleton(shown)[1]
    is_trivial = not core.args or core.op == op.INDEX
    return not is_trivial and _holds(_skeleton(answer)[1], core) and not _holds(_skeleton(solution)[1], core)


def _holds(whole: Term, part: Term) -> bool:
    """Whether `part` is in it, or the terms of a sum or the factors of a product are, among others."""
    nodes = postorder(whole)
    if part in nodes or not part.op & (op.ADD | op.MUL):
        return part in nodes
    wanted = _entries(part)
    for entries in (_entries(t) for t in nodes if t.op == part.op):
        ratio, *others = {entries.get(t, 0) / wanted[t] for t in wanted}
        # A multiple of a sum holds it, and a higher power holds a product; its root does not.
        if ratio and not others and (part.op == op.ADD or abs(ratio) >= 1):
            return True
    return False


@lru_cache(maxsize=256)
def _skeleton(term: Term) -> Scaled:
    bound = {t.args[1] for t in postorder(term, having=op.BINDERS) if t.op & op.BINDERS}
    return fold(rewrite(term, lambda t: _BOUND if t in bound else t) if bound else term, _visit)


def _visit(t: Term, args: list[Scaled]) -> Scaled:
    if t.op & (op.NUMBER | op.DECIMAL):
        return t.value, ONE
    if t.op == op.NEG:
        return -args[0][0], args[0][1]
    if t.op == op.ADD:
        return _sum(args)
    if t.op & (op.MUL | op.DOT | op.DIV):
        return _product(zip(args, [fmpq(1), fmpq(-1)] if t.op == op.DIV else [fmpq(1)] * len(args), strict=True))
    if t.op == op.POW and args[1][1] is ONE:
        return _product([(args[0], args[1][0])])
    if t.op == op.CALL and t.data == "sqrt":
        return _product([(args[0], HALF.value)])
    if t.op == op.TRANSPOSE and args[0][1].op == op.TRANSPOSE:
        return args[0][0], args[0][1].args[0]
    if t.op == op.ABS:
        return abs(args[0][0]), make(op.ABS, (args[0][1],))
    if t.op & (op.MAX | op.MIN | op.RELU):
        return _extreme([*args, (fmpq(0), ONE)] if t.op == op.RELU else args, -1 if t.op == op.MIN else 1)
    parts = [_whole(arg) for arg in args]
    if t.op & (op.HADAMARD | op.DELTA):
        parts.sort(key=id)
    if t.op == op.CALL and t.data in _SPELLINGS:
        return fmpq(1), make(_SPELLINGS[t.data], tuple(parts))
    return fmpq(1), make(t.op, tuple(parts), None if t.op & (op.PARTIAL | op.RANGED) else t.data)


def _extreme(args: list[Scaled], sign: int) -> Scaled:
    """A minimum is minus the maximum of the negatives."""
    signed = [_whole((sign * scale, t)) for scale, t in args]
    members = {member for t in signed for member in (t.args if t.op == op.MAX else (t,))}
    return args[0] if len(members) == 1 else (fmpq(sign), make(op.MAX, tuple(sorted(members, key=id))))


def _whole(scaled: Scaled) -> Term:
    return scaled[1] if scaled[0] == 1 else make(op.DIV, (number(scaled[0]), scaled[1]))


def _entries(t: Term) -> dict[Term, fmpq]:
    """The coefficients of a skeleton that is a sum, or the exponents of one that is a product."""
    return {part: weight.value for part, weight in zip(t.args[::2], t.args[1::2], strict=True)}


def _joined(operator: int, entries: Mapping[Term, fmpq]) -> Term:
    return make(operator, tuple(piece for t in sorted(entries, key=id) for piece in (t, number(entries[t]))))


def _sum(terms: Iterable[Scaled]) -> Scaled:
    total: dict[Term, fmpq] = {}
    for scale, term in terms:
        for t, weight in (_entries(term) if term.op == op.ADD else {term: fmpq(1)}).items():
            total[t] = total.get(t, fmpq(0)) + scale * weight
    total = {t: weight for t, weight in total.items() if weight}
    if len(total) < 2:
        return next(((weight, t) for t, weight in total.items()), (fmpq(0), ONE))
    # Any fixed term will do to scale by: only whether two skeletons agree is ever asked.
    lead = total[min(total, key=id)]
    return lead, _joined(op.ADD, {t: weight / lead for t, weight in total.items()})


def _product(powers: Iterable[tuple[Scaled, fmpq]]) -> Scaled:
    coefficient, total = fmpq(1), dict[Term, fmpq]()
    for (scale, base), exponent in powers:
        is_small = abs(exponent) <= _LARGEST_POWER and scale.height_bits() <= _LARGEST_POWER**2
        if base.op == op.ABS and (exponent / 2).q == 1:
            base = base.args[0]
        if exponent.q == 1 and is_small and (scale or exponent > 0):
            coefficient *= scale ** int(exponent.p)
        else:
            base = _whole((scale, base))
        for t, power in (_entries(base) if base.op == op.MUL else {base: fmpq(1)}).items():
            total[t] = total.get(t, fmpq(0)) + power * exponent
    total = {t: power for t, power in total.items() if power and t is not ONE and coefficient}
    if not total or list(total.values()) == [1]:
        return coefficient, next(iter(total), ONE)
    return coefficient, _joined(op.MUL, total)


def _parts(term: Term) -> Counter[object]:
    """How often each operator, number and letter is written."""

    def count(t: Term, args: list[Counter[object]]) -> Counter[object]:
        kind = t.value if t.op & (op.NUMBER | op.DECIMAL) else op.MUL if t.op == op.DOT else t.op if t.args else t
        return sum(args, Counter([(bool(t.args), kind)]))

    return fold(term, count)


def _distance(a: Counter[object], b: Counter[object]) -> int:
    return (a - b).total() + (b - a).total()
