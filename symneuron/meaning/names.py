"""Giving each role of a letter its own symbol: x, the family x_i, the entry x_1 and the example x^{(i)}."""

import re
from collections.abc import Callable, Collection, Sequence

from symneuron.errors import Unsupported
from symneuron.notation.names import subscripted
from symneuron.terms import Term, number, op
from symneuron.terms.build import node, symbol
from symneuron.terms.walk import postorder, rewrite

KRONECKER = symbol("\\delta")
IDENTITIES = (symbol("I"), symbol("\\mathbf{I}"), symbol("\\mathbb{I}"))
FILLED = {symbol("\\mathbf{1}"): number(1), symbol("\\mathbb{1}"): number(1), symbol("\\mathbf{0}"): number(0)}

_DECORATIONS = re.compile(r"\{|\\(?:math[a-z]+|hat|widehat|bar|overline|tilde|widetilde|dot|ddot|check)\{")


def is_bold(name: Term) -> bool:
    return "\\mathbf{" in name.data.partition("_")[0].partition("^")[0]


def is_capital(name: Term) -> bool:
    return bool(_DECORATIONS.sub("", name.data).lstrip("\\")[:1].isupper())


def split(t: Term) -> tuple[Term, tuple[Term, ...]]:
    """x and (i, j) for x_ij; anything else has no subscripts."""
    return (t.args[0], t.args[1:]) if t.op == op.INDEX else (t, ())


def indexed(name: Term, subscripts: Sequence[Term]) -> Term:
    return node(op.INDEX, name, *subscripts) if subscripts else name


def are_numerals(subscripts: Sequence[Term]) -> bool:
    return all(s.op == op.NUMBER for s in subscripts)


def two_digits(subscripts: tuple[Term, ...]) -> tuple[Term, ...]:
    """(1, 2) for (12,)."""
    if len(subscripts) == 1 and subscripts[0].op == op.NUMBER and 10 <= subscripts[0].value < 100:
        return tuple(map(number, divmod(int(subscripts[0].value), 10)))
    return subscripts


def _listed(subscripts: Sequence[Term]) -> str:
    return ",".join([str(s.value) for s in subscripts])


def flat(name: Term, subscripts: Sequence[Term]) -> Term:
    return symbol(subscripted(name.data, _listed(subscripts)))


def _rewrite_entries(roots: Sequence[Term], rule: Callable[[Term], Term]) -> tuple[Term, ...]:
    return rewrite(node(op.AND, *roots), lambda t: rule(t) if t.op == op.INDEX else t, having=op.INDEX).args


class Survey:
    """How some terms use their symbols."""

    def __init__(self, roots: Sequence[Term]) -> None:
        self.roots = tuple(roots)
        self.lone: dict[Term, None] = {}  # used without subscripts
        self.entries: dict[Term, list[Term]] = {}
        self.functions: dict[Term, None] = {}
        self.shaped: dict[Term, int] = {}  # what is declared as an array, and its number of axes
        pending = list(roots)
        while pending:
            nodes, pending = postorder(*pending, having=op.SYMBOL, closed=op.INDEX | op.APPLY), []
            for t in [t for t in nodes if t.op & (op.SYMBOL | op.INDEX | op.APPLY | op.IN)]:
                if t.op == op.SYMBOL:
                    self.lone[t] = None
                elif t.op == op.IN:
                    if shape := shape_in(t.args[1]):
                        self.shaped[t.args[0]] = len(shape)
                elif t.args[0].op != op.SYMBOL:
                    pending += t.args
                else:
                    pending += t.args[1:]
                    if t.op == op.APPLY:
                        self.functions[t.args[0]] = None
                    else:
                        self.entries.setdefault(t.args[0], []).append(t)


def shape_in(domain: Term) -> tuple[Term, ...]:
    return domain.args if domain.op == op.SET and domain.data in ("R", "Z", "N") else ()


def lower_superscripts(survey: Survey) -> tuple[Survey, dict[Term, tuple[Term, int]]]:
    """Make x_j^{(i)} the entry (i, j) of a family of its own, and W^{(1)} a symbol.

    Also gives, for each new name, the letter that it comes from and the number of superscripts that it still takes.
    """
    raised = {name: [t.args[-t.data :] for t in uses if t.data] for name, uses in survey.entries.items()}
    origins: dict[Term, tuple[Term, int]] = {}
    if not any(raised.values()):
        return survey, origins
    numbered = {name for name, uses in raised.items() if all(map(are_numerals, uses))}
    shared = {name for name, uses in survey.entries.items() if name in survey.lone or len(uses) > len(raised[name])}

    def rule(t: Term) -> Term:
        name, subscripts = split(t)
        if not t.data:
            return t
        if name.op != op.SYMBOL:
            raise Unsupported("a superscript in brackets belongs on a letter, as in x^{(i)}")
        below, above = subscripts[: -t.data], subscripts[-t.data :]
        if name in numbered:
            own, above = symbol(f"{name.data}^{{({_listed(above)})}}"), ()
        else:
            own = symbol(name.data + "^{(\\cdot)}") if name in shared else name
        origins[own] = name, len(above)
        return indexed(own, above + below)

    return Survey(_rewrite_entries(survey.roots, rule)), origins


def separate(survey: Survey, arrays: Collection[Term]) -> tuple[Term, ...]:
    """Attach subscripts to the array they belong to; flatten or rename the other families.

    `arrays` holds the lone symbols that are vectors or matrices.
    """
    owners: dict[Term, Term | None] = {}  # None: flatten
    paired, strided = set(), set()
    declared = {t.args[0] for t in survey.shaped if t.op == op.INDEX and not are_numerals(t.args[1:])}
    for name, uses in survey.entries.items():
        lengths = {len(t.args) - 1 for t in uses}
        if lengths == {1, 2} and not any(len(t.args) == 2 and t.args[1].op != op.NUMBER for t in uses):
            paired.add(name)
        if any(len(t.args) == 2 and t.args[1].mask & op.MUL for t in uses):  # beside x_{2i-1}, x_{2i} is no matrix
            strided.add(name)
        spellings = [name.data, f"\\mathbf{{{name.data}}}"] if arrays else []
        if arrays and 2 in lengths and len(name.data) == 1:
            spellings += [name.data.upper(), f"\\mathbf{{{name.data.upper()}}}"]
        owner = next((s for s in map(symbol, spellings) if s in arrays), None)
        if owner and name not in declared:
            owners[name] = owner
        elif name in IDENTITIES or name in FILLED:
            owners[name] = name
        elif all(are_numerals(t.args[1:]) for t in uses):
            owners[name] = None
        else:
            taken = name in survey.lone or name in survey.functions
            owners[name] = symbol(f"{{{name.data}}}") if taken else name

    def rule(t: Term) -> Term:
        name, subscripts = split(t)
        if name not in owners:
            return t
        if name in paired or name is KRONECKER:
            subscripts = two_digits(subscripts)
        elif name in strided and [s.op for s in subscripts] == [op.NUMBER, op.SYMBOL]:
            subscripts = (subscripts[0] * subscripts[1],)
        owner = name if name is KRONECKER and len(subscripts) == 2 else owners[name]
        if owner is None or (t in survey.shaped and name not in declared):
            return flat(name, subscripts)
        return indexed(owner, subscripts)

    return _rewrite_entries(survey.roots, rule) if owners else survey.roots


def finish(roots: Sequence[Term], arrays: Collection[Term]) -> tuple[Term, ...]:
    """Check that no symbol of these core terms has two roles, and flatten families left with numerals only."""
    if not any(t.mask & (op.INDEX | op.APPLY) for t in roots):
        return tuple(roots)
    survey = Survey(roots)
    for name in survey.functions:
        if name in survey.lone or name in survey.entries:
            raise Unsupported(f"{name.data} is used both as a function and as a number; give it arguments everywhere")
    numbered = set()
    for name, uses in survey.entries.items():
        if name not in arrays and all(are_numerals(t.args[1:]) for t in uses):
            numbered.add(name)
        elif name in survey.lone or len({len(t.args) for t in uses}) > 1:
            raise Unsupported(f"{name.data} is used with different numbers of subscripts; declare its shape")
    if not numbered:
        return survey.roots

    def rule(t: Term) -> Term:
        name = t.args[0]
        if name not in numbered:
            return t
        return flat(symbol(name.data[1:-1]) if name.data[0] == "{" else name, t.args[1:])

    return _rewrite_entries(roots, rule)
