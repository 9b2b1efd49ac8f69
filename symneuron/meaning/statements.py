"""Membership, approximation and ∀."""

from collections.abc import Sequence

from flint import fmpq

from symneuron.errors import ShapeError, Unsupported
from symneuron.meaning import subscripts
from symneuron.meaning.algebra import common_shape, scalar
from symneuron.meaning.arrays import Array, array, entrywise, literal, over_entries, shape_of
from symneuron.meaning.frame import Frame
from symneuron.meaning.givens import conjuncts
from symneuron.meaning.names import shape_in, split
from symneuron.meaning.references import label_count
from symneuron.meaning.sizes import at_most, folded
from symneuron.meaning.wording import described, text
from symneuron.terms import Term, number, op
from symneuron.terms.build import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TRUE,
    ZERO,
    all_of,
    any_of,
    ascending,
    is_infinite,
    node,
)
from symneuron.terms.walk import depends_on, postorder

_LARGEST_EXPONENT = 400


def membership(frame: Frame, t: Term) -> Term:
    element, domain = t.args
    if domain.op != op.SET:
        raise Unsupported(f"{text(domain)} is not a set that is understood")
    value, shape = frame.value(element), shape_in(domain)
    if shape:
        rows, columns = (*[subscripts.size(frame, size) for size in shape], ONE)[:2]
        wanted = array(rows, columns, lambda *_: ZERO)
        if isinstance(value, Array) != isinstance(wanted, Array):
            raise ShapeError(f"{described(element, value)} is not in {text(domain)}")
        common_shape(frame, "match", t.args, (value, wanted))
    parts = [] if shape else [scalar(frame, arg) for arg in domain.args]

    def contains(x: Term) -> Term:
        if domain.data == "R":
            return TRUE if x.op & (op.SYMBOL | op.INDEX) else node(op.EQ, x, x)
        if domain.data in ("Z", "N"):
            return all_of([node(op.INTEGER, x), node(op.GE, x, ZERO) if domain.data == "N" else TRUE])
        if domain.data == "{}":
            return any_of(node(op.EQ, x, part) for part in parts)
        above = node(op.LE if domain.data[0] == "[" else op.LT, parts[0], x)
        below = node(op.LE if domain.data[1] == "]" else op.LT, x, parts[1])
        return all_of([TRUE if parts[0] is MINUS_INFINITY else above, TRUE if parts[1] is INFINITY else below])

    if domain.data == "R" and split(element)[0].op == op.SYMBOL:
        return TRUE
    return over_entries(op.FORALL, value, contains)


def last_digit(t: Term) -> fmpq | None:
    """One unit of the last digit of a literal such as -0.50 or 4.5 × 10^{-5}."""
    if t.op == op.NEG:
        return last_digit(t.args[0])
    if t.op == op.DECIMAL:
        return fmpq(1, 10 ** t.data[1])
    if t.op == op.NUMBER and t.value.denominator == 1:
        return fmpq(1)
    if t.op & (op.MUL | op.DOT) and len(t.args) == 2 and t.args[1].op == op.POW and t.args[1].args[0] is number(10):
        unit, exponent = last_digit(t.args[0]), folded(t.args[1].args[1])
        if unit and exponent.op == op.NUMBER and exponent.value.denominator == 1:
            return unit * fmpq(10) ** int(exponent.value) if abs(exponent.value) <= _LARGEST_EXPONENT else None
    return None


def approximation(frame: Frame, t: Term) -> Term:
    values = [frame.value(arg) for arg in t.args]
    for rounded, value in zip(t.args[::-1], values[::-1], strict=True):
        listed = rounded.args[0] if rounded.op == op.TRANSPOSE else rounded
        units = [last_digit(cell) for cell in (listed.args if listed.op == op.MATRIX else [listed])]
        if all(units):
            if isinstance(values[0], Array) != isinstance(values[1], Array):
                raise ShapeError(f"cannot compare {' and '.join(map(described, t.args, values))}")
            if isinstance(value, Array) and listed is not rounded and not value.is_vector:
                break
            rows, columns = (int(size.value) for size in shape_of(value))
            tolerance = literal(rows, columns, [number(unit) for unit in units if unit])
            shape = common_shape(frame, "compare", t.args, values)
            close = entrywise(lambda a, b, unit: node(op.LE, node(op.ABS, a - b), unit), shape, *values, tolerance)
            return over_entries(op.FORALL, close)
    raise Unsupported(f"{text(t)} does not say how close the sides are; ≈ needs a decimal on one side")


def infinite_comparison(frame: Frame, t: Term) -> Term:
    """x < ∞ says only that x is defined."""
    low, high = (scalar(frame, arg) for arg in ascending(t))
    finite = [side for side in (low, high) if not is_infinite(side)]
    if t.op == op.NE or len(finite) != 1 or low is INFINITY or high is MINUS_INFINITY or finite[0].mask & op.INFINITY:
        raise Unsupported(f"{text(t)} compares with infinity")
    return node(op.EQ, finite[0], finite[0])


def bounds(frame: Frame, variable: Term, conditions: Sequence[Term]) -> tuple[Term, Term, list[Term]]:
    """The range that the conditions give an integer variable, and the conditions that it does not cover."""
    ends = [MINUS_INFINITY, INFINITY]
    rest: list[Term] = []
    for condition in conditions:
        if condition is node(op.INTEGER, variable):
            continue
        sides = ascending(condition)
        if not condition.op & op.ORDERINGS or variable not in sides:
            rest.append(condition)
            continue
        upper = sides[0] is variable
        end = sides[upper]
        whole = all(u.op != op.DIV and (u.op != op.NUMBER or u.value.denominator == 1) for u in postorder(end))
        if depends_on(end, variable) or not whole:
            rest.append(condition)
            continue
        subscripts.take_as_integer(frame, end, shown=True)
        if condition.op & (op.LT | op.GT):
            end = folded(end - 1 if upper else end + 1)
        known = ends[upper]
        if is_infinite(known) or (at_most(end, known) if upper else at_most(known, end)):
            ends[upper] = end
        elif not (at_most(known, end) if upper else at_most(end, known)):
            rest.append(condition)
    return ends[0], ends[1], rest


def for_all(frame: Frame, letters: Sequence[Term], guards: Sequence[Term], body: Term) -> Term:
    """The body holds for all values of the letters that pass the guards and lie in the range of what they index."""
    scopes: list[tuple[Frame, Term, dict[Term, None]]] = []
    for letter in letters:
        if label_count(frame.root, letter) is not None or any(
            g.op == op.IN and g.args[0] is letter and shape_in(g.args[1]) for g in guards
        ):
            raise Unsupported(f"∀ over the array {text(letter)} is understood only at the start of the claim")
        assumed: dict[Term, None] = {}
        inner, variable = frame.binding(letter, assumed)
        scopes.append((frame, variable, assumed))
        frame = inner
    conditions = conjuncts([scalar(frame, guard) for guard in guards])
    result = scalar(frame, body)
    compared = [side for t in postorder(result, having=op.COMPARISONS) if t.op & op.COMPARISONS for side in t.args]
    for outer, variable, assumed in reversed(scopes):
        own = [c for c in conditions if depends_on(c, variable) or variable is scopes[0][1]]
        conditions = [c for c in conditions if c not in own]
        if variable in compared and any(c.op & op.ORDERINGS for c in own):
            # The stated range stands: x_i may be under a case i > 0, with another case for i = 0.
            assumed = {c: None for c in assumed if c.op == op.INTEGER}
        own = list(dict.fromkeys([*own, *assumed]))
        ends: list[Term] = []
        if node(op.INTEGER, variable) in own:
            *ends, own = bounds(outer, variable, own)
        if result is not TRUE:
            result = node(op.FORALL, node(op.IMPLIES, all_of(own), result) if own else result, variable, *ends)
    return result


def quantified(frame: Frame, t: Term) -> Term:
    body, letter, *ends = t.args
    letters, guards = [letter], [node(op.INTEGER, letter)] if ends else []
    guards += [node(kind, end, letter) for kind, end in zip((op.LE, op.GE), ends, strict=False) if not is_infinite(end)]
    while body.op == op.FORALL and len(body.args) == 2:
        body, letter = body.args
        letters.append(letter)
    while body.op == op.IMPLIES:
        guards += conjuncts([body.args[0]])
        body = body.args[1]
    if not guards and t.mask & op.INDEX:
        guards = frame.context.givens.ranges_of([s for s in letters if s not in frame.context.givens.particular])
    return for_all(frame, letters, guards, body)
