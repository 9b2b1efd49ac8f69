"""Fractions and the operators of calculus: derivatives, sums, limits and integrals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symneuron.notation import brackets, dots, numerals, scripts, statements, symbols
from symneuron.notation import vocabulary as known
from symneuron.notation.usage import DIFFERENTIALS, is_lone
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, ZERO, all_of, if_else, node, symbol
from symneuron.terms.walk import depends_on, free_symbols, substitute

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

_RANGED = {"sum": op.SUM, "prod": op.PRODUCT, r"\Sigma": op.SUM, r"\Pi": op.PRODUCT}
_VARIABLES = op.SYMBOL | op.INDEX
_HIGHEST_ORDER = 20


def _is_d(p: Parser, at: int) -> bool:
    return p.kinds[at] == "partial" or (p.values[at] in DIFFERENTIALS and p.kinds[at + 1] != "_")


def _is_denominator(p: Parser, at: int) -> bool:
    return _is_d(p, at) and (p.kinds[at] == "partial" or p.kinds[at + 1] in ("name", "{"))


def fraction(p: Parser) -> Term:
    start = p.at
    p.at += 1
    above = p.at + (p.kinds[p.at] == "{")
    if _is_d(p, above):
        split = p.mates.get(p.at, p.at)
        if p.kinds[split + 1] == "{" and _is_denominator(p, split + 2):
            return _leibniz(p, start, above, max(split, above + 1), split + 2, p.mates[split + 1])
        if p.integrals and p.kinds[above + 1] == "name" and split == above + 2:
            p.differential, p.at = symbol(p.values[above + 1]), split + 1
            return ONE / p.argument()
    return make(op.DIV, (p.argument(), p.argument()))


def over_derivative(p: Parser) -> Term | None:
    r"""{\partial f \over \partial x}"""
    start = split = p.at
    split += 1
    while p.kinds[split] != "over":
        split = p.mates.get(split, split) + 1
    if _is_d(p, start + 1) and _is_denominator(p, split + 1):
        return _leibniz(p, start, start + 1, split, split + 1, p.mates[start])
    return None


def slashed_derivative(p: Parser) -> Term | None:
    """d/dx or ∂L/∂w, if that is what follows."""
    start = split = p.at
    split += 1
    while p.kinds[split] in ("name", "function", "_", "^", "'", "(", "{", "number") and split < start + 60:
        if p.kinds[start] != "partial" and p.kinds[split - 1] == "name" == p.kinds[split] and split > start + 1:
            return None
        split = p.mates.get(split, split) + 1
    if p.kinds[split] != "/" or not _is_d(p, start):
        return None
    if p.kinds[split + 1] in ("(", "{") and _is_denominator(p, split + 2):
        return _leibniz(p, start, start, split, split + 2, p.mates[split + 1])
    return _leibniz(p, start, start, split, split + 1, None) if _is_denominator(p, split + 1) else None


def _order(p: Parser) -> int | None:
    """The 2 of ∂², or None if the order is no small numeral."""
    if not p.take("^"):
        return 1
    order = p.argument()
    return int(order.value) if order.op == op.NUMBER and 1 <= order.value <= _HIGHEST_ORDER else None


def _leibniz(p: Parser, start: int, above: int, split: int, below: int, close: int | None) -> Term:
    """A derivative whose numerator runs from `above` to `split`, and its denominator from `below` to `close`."""
    style = "partial" if p.kinds[above] == "partial" else "d"
    p.at, integrals, p.integrals = above + 1, p.integrals, 0
    order = _order(p)
    body = None
    if p.at < split:
        body = p.expression() if p.kinds[split] != "/" else p.value(p.run(), above)
    if p.at != split:
        raise p.unexpected()
    p.at = below
    variables: list[Term] = []
    while _is_d(p, p.at) and (close is not None or len(variables) < (order or 1)):
        p.at += 1
        times = _order(p)
        variable = symbols.variable(p) if p.kinds[p.at] in ("name", "{") else p.argument()
        if variable.op == op.POW and variable.args[1].op == op.NUMBER and order != 1:  # ∂x^2_i
            variable, times = variable.args[0], min(int(variable.args[1].value), _HIGHEST_ORDER + 1)
        elif p.kinds[p.at] == "^" and times == 1 and order != 1:
            times = _order(p)
        order = order if times else None
        variables += [variable] * (times or 1)
    is_clear = order == len(variables) and all(v.op & _VARIABLES for v in variables) and close in (None, p.at)
    p.at, p.integrals = p.at if close is None else close + 1, integrals
    if body is None and (p.at_factor() or p.kinds[p.at] == "-"):
        body = _operand(p, start)
    elif body and body.op == op.SYMBOL and p.kinds[p.at] == "(" and _is_evaluated_at(p, body):
        args = brackets.arguments(p)
        if is_clear and len(args) == 1 and args[0] is not variables[0] and len(set(variables)) == 1:
            return make(op.APPLY, (body, p.value(args[0], start)), (order,)) if style == "d" else p.foreign(start)
        is_clear = is_clear and all(v in args for v in variables) and all(arg.op & _VARIABLES for arg in args)
        body = node(op.APPLY, body, *args)
    if body is None or not is_clear:
        return p.foreign(start)
    return _maybe_evaluated(p, make(op.PARTIAL, (body, *variables), style), start)


def _is_evaluated_at(p: Parser, f: Term) -> bool:
    """df/dx (a), as against ∂L/∂p (1 - p)."""
    if p.at in p.tokens.commas or (is_lone(p.tokens, p.at) and not p.is_variable(f.data)):
        return True
    return symbols.may_be_function(p, f) and p.choose("function", p.at - 1, f.data in ("f", "g"))


def _at_derivative(p: Parser, at: int) -> bool:
    if p.kinds[at] == "frac":
        return _is_d(p, at + 2) and _is_denominator(p, p.mates.get(at + 1, at) + 2)
    return p.kinds[at] in ("partial", "nabla") or (_is_d(p, at) and p.kinds[at + 1] == "/")


def _operand(p: Parser, start: int) -> Term:
    """What d/dx acts on: the product that follows, up to the next derivative."""
    first = p.at
    factors = [p.signed(p.factor)]
    is_enclosed = p.kinds[first] in ("(", "[", r"\{") and p.mates[first] + 1 == p.at
    while True:
        is_dot = p.kinds[p.at] == "cdot"
        if not (p.at_factor() or p.kinds[p.at] in ("cdot", "*", "times", "/")):
            return dots.joined(op.MUL, factors)
        if _at_derivative(p, p.at) or (not p.at_factor() and _at_derivative(p, p.at + 1)):
            return dots.joined(op.MUL, factors)
        is_done = (is_dot and (is_enclosed or factors[0].op == op.APPLY)) or (is_enclosed and p.kinds[first] == "[")
        if len(factors) == 1 and factors[0].mask & op.SYMBOL and not p.choose("reach", start, not is_done):
            return factors[0]
        if not p.at_factor():
            return p.product(factors)
        factors.append(p.value(p.factor(), p.at))


def _maybe_evaluated(p: Parser, body: Term, start: int) -> Term:
    if p.kinds[p.at] == "|" and p.kinds[p.at + 1] == "_" and p.bar != "|":
        p.at += 1
        return evaluated(p, body, start)
    return body


def evaluated(p: Parser, body: Term, start: int) -> Term:
    """The script of a bar that evaluates `body` at a point."""
    at = p.at
    p.skip_scripts()
    if p.kinds[at : at + 4] != ["_", "{", "name", "="] or p.mates[at + 1] + 1 != p.at or at + 1 in p.tokens.commas:
        return p.foreign(start)
    x, p.at = symbol(p.values[at + 2]), at + 4
    point = p.expression()
    p.expect("}")
    if body.op == op.PARTIAL and set(body.args[1:]) == {x} and depends_on(body.args[0], x):
        result = body.args[0]
        for _ in body.args[2:]:
            result = node(op.DERIVATIVE, result, x, x)
        return node(op.DERIVATIVE, result, x, point)
    # Any other symbol might be defined in terms of x.
    if list(free_symbols(body)) == [x] and not body.mask & (op.PARTIAL | op.FOREIGN):
        return substitute(body, {x: point})
    return p.foreign(start)


def partial(p: Parser) -> Term:
    if p.kinds[p.at + 1] == "_" or (p.kinds[p.at + 1] == "^" and p.kinds[p.at + 3] == "_"):
        return gradient(p)
    start = p.at
    if derivative := slashed_derivative(p):
        return derivative
    p.at += 1
    p.skip_scripts()
    if p.at_factor():
        p.factor()
    return p.foreign(start)


def gradient(p: Parser) -> Term:
    """∇_w L, ∇²f(x) and ∂_x f."""
    start, is_nabla = p.at, p.kinds[p.at] == "nabla"
    p.at += 1
    order, variables = _order(p), None
    if p.take("_"):
        variables = brackets.arguments(p) if p.kinds[p.at] == "{" else [p.argument()]
        if len(variables) == 1 and variables[0].op == op.MUL and not is_nabla:
            variables = list(variables[0].args)
    order = _order(p) if order == 1 else order
    if not p.at_factor():
        return p.foreign(start)
    first = p.at
    if p.kinds[first] == "name" and symbols.may_be_function(p, symbol(p.values[first])):
        p.descend()
        body = symbols.name(p)  # ∇f(x)ᵀ d is the transposed gradient times d
        p.depth -= 1
        is_transposed = p.kinds[p.at] == "^" and p.values[scripts.lone(p)[0]] in ("T", r"\top", r"\mathrm{T}")
        if p.kinds[p.at] in scripts.POSTFIX and not is_transposed:
            body = scripts.postfix(p, body, first)
    else:
        body = _operand(p, start)
    if variables is None and body.op == op.APPLY and len(body.args) == 2:
        variables = [body.args[1]]
    if not variables or not order or not all(v.op & _VARIABLES for v in variables):
        return p.foreign(start)
    if not is_nabla:
        return make(op.PARTIAL, (body, *variables * order), "partial")
    if len(variables) > 1 or order > 2 or (body.op == op.APPLY and not _is_argument(variables[0], body)):
        return p.foreign(start)
    return _maybe_evaluated(p, make(op.PARTIAL, (body, *variables), "nabla" if order == 1 else "hessian"), start)


def _is_argument(variable: Term, application: Term) -> bool:
    """False for ∇_w L(w_t), which is the gradient at the point w_t."""
    return variable in application.args or not any(a.op == op.INDEX and a.args[0] is variable for a in application.args)


def _bound(p: Parser) -> Term:
    if p.kinds[p.at] in ("-", "+"):
        return p.signed(p.argument)
    if p.kinds[p.at] == "number" and ("\\" not in p.tokens.text or (p.gap(p.at + 1) and p.kinds[p.at + 1] != "name")):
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
    if not (p.at_factor() or p.kinds[p.at] in ("-", "+")):
        if p.kinds[p.at] == "eof" and start:
            raise p.unexpected("an expression")
        return p.foreign(start)
    indices, low, top, conditions = below or ([], None, None, [])
    body = _body(p, ranged, indices, start)
    is_extreme = ranged & (op.GREATEST | op.LEAST)
    if not indices or (high and top) or (is_extreme and conditions) or (low and not (high or top)):
        return p.foreign(start)
    high = high or top
    if is_extreme and not all(_is_subscript(i, body) or (low and not top) for i in indices):
        return p.foreign(start)  # over all reals
    outside = None
    if ranged != op.SUM and body.op & (op.MUL | op.DIV | op.DOT) and body.args[-1].op & (op.RANGED | op.OVER):
        if not any(depends_on(body.args[-1], i) for i in indices) and p.kinds[p.at - 1] != ")":
            outside, body = body, dots.joined(op.MUL, list(body.args[:-1]))  # Π a_i Π b_i is two products
    if conditions:
        body = if_else(all_of(conditions), body, ZERO if ranged == op.SUM else ONE)
    for index in reversed(indices):
        body = node(ranged, body, index, low or ONE, high) if high else make(op.OVER, (body, index), ranged)
    return make(outside.op, (body, outside.args[-1]), outside.data) if outside else body


def _is_subscript(index: Term, body: Term) -> bool:
    return bool(body.mask & op.INDEX) and (index.data in "ijklmnct" or "'" in index.data)


_Range = tuple[list[Term], Term | None, Term | None, list[Term]]  # indices, low, high, further conditions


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
    if first.op != op.EQ:  # Σ_{i<j} may run over one index or over both
        is_fixed = first.args[1].op != op.SYMBOL or first.args[1].data in p.values[:start] + p.values[end:][:0]
        is_clear = first.op == op.NE and (is_fixed or first.args[1].data in p.usage.free)
        return ([first.args[0]], None, None, parts) if is_clear else None
    starts = [part for part in parts if part.op == op.EQ]
    if any(part.args[1] is not first.args[1] or part.args[0].op != op.SYMBOL for part in starts):
        return None
    return [part.args[0] for part in starts], first.args[1], None, [part for part in parts if part.op != op.EQ]


def _body(p: Parser, ranged: int, indices: list[Term], start: int) -> Term:
    """The next product; and the terms after it too, if they would otherwise be left with a meaningless index."""
    terms = [p.signed()]
    while ranged == op.SUM and p.kinds[p.at] in ("+", "-") and (name := _index_ahead(p, indices)):
        if not p.choose("reach", start, name not in p.usage.free and not p.is_variable(name)):
            break
        terms.append(p.signed())
    return dots.joined(op.ADD, terms)


def _index_ahead(p: Parser, indices: list[Term]) -> str | None:
    """One of the indices, if the next term mentions it and has no operator that could bind it."""
    end = p.at + 1
    while p.kinds[end] not in _ENDS_TERM:
        end = p.mates.get(end, end) + 1
    kinds, values = p.kinds[p.at : end], p.values[p.at : end]
    if "sum" in kinds or "prod" in kinds or ("function", "_") in zip(kinds, kinds[1:], strict=False):
        return None
    return next((index.data for index in indices if index.data in values), None)


_ENDS_TERM = known.RELATIONS | known.CLOSERS | {*"+-,;&", "eof", "row", *known.PHRASES.values()}


def limit(p: Parser) -> Term:
    start = p.at
    p.at += 1
    p.expect("_")
    opened = p.at
    arrow = p.kinds[opened + 2]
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
    p.at, hidden, p.kinds[close] = opened + 3, p.kinds[close], "}"
    point = p.expression()
    p.expect("}")
    p.at, p.kinds[close] = p.mates[opened] + 1, hidden
    x = symbol(p.values[opened + 1])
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
    if x is None and len(bounds) == 2 and not p.scope.words_are_functions:
        raise p.unexpected("the integral's dx")
    if x is None or len(bounds) < 2 or x.op != op.SYMBOL:
        return p.foreign(start)
    return node(op.INTEGRAL, dots.joined(op.ADD, terms), x, bounds["_"], bounds["^"])
