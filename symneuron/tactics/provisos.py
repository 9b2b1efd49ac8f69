"""What definedness adds to the hypotheses, stated as briefly as can be justified."""

from symneuron.kernel import Goal
from symneuron.kernel import polynomial as poly
from symneuron.kernel.defined import conditions
from symneuron.kernel.derivative import smooth_at
from symneuron.tactics.prover import Prover
from symneuron.terms import Term, op
from symneuron.terms.build import FALSE, all_of
from symneuron.terms.walk import substitute

_FUEL = 60


def provisos(goal: Goal) -> list[Term]:
    """The conditions for the claim to be defined that could not be proved from the hypotheses."""
    kept: list[Term] = []
    here = goal
    for condition in conditions(goal.claim):
        if not _follows(here, condition):
            kept += _plainer(here, condition)
            here = here.then(goal.claim, condition)
    for condition in kept[:-1] if len(kept) < 8 else ():
        # x != 0 says nothing beside a later x > 0, as long as the later ones make sense without it.
        others = [c for c in kept if c is not condition]
        if not any(map(conditions, others)) and goal.context.given(*others).holds(condition):
            kept = others
    return kept


def _follows(goal: Goal, statement: Term) -> bool:
    context = goal.context
    if context.holds(statement):
        return True
    simple = not context.open and not context.universals and all(len(m) < 2 for m in context.rows)
    if simple and statement.op & op.COMPARISONS:
        p = context.gap(statement)
        if poly.is_linear(p) and all(context.atoms.terms[atom].op == op.SYMBOL for atom in poly.atoms_of(p)):
            return False  # the signs have said all there is to say
    return Prover(_FUEL).prove(goal.then(statement), 2) is not None


def _plainer(goal: Goal, condition: Term) -> list[Term]:
    """x != 0 reads better than "the derivative of ReLU exists", and may replace it if it says the same."""
    if condition.op == op.DEFINED and condition.args[0].op == op.DERIVATIVE:
        body, x, point = condition.args[0].args
        smooth = [substitute(c, {x: point}) for c in smooth_at(body, x)]
        smooth = [c for c in smooth if not goal.context.holds(c)]
        if smooth and FALSE not in smooth and _follows(goal.then(goal.claim, condition), all_of(smooth)):
            return smooth
    return [condition]
