"""Judges a link with variables. A false one is refuted only on evidence that it is offered as an identity."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from symneuron.documents import special_cases
from symneuron.documents.context import Fact, Kind
from symneuron.documents.findings import PROVED, Finding
from symneuron.documents.link import REFUTATION_SECONDS, Link, brief_verdict, shown, statements
from symneuron.documents.quantities import keys, letter, nodes, subscript_letters
from symneuron.documents.readings import Reading, conceivable_readings, loose_products, stated_readings
from symneuron.documents.slips import Slip, find_slip
from symneuron.documents.trials import Trial, Truth
from symneuron.errors import OutOfTime, ShapeError, SymneuronError, Unsupported
from symneuron.meaning import formula
from symneuron.meaning.names import is_bold, is_capital
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, ZERO, node, symbol
from symneuron.terms.walk import free_symbols
from symneuron.verdict import Status
from symneuron.verifier import verify

NOT_AN_IDENTITY = "an equation or a condition, not an identity"
_WORKED_OUT = op.PARTIAL | op.DERIVATIVE | op.INTEGRAL | op.LIMIT
_REVERSED = {op.LT: op.GE, op.LE: op.GE, op.GT: op.LE, op.GE: op.LE}
_DERIVED = re.compile(r"\\(?:bar|hat|tilde|mu)|\*\}")  # names that usually stand for a mean, an estimate or an optimum
_DIFFERENTIAL = re.compile(r"(?<![A-Za-z{\\])(?<!\{ )(?<!/)(?:d|\\Delta ) ?(?:[A-Za-z(]|\\(?!cdot|times|right|[,;]))")
_MOST_DEFINITIONS = 3
_IMAGINARY = (symbol("i"), symbol("j"), symbol("\\mathrm{i}"))


@dataclass(frozen=True)
class Evidence:
    """What in the form of a link says that it is an identity."""

    works_out: bool  # it evaluates a derivative, a sum or a defined name, or is a step in a chain
    balanced: bool  # both sides have the same variables
    strays: tuple[Term, ...] = ()  # variables of the right side alone
    vanishing: tuple[str, ...] = ()  # the letters of the left side alone


def judge_identity(link: Link, facts: Sequence[Fact]) -> Finding:
    try:
        trial = Trial(link.claim, statements(facts))
    except (ShapeError, Unsupported) as error:
        recent = [fact for fact in facts if fact.section == link.around.sentence.section]
        if finding := _rescue(
            link, [Reading(link.claim, some, stated=True) for some in (recent, []) if some != facts], None
        ):
            return finding
        return (
            _judge_shapes(link, facts, str(error)) if isinstance(error, ShapeError) else link.unknown(str(error), facts)
        )
    truth = trial.truth()
    if truth is Truth.EVERYWHERE and _is_universal(link) and link.claim.op in _REVERSED:
        truth = trial.truth(60)
    if truth in (Truth.EVERYWHERE, Truth.IDLY, Truth.UNTRIED):
        return link.attempt(link.claim, facts)
    if finding := _rescue(link, stated_readings(link, facts), None):
        return finding
    evidence = _evidence(link, trial, facts)
    if not evidence:
        return link.skipped(NOT_AN_IDENTITY)
    if finding := _rescue(link, conceivable_readings(link, facts), Truth.SOMEWHERE):
        return finding
    objection = (
        link.objection(facts)
        or _objection(link, trial, facts, evidence)
        or _case_objection(link, trial, truth, evidence)
    )
    if objection:
        return link.unknown(f"not true as it stands, but {objection}", facts)
    if link.claim.op in _REVERSED:
        reverse = node(_REVERSED[link.claim.op], link.left, link.right)
        if _is_universal(link) or brief_verdict(reverse, statements(facts)):
            return _refute(link, facts, None)
        return link.skipped(NOT_AN_IDENTITY)
    slip = find_slip(link.claim, statements(facts), evidence.strays)
    if not slip and (valued := _with_starting_values(link, facts)):
        slip = find_slip(link.claim, statements(valued), evidence.strays)
        facts = valued if slip else facts
    words = link.around.says("approximation", *link.around.nearby(3, 1)) or link.around.condition_in_words()
    if slip and slip.loosens and words:
        return link.unknown(
            f"not true as it stands, but it may be an approximation or a special case (“{words}”)", facts
        )
    if not slip and not _is_plainly_identity(link, facts, evidence):
        return link.unknown("not true in general; it may rest on something that is not written as a formula", facts)
    return _refute(link, facts, slip)


def _with_starting_values(link: Link, facts: Sequence[Fact]) -> list[Fact]:
    """The facts with values such as v_0 = 0, if there are any and variables remain."""
    valued = link.context.facts(link.claim, with_values=True)
    return valued if valued != facts and link.context.variables(link.claim, with_values=True) else []


def _truth(reading: Reading) -> Truth:
    try:
        return Trial(reading.claim, statements(reading.facts)).truth()
    except OutOfTime:
        raise
    except SymneuronError:
        return Truth.UNTRIED


def _rescue(link: Link, readings: Iterable[Reading], enough: Truth | None) -> Finding | None:
    """The finding under the first reading that holds everywhere, or at `enough` points to cast doubt."""
    for reading in readings:
        truth = _truth(reading)
        if truth is Truth.EVERYWHERE and reading.stated:
            return link.attempt(reading.claim, reading.facts, reading.remark)
        if truth is Truth.EVERYWHERE or (
            truth is enough and _truth(Reading(link.claim, reading.facts)) is Truth.NOWHERE
        ):
            return link.unknown(f"true only {reading.remark}", reading.facts)
    return None


def _is_universal(link: Link) -> bool:
    """Whether the words claim it for all values. "For all i" may as well introduce a constraint."""
    return not link.claim.mask & op.INDEX and bool(link.around.says("universal", link.around.before, link.around.after))


def _evidence(link: Link, trial: Trial, facts: Sequence[Fact]) -> Evidence | None:
    claim, context, around = link.claim, link.context, link.around
    unfolds = any(fact.kind is Kind.DEFINITION for fact in facts)
    reached = [context.reach(keys(side)) if unfolds else dict.fromkeys(keys(side)) for side in claim.args]
    left, right = ({k if k[-1].isdigit() else letter(k) for k, fact in names.items() if not fact} for names in reached)
    defined = [any(names.values()) for names in reached]
    universal = _is_universal(link)
    if link.restates and not (around.says("rewriting", around.lead) and not around.says("definition", around.lead)):
        return None
    if not left or not right:
        # A side that varies may equal a number at some point; one that does not leaves nothing to solve for.
        if not trial.varies(0 if left else 1):
            return Evidence(works_out=True, balanced=False) if claim.op == op.EQ else None
        is_bound = (
            universal and claim.op in _REVERSED and (any(defined) or claim.mask & (op.SIGMOID | op.TANH | op.EXP))
        )
        return (
            Evidence(False, False) if is_bound or (claim.op == op.EQ and ZERO not in claim.args and universal) else None
        )
    counters = {s.data for s in (*trial.sizes, *subscript_letters(claim))} | {"I"}
    vanishing, strays = left - right - counters, right - left - counters
    if strays and (vanishing or not link.right.args or len(strays) > 1):
        return None
    if claim.op in _REVERSED and (strays or vanishing or not (universal or link.in_chain or not link.around.tail)):
        return None
    works_out = bool(claim.mask & _WORKED_OUT) or any(t.data for t in nodes(link.left, op.APPLY))
    works_out |= left == right and (link.in_chain or universal or defined[0] or bool(claim.mask & op.RANGED))
    own = tuple(s for s in free_symbols(link.right) if letter(s.data) in strays)
    if strays and not own:
        return None
    return Evidence(works_out, left == right, own, tuple(map(letter, sorted(vanishing))))


def _objection(link: Link, trial: Trial, facts: Sequence[Fact], evidence: Evidence) -> str:
    """What the words say against reading it as an identity."""
    around, claim = link.around, link.claim
    if words := around.says("approximation", around.lead, around.tail):
        return f"it may be an approximation (“{words}”)"
    differentiates = link.left.mask & _WORKED_OUT or any(t.data for t in nodes(link.left, op.APPLY))
    # No condition makes a step of a calculation, with the same variables after as before, true but for one slip.
    is_step = evidence.balanced and (link.in_chain or differentiates) and not claim.mask & (op.TRANSPOSE | op.NORM)
    if (words := around.condition_in_words()) and not (is_step and link.right.args):
        return f"it has a condition in words (“{words}”)"
    if any(
        other.unread for other in around.others() if {"∈", "→", "~", "<", ">", "≤", "≥", "≠"} & set(other.relations)
    ):
        return "a condition beside it is not understood"
    is_last = link.position == len(link.clause.relations) - 1
    words = around.says("equation", around.before, around.tail) or around.says("condition", around.lead)
    if (words or around.is_step_of_argument()) and is_last and not (differentiates and link.right.args):
        if not link.in_chain or not evidence.balanced:
            return f"it may be an equation to solve, or a premise (“{words or '⇒'}”)"
    if any(s in free_symbols(claim) and s not in subscript_letters(claim, *statements(facts)) for s in _IMAGINARY):
        return "i may be the imaginary unit"
    if (
        any(is_capital(s) or is_bold(s) for t in nodes(claim, op.ABS) for s in free_symbols(t))
        and not claim.mask & op.INDEX
    ):
        return "its bars may mean a determinant, a length or a size"
    if any(name in keys(claim) for name in ("d", "\\Delta")) and _DIFFERENTIAL.search(link.text):
        return "it may speak of differentials"
    is_rule = claim.mask & op.PARTIAL and any(t.data for t in nodes(link.right, op.APPLY | op.PARTIAL))
    if trial.problem.claim.mask & op.APPLY and not is_rule:
        return "it may be a property of a function that is not defined"
    free = link.context.variables(claim)
    for name in sorted(free) if differentiates else ():
        if name.startswith("\\hat{") and name.replace("\\hat{", "").replace("}", "", 1) not in free:
            return f"{shown(symbol(letter(name)))} may depend on the variable of the derivative"
    return ""


def _case_objection(link: Link, trial: Trial, truth: Truth, evidence: Evidence) -> str:
    """Whether it holds in a case that the words may have singled out."""
    around = link.around
    if truth is Truth.SOMEWHERE and not _is_universal(link) and not link.right.mask & op.CASES:
        return "it holds for some values, which the text may have meant"
    # "For all x" may mean all those of which the text has spoken.
    is_declared = any(other.relations for other in around.others()) or around.says("real", around.whole)
    if truth is Truth.SOMEWHERE and not is_declared and not link.right.mask & op.CASES:
        if (
            Truth.EVERYWHERE in [trial.truth(20, within=ends, hasty=True) for ends in ((0, 1), (1, 9))]
            and not link.left.mask & op.APPLY
        ):
            return "it holds for positive values, which the text may have meant"
    if is_declared and _is_universal(link):
        return ""
    texts = {"special": around.nearby(2, 1), "uniform": around.nearby(2, 1)}
    valued = around.says("valued", around.lead, around.tail) or around.condition_in_words()
    cues = [cue for cue in special_cases.CUES if around.says(cue, *texts.get(cue, [around.topic]))]
    if found := special_cases.special_case(trial, cues, evidence.vanishing if valued else ()):
        return f"it holds if {' and '.join(map(shown, found[0]))} {found[1]}"
    return ""


def _is_plainly_identity(link: Link, facts: Sequence[Fact], evidence: Evidence) -> bool:
    """Whether nothing at all speaks against it, so that it needs no slip to explain it."""
    around, context = link.around, link.context
    names = context.reach(keys(link.claim))
    near = around.nearby(2, 1)
    return (
        evidence.works_out
        and (evidence.balanced or _is_derivative_in_full(link, evidence))
        and not link.restates
        and not any(name in context.opaque or (not fact and _DERIVED.search(name)) for name, fact in names.items())
        and sum(fact.kind is Kind.DEFINITION for fact in facts) <= _MOST_DEFINITIONS
        and not any(
            fact.doubtful or fact.section != around.sentence.section for fact in facts if fact.kind is Kind.DEFINITION
        )
        and not any(any(name in names for name in fact.needs) for fact in context.constraints)
        and not any(around.says(cue, *near) for cue in ("approximation", "equation"))
        and not around.condition_in_words()
        and (len(context.variables(link.claim)) == 1 or not around.says("special", around.whole))
        and not link.claim.mask & (op.TRANSPOSE | op.NORM | op.MATRIX)
    )


def _is_derivative_in_full(link: Link, evidence: Evidence) -> bool:
    """A derivative may lose variables. So does one into which the words have put values, but that leaves traces."""
    if link.left.op != op.PARTIAL or evidence.strays or not link.right.mask & op.SYMBOL or link.right.mask & op.DECIMAL:
        return False
    return not link.around.says("valued", link.around.lead, link.around.tail) and not re.search(
        r"\d", link.around.whole
    )


def _refute(link: Link, facts: Sequence[Fact], slip: Slip | None) -> Finding:
    given = statements(facts)
    # Many authors start the natural numbers at 1.
    given += [node(op.GE, t.args[0], ONE) for t in given if t.op == op.IN and t.args[1].data == "N"]
    verdict = verify(link.claim, given, REFUTATION_SECONDS)
    if verdict.status is not Status.REFUTED:
        return link.unknown(verdict.reason, facts)
    return link.refuted(verdict, facts, [] if slip and slip.whole and verdict.hints else _hints(slip, given))


def _hints(slip: Slip | None, given: Sequence[Term]) -> list[str]:
    if not slip or not brief_verdict(slip.repaired, given):
        return []
    return [f"true with {shown(slip.repaired.args[slip.side])} on the {'right' if slip.side else 'left'}"]


def _judge_shapes(link: Link, facts: Sequence[Fact], mismatch: str) -> Finding:
    """Shapes that the document declared, and that do not fit, are refuted if a transpose or an exchange mends them."""
    readings = (*conceivable_readings(link, facts), *loose_products(link, facts))
    if finding := _rescue(link, readings, None):
        return finding
    stale = any(fact.section != link.around.sentence.section for fact in facts)
    if link.restates or link.claim.op != op.EQ or stale or link.objection(facts):
        return link.unknown(mismatch, facts)
    slip = find_slip(link.claim, statements(facts))
    if not slip or slip.loosens or _is_broken(replace(link, right=link.left) if slip.side else link, slip, facts):
        return link.unknown(mismatch, facts)
    if link.attempt(slip.repaired, facts).status != PROVED and not link.claim.mask & op.PARTIAL:
        return link.unknown(mismatch, facts)
    return link.fault(mismatch, facts, _hints(slip, statements(facts)), {})


def _is_broken(link: Link, slip: Slip, facts: Sequence[Fact]) -> bool:
    try:
        formula(link.right, statements(facts))
    except SymneuronError:
        return True
    return False
