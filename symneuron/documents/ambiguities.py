"""The notations in a false link that may have been read otherwise than they were meant."""

import re

from symneuron.documents.case import MOST_DEFINITIONS, SHORT, Case
from symneuron.documents.link import shown, statements
from symneuron.documents.quantities import (
    COUNTERS,
    head,
    is_name,
    is_quantity,
    key,
    keys,
    letter,
    nodes,
    subscript_letters,
)
from symneuron.meaning.names import is_bold, is_capital
from symneuron.refute.point import family_name
from symneuron.terms import Term, op
from symneuron.terms.build import PI, ZERO, E, all_of, symbol
from symneuron.terms.walk import exceeds, free_symbols

_DIFFERENTIAL = re.compile(r"(?<![A-Za-z{\\/])(?<!\{ )(?:d|\\Delta ) ?(?:[A-Za-z(]|\\(?!cdot|times|right|[,;]))")
_PLAIN_D = re.compile(r"(?<![A-Za-z\\])d\s*(?:[-+)=]|$)")
_EXPECTATION = re.compile(r"(?:\\[a-z]+\{)*E\b(?!\}? \d)|E_")
_IMAGINARY = (symbol("i"), symbol("j"), symbol("\\mathrm{i}"))
_TRANSPOSES = (symbol("T"), symbol("H"))


def ambiguity(case: Case) -> str:
    return _in_letters(case) or _in_marks(case) or _in_quantities(case)


def _in_letters(case: Case) -> str:
    """Letters that have more than one usual meaning."""
    link, claim, around = case.link, case.link.claim, case.link.around
    core, free = case.trial.problem.claim, free_symbols(claim)
    operands = free_symbols(*nodes(claim, op.MUL | op.DOT | op.POW | op.ADD))
    subscripts = subscript_letters(claim, *statements(case.facts))
    if any(s in free and s in operands and s not in subscripts for s in _IMAGINARY):
        return "i may be the imaginary unit"
    if any(t.args[0] is symbol("e") for t in nodes(claim, op.POW)):
        return "e may be Euler's number here"
    deltas = [t for t in nodes(claim, op.INDEX) if t.args[0] is symbol("\\delta") and len(t.args) == 3]
    has_odd_delta = any(s.data not in COUNTERS for t in deltas for s in t.args[1:])
    if has_odd_delta and not around.says("kronecker", around.topic):
        return "δ may not be Kronecker's"
    summands = [t.args[0] if t.op == op.NEG else t for total in nodes(claim, op.ADD) for t in total.args]
    if PI in summands and not claim.mask & (op.SIN | op.COS | op.ATAN):
        return "π may be a variable"
    if E in [arg for t in nodes(claim, op.ADD | op.MUL) for arg in t.args]:
        return "e may be a variable"
    is_number = symbol("d") in case.trial.sizes or _PLAIN_D.search(link.text)
    has_d = (symbol("d") in free and not is_number) or symbol("\\Delta") in free
    if symbol("\\mathrm{d}") in free or (has_d and _DIFFERENTIAL.search(link.text)):
        return "it may speak of differentials"
    places = [u for t in nodes(core, op.INDEX | op.RANGED) for u in t.args[1:]]
    if case.definitions and any(place.mask & (op.DIV | op.EXP) for place in places):
        return "a subscript or a bound in it has been given another meaning"
    families = {letter(family_name(t.args[0])) for t in nodes(core, op.INDEX)}
    if any(key(fact.statement.args[0]) in families for fact in case.definitions):
        return "a definition of a letter may be meant for its entries too"
    products = [[s for s in t.args if s.op == op.SYMBOL and is_capital(s)] for t in nodes(claim, op.MUL)]
    if not case.trial.problem.shapes and any(len(set(factors)) < len(factors) for factors in products):
        return "its capitals may be operators"
    bases = {head(t.args[0]).data for t in nodes(core, op.POW) if is_name(t.args[0]) and t.args[1].op == op.SYMBOL}
    if any(s.data.partition("^{(")[0] in bases for s in free_symbols(core) if "^{(" in s.data):
        return "a superscript in it has been read both as a power and as a label"
    if symbol("I") in free and symbol("I") in free_symbols(core):
        return "I may be an identity matrix"
    counters = [t.args[1] for t in nodes(core, op.RANGED)]
    is_summed = any(t.args[0] is symbol("E") and t.args[-1] in counters for t in nodes(core, op.INDEX))
    names = [name for name in link.context.variables(claim) if not (is_summed and name == "E *")]
    if any(_EXPECTATION.match(name) and not is_quantity(name) for name in names):
        return "its E may be an expectation"
    return ""


def _in_marks(case: Case) -> str:
    """Primes, bars, superscripts and products that may mean something else."""
    link, claim, around = case.link, case.link.claim, case.link.around
    has_product = "\\times" in link.text or ("\\cdot" in link.text and case.derived)
    if has_product and not link.differentiates and around.says("geometry", around.topic):
        return "its letters may be vectors in space"
    everywhere = free_symbols(claim, *statements(case.definitions))
    if any(symbol(f"{s.data}'") in everywhere for s in everywhere) and any(map(is_capital, free_symbols(link.right))):
        return "a prime in it may be a transpose"
    if any(t.data for t in nodes(claim, op.APPLY)) and "'" in link.text and around.says("prime", around.topic):
        return "a prime in it may not be a derivative"
    bars = [t.args[0] for t in nodes(claim, op.ABS)]
    barred = free_symbols(*[t for t in bars if not t.mask & op.INDEX or (is_name(t) and len(t.args) == 2)])
    if any(is_capital(s) or (is_bold(s) and not claim.mask & op.INDEX) for s in barred):
        return "its bars may mean a determinant, a length or a size"
    powers = [t for t in nodes(claim, op.POW) if not t.args[0].op & (op.DIV | op.EXP | op.NUMBER)]
    if any(t.args[1] in _TRANSPOSES and t.args[1] not in case.trial.sizes for t in powers):
        return "its superscript T or H may be a transpose"
    if _sums_over_repeated_index(link.left, link.right) or _sums_over_repeated_index(link.right, link.left):
        return "a repeated index may stand for a sum"
    return ""


def _in_quantities(case: Case) -> str:
    """Probabilities, estimates and functions, which obey laws that no formula states."""
    link, claim = case.link, case.link.claim
    if any(map(is_quantity, case.evidence.vanishing)):
        return "it may use the value of a probability"
    parts = [part for t in nodes(link.right, op.MUL | op.DOT | op.ADD) for part in t.args]
    if case.evidence.vanishing and (ZERO in parts or symbol("\\mathbf{0}") in parts):
        return "a part of it seems to be known to be zero"
    pieces = [fact for fact in case.definitions if fact.statement.mask & op.CASES]
    if not link.context.variables(claim) and not all(map(link.context.is_local, pieces)):
        return "it may speak of another function"
    if any(name.startswith("|") for name in case.evidence.vanishing):
        return "it may use the size of a set"
    letters = {letter(name) for name in link.context.variables(claim)}
    means = [name for name in case.derived if name.startswith("\\bar{") and letter(name)[5:-1] in letters]
    if derived := means or (case.derived if len(case.definitions) > MOST_DEFINITIONS else []):
        return f"it may rest on what {shown(symbol(letter(derived[0])))} stands for"
    if claim.mask & (op.BINDERS | op.DOT | op.NORM) and any(
        map(is_quantity, keys(all_of(statements(case.definitions))))
    ):
        return "it is not clear what a probability in it varies with"
    is_rule = claim.mask & op.PARTIAL and any(t.data for t in nodes(link.right, op.APPLY | op.PARTIAL))
    applied = [set(nodes(side, op.APPLY)) for side in claim.args]
    is_algebra = applied[0] and applied[0] == applied[1] and (link.in_chain or exceeds(claim, SHORT))
    if case.trial.problem.claim.mask & op.APPLY and not is_rule and not is_algebra:
        return "it may be a property of a function that is not defined"
    # Where y is defined and ŷ is not, the author has mixed them up.
    for name in case.derived if link.differentiates else ():
        if (hat := re.fullmatch(r"\\hat\{(.*)\}(.*)", name)) and link.context.definition(hat[1] + hat[2]):
            return f"{shown(symbol(letter(name)))} may depend on the variable of the derivative"
    return ""


def _sums_over_repeated_index(side: Term, other: Term) -> bool:
    alone = [s for s in subscript_letters(side) if s in free_symbols(side) and s not in free_symbols(other)]
    products = [[subscript_letters(factor) for factor in product.args] for product in nodes(side, op.MUL)]
    return any(sum(s in letters for letters in product) == 2 for s in alone for product in products)
