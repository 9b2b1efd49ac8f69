"""Makes the names in a formula agree with the way in which the document introduced them."""

import re
from dataclasses import replace

from symneuron.documents.chains import Chain, chain, with_plain_numbers
from symneuron.documents.clauses import Clause
from symneuron.documents.context import Context
from symneuron.documents.quantities import COUNTERS, is_name, key, keys, letter, nodes, subscript_letters
from symneuron.errors import SymneuronError
from symneuron.meaning.names import is_bold
from symneuron.notation import parse
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, PI, ZERO, E, node, symbol
from symneuron.terms.walk import free_symbols, postorder, rewrite, substitute

_CONSTANTS = {E: "e", PI: "\\pi"}
_APPLIED = re.compile(r"(\\sigma|σ|E|\\Omega)\s*(?:\\left)?\(([^()+|=^-]*)\)")
_WORD_APPLIED = re.compile(
    r"\\(?:text|textrm|mathrm|operatorname)\s*\{\s*([A-Za-z]{2,})\s*\}\s*(?:\\left)?\(([^()+|=^_-]*?)(?:\\right)?\)"
)
_TUPLE = re.compile(r"(?:\\left)?\(((?:\s*-?[\d.]+\s*,)+\s*-?[\d.]+\s*)(?:\\right)?\)")
_ANY_TUPLE = re.compile(r"(?:\\left)?\((.*?,.*?)(?:\\right)?\)", re.DOTALL)
_NUMBERED = re.compile(r"(.+)_(\d)")
_OVER_A_SET = re.compile(
    r"\\(sum|prod)\s*(?:\\limits)?\s*_\{\s*(\\?[A-Za-z]+)\s*\\in\b((?:[^{}]|\{[^{}]*\})*)\}(.*)", re.DOTALL
)
_GRADIENT = re.compile(r"\\nabla\s*([^_^].*)", re.DOTALL)
_QUANTITY = re.compile(
    r"(?:[pqPQE]|\\Pr|\\(?:mathbb|mathrm|text|operatorname)\s*\{\s*(?:[PEV]|Pr|Var|Cov)\s*\}|Var|Cov)"
    r"(?:_\s*(?:\\?\w+|\{[^{}]*\}))?\s*(?:\\left)?[(\[].{1,200}[)\]]",
    re.DOTALL,
)
_SPACING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)\b|\\[,;! ]|\s(?![A-Za-z])|(?<![A-Za-z])\s")
_LETTERS = re.compile(r"\\[A-Za-z]+|[A-Za-z]")
_VECTOR_LETTERS = (*"abghkpquvwxyz", "\\theta")
_SOMETIMES_COUNTERS = "rscdpq"


def read_in_context(clause: Clause, context: Context) -> Chain:
    clause.sides[:] = [with_plain_numbers(side, context.decimal_comma) for side in clause.sides]
    read = chain(clause, context.scope)
    if clause.relations and _claims_a_letter(read, context):
        read = chain(clause, context.scope)
    if numbers := _numbers_taken_for_functions(read, context):
        read = chain(clause, replace(context.scope.copy(), variables=context.scope.variables | numbers))
    sides = [side and with_quantities(side) for side in read.sides]
    if clause.relations[:1] in (["="], [":="]) and sides[0] and sides[1]:
        _note_label(context, sides[0], sides[1])
        if parameters := _numbered_parameters(context, sides[0], sides[1]):
            sides = [side and rewrite(side, lambda t: parameters.get(t, t), op.INDEX) for side in sides]
        if any(is_bold(s) or s.data in _VECTOR_LETTERS for s in free_symbols(sides[0] or ZERO)):
            sides = [side and _as_column(side, _TUPLE, context) for side in sides]
        elif clause.sides[0].startswith("\\nabla"):
            sides = [side and _as_column(side, _ANY_TUPLE, context) for side in sides]
    # A name on the left may be about to be defined anew.
    first = sides[0] and (_with_labels if is_name(sides[0]) else as_introduced)(context, sides[0])
    read.sides = [first, *[side and as_introduced(context, side) for side in sides[1:]]]
    parts = [read.statement] if read.statement else read.sides
    clause.unread = any(t is None or t.mask & op.FOREIGN for t in parts) or bool({"→", "~"} & set(clause.relations))
    for power in (u for side in read.sides if side for u in nodes(side, op.POW)):
        if power.args[1] in (ZERO, ONE) and (is_name(power.args[0]) or power.args[0] is PI):
            context.suspects[power.args[0]] = context.sentence
    for side in filter(None, read.sides):
        names = [t.args[0].data for t in nodes(side, op.PARTIAL) if t.data == "d" and t.args[0].op == op.SYMBOL]
        names += [name.rstrip("'") for name in keys(side) if name.endswith("'")] if clause.relations else []
        context.varying.update(name for name in names if not context.definition(name))
    return read


def _numbers_taken_for_functions(read: Chain, context: Context) -> set[str]:
    """The g of g(1 + μ), if the definitions that the clause needs have it as a number."""
    sides = [side for side in read.sides if side]
    applied = {t.args[0].data for side in sides for t in nodes(side, op.APPLY) if t.args[-1].op == op.ADD}
    if not applied - context.scope.functions:
        return set()
    bodies = [f.statement.args[1] for side in sides for f in context.reach(keys(side)).values() if f]
    functions = {t.args[0].data for body in bodies for t in nodes(body, op.APPLY)}
    return (applied & {s.data for s in free_symbols(*bodies)}) - functions - context.scope.functions


def _claims_a_letter(read: Chain, context: Context) -> bool:
    """Whether the clause gives e, π, σ or E a meaning of its own, which is then entered in the scope."""
    clause = read.clause
    first = read.statement.args[0] if read.statement and read.statement.op == op.IN else read.sides[0]
    if len(read.sides) > 2 and read.sides[-1] is ONE:  # as in 0 < π < 1, or in c = e = 1
        first = next((side for side in read.sides if side in _CONSTANTS), first)
    if first in _CONSTANTS and not clause.sides[-1].startswith(("2.7", "3.1", "\\lim", "\\sum")):
        context.scope.variables.add(_CONSTANTS[first])
        return True
    body = read.sides[1]
    if not first or not body or clause.relations[0] not in ("=", ":=") or body.mask & op.FOREIGN:
        return False
    # A well-known word that is given a parameter, as swish with its β, is the author's own function.
    is_new = first.op == op.FOREIGN or set(keys(body)) > set(keys(first))
    return (is_new and _names_a_function(clause.sides[0], body, context)) or _claims_a_function_letter(read, context)


def _names_a_function(left: str, body: Term, context: Context) -> bool:
    """Whether a word such as LReLU is defined as a function of lower-case variables, all of which its body uses."""
    applied = _WORD_APPLIED.fullmatch(left)
    if not applied or _QUANTITY.fullmatch(left):
        return False
    arguments = _LETTERS.findall(applied[2])
    if not arguments or any(name.isupper() or name not in keys(body) for name in arguments):
        return False
    context.scope.functions.add(f"\\mathrm{{{applied[1]}}}")
    return True


def _claims_a_function_letter(read: Chain, context: Context) -> bool:
    clause, first, body = read.clause, read.sides[0], read.sides[1]
    applied = _APPLIED.fullmatch(clause.sides[0]) if first and first.op & (op.SIGMOID | op.FOREIGN) else None
    if not applied or not body or body.mask & op.SIGMOID:
        return False
    # E(X), with a capital, is an expectation.
    arguments = [name for name in _LETTERS.findall(applied[2]) if not name.isupper() or applied[1] != "E"]
    if not any(letter(name) in arguments for name in keys(body)):
        return False
    context.scope.functions.add(applied[1].replace("σ", "\\sigma"))
    return True


def _as_column(t: Term, pattern: re.Pattern[str], context: Context) -> Term:
    """A gradient, or a bold or usual letter, equal to (1, 2, 2) is a vector, and not an interval or a shape."""
    match = pattern.fullmatch(t.data) if t.op == op.FOREIGN else None
    try:
        entries = tuple(parse(entry, context.scope) for entry in re.split(r"(?<!\\),", match[1])) if match else ()
    except SymneuronError:
        return t
    return make(op.MATRIX, entries, (len(entries), 1)) if entries else t


def _numbered_parameters(context: Context, name: Term, body: Term) -> dict[Term, Term]:
    """Plain names for the x_1 and x_2 of f(x_1, x_2) = ..., if the body has no other way to them."""
    entries = name.args[1:] if name.op == op.APPLY and not name.data and len(name.args) > 2 else ()
    if not entries or any(
        t.op != op.INDEX or t.data or [a.op for a in t.args] != [op.SYMBOL, op.NUMBER] for t in entries
    ):
        return {}
    own = [key(t) for t in entries]
    others = context.reach(used for used in keys(body) if used not in own)
    if not set(own) <= set(keys(body)) or set(map(letter, own)) & set(map(letter, others)):
        return {}
    return {t: symbol(f"{t.args[0].data}_{t.args[1].value}") for t in entries}


def _as_written(function: Term) -> Term:
    """The left side of a definition, with its numbered parameters as entries again."""
    matches = {s: _NUMBERED.fullmatch(s.data) for s in function.args[1:] if s.op == op.SYMBOL}
    return substitute(function, {s: node(op.INDEX, symbol(m[1]), number(int(m[2]))) for s, m in matches.items() if m})


def _note_label(context: Context, name: Term, body: Term) -> None:
    """In K_y = K + σ_y² I and in h_θ(x) = θx, the subscript is part of the name that is being defined."""
    entry = name.args[0] if name.op == op.APPLY else name
    if entry.op != op.INDEX or entry.data or [arg.op for arg in entry.args] != [op.SYMBOL, op.SYMBOL]:
        return
    base, subscript = entry.args
    is_general = subscript.data in _SOMETIMES_COUNTERS and subscript.data in context.reach(keys(body))
    # The x_t of x_t = a x_0 + b is one entry, and x_0 is another.
    has_sibling = any(t.args[0] is base and t.args[1].op == op.NUMBER for t in nodes(body, op.INDEX))
    is_single = has_sibling and name is entry and key(entry) not in keys(body)
    if (subscript.data not in COUNTERS and not is_general) or is_single:
        context.labelled[entry] = symbol(f"{base.data}_{{{subscript.data}}}")
        if name.op == op.APPLY:
            context.scope.functions.add(base.data)


def _with_labels(context: Context, t: Term) -> Term:
    if not context.labelled or not t.mask & op.INDEX:
        return t
    bound = [binder.args[1] for binder in nodes(t, op.RANGED | op.OVER)]
    return rewrite(
        t, lambda u: context.labelled[u] if u in context.labelled and u.args[1] not in bound else u, op.INDEX
    )


def with_quantities(t: Term) -> Term:
    """Probabilities and moments as plain numbers, named by their text, so that algebra on them can be checked."""
    if not t.mask & op.FOREIGN or t.mask & (op.PARTIAL | op.TRANSPOSE | op.INTEGRAL | op.LIMIT | op.NORM):
        return t
    bound = list(dict.fromkeys(binder.args[1] for binder in nodes(t, op.RANGED | op.OVER)))

    def rule(u: Term) -> Term:
        if u.op != op.FOREIGN or not _QUANTITY.fullmatch(u.data) or "\\mathbf" in u.data.partition("(")[0]:
            return u
        name = symbol(_SPACING.sub("", u.data.replace("\\mid", "|")))
        varying = [s for s in bound if s.data in _LETTERS.findall(u.data)]
        return node(op.INDEX, name, *varying) if varying else name

    return rewrite(t, rule, op.FOREIGN)


def as_introduced(context: Context, t: Term) -> Term:
    """After L = ..., both L(w) and L'(w) speak of that L; after f(x, y) = ..., a bare f is f(x, y)."""
    t = _with_labels(context, t)
    applied = [u.args[0] for u in nodes(t, op.APPLY)]

    def rule(u: Term) -> Term:
        if u.op == op.FOREIGN:
            return _over_a_set(context, u) if u.data.startswith(("\\sum", "\\prod")) else _gradient(context, u)
        if u.op == op.OVER and u.args[1] not in subscript_letters(u.args[0]) and u.args[1].data not in COUNTERS:
            return _over_members(u.data, u.args[0], u.args[1], u.args[1].data)
        if u.op == op.APPLY:
            return _without_arguments(context, u)
        fact = context.definitions.get(u.data) if u.op == op.SYMBOL and u in bare else None
        return _as_written(fact.statement.args[0]) if fact else u

    lone = postorder(t, having=op.SYMBOL, closed=op.INDEX) if context.definitions else []
    bare = [s for s in lone if s.op == op.SYMBOL and s not in applied and _is_function(context, s)]
    bare = [s for s in bare if not any(u.args[0] is s for u in nodes(t, op.INDEX))]
    return rewrite(t, rule, op.APPLY | op.FOREIGN | op.OVER | (op.SYMBOL if bare else 0))


def _is_function(context: Context, name: Term) -> bool:
    fact = context.definitions.get(name.data)
    return fact is not None and fact.statement.args[0].op == op.APPLY


def _without_arguments(context: Context, t: Term) -> Term:
    name, *arguments = t.args
    fact = context.definitions.get(name.data) if name.op == op.SYMBOL else None
    if not fact or _is_function(context, name) or any(a.op != op.SYMBOL for a in arguments):
        return t
    letters = {letter(reached) for reached in context.reach([name.data])}
    if tuple(arguments) != fact.arguments and any(letter(a.data) not in letters for a in arguments):
        return t
    return make(op.PARTIAL, (name, *arguments * t.data[0]), "d") if t.data else name


def _over_a_set(context: Context, foreign: Term) -> Term:
    match = _OVER_A_SET.fullmatch(foreign.data)
    try:
        body, variable = (parse(match[k], context.scope) if match else foreign for k in (4, 2))
    except SymneuronError:
        return foreign
    if not match or body.mask & op.FOREIGN or variable.op != op.SYMBOL or variable.data in _LETTERS.findall(match[3]):
        return foreign
    return _over_members(op.SUM if match[1] == "sum" else op.PRODUCT, body, variable, "".join(match[3].split()))


def _over_members(operator: int, body: Term, variable: Term, domain: str) -> Term:
    """A sum over the members of a finite set is one over a list of them."""
    counter, members = symbol(f"k_{{{variable.data}}}"), symbol(f"{{{domain}}}")
    member = node(op.INDEX, members, counter)
    return node(operator, substitute(body, {variable: member}), counter, ONE, symbol(f"|{domain}|"))


def _gradient(context: Context, foreign: Term) -> Term:
    """∇f(x, y) is the column of partial derivatives, once f is known to take several numbers."""
    match = _GRADIENT.fullmatch(foreign.data)
    try:
        call = parse(match[1], context.scope) if match else foreign
    except SymneuronError:
        return foreign
    fact = context.definitions.get(key(call)) if call.op == op.APPLY or is_name(call) else None
    if not fact or len(fact.statement.args[0].args) < 3 or fact.statement.args[0].op != op.APPLY:
        return foreign
    call = call if call.op == op.APPLY else _as_written(fact.statement.args[0])
    count = len(call.args) - 1
    partials = [make(op.APPLY, call.args, tuple(int(j == k) for j in range(count))) for k in range(count)]
    return make(op.MATRIX, tuple(partials), (count, 1))
