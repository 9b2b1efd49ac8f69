"""The signs that a term or a normal form can have under the hypotheses, where it is defined."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq

from symneuron.kernel import enclosure, linear, powers, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.defined import rational
from symneuron.kernel.linear import Bound, Row
from symneuron.kernel.polynomial import ONE, UNIT, Monomial, Poly
from symneuron.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO_SIGN
from symneuron.terms import Term, op
from symneuron.terms.build import MINUS_ONE, TRUE, is_infinite
from symneuron.terms.clock import check_time
from symneuron.terms.walk import depends_on

if TYPE_CHECKING:
    from symneuron.kernel.context import Context

_SETTLED = (0, NEGATIVE, ZERO_SIGN, POSITIVE)
_MOST_ROWS = 60
_FEW_TERMS = 4
_BOUNDED = op.ABS | op.MAX | op.FLOOR | op.ERF | op.SIN | op.COS | op.DELTA | op.POW | op.CASES | op.FACTORIAL
_TRANSPARENT = op.ADD | op.NEG | op.MUL | op.DIV | op.POW | op.MAX | op.MIN


def by_form(context: Context, root: Term) -> int:
    """The signs of a term as it is written. Expanding it would hide that it is, say, a sum of squares."""
    known = context.form_signs
    stack = [root]
    while stack:  # unlike `postorder`, this stays out of the parts whose signs are known
        t = stack.pop()
        if t in known:
            continue
        if t.op & _TRANSPARENT and (waiting := [arg for arg in t.args if arg not in known]):
            stack += [t, *waiting]
        else:
            known[t] = _by_operator(context, t, [known.get(arg, ANY) for arg in t.args])
    return known[root]


def _by_operator(context: Context, t: Term, inner: list[int]) -> int:
    match t.op:
        case op.NUMBER:
            return signs.of_number(t.value)
        case op.ADD:
            if len(t.args) == 2 and t.args[0].op == op.NUMBER and t.args[0].value >= 1 and _is_minus_sigmoid(t.args[1]):
                return POSITIVE
            return reduce(signs.of_sum, inner)
        case op.NEG:
            return signs.negated(inner[0])
        case op.MUL:
            return reduce(signs.of_product, inner)
        case op.DIV:
            return signs.of_product(inner[0], inner[1] & NONZERO)
        case op.POW:
            exponent = rational(t.args[1])
            if exponent is not None:
                return signs.of_power(inner[0], poly.whole(exponent))
            return inner[0] | POSITIVE if signs.within(inner[0], NONNEGATIVE) else ANY
        case op.MAX | op.MIN:
            flip = signs.negated if t.op == op.MIN else int
            lowest = max(flip(s) & -flip(s) for s in inner)
            return flip(ANY & -lowest)
        case op.EXP | op.SIGMOID | op.PI | op.FACTORIAL:
            return POSITIVE
        case op.RELU | op.ABS | op.DELTA:
            return NONNEGATIVE
        case op.LOG:
            return context.sign(poly.plus(context.normal(t.args[0]), -1))
        case op.SYMBOL | op.INDEX:
            return context.sign(context.normal(t))
        case op.SUM | op.PRODUCT | op.GREATEST | op.LEAST:
            return _over_range(context, t)
    return ANY


def _is_minus_sigmoid(t: Term) -> bool:
    """1 - σ(u) is in every cross-entropy, and u may be a whole network that it would be a waste to normalise."""
    negative = t.op == op.NEG or (t.op == op.MUL and len(t.args) == 2 and rational(t.args[0]) == -1)
    return negative and t.args[-1].op == op.SIGMOID


def _over_range(context: Context, t: Term) -> int:
    inner, body, _ = context.enter(t)
    s = inner.sign_of(body)
    if t.op & (op.GREATEST | op.LEAST):
        return s
    if t.op == op.PRODUCT:
        return ANY if any(map(is_infinite, t.args[2:])) else s | POSITIVE | (NEGATIVE if s & NEGATIVE else 0)
    s = signs.of_sum(s, s)
    return s if context.at_most(t.args[2], t.args[3]) else s | ZERO_SIGN


def of_poly(context: Context, p: Poly) -> int:
    value = poly.as_constant(p)
    if value is not None:
        return signs.of_number(value)
    context.instantiate_for(p)
    s = _termwise(context, p)
    if s in _SETTLED or (len(p) == 1 and poly.is_linear(p)):
        return s
    check_time()
    atoms = context.atoms
    p = atoms.flat(p)
    if (value := poly.as_constant(p)) is not None:
        return s & signs.of_number(value)
    key = atoms.term(p)
    known = context.poly_signs
    if key not in known:
        # The flat form may be defined at more points than p, so what `s` says of p is not stored for it.
        known[key] = termwise = _termwise(context, p)  # ends any circle
        known[key] = _by_all_means(context, p, key, termwise)
    return s & known[key]


def _by_all_means(context: Context, p: Poly, key: Term, s: int) -> int:
    if not key.mask & op.SYMBOL:
        context.atoms.enclosed = True
        return ZERO_SIGN if context.atoms.is_zero(p) else signs.of_number(enclosure.strict_sign(key)) & NONZERO or s
    s &= _by_inequalities(context, p)
    if s not in _SETTLED and context.nonzero and context.atoms.term(poly.content(p)[1]) in context.nonzero:
        s &= NONZERO
    if s not in _SETTLED and len(p) > _FEW_TERMS and (grouped := _by_groups(context, p)) != ANY:
        return s & grouped  # over one denominator, the sum would grow exponentially
    if s not in _SETTLED and len(p) > 1 and not poly.is_linear(p):
        c, m = context.atoms.factors(p)
        s &= of_term(context, m, c)
    if s not in _SETTLED and len(p) > 1 and key.mask & op.EXP:
        s &= _by_largest_term(context, p)
    if s not in _SETTLED and (ratio := less_one_when_exponentiated(context, p)) is not None:
        s &= context.sign(ratio)
    return s


def _by_groups(context: Context, p: Poly) -> int:
    """A sum over examples or classes has a sign if each of them has. Their terms share a function or a variable."""
    terms = context.atoms.terms
    uses = Counter([atom for m in p for atom, _ in m])
    groups: dict[int, Poly] = {}
    for m, c in p.items():
        functions = [(int(e < 0), atom) for atom, e in m if not terms[atom].op & (op.SYMBOL | op.INDEX)]
        _, shared = max(functions or [(uses[atom], atom) for atom, _ in m], default=(0, -1))
        groups.setdefault(shared, {})[m] = c
    s = ZERO_SIGN if len(groups) > 1 else ANY
    for group in groups.values():
        if s != ANY:
            s = signs.of_sum(s, context.sign(group))
    return s


def _termwise(context: Context, p: Poly) -> int:
    s = ZERO_SIGN
    for m, c in p.items():
        s = signs.of_sum(s, of_term(context, m, c))
        if s == ANY:
            break
    return s


def of_term(context: Context, m: Monomial, c: fmpq = UNIT) -> int:
    s = signs.of_number(c)
    for atom, e in m:
        s = signs.of_product(s, signs.of_power(of_atom(context, atom), e))
    return s


def _by_largest_term(context: Context, p: Poly) -> int:
    """Σ cₖ (m - mₖ) has a sign if each difference has, as where one logit is the greatest."""
    if len(p) == 2:
        return _by_logarithms(context, p)
    for side in (1, -1):
        leaders = [m for m, c in p.items() if c * side > 0]
        if len(leaders) == 1:
            (leader,) = leaders
            s = of_term(context, leader, sum(p.values(), fmpq(0)))
            for m, c in p.items():
                if m != leader and s != ANY:
                    s = signs.of_sum(s, _by_logarithms(context, {leader: -c, m: c}))
            return s
    return ANY


def _by_logarithms(context: Context, p: Poly) -> int:
    """a - b has the sign of ln a - ln b, which is simpler when they differ by exponentials alone."""
    (a, c), (b, d) = sorted(p.items(), key=lambda item: item[1], reverse=True)
    ratio = poly.merge(a, poly.raised(b, -1))
    if c * d > 0 or any(context.atoms.terms[atom].op != op.EXP for atom, _ in ratio):
        return ANY
    return signs.of_product(of_term(context, b), context.sign(powers.log(context, {ratio: -c / d})))


def less_one_when_exponentiated(context: Context, p: Poly) -> Poly | None:
    """e^p - 1, which has the sign of p, if p is a small combination of logarithms, or has a log-sum-exp."""
    if not 1 < len(p) < 5 or not poly.is_linear(p):
        return None
    terms = context.atoms.terms
    logarithms = {terms[m[0][0]]: c for m, c in p.items() if m and terms[m[0][0]].op == op.LOG}
    if len(logarithms) < len(p) and not any(t.mask & op.EXP for t in logarithms):
        return None
    if any(c.denominator != 1 or abs(c) > 8 for c in logarithms.values()):
        return None
    return context.atoms.flat(poly.plus(powers.exp(context, p), -1))


def of_atom(context: Context, atom: int) -> int:
    known = context.atom_signs
    if atom not in known:
        known[atom] = ANY  # ends any circle
        known[atom] = s = _by_kind(context, atom)
        if s not in _SETTLED and (context.rows or context.nonzero):
            s &= _by_inequalities(context, {((atom, 1),): UNIT})
            known[atom] = s = s & NONZERO if context.atoms.terms[atom] in context.nonzero else s
        return s
    return known[atom]


def _by_kind(context: Context, atom: int) -> int:
    atoms = context.atoms
    t = atoms.terms[atom]
    if t.mask & op.BINDERS and context.outer and not depends_on(t, context.bound[-1]):
        return of_atom(context.outer, atom)  # entering its sums again at each level would never end
    if t.op & (op.SYMBOL | op.INDEX | op.APPLY):
        return ANY
    if t.op & (op.EXP | op.PI | op.FACTORIAL | op.NUMBER):
        return POSITIVE
    if atoms.laws.get(atom, (0,))[0] == 1:
        return context.sign(atoms.inside(atom))
    if not t.mask & op.SYMBOL and (sign := enclosure.strict_sign(t)):
        atoms.enclosed = True
        return signs.of_number(sign)
    match t.op:
        case op.LOG:
            return context.sign(poly.plus(context.normal(t.args[0]), -1))
        case op.ERF | op.ATAN:
            return context.sign(atoms.argument(atom))
        case op.ABS:
            return signs.of_power(context.sign(atoms.argument(atom)), 2)
        case op.DELTA:
            return NONNEGATIVE
        case op.CASES:
            return reduce(int.__or__, map(context.sign_of, t.args[::2]))
        case op.POW if t.args[0] is MINUS_ONE:
            return NONZERO
        case op.POW:
            base = context.sign_of(t.args[0])
            if context.is_integer(poly.scale(context.normal(t.args[1]), fmpq(1, 2))):
                base = signs.of_power(base, 2)
            return base | POSITIVE | (NEGATIVE if base & NEGATIVE else 0)
    return _over_range(context, t) if t.op & op.RANGED else ANY


def axioms(context: Context, atom: int) -> Iterator[Row]:
    """Inequalities between an atom and its arguments that hold wherever it is defined."""
    t = context.atoms.terms[atom]
    a: Poly = {((atom, 1),): UNIT}
    if not t.mask & op.SYMBOL:
        if ends := enclosure.interval(t):
            context.atoms.enclosed = True
            yield from ((poly.plus(a, -ends[0]), False), (poly.minus(poly.constant(ends[1]), a), False))
    elif t.op == op.ABS:
        u = context.atoms.argument(atom)
        s = context.sign(u)
        for side, allowed in ((u, NONNEGATIVE), (poly.scale(u, -1), NONPOSITIVE)):
            yield poly.minus(a, side), False
            if signs.within(s, allowed):
                yield poly.minus(side, a), False
    elif t.op == op.MAX:
        yield from ((poly.minus(a, context.atoms.argument(atom, k)), False) for k in range(len(t.args)))
    elif t.op == op.FLOOR:
        fraction = poly.minus(context.atoms.argument(atom), a)
        yield from ((fraction, False), (poly.minus(ONE, fraction), True))
    elif t.op & (op.ERF | op.SIN | op.COS | op.DELTA) or (t.op == op.POW and t.args[0] is MINUS_ONE) or is_step(t):
        yield from ((poly.minus(ONE, a), t.op == op.ERF), (poly.plus(a, 1), t.op == op.ERF))


def is_step(t: Term) -> bool:
    return t.op == op.CASES and t.args[3:] == (TRUE,) and [rational(t.args[0]), rational(t.args[2])] == [1, 0]


def rows_for_sign(p: Poly, s: int) -> Iterator[Row]:
    if signs.within(s, NONNEGATIVE):
        yield p, not s & ZERO_SIGN
    if signs.within(s, NONPOSITIVE):
        yield poly.scale(p, -1), not s & ZERO_SIGN


def bounds(context: Context, p: Poly) -> tuple[Bound, Bound] | None:
    """Bounds on the non-constant p from the inequalities linked to it; None if those contradict each other."""
    rows: list[Row] = []
    used: set[int] = set()
    queue = [m for m in p if m]
    seen = set(queue)
    for m in queue:
        if len(rows) > _MOST_ROWS:
            break
        found = [row for row in context.rows.get(m, ()) if id(row) not in used]
        used.update(map(id, found))
        single = len(m) == 1 and m[0][1] == 1
        if not single or context.atoms.terms[m[0][0]].op != op.SYMBOL:
            found += rows_for_sign({m: UNIT}, of_term(context, m))
            found += axioms(context, m[0][0]) if single else ()
        for q, _ in found:
            queue += [n for n in q if n and n not in seen]
            seen.update(q)
        rows += found
    return linear.bounds(p, rows) if rows else (None, None)


def _has_axioms(context: Context, m: Monomial) -> bool:
    t = context.atoms.terms[m[0][0]]
    return len(m) == 1 and bool(t.op & _BOUNDED or not t.mask & op.SYMBOL)


def _by_inequalities(context: Context, p: Poly) -> int:
    if not any(m in context.rows or _has_axioms(context, m) for m in p if m):
        return ANY  # nothing links its terms, whose own signs have been used
    ends = bounds(context, p)
    if ends is None:
        return 0
    low, high = ends
    if (low or high) and context.is_integer(p):
        low = low and (fmpq(low[0].floor() + 1 if low[1] else low[0].ceil()), False)
        high = high and (fmpq(high[0].ceil() - 1 if high[1] else high[0].floor()), False)
    s = ANY
    if low and low[0] >= 0:
        s &= POSITIVE if low[0] or low[1] else NONNEGATIVE
    if high and high[0] <= 0:
        s &= NEGATIVE if high[0] or high[1] else NONPOSITIVE
    return s
