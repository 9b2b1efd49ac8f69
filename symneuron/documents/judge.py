"""Sorts a link into a definition, a condition, a computation or an identity, and has the last two judged."""

from symneuron.documents.computations import judge_computation
from symneuron.documents.context import Fact, Kind
from symneuron.documents.findings import PROVED, REFUTED, Finding
from symneuron.documents.identities import judge_identity
from symneuron.documents.link import SECONDS, Link, shown, statements
from symneuron.documents.quantities import is_name, key, keys, letter, nodes
from symneuron.documents.solutions import judge_solution
from symneuron.errors import ShapeError, SymneuronError
from symneuron.meaning.names import is_bold, is_capital
from symneuron.refute import NoValue
from symneuron.terms import make, op
from symneuron.terms.build import node, symbol
from symneuron.terms.clock import time_limit, work_limit
from symneuron.terms.walk import free_symbols, replaced

INTERNAL_ERROR = "an internal error, which is worth reporting"
_NOT_ALGEBRA = op.PARTIAL | op.APPLY | op.INDEX | op.BINDERS | op.TRANSPOSE | op.NORM
_INEQUALITIES = op.COMPARISONS & ~op.EQ
_WORK = 15_000  # besides that of the proofs and of the search for a slip
_MOST_FUNCTIONS = 10  # each may double the size of the claim
_MATRIX_LETTERS = (*"ABCHMPQSUVWX", "\\Sigma", "\\Lambda")


def judge(link: Link) -> Finding:
    role, link.restates = _role(link)
    try:
        with time_limit(2 * SECONDS), work_limit(_WORK):
            finding = judge_solution(link) if role else None
            if not finding and (link.restates or not role):
                finding = _decide(link)
    except SymneuronError as error:
        finding = link.unknown(str(error))
    except RecursionError:
        finding = link.unknown("it is nested too deeply")
    except Exception as error:  # a fault of ours in one formula must not cost the user the rest of a book
        return link.failed(f"{INTERNAL_ERROR}: {type(error).__name__}: {error}")
    if finding and (not role or finding.status in (PROVED, REFUTED)):
        return finding
    link.is_open = False
    return link.skipped(role)


def _role(link: Link) -> tuple[str, bool]:
    """What the link does if it claims nothing, and whether it may all the same follow from what is known."""
    claim, context = link.claim, link.context
    if not claim.op & (op.EQ | op.APPROX):
        lone = [side for side in claim.args if side.op != op.APPLY and is_name(side)]
        if lone and all(side in lone or not side.mask & op.SYMBOL for side in claim.args):
            return "a condition", any(context.definition(key(side)) for side in lone)
        return "", False
    if link.relation in (":=", "=:"):
        return "a definition", not is_name(link.left)
    if not context.is_definable(link.left):
        return "", False
    own, has_symbols = key(link.left), bool(link.right.mask & op.SYMBOL)
    if link.left.op == op.APPLY and (not has_symbols or own in keys(link.right)):
        return "", False
    if own in keys(link.right):
        return "an update", bool(link.right.mask & (op.KINKS | op.LOG))
    known = context.definition(own)
    if known and link.clause.trailing and known.place == link.clause.places[link.position]:  # taken in already
        return "a definition", False
    if known and context.is_stale(known):
        return "a new definition", False
    follows = bool(known) or own in context.reach(keys(link.right)) or (own in context.values and link.position > 0)
    return ("a new definition" if known else "a definition") if has_symbols else "a value", follows


def _decide(link: Link) -> Finding:
    claim, context = link.claim, link.context
    if claim.mask & op.FOREIGN:
        return link.skipped(f"{nodes(claim, op.FOREIGN)[0].data[:60]} has no meaning here")
    if (
        sum(f.statement.args[0].op == op.APPLY for f in context.facts(claim) if f.kind is Kind.DEFINITION)
        > _MOST_FUNCTIONS
    ):
        return link.unknown("its definitions unfold too far")
    if hidden := _hidden_dependence(link):
        return link.skipped(hidden)
    free = [context.variables(side) for side in claim.args]
    if not any(free) or (not all(free) and not _unvalued(link)):
        facts = [
            fact for fact in _values_for(link) if fact.kind is not Kind.CONDITION or fact.section == context.section
        ]
        try:
            return judge_computation(link, facts)
        except (NoValue, ShapeError):  # a limit, for instance, which only the kernel can work out
            if any(free) or claim.mask & op.DECIMAL or claim.op != op.EQ:
                return link.attempt(claim, facts)
        finally:
            context.evaluated.add((link.left, *statements([fact for fact in facts if fact.kind is Kind.VALUE])))
    if "\\times" in link.text and any(free) and link.around.says("cross", link.around.topic):
        return link.skipped("its × may be a cross product")
    if claim.op == op.APPROX:
        return link.skipped("an approximation")
    facts = [fact for fact in context.facts(claim) if fact.statement is not claim]
    if _is_plain_algebra(link):
        facts = [f for f in facts if f.kind is Kind.CONDITION and not set(f.needs).isdisjoint(keys(claim))]
    return judge_identity(link, list(dict.fromkeys([*facts, *_matrices(link), *_case_under_discussion(link)])))


def _unvalued(link: Link) -> set[str]:
    """Its variables that have no value. After d_k = 64, the k of d_k is only a label."""
    claim, context = link.claim, link.context
    values = [fact.statement.args for fact in context.facts(claim, with_values=True) if fact.kind is Kind.VALUE]
    filled = replaced(claim, {name: value for name, value in values if name.op == op.INDEX})
    return context.variables(filled, with_values=True)


def _case_under_discussion(link: Link) -> list[Fact]:
    """The inequalities of the last sentences that bear on the link's variables, with the definitions that they need."""
    context = link.context
    on_defined = [c for name, facts in context.conditions.items() if name in context.definitions for c in facts]
    recent = [c for c in (*context.constraints, *on_defined) if context.is_local(c) and c.statement.op & _INEQUALITIES]
    cases = [c for c in recent if context.variables(c.statement) & context.variables(link.claim)]
    found = [fact for c in cases for fact in (*context.facts(c.statement), c)]
    return [fact for fact in found if fact.statement is not link.claim]


def _values_for(link: Link) -> list[Fact]:
    """A name that is given a value again is worked out from its formula, and not from its old value."""
    formula = link.context.definition(key(link.left)) if link.restates and is_name(link.left) else None
    if not formula:
        return link.context.facts(link.claim, with_values=True)
    return [formula, *link.context.facts(node(op.EQ, formula.statement.args[1], link.right), with_values=True)]


def _is_plain_algebra(link: Link) -> bool:
    """Whether it has the same scalars on both sides, and so needs no definition."""
    if link.claim.mask & _NOT_ALGEBRA or set(keys(link.left)) != set(keys(link.right)):
        return False
    return not any(is_capital(s) or is_bold(s) for s in free_symbols(link.claim))


def _matrices(link: Link) -> list[Fact]:
    """Where the text speaks of matrices, a product of capitals may not commute."""
    claim, context, around = link.claim, link.context, link.around
    names = [s for s in free_symbols(claim) if s.data in _MATRIX_LETTERS]
    if len(names) < 2 or claim.mask & (op.TRANSPOSE | op.INDEX) or not around.says("matrix", around.topic):
        return []
    if any(context.definition(s.data, with_values=True) or s.data in context.conditions for s in names):
        return []
    square = make(op.SET, (symbol("n"), symbol("n")), "R")
    return [context.fact(Kind.CONDITION, node(op.IN, s, square), None) for s in names]


def _hidden_dependence(link: Link) -> str:
    """A derivative is checked only if the formulas say how its function depends on its variable."""
    context = link.context
    derivatives = [t for u in (link.claim, *statements(context.facts(link.claim))) for t in nodes(u, op.PARTIAL)]
    for t in derivatives:
        others = context.variables(t.args[0]) & (context.varying - {key(t.args[1])})
        if others and t.data == "d" and t.args[0].op == op.SYMBOL and context.definition(t.args[0].data):
            return f"{shown(symbol(min(others)))} may depend on {shown(t.args[1])} too"
    for body, *variables in (t.args for t in derivatives if t.args[0].mask & op.SYMBOL):
        letters = {letter(name).lower() for name in context.reach(keys(body))}
        for variable in variables:
            if not is_name(variable) or letter(key(variable)).lower() not in letters:
                return f"the formulas do not say how {shown(body)} depends on {shown(variable)}"
    return ""
