"""Symbols whose usual meaning was left unstated. A counterexample that gives them any value would convince nobody."""

import re
from collections.abc import Iterator, Sequence

from symneuron.meaning.names import Survey, split
from symneuron.meaning.problem import Problem
from symneuron.meaning.wording import text
from symneuron.notation.names import FUNCTION_LETTERS
from symneuron.terms import Term, op
from symneuron.terms.build import TWO, symbol
from symneuron.terms.walk import depends_on, free_symbols, postorder

_OF_RANDOM = {"H": "an entropy", "V": "a variance", "D": "a variance"}
_OF_SEVERAL = {"C": "a binomial coefficient", "N": "a normal density"}
_LETTERS = ("i", "I", "d", "D", "\\Sigma", "\\Pi")
_DERIVATIVE = re.compile(r"(.+?)'+|\\d?dot\{(.+)\}")
_MEAN = re.compile(r"\\bar\{(.+)\}")
_PART = re.compile(r"(.+)[_^]\{[+-]\}")


def unstated(claim: Term, given: Sequence[Term], meant: Problem) -> str | None:
    """Why a counterexample might miss what the author had in mind."""
    survey = Survey([claim, *given])
    used = free_symbols(claim, *given)
    for name in used:
        variant = symbol(name.data.replace("\\", "\\var", 1))
        if variant is not name and variant in used:
            return f"it is false if {name.data} and {variant.data} are two symbols; spell them alike if they are one"
    if claim.op == op.APPROX and any(t.op == op.NUMBER and t.value.p % 10 == 0 != t.value for t in claim.args):
        return "it is false to the last digit; if the zeros are only padding, write the number as in 1.2 × 10^3"
    left_sides = [t.args[0] for t in postorder(*given) if t.op & (op.COMPARISONS | op.DEFINE | op.IN)]
    told = {split(t.args[0] if t.op == op.APPLY else t)[0] for t in left_sides}
    for t in [t for name in survey.functions for t in survey.entries.get(name, ())]:
        if any(s.data in ("x", "y", "z", "w") for s in t.args[1:]) and t not in left_sides:
            return f"it is false if {text(t)} is arbitrary; if it is a derivative, write it with \\partial"
    nodes = postorder(claim, *given)
    for name in used:
        if name not in told and (meaning := next(_meanings(name, survey, meant, nodes), None)):
            return f"it is false if {text(name)} is arbitrary; if it is {meaning}, say so in a given or write it out"
    return None


def unprimed(name: Term) -> Term | None:
    """The y of y' or ẏ."""
    match = _DERIVATIVE.fullmatch(name.data)
    return symbol(match[1] or match[2]) if match else None


def _meanings(name: Term, survey: Survey, meant: Problem, nodes: Sequence[Term]) -> Iterator[str]:
    if base := unprimed(name):
        yield from _primed(name, base, survey, nodes)
    if (match := _MEAN.fullmatch(name.data)) and symbol(match[1]) in survey.entries and meant.claim.mask & op.SUM:
        yield "the mean"
    if (match := _PART.fullmatch(name.data)) and symbol(match[1]) in survey.lone:
        yield "a positive or negative part"
    for t in [t for t in nodes if t.op == op.APPLY and t.args[0] is name]:
        yield from _well_known(t, nodes)
    if name.data in ("e", "\\mathbf{e}") and name in survey.entries and meant.shapes:
        yield "a unit vector"
    if name.data == "I" and any(len(t.args) == 3 for t in survey.entries.get(name, ())):
        yield "the identity"
    if name.data.startswith("\\hat") and any(_ignores_variable(t, name, meant) for t in nodes if t.op == op.PARTIAL):
        yield "a function of the variable"
    if name.data in _LETTERS and name in survey.lone and name in free_symbols(meant.claim):
        yield from () if name in free_symbols(*meant.hypotheses) else _unrestricted(name, nodes)


def _well_known(application: Term, nodes: Sequence[Term]) -> Iterator[str]:
    letter, arguments = application.args[0].data, application.args[1:]
    if letter in _OF_RANDOM and any(s.data in ("X", "Y", "P", "p", "q") for s in free_symbols(*arguments)):
        yield _OF_RANDOM[letter]
    if letter in _OF_SEVERAL and len(arguments) > 1:
        yield _OF_SEVERAL[letter]
    if letter in ("H", "\\theta") and any(t.op & op.KINKS for t in nodes):
        yield "the step function"
    if letter.endswith("phi") and any(t.data == "Phi" for t in nodes):
        yield "the normal density"
    if letter == "\\delta":
        yield "Dirac's delta"


def _unrestricted(name: Term, nodes: Sequence[Term]) -> Iterator[str]:
    parents = [t for t in nodes if name in t.args]
    if name.data == "i" and (any(t.op == op.EXP and depends_on(t, name) for t in nodes) or parents == [name**TWO]):
        yield "the imaginary unit"
    if name.data == "I":
        yield "the identity"
    if name.data not in ("i", "I") and all(_acts_on_next(name, t) for t in parents):
        yield "a differential" if len(name.data) == 1 else "a sum or a product"


def _primed(name: Term, base: Term, survey: Survey, nodes: Sequence[Term]) -> Iterator[str]:
    """Beside an x that is just as arbitrary, x' is a second point."""
    variables = [x for t in nodes if t.op == op.PARTIAL for x in t.args[1:]]
    varies = bool(variables) and base not in variables and name not in variables
    if varies or base in survey.functions or base.data in FUNCTION_LETTERS:
        yield "a derivative"
    if base in survey.shaped and any(t.op == op.MUL and name in t.args[:-1] for t in nodes):
        yield "a transpose"


def _ignores_variable(derivative: Term, name: Term, meant: Problem) -> bool:
    """∂/∂w (ŷ - y)² is zero only because nothing says what ŷ is."""
    body, variable = derivative.args[0], split(derivative.args[-1])[0]
    slopes = [t for t in postorder(meant.claim) if t.op == op.DERIVATIVE]
    is_flat = any(not depends_on(t.args[0], t.args[1]) for t in slopes)
    return is_flat and depends_on(body, name) and not variable.data.startswith("\\hat")


def _acts_on_next(name: Term, t: Term) -> bool:
    """Whether the letter stands in this product as the d of dx does, and not as that of 2d or dn."""
    if t.op != op.MUL or t.args[-1] is name:
        return False
    following = t.args[t.args.index(name) + 1]
    if len(name.data) > 1:
        return bool(following.mask & op.INDEX)
    return any(s.data in (*"fguvxyztL", "\\theta") for s in free_symbols(following))
