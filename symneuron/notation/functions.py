"""Built-in functions and their arguments, with or without brackets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symneuron.notation import binders, brackets, dots, numerals, scripts, symbols
from symneuron.notation import vocabulary as known
from symneuron.notation.scope import Doubt
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TWO, call, node, symbol
from symneuron.terms.walk import fresh

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

_ARITY: dict[int | str, int] = {op.POW: 2, "root": 2, "binom": 2, "clip": 3}
_INVERSES: dict[int | str, int | str] = {op.TANH: "artanh", op.SIGMOID: "logit", "logit": op.SIGMOID, op.SIN: "arcsin"}
_INVERSES |= {op.COS: "arccos", "tan": op.ATAN, "sinh": "arsinh"}
_RECIPROCALS: dict[str, int | str] = {"cot": "tan", "csc": op.SIN, "coth": op.TANH}
_LOGARITHMS = (op.LOG, "log")
_BRACKETS = ("(", "[", r"\{", "{")
_AFTER_VALUE = known.CLOSERS | {*known.COMPARISONS, *"+-*/,^", "cdot", "times", "eof"}


def function(p: Parser) -> Term:
    start = p.at
    name = p.values[start]
    if p.is_own_function(name) or p.is_variable(name):
        return symbols.name(p)
    meant = known.FUNCTIONS.get(name[8:-1].lower())
    if meant is None:
        is_value = p.kinds[start + 1] in _AFTER_VALUE and not p.scope.words_are_functions  # w*x + bias
        return symbols.name(p) if is_value else foreign_function(p)
    if meant in (op.MAX, op.MIN) and p.kinds[start + 1] == "_":
        return binders.big_operator(p)
    p.at += 1
    primes, raised, below = 0, None, None
    while (kind := p.kinds[p.at]) in ("'", "^", "_"):
        if kind == "_":
            below = scripts.subscripts(p) if meant != "log" else [_base(p)]
            if not below or meant not in ("log", "softmax"):
                p.at, p.digits_taken = start, 0
                return foreign_function(p)
        elif count := p.take("'") or scripts.primes(p):
            primes += count
        else:
            p.at += 1
            raised = scripts.exponent(p)
    if meant == "exp" and raised is not None and raised.mask & op.SYMBOL and not primes:
        return make(op.EXP, (raised,))  # \exp^{-x}
    if p.kinds[p.at] == "eof" and p.at == start + 1 and start and p.kinds[start - 1] in (*known.RELATIONS, "+", "-"):
        raise p.unexpected(f"the argument of {name[8:-1]}")
    if not (p.at_factor() or p.kinds[p.at] in ("-", "|", "‖")):
        return p.foreign(start)  # the function itself
    args = _arguments(p, meant, start)
    if raised is not None and raised.op == op.NEG:
        if raised is not -ONE or meant not in _INVERSES or primes:
            return p.foreign(start)
        meant, raised = _INVERSES[meant], None
    if below and meant == "log":
        result = p.foreign(start) if primes or len(args) > 1 else call("logbase", p.value(args[0], start), below[0])
    else:
        result = differentiated(p, meant, args, primes, start)
        result = make(op.INDEX, (result, *below)) if below else result
    return result if raised is None else make(op.POW, (result, raised))


def _base(p: Parser) -> Term:
    r"""\log_28 is the logarithm of 8, but \log_10 x is to base ten."""
    p.at += 1
    if p.values[p.at] == "10" or (p.kinds[p.at] == "number" and p.kinds[p.at + 1] == "("):
        return numerals.numeral(p)
    return p.argument()


def _arguments(p: Parser, meant: int | str, start: int) -> list[Term]:
    kind, opened = p.kinds[p.at], p.at
    if kind not in _BRACKETS or (kind == "{" and p.mates[opened] == opened + 2):
        return [_unbracketed(p, start)]
    args = brackets.arguments(p)
    if meant in _LOGARITHMS and len(args) == 1 and p.kinds[p.at] in ("^", "!"):
        spaced = bool(p.gap(opened)) and p.kinds[opened - 1] == "function"
        if p.choose(
            "power", start, spaced or p.kinds[p.at] == "!" or kind == "{", Doubt.SOME
        ):  # \log (1-p)^n; \log(p)^2
            return [scripts.postfix(p, p.value(args[0], opened), opened)]
    return args


def _unbracketed(p: Parser, start: int) -> Term:
    """sin 2x and log xy take the letters that follow, up to a bracket, a function or a visible space."""
    first = p.kinds[p.at]
    factors = [p.signed(p.factor)]
    while p.at_factor() and p.kinds[p.at] not in ("function", "sum", "prod", "int", "prose", "dots"):
        is_letter = p.kinds[p.at] == "name" and not p.is_set_apart(p.at) and not _is_applied(p, p.at)
        is_simple = first in ("name", "number", "-") and not factors[-1].op & (op.APPLY | op.SIGMOID)
        usually = is_letter and is_simple
        is_settled = p.is_set_apart(p.at) or (usually and not p.gap(p.at))
        if not p.choose("reach", start, usually, Doubt.NONE if is_settled else Doubt.SOME):
            break
        factors.append(p.value(p.factor(), p.at))
    result = dots.joined(op.MUL, factors)
    if p.kinds[p.at] != "/" or p.kinds[p.at + 1] == "function":
        return result
    is_settled = result is ONE or (result.op == op.SYMBOL and result.data == p.values[p.at + 1])  # log 1/p, sin x/x
    doubt = Doubt.NONE if is_settled else Doubt.SOME if p.gap(p.at) else Doubt.EVEN
    if not p.choose("reach", start, result is ONE, doubt):
        return result
    p.at += 1
    return result / p.value(p.factor(), p.at)


def _is_applied(p: Parser, at: int) -> bool:
    return p.kinds[at + 1] in ("(", "'") and symbols.may_be_function(p, symbol(p.values[at]))


def differentiated(p: Parser, meant: int | str, args: list[Term], primes: int, start: int) -> Term:
    """f(u), f'(u), f''(u) and so on, for a built-in f."""
    if not primes:
        return build(p, meant, args, start)
    if len(args) != 1 or primes > 20:
        return p.foreign(start)
    t = fresh(symbol("t"), p.value(args[0], start))
    result = build(p, meant, [t], start)
    for _ in range(primes - 1):
        result = node(op.DERIVATIVE, result, t, t)
    return node(op.DERIVATIVE, result, t, args[0])


def build(p: Parser, meant: int | str, args: list[Term], start: int) -> Term:
    if meant == "indicator" and len(args) == 1 and args[0].op & (op.STATEMENTS | op.FOREIGN):
        return call("indicator", args[0])
    for arg in args:
        p.value(arg, start)
    if meant in (op.MAX, op.MIN):
        assert isinstance(meant, int)
        return dots.joined(meant, args) if len(args) > 1 else p.foreign(start)
    if meant == "log" and len(args) == 2:
        return call("logbase", *args)
    wanted = _ARITY.get(meant, 1)
    if len(args) != wanted or meant == "indicator":
        if meant in ("softmax", "logsumexp", "diag", "indicator", op.NORM):
            return p.foreign(start)
        spelled = p.values[start].removeprefix(r"\mathrm{").removesuffix("}")
        raise p.error(f"{spelled} takes {wanted} argument{'s' * (wanted > 1)}, not {len(args)}", start)
    if isinstance(meant, int):
        return make(meant, tuple(args))
    if meant in _RECIPROCALS:
        return 1 / build(p, _RECIPROCALS[meant], args, start)
    if meant in ("log2", "log10"):
        return call("logbase", args[0], number(int(meant[3:])))
    if meant == "log1p":
        return call("log", 1 + args[0])
    return call("exp", *args) - 1 if meant == "expm1" else call(meant, *args)


def root(p: Parser) -> Term:
    start, is_sign = p.at, p.values[p.at] == "√"
    p.at += 1
    degree = TWO
    if not is_sign and p.take("["):
        degree = p.expression()
        p.expect("]")
    radicand = numerals.numeral(p) if is_sign and p.kinds[p.at] == "number" else p.argument()
    while is_sign and p.kinds[p.at] == "name" and not p.gap(p.at) and p.choose("reach", start, False, Doubt.SOME):
        radicand *= p.value(p.factor(), start)  # √2π
    return call("sqrt", radicand) if degree is TWO else call("root", radicand, degree)


def binomial(p: Parser) -> Term:
    p.at += 1
    return call("binom", p.argument(), p.argument())


def indicator(p: Parser) -> Term | None:
    """1[x > 0] or 1_{x > 0}. None if there is no condition."""
    start = p.at
    at = start + 1 + (p.kinds[start + 1] == "_")
    while p.kinds[at] == "{" and p.kinds[at + 1] in _BRACKETS and p.mates[at + 1] + 1 == p.mates[at]:
        at += 1
    if p.kinds[at] in _BRACKETS and not known.RELATIONS.isdisjoint(p.level(at)):
        end = p.mates[start + 1 + (p.kinds[start + 1] == "_")] + 1
        p.at = at
        conditions = brackets.arguments(p)
        p.at = end
        if all(condition.op & op.STATEMENTS for condition in conditions):
            return call("indicator", make(op.AND, tuple(conditions)) if len(conditions) > 1 else conditions[0])
        return p.foreign(start)
    is_of_set = p.values[start] == r"\mathbb{1}" and p.kinds[start + 1] in ("_", "(", "[")
    return foreign_name(p) if is_of_set and p.values[start + 2] not in ("n", "m", "d", "N") else None


def foreign_name(p: Parser) -> Term:
    """Prose or a sign, with its scripts and any round bracket straight after it."""
    start = p.at
    p.at += 1
    p.skip_scripts()
    if p.kinds[p.at] == "(" and not p.gap(p.at):
        p.skip()
    return p.foreign(start)


def foreign_function(p: Parser) -> Term:
    """An expectation, an argmax or the like, with what it acts on."""
    start = p.at
    p.at += 1
    if p.values[start] == r"\mathrm{arg}" and p.kinds[p.at] == "function":
        p.at += 1
    p.skip_scripts()
    if p.kinds[p.at] in _BRACKETS:
        p.skip()
    elif p.at_factor() or (p.kinds[p.at] == "-" and p.at > start + 1):
        p.signed()
    return p.foreign(start)
