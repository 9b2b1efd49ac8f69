"""Ellipses: x_1 + … + x_n is a sum when the terms beside the dots leave no doubt about those between."""

from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, ZERO, symbol
from symneuron.terms.walk import postorder, rewrite, substitute

DOTS = make(op.FOREIGN, (), r"\dots")
_RANGED = {op.ADD: op.SUM, op.MUL: op.PRODUCT, op.MAX: op.GREATEST, op.MIN: op.LEAST}
_LARGEST_PATTERN = 200


def joined(operator: int, parts: list[Term]) -> Term:
    """ADD, MUL, MAX or MIN of the parts. Dots that cannot be filled in stay among them."""
    if len(parts) > 2 and DOTS in parts:
        done: list[Term] = []
        rest = parts[::-1]
        while rest:
            part = rest.pop()
            done.append(_fill(_RANGED[operator], done, rest) if part is DOTS and done and rest else part)
        parts = done
    if len(parts) == 1:
        return parts[0]
    if parts[0].op == operator and operator & (op.ADD | op.MUL):  # the printers would drop the brackets of (AB)C
        return make(operator, (make(operator, parts[0].args, "grouped"), *parts[1:]))
    return make(operator, tuple(parts))


def instance(pattern: Term, index: Term, value: Term) -> Term:
    """One term of the series, as it would be written: x, not x^1."""
    return rewrite(substitute(pattern, {index: value}), _as_written)


def _as_written(t: Term) -> Term:
    if t.op & (op.POW | op.DIV) and t.args[1] is ONE:
        return t.args[0]
    return ONE if t.op == op.POW and t.args[1] is ZERO else t


def _fill(ranged: int, before: list[Term], after: list[Term]) -> Term:
    """The series around the dots. The terms that it stands for are removed from both lists."""
    nodes = postorder(before[-1], after[-1])
    index = next((i for i in map(symbol, "ijklmr") if i not in nodes), None)
    if index is None or len(nodes) > _LARGEST_PATTERN or (before[-1].mask | after[-1].mask) & op.BINDERS:
        return DOTS
    holes: dict[tuple[Term, Term], bool] = {}
    pattern = _generalise(before[-1], after[-1], index, holes, False)
    if len(holes) != 1:
        return DOTS
    ((low, high), is_subscript), shown = next(iter(holes.items())), 1
    if low.op != op.NUMBER or (high.op == op.NUMBER and high.value <= low.value):
        return DOTS
    while shown < len(before) and before[-shown - 1] in _spellings(pattern, index, number(low.value - 1)):
        low, shown = number(low.value - 1), shown + 1
    if shown < len(before):
        others: dict[tuple[Term, Term], bool] = {}
        if _generalise(before[-shown - 1], after[-1], index, others, False) is pattern and len(others) == 1:
            earlier = next(iter(others))[0]
            if earlier.op == op.NUMBER:  # x_1 + x_3 + …, in steps of two
                return DOTS
    if not is_subscript and (
        high.mask & ~(op.ADD | op.NEG | op.NUMBER | op.SYMBOL) & op.ALL or not _counts(low, shown)
    ):
        return DOTS
    del before[-shown:], after[-1]
    return make(ranged, (pattern, index, low, high), "dots")


def _counts(low: Term, shown: int) -> bool:
    return shown > 1 or low is ZERO or low is ONE


def _spellings(pattern: Term, index: Term, value: Term) -> tuple[Term, Term]:
    return substitute(pattern, {index: value}), instance(pattern, index, value)


def _generalise(a: Term, b: Term, index: Term, holes: dict[tuple[Term, Term], bool], in_subscript: bool) -> Term:
    """`b`, with `index` wherever it differs from `a`. `holes` gets each such pair, and whether it is a subscript."""
    if a is b:
        return a
    if b.op == op.POW and a is b.args[0]:
        a = make(op.POW, (a, ONE))
    elif b.op == op.DIV and a is b.args[0]:
        a = make(op.DIV, (a, ONE))
    if a.args and (a.op, a.data, len(a.args)) == (b.op, b.data, len(b.args)):
        inside = in_subscript or a.op == op.INDEX
        parts = [_generalise(x, y, index, holes, inside) for x, y in zip(a.args, b.args, strict=True)]
        return make(a.op, tuple(parts), a.data)
    holes[a, b] = holes.get((a, b), False) or in_subscript
    return index
