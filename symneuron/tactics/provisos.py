"""What definedness adds to the hypotheses, stated as briefly as can be justified."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from symneuron.errors import Unsupported
from symneuron.kernel import Goal, Step, order, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.context import Context
from symneuron.kernel.defined import conditions, rational
from symneuron.kernel.derivative import smooth_at
from symneuron.kernel.logic import nonzero
from symneuron.tactics.prover import Prover
from symneuron.terms import Term, make, op
from symneuron.terms.build import FALSE, ZERO, add, all_of, any_of, node
from symneuron.terms.walk import depends_on, rewrite, substitute

_FUEL = 60
_MOST_COMPARED = 8


def provisos(goal: Goal, wanted: Callable[[Term], object] = bool, thorough: bool = True) -> list[Term]:
    """Statements that, with the hypotheses, hold exactly where the claim is defined.

    Unless `thorough`, no proof is sought that one of them could be left out.
    """
    kept: list[Term] = []
    here = goal
    for condition in _not_plain([c for c in conditions(goal.claim) if not _is_said_to_be_smooth(goal, c)]):
        for part in _parts(here.context, condition) if wanted(condition) else ():
            if not _follows(here, part, thorough):
                kept += _without_derivative(here, part)
                here = here.then(goal.claim, part)
    return _fewest(goal, here.context, kept, thorough) if 1 < len(kept) <= _MOST_COMPARED else kept


def _is_said_to_be_smooth(goal: Goal, condition: Term) -> bool:
    """The hypotheses keep each kink of a deep network away. They would take long to normalise."""
    if condition.op != op.DEFINED or condition.args[0].op != op.DERIVATIVE:
        return False
    body, x, point = condition.args[0].args
    if point is not x or body.mask & op.BINDERS:
        return False
    away = nonzero(goal.hypotheses)
    return all(need.op == op.NE and need.args[1] is ZERO and need.args[0] in away for need in smooth_at(body, x))


def _not_plain(statements: list[Term]) -> list[Term]:
    """Without those that the operators alone show, such as e^x + e^y != 0. They need no look at the hypotheses."""
    subjects = {s: s.args[0] for s in statements if s.op & op.COMPARISONS and s.args[1] is ZERO}
    if not subjects or any(u.mask & (op.BINDERS | op.INDEX) for u in subjects.values()):
        return statements
    bare = Context(())
    order.by_form(bare, make(op.ADD, (*subjects.values(), ZERO)))  # in one pass, since they share most of their terms
    plain = {s for s, u in subjects.items() if signs.within(order.by_form(bare, u), signs.SIGNS[s.op])}
    return [s for s in statements if s not in plain]


def _parts(context: Context, s: Term) -> Iterator[Term]:
    """Simpler statements that together say the same."""
    if context.holds(s):
        return
    u = s.args[0]
    if s.op == op.IMPLIES and context.holds(u):
        yield from _parts(context, s.args[1])
    elif s.op == op.OR:
        yield any_of(part for part in s.args if context.holds(part) is None)
    elif s.op == op.NE and s.args[1] is ZERO and u.op == op.MUL:
        for factor in u.args:
            yield from _parts(context, node(op.NE, factor, ZERO))
    elif s.op == op.NE and s.args[1] is ZERO and u.op == op.POW and rational(u.args[1]):
        yield from _parts(context, node(op.NE, u.args[0], ZERO))
    elif (tidy := rewrite(s, _without_zero_steps, having=op.DELTA)) is not s:
        yield from _parts(context, tidy)
    elif s.op == op.FORALL and s.args[2:] and not depends_on(u, s.args[1]) and context.at_most(*s.args[2:]):
        yield from _parts(context, u)
    else:
        yield s


def _without_zero_steps(t: Term) -> Term:
    """A derivative by an entry leaves w + 0 δ in its conditions."""
    if t.op == op.MUL and t.args[0] is ZERO and all(factor.op == op.DELTA for factor in t.args[1:]):
        return ZERO
    return add(t.args) if t.op == op.ADD else t


def _follows(goal: Goal, statement: Term, thorough: bool = True) -> bool:
    context = goal.context
    simple = not context.open and not context.universals and all(len(m) < 2 for m in context.rows)
    if simple and statement.op & op.COMPARISONS and not any(h.mask & op.DERIVATIVE for h in goal.hypotheses):
        p = context.gap(statement)
        if poly.is_linear(p) and all(context.atoms.terms[atom].op == op.SYMBOL for atom in poly.atoms_of(p)):
            return bool(context.holds(statement))  # the signs say all there is to say
    subgoal = goal.then(statement)
    fuel, depth = (_FUEL, 2) if thorough else (1, 0)
    return _is_evidently_smooth(context, statement) or proves(Prover(fuel).prove(subgoal, depth), subgoal)


def proves(step: Step | None, goal: Goal) -> bool:
    """Tactics are not trusted, not even to return a proof of what they were asked."""
    return type(step) is Step and (step.claim, step.hypotheses) == (goal.claim, goal.hypotheses)


def _is_evidently_smooth(context: Context, statement: Term) -> bool:
    """The prover would probe for a counterexample first, which costs more than the rest of a gradient's proof."""
    if statement.op == op.DEFINED and statement.args[0].op == op.DERIVATIVE:
        body, x, point = statement.args[0].args
        with suppress(Unsupported):
            plain = point is x and not body.mask & op.BINDERS
            return plain and all(map(context.holds, [*conditions(body), *smooth_at(body, x)]))
    return False


def _without_derivative(goal: Goal, condition: Term) -> list[Term]:
    """x != 0 reads better than "the derivative of ReLU exists", and may replace it if it says the same."""
    if condition.op == op.DEFINED and condition.args[0].op == op.DERIVATIVE:
        body, x, point = condition.args[0].args
        smooth = [part for c in smooth_at(body, x) for part in _parts(goal.context, substitute(c, {x: point}))]
        if smooth and FALSE not in smooth and _follows(goal.then(goal.claim, condition), all_of(smooth)):
            return smooth
    return [condition]


def _fewest(goal: Goal, everything: Context, kept: list[Term], thorough: bool) -> list[Term]:
    """Sharpen x >= 0 to x > 0 where the other conditions say so, then drop what the plain ones imply."""

    def sharpened(c: Term) -> Term:
        if c.op & op.COMPARISONS and goal.context.is_total(c):
            return make(signs.COMPARISON.get(everything.sign(everything.gap(c)) & signs.SIGNS[c.op], c.op), c.args)
        return c

    kept = list(dict.fromkeys(map(sharpened, kept)))
    for condition in kept[::-1]:
        others = [c for c in kept if c is not condition and not c.mask & op.DEFINED and goal.context.is_total(c)]
        needs = [*conditions(condition), condition]
        if others and all(_follows(goal.then(goal.claim, *others), need, thorough) for need in needs):
            kept.remove(condition)
    return kept
