"""The reasons for which a false link with variables may not be refuted, even if a slip would mend it."""

from symneuron.documents.ambiguities import ambiguity
from symneuron.documents.case import SHORT, Case
from symneuron.documents.clauses import IMPLIES
from symneuron.documents.context import Fact, equation
from symneuron.documents.link import shown, statements
from symneuron.documents.quantities import nodes
from symneuron.documents.trials import Trial, Truth
from symneuron.terms import Term, op
from symneuron.terms.walk import exceeds

_FUNCTIONS = op.APPLY | op.CALL | op.SIGMOID | op.TANH | op.LOG | op.EXP


def objection(case: Case) -> str:
    return case.link.objection(case.facts) or _in_words(case) or ambiguity(case) or _in_cases(case)


def _in_words(case: Case) -> str:
    link, around = case.link, case.link.around
    has_cases = case.trial.problem.claim.mask & (op.KINKS | op.CASES) and not link.right.mask & op.CASES
    is_long = exceeds(link.claim, SHORT)
    # No condition makes a step of a calculation, with the same variables after as before, true but for one slip.
    is_step = case.evidence.balanced and bool(link.right.args) and (link.in_chain or link.differentiates or is_long)
    is_general = is_step or (case.evidence.balanced and len(link.context.variables(link.claim)) > 1)
    if (words := around.condition_in_words()) and (not is_general or has_cases):
        return f"it has a condition in words (“{words}”)"
    conditions = [c for c in around.others() if c.unread and c.relations and not {"=", ":=", "≈"} & set(c.relations)]
    if any(condition.sides[0].partition("_")[0] in link.text for condition in conditions):
        return "a condition beside it is not understood"
    is_solving = not case.definitions or any(map(link.context.is_local, link.context.constraints))
    words = around.says("equation", around.before if is_solving else around.lead, around.tail)
    words = words or around.says("condition", around.lead)
    is_last = link.position == len(link.clause.relations) - 1
    is_evaluated = link.differentiates or (link.left.op == op.CALL and link.left.mask & op.MATRIX)
    is_worked = is_step or (is_general and not around.is_demanded()) or (is_evaluated and link.right.args)
    if link.is_universal and case.evidence.balanced and not case.definitions and around.says("describing", words):
        words = around.says("equation", around.before.replace(words, ""), around.tail)
    if around.is_step_of_argument() and (is_solving or IMPLIES.strip() in around.tail):
        words = words or IMPLIES.strip()
    if words and is_last and not (is_worked and link.claim.op == op.EQ):
        return f"it may be an equation to solve, or a premise (“{words}”)"
    if name := _treated_as_unknown(case):
        return f"the equations before it do not keep to the definition of {shown(name)}"
    if not case.evidence.balanced and (words := around.says("existence", *around.nearby(1, 0))):
        return f"it may hold for one value only (“{words}”)"
    if words := around.says("overriding", *around.nearby(1, 0)):
        return f"it may set its definitions aside (“{words}”)"
    is_meeting = not (link.in_chain or is_long or link.is_universal) and _is_one_function(link.left, link.right)
    is_meeting = is_meeting and not any(fact.statement.args[0] is link.left.args[-1] for fact in case.definitions)
    if is_meeting and not around.says("law", *around.nearby(1, 0)):
        return "it may say where a function takes the same value twice"
    has_lost = case.evidence.vanishing and not link.differentiates
    if has_lost and (words := around.says("property", *around.nearby(1, 1))):
        return f"it may use a property of what it leaves out (“{words}”)"
    is_law = not link.in_chain and not case.definitions and not is_long and not link.claim.mask & op.RANGED
    if is_law and (words := around.says("negation", around.phrase)):
        return f"the sentence may deny it (“{words}”)"
    # The mistakes that notes exhibit are short laws, and the words for doing so are endless.
    if not link.in_chain and not case.definitions and not exceeds(link.claim, 2 * SHORT):
        following = around.nearby(0, 1, with_heading=False)[1:][-1:]
        words = around.says("reported", around.lead) or around.says("remark", *following)
        if words:
            return f"it may be shown as a mistake (“{words}”)"
    return ""


def _treated_as_unknown(case: Case) -> Term | None:
    """A name that has stood, since its definition, in an equation that the definition does not satisfy."""
    equations = [c for c in case.link.context.constraints if c.statement.op == op.EQ]
    equations = [c for c in equations if all(side.mask & op.SYMBOL for side in c.statement.args)]
    for fact in case.definitions:
        name = fact.statement.args[0]
        if name.op == op.SYMBOL and any(c.sentence > fact.sentence and name.data in c.needs for c in equations):
            return name
    return None


def _in_cases(case: Case) -> str:
    """Whether it holds in a region that the words may have singled out."""
    link = case.link
    if case.is_declared_general:
        return ""
    if case.truth is Truth.SOMEWHERE and not _covers_cases(case):
        if not link.is_universal:
            return "it holds for some values, which the text may have meant"
        # "For all x" may mean all those of which the text has spoken.
        truths = [case.trial.truth(20, within=ends, hasty=True) for ends in ((0, 1), (1, 9))]
        if Truth.EVERYWHERE in truths and not link.left.mask & op.APPLY:
            return "it holds for positive values, which the text may have meant"
    if any(_holds_somewhere(case, fact, body) for fact in case.definitions for body in fact.alternatives):
        return "it holds for some values by another form of a definition"
    return ""


def _holds_somewhere(case: Case, definition: Fact, body: Term) -> bool:
    """What looked like a new definition may have been one piece of the old one."""
    if not body.mask & (op.KINKS | op.CASES):
        return False
    others = statements([fact for fact in case.facts if fact is not definition])
    trial = Trial(case.link.claim, [*others, equation(definition.statement.args[0], body)])
    return trial.truth() is Truth.SOMEWHERE and not _covers_cases(case)


def _covers_cases(case: Case) -> bool:
    """Whoever speaks of one case only resolves the cases and the kinks."""
    link = case.link
    left, right = (_kinks(side) for side in link.claim.args)
    is_kinked = left or any(_kinks(fact.statement) for fact in case.definitions)
    has_kinks = link.claim.op == op.EQ and (max(left, right) > 1 or bool(right and is_kinked))
    return bool(link.right.mask & op.CASES) or (has_kinks and not link.around.condition_in_words())


def _kinks(t: Term) -> int:
    return sum(u.op != op.CALL or u.data in ("indicator", "sign") for u in nodes(t, op.KINKS | op.CALL))


def _is_one_function(left: Term, right: Term) -> bool:
    if left.op != right.op or left.data != right.data or not left.op & _FUNCTIONS:
        return False
    return left.args[:-1] == right.args[:-1] and any(side.args[-1].op == op.SYMBOL for side in (left, right))
