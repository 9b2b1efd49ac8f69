"""Sorts a link into a definition, a condition, a computation or an identity, and has the last two judged."""

from symneuron.documents.computations import judge_computation
from symneuron.documents.context import Fact, Kind
from symneuron.documents.findings import PROVED, REFUTED, Finding
from symneuron.documents.identities import NOT_AN_IDENTITY, judge_identity
from symneuron.documents.link import REFUTATION_SECONDS, Link, shown, statements
from symneuron.documents.quantities import is_name, key, keys, letter, nodes
from symneuron.errors import ShapeError, SymneuronError
from symneuron.meaning.names import is_bold, is_capital
from symneuron.refute import NoValue
from symneuron.terms import Term, make, op
from symneuron.terms.build import node, symbol
from symneuron.terms.clock import time_limit
from symneuron.terms.walk import free_symbols

_ALGEBRA = ~(op.PARTIAL | op.APPLY | op.INDEX | op.BINDERS | op.TRANSPOSE | op.NORM)
_MATRIX_LETTERS = (*"ABCHMPQSUVWX", "\\Sigma", "\\Lambda")
_EQUALITY = op.EQ | op.APPROX


def judge(link: Link) -> Finding:
    role = _role(link)
    if role and not link.restates:
        return link.skipped(role)
    try:
        with time_limit(2 * REFUTATION_SECONDS):
            finding = _decide(link)
    except (SymneuronError, RecursionError) as error:
        finding = link.unknown("it is nested too deeply" if isinstance(error, RecursionError) else str(error))
    link.is_open = finding.reason == NOT_AN_IDENTITY or finding.reason.startswith("not true")
    if role and finding.status not in (PROVED, REFUTED):
        link.is_open = False
        return link.skipped(role)
    return finding


def _role(link: Link) -> str:
    """What the link does if it claims nothing. It may still restate what is known."""
    claim, context, left = link.claim, link.context, link.left
    if not claim.op & _EQUALITY:
        lone = [side for side in claim.args if side.op != op.APPLY and is_name(side)]
        simple = all(side in lone or not side.mask & op.SYMBOL for side in claim.args)
        link.restates = bool(lone and simple and any(context.definition(key(side)) for side in lone))
        return "a condition" if lone and simple else ""
    if link.relation == "=:" or (link.relation == ":=" and not is_name(left)):
        link.restates = True
        return "a definition"
    if not is_name(left) or (left.op == op.APPLY and not link.right.mask & op.SYMBOL):
        return ""
    own = key(left)
    if own in keys(link.right):
        link.restates = left.op != op.APPLY and link.relation == "=" and bool(link.right.mask & (op.KINKS | op.LOG))
        return "" if left.op == op.APPLY and link.relation == "=" else "an update"
    if link.relation != "=" and link.relation != "≈":
        return "a definition"
    known = context.definition(own)
    if known and known.place == link.clause.places[link.position]:  # taken in already, from a "where"
        return "a definition"
    link.restates = (
        bool(known) or own in context.reach(keys(link.right)) or (own in context.values and bool(link.position))
    )
    return (
        "a new definition"
        if known and link.right.mask & op.SYMBOL
        else "a definition"
        if link.right.mask & op.SYMBOL
        else "a value"
    )


def _decide(link: Link) -> Finding:
    claim, context = link.claim, link.context
    if claim.mask & op.FOREIGN:
        return link.skipped(f"{nodes(claim, op.FOREIGN)[0].data[:60]} has no meaning here")
    if hidden := _hidden_dependence(link):
        return link.skipped(hidden)
    free = [context.variables(side) for side in claim.args]
    if not any(free) or (not all(free) and not any(context.variables(side, with_values=True) for side in claim.args)):
        facts = context.facts(claim, with_values=any(free) or not link.restates)
        if link.restates:
            facts = [f for f in facts if f.statement.args[0] is not link.left] + [
                *filter(None, [context.definition(key(link.left))])
            ]
        try:
            finding = judge_computation(link, facts)
        except (NoValue, ShapeError):
            if any(free) or claim.mask & op.DECIMAL or claim.op != op.EQ:
                return link.attempt(claim, facts)
        else:
            context.evaluated.add((link.left, *statements([f for f in facts if f.kind is Kind.VALUE])))
            return finding
    if claim.op == op.APPROX:
        return link.skipped("an approximation")
    facts = context.facts(claim)
    if _needs_no_definitions(link):
        facts = [f for f in facts if f.kind is Kind.CONDITION and not set(f.needs).isdisjoint(keys(claim))]
    local = [c for c in context.constraints if c.sentence == link.around.number and c.statement.op != op.EQ]
    return judge_identity(link, [*facts, *_matrices(link), *[c for c in local if c.statement is not claim]])


def _needs_no_definitions(link: Link) -> bool:
    """Whether it is a step of plain algebra, with the same scalars on both sides."""
    if link.claim.mask & ~_ALGEBRA or set(keys(link.left)) != set(keys(link.right)):
        return False
    return not any(is_capital(s) or is_bold(s) for s in free_symbols(link.claim))


def _matrices(link: Link) -> list[Fact]:
    """Where the text speaks of matrices, a product of capitals may not commute."""
    claim, context = link.claim, link.context
    names = [s for s in free_symbols(claim) if s.data in _MATRIX_LETTERS]
    if len(names) < 2 or claim.mask & (op.TRANSPOSE | op.INDEX) or not link.around.says("matrix", link.around.topic):
        return []
    if any(context.definition(s.data, with_values=True) or s.data in context.conditions for s in names):
        return []
    square = make(op.SET, (symbol("n"), symbol("n")), "R")
    here = link.around.number, link.around.sentence.section
    return [Fact(Kind.CONDITION, node(op.IN, s, square), None, *here) for s in names]


def _hidden_dependence(link: Link) -> str:
    """A derivative is checked only if the formulas say how its function depends on its variable."""
    context = link.context
    derivatives = [t for u in (link.claim, *statements(context.facts(link.claim))) for t in nodes(u, op.PARTIAL)]
    for body, *variables in (t.args for t in derivatives):
        reached = context.reach(keys(body))
        letters = {letter(name).lower() for name in reached}
        for variable in variables:
            if body.mask & op.SYMBOL and not _mentions(letters, variable):
                return f"the formulas do not say how {shown(body)} depends on {shown(variable)}"
    return ""


def _mentions(letters: set[str], variable: Term) -> bool:
    return is_name(variable) and letter(key(variable)).lower() in letters
