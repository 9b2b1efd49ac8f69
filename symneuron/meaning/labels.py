"""Subscripts that do not count: the x of μ_x is part of a name, and the θ of p_θ(x) a real parameter."""

from collections.abc import Collection, Sequence

from symneuron.meaning.names import KRONECKER, Survey
from symneuron.notation.names import subscripted
from symneuron.terms import Term, make, op
from symneuron.terms.build import node, symbol
from symneuron.terms.walk import free_symbols, postorder, rewrite

_INDICES = frozenset([*"ijklmnpqrstIJKLMNDT", "\\ell", "\\tau"])
_EITHER = frozenset("abcdyu")  # the y of p_y is a class beside p_i, and a label beside p_x


def _below(entry: Term) -> tuple[Term, ...]:
    return entry.args[1 : len(entry.args) - (entry.data or 0)]


def _letter(s: Term) -> str:
    return str(s.data).rstrip("'")


def _unusual(uses: Sequence[Term]) -> list[Term]:
    return [s for t in uses for s in _below(t) if s.op == op.SYMBOL and _letter(s) not in _INDICES and s.data[0] != "#"]


def _counted(nodes: Sequence[Term]) -> set[Term]:
    """The letters that are summed over, declared whole, computed with in a subscript, or equated with each other."""
    found: list[Term] = []
    for t in nodes:
        if t.op & (op.RANGED | op.OVER | op.FORALL):
            found += t.args[1:]
        elif t.op == op.IN and (t.args[1].data in ("Z", "N") or t.args[1].data == "{}"):
            found += [t.args[0]] * (t.args[0].op == op.SYMBOL)
        elif t.op == op.DELTA or (t.op & (op.EQ | op.NE) and all(side.op == op.SYMBOL for side in t.args)):
            found += t.args
        elif t.op == op.INDEX:
            picks = t.args[0].op != op.SYMBOL or (t.args[0] is KRONECKER and len(t.args) == 3)
            found += [s for s in t.args[1:] if picks or s.args]
    return set(free_symbols(*found))


def _is_labelled(survey: Survey, name: Term, counted: Collection[Term]) -> bool:
    uses = survey.entries[name]
    subscripts = [s for t in uses for s in _below(t)]
    spellings = (name, symbol(f"\\mathbf{{{name.data}}}"), symbol(name.data.upper()))
    if any(s in counted or s.args for s in subscripts if s.mask & op.SYMBOL) or name in survey.shaped:
        return False
    if any(_letter(s) not in _EITHER for s in _unusual(uses)):
        return True
    is_whole = any(s in survey.lone for s in spellings)
    return not is_whole and not any(s.op == op.SYMBOL and _letter(s) in _INDICES for s in subscripts)


def _named(entry: Term) -> Term:
    below = _below(entry)
    if any(s.op != op.NUMBER for s in below) and all(s.op & (op.SYMBOL | op.NUMBER) for s in below):
        parts = [str(s.data if s.op == op.SYMBOL else s.value) for s in below]
        name = symbol(subscripted(entry.args[0].data, ("," if max(map(len, parts)) > 1 else "").join(parts)))
        return make(op.INDEX, (name, *entry.args[-entry.data :]), entry.data) if entry.data else name
    return entry


def name_labels(survey: Survey) -> Survey:
    """Make μ_x a symbol, and p_θ(x) a function of θ and x, unless something shows that the letter is an index."""
    names = [name for name, uses in survey.entries.items() if _unusual(uses)]
    if not names:
        return survey
    nodes = postorder(*survey.roots, having=op.SYMBOL)
    counted = _counted(nodes)
    # y_a = 2 x_a is a rule for every a, if it leaves some y_b undefined.
    defined = {t.args[0]: t.args[1] for t in postorder(*survey.roots[1:]) if t.op & (op.EQ | op.DEFINE)}
    for left, body in defined.items():
        if left.op == op.INDEX and any(t not in defined for t in survey.entries.get(left.args[0], ())):
            counted.update(s for s in left.args[1:] if _letter(s) in _EITHER and s in free_symbols(body))
    while real := [name for name in names if not _is_labelled(survey, name, counted)]:
        names = [name for name in names if name not in real]
        counted.update(s for name in real for s in _unusual(survey.entries[name]) if _letter(s) in _EITHER)
    heads = {t.args[0] for t in nodes if t.op == op.APPLY and t.args[0].op == op.INDEX and not t.args[0].data}
    undefined = heads - {left.args[0] for left in defined if left.op == op.APPLY}
    parametric = {head.args[0] for head in undefined}.intersection(names)

    def rule(t: Term) -> Term:
        if t.op == op.INDEX and t.args[0] in names and not (t in heads and t.args[0] in parametric):
            return _named(t)
        if t.op == op.APPLY and t.args[0] in heads and t.args[0].args[0] in parametric:
            head = t.args[0].args
            return make(op.APPLY, (*head, *t.args[1:]), t.data and (0,) * (len(head) - 1) + t.data)
        return t

    return Survey(rewrite(node(op.AND, *survey.roots), rule, having=op.INDEX).args) if names else survey
