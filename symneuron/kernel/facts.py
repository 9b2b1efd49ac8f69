"""Files each hypothesis in a context, in the form in which normal forms and signs can use it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symneuron.errors import Unsupported
from symneuron.kernel import order, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.defined import rational
from symneuron.kernel.linear import Row
from symneuron.kernel.logic import negation
from symneuron.kernel.polynomial import Poly
from symneuron.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, SIGNS, ZERO_SIGN
from symneuron.terms import Term, number, op
from symneuron.terms.build import FALSE, ZERO, is_infinite, node
from symneuron.terms.clock import check_time
from symneuron.terms.walk import depends_on, free_symbols, fresh, postorder, substitute

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_ENTRIES = op.INDEX | op.APPLY
_POLYNOMIAL = op.NUMBER | op.SYMBOL | op.ADD | op.NEG | op.MUL | op.STATEMENTS
_SOLVABLE = op.SYMBOL | _ENTRIES | op.RANGED | op.TWO_INDICES | op.LOG | op.POW | op.INTEGRAL | op.DERIVATIVE
_MOST_INSTANCES = 36


class Universal(NamedTuple):
    """A statement under its quantifiers, outermost first."""

    body: Term
    ranges: tuple[tuple[Term, ...], ...]  # (variable, *ends)

    @staticmethod
    def of(s: Term) -> Universal:
        ranges: list[tuple[Term, ...]] = []
        while s.op == op.FORALL and all(s.args[1] is not i for i, *_ in ranges):
            ranges.append(s.args[1:])
            s = s.args[0]
        return Universal(s, tuple(ranges))

    def at(self, context: Context, values: Sequence[Term]) -> Term | None:
        """The instance at these values, if they are evidently defined and in range."""
        chosen: dict[Term, Term] = {}
        for (i, *ends), value in zip(self.ranges, values, strict=True):
            if not context.is_total(value):
                return None
            if ends and not context.in_range(value, *(substitute(end, chosen) for end in ends)):
                return None
            chosen[i] = value
        return substitute(self.body, chosen)


def learn(context: Context, hypotheses: Sequence[Term]) -> None:
    """Simple statements go first, because their signs simplify the others."""
    if not hypotheses:
        return
    before = len(context.solved)
    inherited = len(context.hypotheses) > len(hypotheses)
    context.learning = True
    for h in sorted(hypotheses, key=_difficulty):
        _assume(context, h)
    _resolve(context)
    if len(context.solved) > before and (inherited or len(hypotheses) > 1):
        # What was filed before an equation was solved still speaks of the atom that is now gone.
        context.forget(forms=True)
        context.assumed.clear()
        context.open, context.universals, context.instances = [], [], []
        for h in sorted(context.hypotheses, key=_difficulty):
            _assume(context, h)
        _resolve(context)
    context.learning = False
    context.forget(forms=any(h.mask & op.ALL & ~_POLYNOMIAL for h in hypotheses))


def _difficulty(h: Term) -> tuple[bool, bool, bool]:
    return h.op != op.INTEGER, bool(h.mask & op.ALL & ~_POLYNOMIAL), h.op != op.FORALL


def _assume(context: Context, h: Term, solve: bool = True) -> None:
    if h in context.assumed or context.absurd:
        return
    if h.op == op.NOT and not h.mask & op.LIMIT and negation(h.args[0]) is not h:
        _assume(context, negation(h.args[0]), solve)
    elif h.op == op.EQ and h.args[0] is h.args[1]:
        pass  # it only says that a definition is defined
    elif h.op & op.COMPARISONS and not h.mask & op.LIMIT and not any(map(is_infinite, h.args)):
        with suppress(Unsupported):  # a hypothesis may always be ignored
            _compare(context, context.atoms.flat(context.gap(h)), SIGNS[h.op], solve and not context.bound)
    elif h.op == op.AND:
        for part in h.args:
            _assume(context, part, solve)
    elif h.op & (op.OR | op.IMPLIES):
        context.open.append(h)
    elif h.op == op.INTEGER:
        if h.args[0].op == op.SYMBOL:
            context.integers.add(h.args[0])
        p = context.normal(h.args[0])
        fraction = poly.plus(p, -fmpq(p.get((), fmpq(0)).floor()))
        context.absurd |= bool(poly.as_constant(fraction))
        context.integers.add(context.term(fraction))
    elif h.op == op.FORALL:
        _assume_everywhere(context, Universal.of(h))
    elif h is FALSE:
        context.absurd = True
    context.assumed[h] = None


def _resolve(context: Context) -> None:
    """Unit propagation over the open disjunctions and implications."""
    progress = True
    while progress and not context.absurd:
        progress = False
        waiting, context.open = context.open, []
        for h in waiting:
            if h.op == op.IMPLIES:
                truth = context.holds(h.args[0])
                left = [h.args[1]] if truth else None if truth is False else list(h.args)
            else:
                truths = [context.holds(part) for part in h.args]
                left = None if any(truths) else [p for p, t in zip(h.args, truths, strict=True) if t is None]
            if left is not None and len(left) > 1:
                context.open.append(h)
            elif left is not None:
                _assume(context, left[0] if left else FALSE)
                progress = True


def _compare(context: Context, p: Poly, allowed: int, solve: bool) -> None:
    """File that the sign of p is among `allowed`."""
    value = poly.as_constant(p)
    if value is not None:
        context.absurd |= not allowed & signs.of_number(value)
        return
    c, p = poly.content(p)
    allowed = signs.of_product(signs.of_number(c), allowed)
    linear = poly.is_linear(p)
    if not linear or any(m in context.rows or (m and context.atoms.terms[m[0][0]].op != op.SYMBOL) for m in p):
        allowed &= context.sign(p)
    elif context.nonzero and context.atoms.term(p) in context.nonzero:
        allowed &= NONZERO
    if not allowed:
        context.absurd = True
        return
    if not allowed & ZERO_SIGN:
        context.nonzero.add(context.atoms.term(p))
    if (ratio := order.less_one_when_exponentiated(context, p)) is not None:
        _compare(context, ratio, allowed, solve)
    if allowed == ZERO_SIGN and solve and _solve(context, p):
        return
    if len(p) == 2 and () in p:
        _compare_root(context, p, allowed, solve)
    for q, strict in order.rows_for_sign(p, allowed):
        if allowed != ZERO_SIGN and context.is_integer(q):
            tight = _tightened(context, q, strict)
            if tight != q:
                _compare(context, tight, NONNEGATIVE, solve)
                continue
        _file(context, (q, strict))
    _file_axioms(context, p)
    context.forget()
    if not linear:
        _compare_factors(context, p, allowed, solve)


def _file_axioms(context: Context, p: Poly) -> None:
    """So that a question about u finds a fact about |u|, or about a maximum that has u or |u| among its arguments."""
    pending = list(poly.atoms_of(p))
    seen = set(pending)
    for atom in pending:
        kind = context.atoms.terms[atom].op
        for row in list(order.axioms(context, atom)) if kind & (op.ABS | op.MAX | op.FLOOR) else ():
            _file(context, row)
            if kind == op.MAX:
                check_time()
                pending += [inner for inner in poly.atoms_of(row[0]) if inner not in seen]
                seen.update(poly.atoms_of(row[0]))


def _file(context: Context, row: Row) -> None:
    for m in filter(None, row[0]):
        context.rows[m] = (*context.rows.get(m, ()), row)


def _compare_root(context: Context, p: Poly, allowed: int, solve: bool) -> None:
    """A root of u compares with c > 0 as u does with that power of c."""
    m = max(p)
    atom, e = m[0]
    if len(m) == 1 and isinstance(e, fmpq) and e.numerator == 1 and p[()] < 0:
        level = poly.rational_power(-p[()] / p[m], int(e.denominator))
        _compare(context, poly.plus(context.atoms.inside(atom), -level), allowed, solve)


def _tightened(context: Context, q: Poly, strict: bool) -> Poly:
    """An integer that is positive is at least 1, and 2n - 1 >= 0 gives n - 1 >= 0."""
    if not all(context.is_integer({m: poly.UNIT}) for m in q):  # 3x may be an integer though x is none
        return poly.plus(q, -strict)
    step = abs(poly.content({m: c for m, c in q.items() if m})[0])
    q = poly.scale(poly.plus(q, -strict), 1 / step)
    offset = q.get((), fmpq(0))
    return poly.plus(q, offset.floor() - offset)


def _compare_factors(context: Context, p: Poly, allowed: int, solve: bool) -> None:
    atoms = context.atoms
    c, m = atoms.factors(p)
    if not c:
        context.absurd |= not allowed & ZERO_SIGN
        return
    if len(m) == 1 and m[0][1] == 1 and atoms.inside(m[0][0]) == p:
        return
    if not allowed & ZERO_SIGN:
        context.nonzero.update(atoms.terms[atom] for atom, _ in m)
        context.forget()
    unsure = [(atom, e) for atom, e in m if order.of_term(context, ((atom, e),)) not in (POSITIVE, NEGATIVE)]
    if len(unsure) == 1:
        atom, e = unsure[0]
        rest = order.of_term(context, poly.merge(m, ((atom, -e),)), c)
        allowed = signs.of_product(rest, allowed)
        inner = sum(s for s in (NEGATIVE, ZERO_SIGN, POSITIVE) if signs.of_power(s, e) & allowed)
        if inner != signs.ANY:
            _compare(context, atoms.inside(atom), inner, solve)


def _solve(context: Context, p: Poly) -> bool:
    """Turn p = 0 into a substitution, if some atom stands in it just once, with a cofactor that is never 0."""
    atoms = context.atoms
    places = [(m, atom) for m in p for atom, e in m if e == 1 and atoms.terms[atom].op & _SOLVABLE]
    places.sort(key=lambda place: (len(place[0]) == 1, atoms.terms[place[1]].op, place[1]), reverse=True)
    for m, atom in places[:8]:
        t, cofactor = atoms.terms[atom], poly.merge(m, ((atom, -1),))
        if t in context.solved or not t.mask & op.SYMBOL or order.of_term(context, cofactor) & ZERO_SIGN:
            continue
        value = poly.times({n: c for n, c in p.items() if n != m}, {poly.raised(cofactor, -1): -1 / p[m]})
        replacement = atoms.term(value)
        if (t not in context.integers or context.is_integer(value)) and t not in postorder(replacement, having=t.op):
            context.solved[t] = replacement
            context.forget(forms=True)
            return True
    return False


def _assume_everywhere(context: Context, law: Universal) -> None:
    body, ranges = law
    if body.op == op.AND:
        for part in body.args:
            _assume_everywhere(context, Universal(part, ranges))
        return
    if body.op == op.EQ and body.args[0] is body.args[1]:
        return
    context.universals.append(law)
    if not body.op & op.COMPARISONS or any(side.op != op.INDEX for side in body.args):
        return
    (family, *left), (other, *right) = (side.args for side in body.args)
    variables, ends = [r[0] for r in ranges], ranges[0][1:]
    if family is not other or family in variables or not ends or any(depends_on(e, i) for e in ends for i in variables):
        return
    if body.op == op.EQ and len(ranges) == 2 and ranges[1][1:] == ends and variables in (left, right):
        if left == right[::-1]:
            context.symmetric[family] = ends
    elif len(ranges) == len(left) == len(right) == 1 and body.op != op.NE:
        _assume_monotone(context, law, family, _offset(left[0], variables[0]), _offset(right[0], variables[0]))


def _assume_monotone(context: Context, law: Universal, family: Term, a: fmpq | None, b: fmpq | None) -> None:
    """A sequence that rises at each step rises between any two places, by induction."""
    if a is None or b is None or abs(a - b) != 1 or a.denominator != 1:
        return
    i, low, high = law.ranges[0]
    j = fresh(i, law.body, low, high)
    ends = [end if is_infinite(end) else end + number(shift) for end, shift in ((low, min(a, b)), (high, max(a, b)))]
    pair = [node(op.INDEX, family, k) for k in ((i, j) if a < b else (j, i))]
    body = node(op.IMPLIES, node(op.LT, i, j), node(law.body.op, *pair))
    context.universals.append(Universal(body, ((i, *ends), (j, *ends))))
    if law.body.op & (op.LT | op.GT):
        weak = node(op.IMPLIES, node(op.LE, i, j), node(op.LE if law.body.op == op.LT else op.GE, *pair))
        context.universals.append(Universal(weak, ((i, *ends), (j, *ends))))


def _offset(subscript: Term, i: Term) -> fmpq | None:
    """c, if the subscript is written i + c."""
    parts = list(subscript.args) if subscript.op == op.ADD else [subscript]
    if i not in parts:
        return None
    parts.remove(i)
    return rational(node(op.ADD, ZERO, ZERO, *parts))


def instantiate(context: Context, p: Poly) -> None:
    """Assume each universal at the subscripts and arguments that occur in p."""
    atoms = tuple(poly.atoms_of(p))
    if atoms in context.met or len(context.instances) > 8 * _MOST_INSTANCES:
        return
    context.met.add(atoms)
    terms = [context.atoms.terms[atom] for atom in atoms]
    entries = [t for t in postorder(*terms, having=_ENTRIES) if t.op & _ENTRIES]
    free = free_symbols(*terms) if entries else {}
    context.atoms.instantiating = True
    try:
        before = len(context.instances)
        for law in context.universals:
            choices = [dict.fromkeys(_candidates(context, law, i, entries, free)) for i, *_ in law.ranges]
            for values in itertools.islice(itertools.product(*choices), _MOST_INSTANCES):
                instance = law.at(context, values)
                if instance is not None and instance not in context.assumed:
                    context.instances.append(instance)
                    _assume(context, instance, solve=False)
        if len(context.instances) > before:
            _resolve(context)
    finally:
        context.atoms.instantiating = False


def _candidates(
    context: Context, law: Universal, i: Term, entries: list[Term], free: dict[Term, None]
) -> Iterator[Term]:
    for pattern in postorder(law.body, having=_ENTRIES):
        if pattern.op & _ENTRIES:
            for place, subscript in enumerate(pattern.args):
                if (c := _offset(subscript, i)) is not None:
                    for t in entries:
                        if t.args[0] is pattern.args[0] and len(t.args) == len(pattern.args):
                            value = t.args[place]
                            if all(s in free for s in free_symbols(value)):
                                yield context.term(poly.plus(context.normal(value), -c)) if c else value
