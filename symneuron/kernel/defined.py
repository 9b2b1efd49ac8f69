"""Where a term is defined."""

from collections.abc import Callable, Iterator
from functools import reduce

from flint import fmpq

from symneuron.kernel.polynomial import checked, rational_power
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, TRUE, ZERO, all_of, any_of, is_infinite, node
from symneuron.terms.walk import bound_by, depends_on, fold, postorder, substitute

_PARTIAL = op.DIV | op.POW | op.LOG | op.FACTORIAL | op.CASES | op.BINDERS
_ARITHMETIC = op.NUMBER | op.ADD | op.NEG | op.MUL | op.DIV | op.POW
_GUARDS = op.BINDERS | op.CASES | op.IMPLIES | op.DEFINED
_ROUGH = op.KINKS | op.CASES | op.FLOOR | op.FACTORIAL | op.DELTA | op.POW | op.GREATEST | op.LEAST
_COUNTING = op.INDEX | op.RANGED | op.TWO_INDICES


def rational(t: Term) -> fmpq | None:
    """The value of a term made of numbers and arithmetic alone, if it is plainly rational."""
    if t.op == op.NUMBER:
        return t.value
    return None if t.mask & ~_ARITHMETIC else fold(t, _arithmetic)


def _arithmetic(t: Term, parts: list[fmpq | None]) -> fmpq | None:
    values = [value for value in parts if value is not None]
    if len(values) < len(parts):
        return None
    match t.op:
        case op.NUMBER:
            return t.value
        case op.NEG:
            return -values[0]
        case op.ADD:
            return reduce(lambda total, value: checked(total) + value, values, fmpq(0))
        case op.MUL:
            product = fmpq(1)
            for value in values:
                product *= checked(value)
            return product
        case op.DIV:
            return values[0] / values[1] if values[1] else None
    base, exponent = values
    return rational_power(base, int(exponent)) if base and exponent.denominator == 1 else None


def is_whole_power(t: Term) -> bool:
    return _is_numeral(t.args[1])


def for_all(binder: Term, statement: Term) -> Term:
    """The statement, for each value that a sum, a matrix or a quantifier gives to its variables."""
    ends = (ONE, binder.args[3]) if binder.op & op.TWO_INDICES else binder.args[2:]
    for i in reversed(bound_by(binder)):
        if depends_on(statement, i):
            statement = node(op.FORALL, statement, i, *ends)
        elif ends and not any(map(is_infinite, ends)):
            statement = node(op.IMPLIES, node(op.LE, *ends), statement)
    return statement


def gather(root: Term, own: Callable[[Term], Iterator[Term]], kinds: int, having: int) -> list[Term]:
    """The statements that `own` asks of nodes of these kinds, inner ones first, each only where its node is needed."""
    found: dict[Term, None] = {}
    for t in postorder(root, having=having, closed=_GUARDS):
        if t.op & _GUARDS:
            found.update(dict.fromkeys(_gather_inside(t, own, kinds, having)))
        if t.op & kinds:
            found.update(dict.fromkeys(own(t)))
    return list(found)


def _gather_inside(t: Term, own: Callable[[Term], Iterator[Term]], kinds: int, having: int) -> Iterator[Term]:
    def of(part: Term) -> list[Term]:
        return gather(part, own, kinds, having)

    if t.op == op.IMPLIES:
        yield from of(t.args[0])
        yield from (node(op.IMPLIES, t.args[0], c) for c in of(t.args[1]))
    elif t.op == op.CASES:
        later: list[Term] = []
        for value, condition in reversed(list(zip(t.args[::2], t.args[1::2], strict=True))):
            if condition is TRUE:
                later = of(value)
            else:
                here = [node(op.IMPLIES, condition, c) for c in of(value)]
                later = [*of(condition), *here, *(node(op.IMPLIES, node(op.NOT, condition), c) for c in later)]
        yield from later
    elif t.op & op.BINDERS:
        body, x = t.args[:2]
        for part in t.args[1 + len(bound_by(t)) :]:
            yield from of(part)
        if t.op == op.DERIVATIVE:
            yield from (c if t.args[2] is x else substitute(c, {x: t.args[2]}) for c in of(body))
        elif t.op & (op.LIMIT | op.INTEGRAL):
            yield from (c for c in of(body) if not depends_on(c, x))
        else:
            if own is _domain:  # these come first, since the statements about the body have the same bounds
                yield from (node(op.INTEGER, k) for k in _counts(t) if not is_infinite(k) and not _is_numeral(k))
            yield from (for_all(t, c) for c in of(body))


def conditions(t: Term) -> list[Term]:
    """Statements that all hold exactly where `t` is defined. Each is defined once those before it hold.

    That a limit exists is not among them: a claim about a limit asserts it. Nor is it that a subscript is an integer:
    what the kernel proves of a family is true however it is extended to other subscripts.
    """
    return gather(t, _domain, _PARTIAL, _PARTIAL) if t.mask & _PARTIAL else []


def _domain(t: Term) -> Iterator[Term]:
    args = t.args
    match t.op:
        case op.DIV if not rational(args[1]):
            yield node(op.NE, args[1], ZERO)
        case op.LOG:
            yield node(op.GT, args[0], ZERO)
        case op.POW:
            yield from _domain_of_power(*args)
        case op.FACTORIAL:
            yield from (node(op.INTEGER, args[0]), node(op.GE, args[0], ZERO))
        case op.CASES if TRUE not in args[1::2]:
            earlier = args[-1]
            for condition in reversed(args[1:-1:2]):
                earlier = node(op.IMPLIES, node(op.NOT, condition), earlier)
            yield earlier if any(c.mask & _PARTIAL for c in args[3::2]) else any_of(args[1::2])
        case op.INVERSE:
            yield node(op.NE, make(op.DETERMINANT, args[:4]), ZERO)
            yield all_of(node(op.LE, a, b) for k in args[4:] for a, b in ((ONE, k), (k, args[3])))
        case op.SUM | op.PRODUCT | op.GREATEST | op.LEAST:
            if any(map(is_infinite, args[2:])):
                yield node(op.DEFINED, t)
            elif t.op & (op.GREATEST | op.LEAST):
                yield node(op.LE, args[2], args[3])
        case op.INTEGRAL if not is_proper(t) or t.mask & op.APPLY:
            yield node(op.DEFINED, t)
        case op.DERIVATIVE if not is_smooth(args[0], args[1]):
            yield node(op.DEFINED, t)


def _counts(t: Term) -> tuple[Term, ...]:
    """The subscripts of an entry, or the bounds, size and subscripts of a binder over the integers."""
    return t.args[1 if t.op == op.INDEX else 1 + len(bound_by(t)) :]


def counted(f: Term) -> list[Term]:
    """The parts of f that must be integers."""
    return [k for t in postorder(f, having=_COUNTING) if t.op & _COUNTING for k in _counts(t)]


def _is_numeral(t: Term) -> bool:
    value = rational(t)
    return value is not None and value.denominator == 1


def _domain_of_power(base: Term, exponent: Term) -> Iterator[Term]:
    value = rational(exponent)
    if value is None:
        yield node(op.OR, node(op.GE, base, ZERO), node(op.INTEGER, exponent))
        yield node(op.OR, node(op.NE, base, ZERO), node(op.GE, exponent, ZERO))
    elif value.denominator != 1:
        yield node(op.GE if value > 0 else op.GT, base, ZERO)
    elif value < 0:
        yield node(op.NE, base, ZERO)


def is_continuous(f: Term, x: Term) -> bool:
    """Whether, by its operators alone, f is continuous in x on its domain."""
    jumps = op.CASES | op.FLOOR | op.DELTA | op.FACTORIAL | op.DERIVATIVE | op.LIMIT | op.INTEGRAL | op.INFINITY
    powers = [t.args[1] for t in postorder(f, having=op.POW) if t.op == op.POW]  # 0^x jumps at 0
    suspects = [t for t in postorder(f, having=jumps) if t.op & jumps or any(map(is_infinite, t.args))]
    return not any(depends_on(t, x) for t in (*powers, *suspects, *counted(f)))


def is_proper(integral: Term) -> bool:
    """Whether the range is finite and the integrand is continuous everywhere."""
    body, x = integral.args[:2]
    return (
        not integral.mask & op.INFINITY
        and is_continuous(body, x)
        and not any(depends_on(c, x) for c in conditions(body))
    )


def is_smooth(f: Term, x: Term) -> bool:
    """Whether, by its operators alone, f is smooth in x around every point where it is defined."""
    if f.mask & (op.LIMIT | op.INTEGRAL | op.INFINITY):
        return False
    # Under a binder x may go by another name, as in f'(x), which is the derivative of f(t) at t = x.
    moving = [x, *(d.args[1] for d in postorder(f, having=op.DERIVATIVE) if d.op == op.DERIVATIVE)]
    rough = [t for t in postorder(f, having=_ROUGH) if t.op & _ROUGH and not (t.op == op.POW and is_whole_power(t))]
    return not any(depends_on(t, v) for t in dict.fromkeys([*rough, *counted(f)]) for v in moving)
