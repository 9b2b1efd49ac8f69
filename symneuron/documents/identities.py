"""Judges a link with variables. A false one is refuted only on evidence that it is offered as an identity."""

from collections.abc import Iterable, Sequence
from itertools import chain

from symneuron.documents.case import Case
from symneuron.documents.context import Fact, Kind
from symneuron.documents.evidence import evidence_of
from symneuron.documents.explanations import explanation
from symneuron.documents.findings import Finding
from symneuron.documents.link import SECONDS, Link, brief_verdict, shown, statements
from symneuron.documents.objections import objection
from symneuron.documents.quantities import is_name, key, keys
from symneuron.documents.readings import (
    Reading,
    bare_readings,
    conceivable_readings,
    fuller_premises,
    loose_products,
    scalar_readings,
    stated_readings,
)
from symneuron.documents.slips import BLUNDERS, Nature, Slip, are_alike, find_slip, repairs
from symneuron.documents.trials import Trial, Truth, truth_of
from symneuron.errors import ShapeError, SymneuronError, Unsupported
from symneuron.meaning import formula
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, node
from symneuron.terms.walk import exceeds
from symneuron.verdict import Status
from symneuron.verifier import verify

_REVERSED = {op.LT: op.GE, op.LE: op.GE, op.GT: op.LE, op.GE: op.LE}
_LARGEST = 400  # nodes, with the definitions unfolded; an inverse matrix counts five times
_POINTS_FOR_A_BOUND = 60


def judge_identity(link: Link, facts: Sequence[Fact]) -> Finding:
    try:
        trial = Trial(link.claim, statements(facts))
        if exceeds(trial.problem.claim, _LARGEST // (5 if trial.problem.claim.mask & op.TWO_INDICES else 1)):
            raise Unsupported("its definitions unfold too far")
    except ShapeError as error:
        return _rescue(link, bare_readings(link, facts)) or _judge_shapes(link, facts, str(error))
    except Unsupported as error:
        return _rescue(link, bare_readings(link, facts)) or link.unknown(str(error), facts)
    truth = trial.first_look()
    if truth is Truth.EVERYWHERE and link.claim.op in _REVERSED and link.is_universal:
        truth = trial.truth(_POINTS_FOR_A_BOUND)
    if truth is Truth.UNTRIED and link.restates:
        return link.open_equation()
    if truth in (Truth.EVERYWHERE, Truth.IDLY, Truth.UNTRIED):
        return link.attempt(link.claim, facts, brisk=truth is Truth.UNTRIED or link.restates)
    if finding := _rescue(link, stated_readings(link, facts)):
        return finding
    evidence = None if link.restates and _starts_afresh(link) else evidence_of(link, trial, facts)
    if not evidence:
        return link.open_equation()
    if evidence.faint and not find_slip(link.claim, statements(facts), trial.problem.shapes, natures=BLUNDERS):
        return link.open_equation()
    case = Case(link, facts, trial, truth if truth is Truth.SOMEWHERE else trial.truth(), evidence)
    readings = chain(conceivable_readings(link, facts), scalar_readings(link, facts, trial.problem.shapes))
    if finding := _rescue(link, readings):
        return finding
    if reason := objection(case):
        return link.excused(reason, facts)
    return _judge_bound(case) if link.claim.op in _REVERSED else _judge_equation(case)


def _starts_afresh(link: Link) -> bool:
    """Whether a name that has a formula is being given another, and not the same one in a new form."""
    around, context = link.around, link.context
    known = context.definition(key(link.left))
    if around.says("definition", around.lead) or (known and key(known.statement.args[0]) != key(link.left)):
        return True
    if around.says("rewriting", around.lead):
        return False
    if not known:  # z = log(p / (1 - p)) after p = σ(z) inverts a function
        used = [fact for name in keys(link.right) if (fact := context.definition(name))]
        return not (used and all(map(context.is_local, used))) or bool(around.says("variant", around.lead))
    if context.variables(link.left) != context.variables(link.right):
        return True
    if not context.is_recent(known):
        return True
    is_other = around.says("variant", around.lead) or around.says("valued", around.lead, around.tail)
    return bool(is_other) and not around.says("operation", around.lead)


def _is_new_form(link: Link, slip: Slip | None) -> bool:
    """A variant of a definition is mended to the definition; a slip in rewriting it is mended to another formula."""
    around, known = link.around, link.context.definition(key(link.left))
    is_said = around.says("rewriting", around.lead)
    if not slip or not slip.side:
        return bool(is_said)
    forms = (known.statement.args[1], *known.alternatives) if known else ()
    is_variant = not is_said and any(link.right in repairs(form, ()) for form in forms)
    if is_variant or any(are_alike(slip.repaired.args[1], form) for form in forms):
        return False
    if is_said or around.says("operation", around.lead) or not known:
        return True
    # To bring in a defined name, or to get rid of one, is to substitute.
    old, new = ({name for name in keys(t) if link.context.definition(name)} for t in (forms[0], link.right))
    is_named = slip.nature is Nature.SIGN and around.says("copula", around.lead)  # as a mirror image is
    return not slip.whole and bool(around.says("consequence", around.lead) or (old != new and not is_named))


def _rescue(link: Link, readings: Iterable[Reading]) -> Finding | None:
    """The finding under the first reading that holds wherever it is tried."""
    for reading in readings:
        if truth_of(reading.claim, statements(reading.facts)) is not Truth.EVERYWHERE:
            continue
        if reading.stated:
            return link.attempt(reading.claim, reading.facts, reading.remark, brisk=True)
        return link.unknown(f"true only {reading.remark}", reading.facts)
    return None


def _judge_bound(case: Case) -> Finding:
    """An inequality is a condition, unless it is claimed everywhere or can hold nowhere."""
    link, facts = case.link, case.facts
    if is_name(link.left) and is_name(link.right) and not link.claim.mask & op.APPLY:
        return link.open_equation()
    if link.is_universal and case.special_case:
        return link.excused(case.special_case, facts)
    reverse = node(_REVERSED[link.claim.op], link.left, link.right)
    stands_alone = link.in_chain or not any(fact.kind is Kind.DEFINITION for fact in facts)
    lasting = [fact for fact in facts if fact.kind is not Kind.CONSTRAINT]  # to contradict a case is to open the next
    if link.is_universal or (stands_alone and brief_verdict(reverse, statements(lasting))):
        return _refute(link, facts, None)
    return link.open_equation()


def _judge_equation(case: Case) -> Finding:
    link, facts = case.link, case.facts
    shapes = case.trial.problem.shapes
    slip, natures = None, BLUNDERS if case.special_case else tuple(Nature)
    for premises in (facts, *fuller_premises(link, facts)):
        if slip := find_slip(link.claim, statements(premises), shapes, case.evidence.strays, natures):
            facts = premises
            break
    if link.restates and not _is_new_form(link, slip):
        return link.open_equation()
    if slip and slip.nature in (Nature.TERM, Nature.SURPLUS) and _is_another_entry(link):
        return link.open_equation()
    if reason := link.objection(facts) or explanation(case, slip):
        return link.excused(reason, facts)
    return _refute(link, facts, slip)


def _is_another_entry(link: Link) -> bool:
    """Whether it gives x_{k+1} a formula, where that of x_k may have been meant for one k only."""
    known = link.context.definition(key(link.left)) if link.left.op == op.INDEX and is_name(link.left) else None
    return bool(known and not link.restates and not link.in_chain and not known.statement.mask & op.RANGED)


def _refute(link: Link, facts: Sequence[Fact], slip: Slip | None) -> Finding:
    given = statements(facts)
    # Many authors start the natural numbers at 1.
    given += [node(op.GE, t.args[0], ONE) for t in given if t.op == op.IN and t.args[1].data == "N"]
    verdict = verify(link.claim, given, SECONDS)
    if verdict.status is not Status.REFUTED:
        return link.unknown(verdict.reason, facts)
    hints = verdict.hints[:1] if slip and slip.whole else ()
    reason = verdict.reason if "side" in verdict.reason else "the two sides differ"
    return link.refuted(reason, facts, hints or _hint(slip, given) or verdict.hints, verdict.counterexample)


def _hint(slip: Slip | None, given: Sequence[Term]) -> tuple[str, ...]:
    if not slip or not brief_verdict(slip.repaired, given):
        return ()
    return (f"true with {shown(slip.repaired.args[slip.side])} on the {'right' if slip.side else 'left'}",)


def _judge_shapes(link: Link, facts: Sequence[Fact], mismatch: str) -> Finding:
    """Shapes that the document declared, and that do not fit, are refuted if a transpose or an exchange mends them."""
    is_recent = all(fact.section == link.around.sentence.section for fact in facts)
    if link.restates or link.claim.op != op.EQ or not is_recent:
        return link.unknown(mismatch, facts)
    if finding := _rescue(link, (*conceivable_readings(link, facts), *loose_products(link, facts))):
        return finding
    given = statements(facts)
    shaped = [_has_a_shape(side, given) for side in link.claim.args]
    slip = (
        find_slip(link.claim, given, {}, natures=[Nature.ORDER]) if any(shaped) and not link.objection(facts) else None
    )
    if not slip or not shaped[1 - slip.side]:
        return link.unknown(mismatch, facts)
    return link.refuted(mismatch, facts, _hint(slip, given), {})


def _has_a_shape(t: Term, given: Sequence[Term]) -> bool:
    try:
        formula(t, given)
    except SymneuronError:
        return False
    return True
