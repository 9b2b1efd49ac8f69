"""What the form of a link says about whether it is offered as an identity, before any word is looked at."""

from collections.abc import Sequence
from dataclasses import dataclass

from symneuron.documents.context import Fact, Kind
from symneuron.documents.link import Link
from symneuron.documents.quantities import is_name, keys, letter, subscript_letters
from symneuron.documents.trials import Trial
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO
from symneuron.terms.walk import free_symbols

_TRANSCENDENTAL = op.EXP | op.LOG | op.SIGMOID | op.TANH
_NAMED = _TRANSCENDENTAL | op.CALL | op.RANGED | op.OVER | op.KINKS
_MONOMIAL = op.EQ | op.SYMBOL | op.NUMBER | op.MUL | op.POW | op.TRANSPOSE
_NOT_VARIABLES = {"I", "1", "0", "\\mathbb{1}", "\\mathbb{I}"}


@dataclass(frozen=True)
class Evidence:
    works_out: bool  # it evaluates a derivative, a sum or a defined name, or is a step in a chain
    balanced: bool = False  # both sides have the same variables
    strays: tuple[Term, ...] = ()  # variables of the right side alone
    vanishing: tuple[str, ...] = ()  # the letters of the left side alone
    faint: bool = False  # it is most likely an equation, unless a sign or a numeral makes it an identity


def evidence_of(link: Link, trial: Trial, facts: Sequence[Fact]) -> Evidence | None:
    """None if it has the form of an equation, a constraint or a condition."""
    claim = link.claim
    unfolds = any(fact.kind is Kind.DEFINITION for fact in facts)
    reached = [link.context.reach(keys(side)) if unfolds else dict.fromkeys(keys(side)) for side in claim.args]
    left, right = ({k if k[-1].isdigit() else letter(k) for k, fact in names.items() if not fact} for names in reached)
    defined = [any(names.values()) for names in reached]
    if not left or not right:
        return _against_a_number(link, trial.varies(0 if left else 1), any(defined))
    counters = {s.data for s in (*trial.sizes, *subscript_letters(claim))} | _NOT_VARIABLES
    if trial.problem.claim.mask & op.DELTA:
        counters.add("\\delta")
    # r_0 is no stranger to a side that has r_k.
    vanishing = {k for k in left - right - counters if f"{letter(k)} *" not in reached[1]}
    strays = {k for k in right - left - counters if f"{letter(k)} *" not in reached[0]}
    if link.restates and not defined[0]:  # it solves a definition for one of its variables, and the others cancel
        strays -= {letter(name) for fact in facts if fact.kind is Kind.DEFINITION for name in fact.needs}
    has_work = link.in_chain or link.differentiates or any(defined) or link.is_universal or claim.mask & _NAMED
    is_renaming = all(is_name(side) and side.op != op.APPLY for side in claim.args) and not link.in_chain
    is_fixed_point = not claim.mask & ~_MONOMIAL & op.ALL and len(keys(claim)) == 1 and link.right.op == op.SYMBOL
    if is_renaming or is_fixed_point or (not has_work and not all(side.args for side in claim.args)):
        return None
    if not (link.in_chain or link.differentiates or link.is_universal) and _introduces(
        link, defined[0], bool(vanishing)
    ):
        return None
    if (strays or vanishing) and claim.op != op.EQ:
        return None
    # A new name on the right is most likely being introduced, or has been in words.
    own = tuple(s for s in free_symbols(link.right) if letter(s.data) in strays)
    if strays and (vanishing or not link.right.args or len(strays) > 1 or not own):
        return None
    balanced = not vanishing and not strays
    is_step = link.in_chain or link.is_universal or defined[0] or bool(claim.mask & op.RANGED)
    works_out = link.differentiates or (left == right and is_step)
    return Evidence(works_out, balanced, own, tuple(map(letter, sorted(vanishing))))


def _introduces(link: Link, is_defined: bool, has_own_variables: bool) -> bool:
    """Whether a side may be a name after all: [e_i]_j, the W^n of an agent n, or the u of tan(x) = u."""
    left = link.left
    is_named = left.op == op.INDEX or (left.op == op.POW and is_name(left.args[0]) and left.args[0].op != op.APPLY)
    return (is_named and not is_defined and not left.mask & op.CALL) or (
        link.right.op == op.SYMBOL and has_own_variables
    )


def _against_a_number(link: Link, varies: bool, is_defined: bool) -> Evidence | None:
    """A side that varies may equal a number at some point; one that does not leaves nothing to solve for."""
    claim = link.claim
    if not varies:
        return Evidence(works_out=True, balanced=not link.context.variables(claim)) if claim.op == op.EQ else None
    is_bound = claim.op != op.EQ and (is_defined or claim.mask & _TRANSCENDENTAL)
    is_law = claim.op == op.EQ and (ZERO not in claim.args or (is_defined and not link.differentiates))
    if link.is_universal and (is_bound or is_law):
        return Evidence(works_out=False)
    may_cancel = is_defined and claim.op == op.EQ and claim.mask & op.ADD and not link.differentiates
    return Evidence(works_out=False, faint=True) if may_cancel else None
