"""Known stable forms. One is suggested only once it is proved equal to the formula and has passed in floats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from symneuron import numeric
from symneuron.floats.bound import Bound
from symneuron.floats.calling import parameters, undisturbed
from symneuron.floats.judge import Judge
from symneuron.floats.request import written_form
from symneuron.floats.search import Search, budget
from symneuron.floats.target import Target
from symneuron.notation import parse, plain
from symneuron.terms import Term, op
from symneuron.terms.build import node, symbol
from symneuron.terms.walk import free_symbols, substitute
from symneuron.verifier import verify

_PROOF_SECONDS = 2.0

# Each is what the function computes, in the names of its parameters.
_SCALAR: list[tuple[Callable[..., Any], str]] = [
    (numeric.sigmoid, r"\frac{e^{\min(x, 0)}}{1 + e^{-|x|}}"),
    (numeric.sigmoid_gradient, r"\frac{e^{-|x|}}{(1 + e^{-|x|})^2}"),
    (numeric.tanh_gradient, r"\frac{4 e^{-2|x|}}{(1 + e^{-2|x|})^2}"),
    (numeric.softplus, r"\max(x, 0) + \ln(1 + e^{-|x|})"),
    (numeric.log_sigmoid, r"\min(x, 0) - \ln(1 + e^{-|x|})"),
    (numeric.logit, r"\ln \frac{p}{1 - p}"),
    (numeric.elu, r"\max(x, 0) + (e^{\min(x, 0)} - 1)"),
    (numeric.silu, r"\frac{x e^{\min(x, 0)}}{1 + e^{-|x|}}"),
    (numeric.bce, r"-y \ln(p) - (1 - y) \ln(1 - p)"),
    (numeric.bce_gradient, r"\frac{p - y}{p (1 - p)}"),
    (numeric.bce_from_logits, r"y \, \mathrm{softplus}(-z) + (1 - y) \, \mathrm{softplus}(z)"),
    (numeric.bce_from_logits_gradient, r"(1 - y) \sigma(z) - y \sigma(-z)"),
]
_FROM_NUMPY = [
    ("expm1", "e^x - 1"),
    ("log1p", r"\ln(1 + x)"),
    ("tanh", r"\tanh(x)"),
    ("sinh", r"\sinh(x)"),
    ("arcsinh", r"\ln(x + \sqrt{x^2 + 1})"),
    ("maximum", r"\max(x, y)"),
    ("minimum", r"\min(x, y)"),
    ("hypot", r"\sqrt{x^2 + y^2}"),
    ("logaddexp", r"\max(x, y) + \ln(1 + e^{-|x - y|})"),
]
_VECTOR: list[tuple[Callable[..., Any], str]] = [
    (numeric.softmax, r"\mathrm{softmax}(z)"),
    (numeric.log_softmax, r"\ln(\mathrm{softmax}(z))"),
    (numeric.logsumexp, r"\mathrm{logsumexp}(z)"),
]


@dataclass(frozen=True)
class Suggestion:
    call: str  # Python code
    formula: str  # what it computes

    def __str__(self) -> str:
        return f"{self.call}, which computes {self.formula}"


def _known(vector: bool) -> Iterator[tuple[str, Callable[..., Any], Term, list[Term]]]:
    """The name, the function, its formula, and its variables in the order of its parameters."""
    for function, text in _VECTOR if vector else _SCALAR:
        term = parse(text)
        variables = [symbol(name) for name in parameters(function) if symbol(name) in free_symbols(term)]
        yield f"symneuron.numeric.{function.__name__}", function, term, variables
    for name, text in () if vector else _FROM_NUMPY:
        term = parse(text)
        yield f"numpy.{name}", getattr(np, name), term, sorted(free_symbols(term), key=lambda s: s.data)


def _called(function: Callable[..., Any], names: tuple[str, ...], **arguments: Any) -> Any:
    return function(*[arguments[name] for name in names])


def suggestion(target: Target, bound: Bound) -> Suggestion | None:
    request = target.request
    needed = [variable for variable in target.inputs if variable.needed or variable.name in request.fixed]
    if not 1 <= len(needed) <= 2:
        return None
    for name, function, term, variables in _known(vector=any(variable.shape for variable in needed)):
        for order in permutations(needed) if len(variables) == len(needed) else ():
            names = tuple(variable.name for variable in order)
            judge = Judge(target, partial(_called, function, names), bound)
            with undisturbed(target.form):
                if Search(judge, budget(judge, 1), seed=0).run() is not None or not judge.judged():
                    continue
            stable = substitute(term, {own: written_form(v.symbol) for own, v in zip(variables, order, strict=True)})
            if verify(node(op.EQ, request.formula, stable), request.given, _PROOF_SECONDS):
                return Suggestion(f"{name}({', '.join(names)})", plain(stable))
    return None
