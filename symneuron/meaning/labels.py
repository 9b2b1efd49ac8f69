"""Subscripts that do not count: the x of μ_x is part of a name, and the θ of p_θ(x) a real parameter."""

from collections.abc import Collection, Sequence

from symneuron.errors import Unsupported
from symneuron.meaning.names import KRONECKER, Survey
from symneuron.meaning.wording import text
from symneuron.notation.names import FUNCTION_LETTERS, subscripted
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, ZERO, node, symbol
from symneuron.terms.walk import free_symbols, postorder, rewrite

_INDICES = frozenset([*"ijklmnt", "\\ell"])
_EITHER = frozenset([*"abcdpqrsuyDIJKLMNT", "\\tau"])  # the y of p_y is a class beside p_i, and a label beside p_x
# L_θ varies with θ, as σ_x does not with x.
_DEPENDENT = FUNCTION_LETTERS - {"\\sigma"} | {"p", "q", "\\pi", "\\hat{y}"}


def _below(entry: Term) -> tuple[Term, ...]:
    return entry.args[1 : len(entry.args) - (entry.data or 0)]


def _letter(s: Term) -> str:
    return str(s.data).rstrip("'")


def _letters(uses: Sequence[Term]) -> list[Term]:
    return [s for t in uses for s in _below(t) if s.op == op.SYMBOL and s.data[0] != "#"]


def _is_continuous(roots: Sequence[Term], t: Term) -> bool:
    """Whether the t of x_t is a time or a proportion, and not a step."""
    for u in postorder(*roots, having=op.PARTIAL | op.IN | op.LT):
        if (u.op == op.PARTIAL and t in u.args[1:]) or u is node(op.LT, t, ONE):
            return True
        if u.op == op.IN and u.args[0] is t and (u.args[1].data == "R" or u.args[1].args == (ZERO, ONE)):
            return bool(u.args[1].data != "{}")
    return False


def _counted(nodes: Sequence[Term]) -> set[Term]:
    """The letters that are summed over, declared whole, computed with in a subscript, or equated with each other."""
    found: list[Term] = []
    for t in nodes:
        if t.op & (op.RANGED | op.OVER | op.FORALL):
            found += t.args[1:]
        elif t.op == op.IN and t.args[1].data in ("Z", "N", "{}"):
            found += [t.args[0]] * (t.args[0].op == op.SYMBOL)
        elif t.op == op.DELTA or (t.op & (op.EQ | op.NE) and all(side.op == op.SYMBOL for side in t.args)):
            found += t.args
        elif t.op == op.INDEX:
            picks = t.args[0].op != op.SYMBOL or (t.args[0] is KRONECKER and len(t.args) == 3)
            found += [s for s in t.args[1:] if picks or s.args]
    return set(free_symbols(*found))


def _is_labelled(survey: Survey, name: Term, counted: Collection[Term], indices: Collection[str]) -> bool:
    uses = survey.entries[name]
    subscripts = [s for t in uses for s in _below(t)]
    spellings = (name, symbol(f"\\mathbf{{{name.data}}}"), symbol(name.data.upper()))
    if any(s in counted or s.args for s in subscripts if s.mask & op.SYMBOL) or name in survey.shaped:
        return False
    if any(_letter(s) not in _EITHER and _letter(s) not in indices for s in _letters(uses)):
        return True
    is_whole = any(s in survey.lone for s in spellings)
    return not is_whole and not any(_letter(s) in indices for s in _letters(uses))


def _named(entry: Term) -> Term:
    below = _below(entry)
    if any(s.op != op.NUMBER for s in below) and all(s.op & (op.SYMBOL | op.NUMBER) for s in below):
        parts = [str(s.data if s.op == op.SYMBOL else s.value) for s in below]
        name = symbol(subscripted(entry.args[0].data, ("," if max(map(len, parts)) > 1 else "").join(parts)))
        return make(op.INDEX, (name, *entry.args[-entry.data :]), entry.data) if entry.data else name
    return entry


def name_labels(survey: Survey) -> Survey:
    """Make μ_x a symbol, and p_θ(x) a function of θ and x, unless something shows that the letter is an index."""
    letters = {name: {_letter(s) for s in _letters(uses)} for name, uses in survey.entries.items()}
    is_time = any("t" in used for used in letters.values()) and _is_continuous(survey.roots, symbol("t"))
    indices = _INDICES - {"t"} if is_time else _INDICES
    names = [name for name, used in letters.items() if used - indices]
    if not names:
        return survey
    nodes = postorder(*survey.roots, having=op.SYMBOL)
    counted = _counted(nodes)
    # y_a = 2 x_a is a rule for every a, if it leaves some y_b undefined.
    defined = {t.args[0]: t.args[1] for t in postorder(*survey.roots[1:]) if t.op & (op.EQ | op.DEFINE)}
    for left, body in defined.items():
        others = [t for t in survey.entries.get(left.args[0], ()) if t not in defined] if left.op == op.INDEX else ()
        if others and not set(postorder(body)).issuperset(others):
            counted.update(s for s in left.args[1:] if s in free_symbols(body))
    while real := [name for name in names if not _is_labelled(survey, name, counted, indices)]:
        names = [name for name in names if name not in real]
        counted.update(s for name in real for s in _letters(survey.entries[name]) if _letter(s) in _EITHER)
    heads = {t.args[0] for t in nodes if t.op == op.APPLY and t.args[0].op == op.INDEX and not t.args[0].data}
    undefined = heads - {left.args[0] for left in defined if left.op == op.APPLY}
    parametric = {head.args[0] for head in undefined}.intersection(names)
    variables = {x for t in nodes if t.op == op.PARTIAL for x in t.args[1:]}
    for t in [t for name in names if name.data in _DEPENDENT for t in survey.entries[name]]:
        if t not in heads and t not in defined and (varied := [s for s in t.args[1:] if s in variables]):
            raise Unsupported(f"no given says how {text(t)} depends on {text(varied[0])}; define it")

    def rule(t: Term) -> Term:
        if t.op == op.INDEX and t.args[0] in names and not (t in heads and t.args[0] in parametric):
            return _named(t)
        if t.op == op.APPLY and t.args[0] in heads and t.args[0].args[0] in parametric:
            name, *parameters = t.args[0].args
            name = symbol(f"{{{name.data}}}") if name in survey.functions or name in survey.lone else name
            return make(op.APPLY, (name, *parameters, *t.args[1:]), t.data and (0,) * len(parameters) + t.data)
        return t

    return Survey(rewrite(node(op.AND, *survey.roots), rule, having=op.INDEX).args) if names else survey
