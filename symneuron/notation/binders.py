"""Operators that bind a variable: sums, products, extrema, limits and integrals."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from symneuron.notation import dots, numerals, statements, symbols
from symneuron.notation import vocabulary as known
from symneuron.notation.scope import Doubt
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, ZERO, all_of, if_else, node, symbol
from symneuron.terms.walk import depends_on, postorder

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

_SHORT = 1000  # tokens
_RANGED = {"sum": op.SUM, "prod": op.PRODUCT, r"\Sigma": op.SUM, r"\Pi": op.PRODUCT}


def _bound(p: Parser) -> Term:
    if p.kinds[p.at] in ("-", "+"):
        return p.signed(p.argument)
    if p.kinds[p.at] == "number" and (not p.tokens.is_tex or (p.gap(p.at + 1) and p.kinds[p.at + 1] != "name")):
        return numerals.numeral(p)
    if p.kinds[p.at] == "number" and (p.values[p.at].endswith("0") or p.kinds[p.at + 1] == "^"):
        return numerals.numeral(p)
    return p.argument()


def big_operator(p: Parser) -> Term:
    """Σ, Π, max or min over an index."""
    start = p.at
    ranged = _RANGED.get(p.kinds[start]) or _RANGED.get(p.values[start])
    ranged = ranged or (op.GREATEST if "max" in p.values[start].lower() else op.LEAST)
    p.at += 1
    below = high = None
    while p.kinds[p.at] in ("_", "^"):
        if p.take("^"):
            high = _bound(p)
        else:
            p.at += 1
            below = _range(p)
    if p.at == start + 1 and not p.scope.words_are_functions and len(p.kinds) < _SHORT:
        below = _unstated_range(p)
    if not (p.at_factor() or p.kinds[p.at] in ("-", "+")):
        if p.kinds[p.at] == "eof" and start:
            raise p.unexpected("an expression")
        return p.foreign(start)
    indices, low, top, conditions = below or ([], None, None, [])
    first = p.at
    p.bound += indices
    body = _body(p, ranged, indices, start)
    del p.bound[len(p.bound) - len(indices) :]
    if conditions and not low and (other := conditions[0].args[1]).op == op.SYMBOL and other not in p.bound:
        is_fixed = other.data in p.usage.free or p.is_variable(other.data)
        if depends_on(body, other) and p.choose("reach", start, not is_fixed):  # Σ_{i<j} x_i x_j runs over both
            indices = [*indices, other]
    if conditions and not low and len(indices) == 1 and conditions[0].op != op.NE:
        return p.foreign(start)  # Σ_{k<n} may start at 0 or at 1
    is_enclosed = p.mates.get(first) == p.at - 1 or p.kinds[first] == "frac"
    is_extreme = ranged & (op.GREATEST | op.LEAST)
    if not indices or (high and top) or (is_extreme and conditions) or (low and not (high or top)):
        return p.foreign(start)
    high = high or top
    if is_extreme and not all(_is_subscript(i, body) or (low and not top) for i in indices):
        return p.foreign(start)  # over all reals
    outside = None
    is_pair = body.op & (op.MUL | op.DIV | op.DOT) and body.args[-1].op & (op.RANGED | op.OVER) and not is_enclosed
    if ranged != op.SUM and is_pair and not any(depends_on(body.args[-1], i) for i in indices):
        outside, body = body, dots.joined(op.MUL, list(body.args[:-1]))  # Π a_i Π b_i is two products
    if conditions:
        body = if_else(all_of(conditions), body, ZERO if ranged == op.SUM else ONE)
    for index in reversed(indices):
        body = node(ranged, body, index, low or ONE, high) if high else make(op.OVER, (body, index), ranged)
    return make(outside.op, (body, outside.args[-1]), outside.data) if outside else body


def _is_subscript(index: Term, body: Term) -> bool:
    """The c of min_c Σ (x_i - c)² is no subscript, but a real number."""
    subscripts = [s for t in postorder(body, having=op.INDEX) if t.op == op.INDEX for s in t.args[1:]]
    return any(depends_on(s, index) for s in subscripts) and (index.data in "ijklmnct" or "'" in index.data)


_Range = tuple[list[Term], Term | None, Term | None, list[Term]]  # indices, low, high, further conditions


def _unstated_range(p: Parser) -> _Range | None:
    """Σ x_i y_i runs over i, if the formula has no other letter in a subscript."""
    groups = [(at + 1, p.mates.get(at + 1, at + 1) + 1) for at, kind in enumerate(p.kinds) if kind == "_"]
    letters = {p.values[at] for first, end in groups for at in range(first, end) if p.kinds[at] == "name"}
    return ([symbol(min(letters))], None, None, []) if len(letters) == 1 and letters <= set("ijkt") else None


def _range(p: Parser) -> _Range | None:
    """What stands under a Σ, or None if it is no range of integers."""
    start = p.at
    p.skip()
    if p.kinds[start] not in ("{", "("):
        return ([symbol(p.values[start])], None, None, []) if p.kinds[start] == "name" else None
    end, inside = p.at, p.level(start)
    if not set(inside) <= {
        *known.COMPARISONS,
        *"+-,'_^({/*",
        "name",
        "number",
        "dots",
        "in",
        r"\{",
        "frac",
        "infinity",
    }:
        return None
    if set(inside) <= {"name", ","} and inside:
        names = [p.values[at] for at in range(start + 1, end - 1) if p.kinds[at] == "name"]
        return [symbol(name) for name in names], None, None, []
    p.at = start + 1
    said = statements.implication(p, commas=True)
    if p.at != end - 1:
        raise p.unexpected()
    p.at = end
    parts = list(said.args) if said.op == op.AND else [said]
    first = parts[0]
    if first.op == op.SYMBOL:
        return [first], None, None, []
    if not all(part.op & (op.COMPARISONS | op.IN) for part in parts):
        return None
    if first.op == op.IN and len(parts) == 3 and parts[1].op == op.LE:  # i = 1, …, n
        return [first.args[0]], parts[1].args[0], parts[2].args[1], []
    if said.data == "chain" and len(parts) == 2 and {first.op, parts[1].op} <= {op.LE, op.LT}:
        low, index, high = *first.args, parts[1].args[1]
        bounds = low if first.op == op.LE else low + 1, high if parts[1].op == op.LE else high - 1
        return ([index], *bounds, []) if index.op == op.SYMBOL else None
    if first.args[0].op != op.SYMBOL or said.data == "chain" or any(part.op == op.IN for part in parts):
        return None
    if first.op != op.EQ:
        return [first.args[0]], None, None, parts
    starts = [part for part in parts if part.op == op.EQ]
    if any(part.args[1] is not first.args[1] or part.args[0].op != op.SYMBOL for part in starts):
        return None
    return [part.args[0] for part in starts], first.args[1], None, [part for part in parts if part.op != op.EQ]


def _body(p: Parser, ranged: int, indices: list[Term], start: int) -> Term:
    """The next product; and the terms after it too, if they would otherwise be left with a meaningless index."""
    terms = [p.signed()]
    while p.kinds[p.at] in ("+", "-") and (name := _index_ahead(p, indices)):
        is_dangling = name not in p.usage.free and not p.is_variable(name)
        usually = is_dangling and bool(ranged & (op.SUM | op.PRODUCT))  # max_i x_i - x_i may be what it seems
        if not p.choose("reach", start, usually, Doubt.NONE if ranged == op.SUM else Doubt.SOME):
            break
        terms.append(p.signed())
    is_alone = start == 0 and p.kinds[p.at] in ("+", "-") and p.kinds.count("sum") == 1  # Σ 2i - 1 = n²
    if is_alone and p.choose("reach", start, False, Doubt.SOME):
        terms.append(p.signed())
    return dots.joined(op.ADD, terms)


def _index_ahead(p: Parser, indices: list[Term]) -> str | None:
    """One of the indices, if the next term mentions it and has no operator that could bind it."""
    end = p.at + 1
    while p.kinds[end] not in _ENDS_TERM:
        end = p.mates.get(end, end) + 1
    kinds, values = p.kinds[p.at : end], p.values[p.at : end]
    if not {"sum", "prod", "int"}.isdisjoint(kinds) or ("function", "_") in pairwise(kinds):
        return None
    return next((index.data for index in indices if index.data in values), None)


_ENDS_TERM = known.RELATIONS | known.CLOSERS | {*"+-,;&", "eof", "row", *known.PHRASES.values()}


def limit(p: Parser) -> Term:
    start = p.at
    p.at += 1
    p.expect("_")
    opened = p.at
    last = opened + 1 + (p.values[opened + 1] == r"\Delta" and p.kinds[opened + 2] == "name")  # of the variable's name
    arrow = p.kinds[last + 1]
    if (
        p.kinds[opened] not in ("{", "(")
        or p.kinds[opened + 1] != "name"
        or arrow not in _SIDES
        or opened in p.tokens.commas
    ):
        p.skip()
        p.signed()
        return p.foreign(start)
    close, side = p.mates[opened], _SIDES[arrow]
    for mark in (["^", "{", "+", "}"], ["^", "{", "-", "}"], ["^", "+"], ["^", "-"], ["_", "+"], ["+"], ["-"]):
        if p.kinds[close - len(mark) : close] == mark:
            side, close = 1 if "+" in mark else -1, close - len(mark)
            break
    p.at, hidden, p.kinds[close] = last + 2, p.kinds[close], "}"
    point = p.expression()
    p.expect("}")
    p.at, p.kinds[close] = p.mates[opened] + 1, hidden
    x = symbol(" ".join(p.values[opened + 1 : last + 1]))
    terms = [p.signed()]
    while p.kinds[p.at] in ("+", "-") and _index_ahead(p, [x]) and "lim" not in p.kinds[p.at : p.at + 4]:
        if not p.choose("reach", start, x.data not in p.values[:start] or p.kinds[start - 1] == "eof"):
            break
        terms.append(p.signed())
    return make(op.LIMIT, (dots.joined(op.ADD, terms), x, point), side)


_SIDES = {"to": 0, "from above": 1, "from below": -1}


def integral(p: Parser) -> Term:
    start = p.at
    p.at += 1
    bounds: dict[str, Term] = {}
    while (kind := p.kinds[p.at]) in ("_", "^") and kind not in bounds:
        p.at += 1
        if p.kinds[p.at] == "{" and not known.RELATIONS.isdisjoint(p.level(p.at)):
            p.skip()
        else:
            bounds[kind] = _bound(p)
    if not (p.at_factor() or p.at_differential() or p.kinds[p.at] in ("-", "|")):
        return p.foreign(start)
    p.integrals += 1
    terms = [ONE if p.at_differential() else p.signed()]
    while p.differential is None and p.kinds[p.at] in ("+", "-"):
        terms.append(p.signed())
    p.integrals -= 1
    x, p.differential = p.differential, None
    if x is None and p.at_differential():
        p.at += 1
        x = symbols.variable(p)
        if terms == [ONE] and p.at_factor() and not p.at_differential():
            terms = [p.signed()]  # ∫ dx f(x)
        elif p.kinds[p.at] in ("/", "cdot", "*", "name", "(") and not p.at_differential() and _index_ahead(p, [x]):
            is_free = any(depends_on(end, x) for end in bounds.values())
            if p.choose("reach", start, not is_free and (p.kinds[p.at] == "/" or terms == [ONE]), Doubt.SOME):
                terms[-1] = p.product(terms[-1:])  # ∫ dt/t
    if x is None and len(bounds) == 2 and not p.scope.words_are_functions:
        raise p.unexpected("the integral's dx")
    if x is None or len(bounds) < 2 or x.op != op.SYMBOL:
        return p.foreign(start)
    return node(op.INTEGRAL, dots.joined(op.ADD, terms), x, bounds["_"], bounds["^"])
