"""Derivatives in their many spellings, and the fractions that they must be told from."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symneuron.notation import brackets, dots, scripts, symbols
from symneuron.notation.scope import Doubt
from symneuron.notation.usage import DIFFERENTIALS, is_lone
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, TWO, node, symbol
from symneuron.terms.walk import depends_on, free_symbols, substitute

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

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
    split = p.mates.get(p.at, p.at)
    has_deltas = p.values[above] == r"\delta" == p.values[split + 2] and p.kinds[split + 3] == "name"
    if has_deltas and p.scope.choose("builtin", r"\delta", False, Doubt.SOME):  # typed for ∂
        p.kinds[above] = p.kinds[split + 2] = "partial"
    if _is_d(p, above):
        is_factor = (
            p.values[above] == "d" and p.is_variable("d") and p.scope.choose("differential", "d", False, Doubt.SOME)
        )
        if p.kinds[split + 1] == "{" and _is_denominator(p, split + 2) and not is_factor:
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
        split += p.kinds[split] == "^" and p.kinds[split + 1] == "*"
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
    is_plain = True
    while _is_d(p, p.at) and (close is not None or len(variables) < (order or 1)):
        p.at += 1
        times = _order(p)
        first = p.at
        variable = symbols.variable(p) if p.kinds[p.at] in ("name", "{") else p.argument()
        if variable.op == op.POW and variable.args[1].op == op.NUMBER and order != 1:  # ∂x^2_i
            variable, times = variable.args[0], min(int(variable.args[1].value), _HIGHEST_ORDER + 1)
        elif p.kinds[p.at] == "^" and times == 1 and order != 1:
            times = _order(p)
        elif p.kinds[p.at] == "^" and p.values[first] == r"\sigma":
            variable = scripts.power(p, variable, first)
        is_plain &= bool(variable.op & _VARIABLES) or (p.values[first] == r"\sigma" and variable.args[1:] == (TWO,))
        order = order if times else None
        variables += [variable] * (times or 1)
    is_clear = order == len(variables) and is_plain and close in (None, p.at)
    p.at, p.integrals = p.at if close is None else close + 1, integrals
    if body is symbol(r"\sigma") and not (p.is_variable(body.data) or p.is_own_function(body.data)):
        body = _sigmoid_of(p, variables) if body.data in p.usage.applied or p.kinds[p.at] == "(" else body
        is_clear = is_clear and body is not None
    elif body is None and (p.at_factor() or p.kinds[p.at] == "-"):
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


def _sigmoid_of(p: Parser, variables: list[Term]) -> Term | None:
    """The σ of dσ/dz is σ(z), if the formula applies σ to z and to nothing else."""
    z, after = variables[0], p.at
    if z.op != op.SYMBOL or len(set(variables)) != 1:
        return None
    uses = [after] * (p.kinds[after] == "(")
    uses += [at + 1 for at, value in enumerate(p.values) if value == r"\sigma" and p.kinds[at + 1] == "("]
    if not uses or any(p.values[at + 1] != z.data or p.mates[at] != at + 2 for at in uses):
        return None
    p.at += 3 * (after in uses)
    return node(op.SIGMOID, z)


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
    """What d/dx acts on: one term, though people leave out the brackets of d/dx (x² + x)."""
    is_bare = p.kinds[p.at] not in ("(", "[", r"\{") and start == 0
    terms = [_term(p, start)]
    if is_bare and p.kinds[p.at] in ("+", "-") and p.choose("reach", start, False, Doubt.SOME):
        while p.kinds[p.at] in ("+", "-"):
            terms.append(p.signed())
    return dots.joined(op.ADD, terms)


def _term(p: Parser, start: int) -> Term:
    """The product that follows, up to the next derivative."""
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
        doubt = Doubt.SOME if is_enclosed or p.kinds[p.at - 1] == ")" else Doubt.NONE
        if len(factors) == 1 and factors[0].mask & op.SYMBOL and not p.choose("reach", start, not is_done, doubt):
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
    is_function = p.kinds[first] == "name" and symbols.may_be_function(p, symbol(p.values[first]))
    is_value = p.kinds[first + 1] == "^" and p.values[first] in ("g", "h", "G", "H", r"\mathbf{g}")  # ∇ gᵀx
    if is_function and (not variables or p.choose("reach", start, not is_value)):
        p.descend()
        body = symbols.name(p)  # ∇f(x)ᵀ d is the transposed gradient times d
        p.depth -= 1
        is_transposed = p.kinds[p.at] == "^" and p.values[scripts.lone(p)[0]] in ("T", r"\top", r"\mathrm{T}")
        if p.kinds[p.at] in scripts.POSTFIX and not is_transposed:
            body = scripts.postfix(p, body, first)
    else:
        body = _operand(p, start)
    if variables is None and is_nabla and body.op == op.APPLY and len(body.args) == 2:
        variables = [body.args[1]]
    elif variables and not all(v.op & _VARIABLES for v in variables):
        return p.foreign(start)
    if not variables or not order:
        return p.foreign(start)
    if not is_nabla:
        return make(op.PARTIAL, (body, *variables * order), "partial")
    if len(variables) > 1 or order > 2:
        return p.foreign(start)
    return _maybe_evaluated(p, make(op.PARTIAL, (body, *variables), "nabla" if order == 1 else "hessian"), start)
