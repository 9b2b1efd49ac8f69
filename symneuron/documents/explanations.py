"""What, besides a slip, may account for a false equation: a special case, an approximation or a value."""

import re
from collections.abc import Iterable
from itertools import permutations

from symneuron.documents import special_cases
from symneuron.documents.case import MOST_DEFINITIONS, SHORT, Case
from symneuron.documents.context import Context
from symneuron.documents.link import shown
from symneuron.documents.quantities import is_quantity, keys, letter, nodes
from symneuron.documents.slips import BLUNDERS, Nature, Slip
from symneuron.meaning.names import is_bold
from symneuron.refute.point import family_name
from symneuron.terms import op
from symneuron.terms.build import symbol
from symneuron.terms.walk import exceeds, free_symbols

_ARRAYS = op.TRANSPOSE | op.NORM
_OF_ENTRIES = ("normalised", "binary", "centred")


def explanation(case: Case, slip: Slip | None) -> str:
    """What, besides this slip, may account for it."""
    around = case.link.around
    if slip and slip.nature in BLUNDERS and not _has_used_up_a_variable(case, slip):
        return ""
    if case.special_case:
        return case.special_case
    if whole := _split_letter(case):
        return f"it is not clear how its uses of {shown(symbol(whole))} belong together"
    if slip and slip.nature is Nature.NAME and any(map(is_quantity, keys(case.link.claim))):
        return "a letter in it may stand for a probability or a moment"
    if slip and slip.nature in (Nature.TERM, Nature.SURPLUS) and case.evidence.strays:
        return "a term with a name of its own is seldom there by mistake"
    if _has_used_up_a_variable(case, slip) if slip else not _is_plain(case):
        return "it may rest on something that is not written as a formula"
    words = "" if case.evidence.balanced else around.condition_in_words()
    if not slip or slip.nature is Nature.TERM or (slip.nature is Nature.PART and case.link.differentiates):
        words = words or _leeway(case, not slip or slip.whole)
    return f"it may be an approximation or a special case (“{words}”)" if words else ""


def _split_letter(case: Case) -> str:
    """A letter that stands with subscripts and without, or bold and plain, and has been read as two things."""
    entries = [t for t in nodes(case.link.claim, op.INDEX) if not t.data]
    for short, long in permutations(entries, 2):
        if short.args[0] is long.args[0] and len(short.args) < len(long.args):  # x_j may be a row or a column
            return str(short.args[0].data)
    core = case.trial.problem.claim
    spelt = {s: letter(family_name(s)) for s in free_symbols(core)}
    families = [spelt[t.args[0]] for t in nodes(core, op.INDEX) if t.args[0] in spelt]
    in_bold = [name for s, name in spelt.items() if is_bold(s)]
    return next((name for name in (*filter(str.islower, families), *in_bold) if [*spelt.values()].count(name) > 1), "")


def _leeway(case: Case, whole: bool) -> str:
    """Words that would excuse a missing term or factor; `whole` if that may be a factor of a whole side."""
    around = case.link.around
    texts = [around.whole, *[text for text in around.nearby(2, 1) if around.says("neglected", text)]]
    if case.link.differentiates and not whole:  # a constant term leaves no trace in a derivative
        texts = [text.replace(around.says("offset", text), "") for text in texts]
    tied = around.says("tied", *around.nearby(1, 0)) if case.link.differentiates else ""
    return around.says("approximation", *texts) or around.says("loosely", around.before, around.tail) or tied


def _has_used_up_a_variable(case: Case, slip: Slip) -> bool:
    """In real notes, a variable that goes missing from a lone equation has nearly always been given a value."""
    link, around, context = case.link, case.link.around, case.link.context
    kept = {letter(name) for side in slip.repaired.args for name in context.variables(side)}
    regained = {letter(name) for name in context.variables(slip.repaired.args[1])}
    gone = [name for name in case.evidence.vanishing if name in regained or name not in kept]
    if not gone or link.differentiates:  # it cancels in the identity too
        return False
    if any(letter(name) in gone for c in context.constraints if context.is_local(c) for name in c.needs):
        return True
    if slip.nature is Nature.NAME and exceeds(link.claim, SHORT):
        return bool(around.says("special", *around.nearby(1, 0)))  # else another name stands in its place
    is_fresh = _are_just_declared(context, gone) or (case.definitions and all(map(context.is_recent, case.definitions)))
    return not (link.in_chain or link.is_universal or (is_fresh and not around.says("valued", around.lead)))


def _are_just_declared(context: Context, names: Iterable[str]) -> bool:
    return all(any(map(context.is_recent, context.conditions.get(name, ()))) for name in names)


def _is_plain(case: Case) -> bool:
    """Whether nothing at all speaks against an identity, so that it needs no slip to explain it."""
    link, around, context = case.link, case.link.around, case.link.context
    names = context.reach(keys(link.claim))
    if link.right.op == op.SYMBOL and not (link.differentiates or link.in_chain):
        return False
    # Whoever has just said what the variables range over speaks of all their values.
    variables = context.variables(link.claim)
    is_offered = case.evidence.works_out or (_are_just_declared(context, variables) and len(variables) > 1)
    if link.restates or not is_offered or not (case.evidence.balanced or _is_full_derivative(case)):
        return False
    # Unknown functions, probabilities and estimates obey laws that no formula states.
    if case.trial.problem.claim.mask & op.APPLY or any(map(is_quantity, names)):
        return False
    if case.derived and not (link.differentiates and len(case.definitions) == 1):
        return False
    if any(name in context.opaque or any(name in c.needs for c in context.constraints) for name in names):
        return False
    if len(case.definitions) > MOST_DEFINITIONS:
        return False
    if any(fact.doubtful or fact.section != around.sentence.section for fact in case.definitions):
        return False
    if around.condition_in_words() or around.says("equation", *around.nearby(1, 0)):
        return False
    if link.claim.mask & _ARRAYS:
        return link.left.op == op.PARTIAL and not case.special_among(special_cases.CUES, ())
    if link.claim.mask & op.INDEX and not link.differentiates and case.special_among(_OF_ENTRIES, ()):
        return False  # with no slip to explain it, a property of the data does so better, whatever the words
    return len(variables) == 1 or not around.says("special", around.whole)


def _is_full_derivative(case: Case) -> bool:
    """A derivative may lose variables. So does one into which the words have put values, but that leaves traces."""
    link, around = case.link, case.link.around
    if link.left.op != op.PARTIAL or case.evidence.strays or link.right.mask & op.DECIMAL:
        return False
    has_values = around.says("valued", around.lead, around.tail) or re.search(r"\d", around.whole)
    return bool(link.right.mask & op.SYMBOL) and not has_values
