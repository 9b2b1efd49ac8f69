"""Makes the names in a formula agree with the way in which the document introduced them."""

import re

from symneuron.documents.context import Context
from symneuron.documents.quantities import COUNTERS, is_name, key, keys, letter, nodes
from symneuron.errors import SymneuronError
from symneuron.notation import parse
from symneuron.terms import Term, make, op
from symneuron.terms.build import symbol
from symneuron.terms.walk import postorder, rewrite

_GRADIENT = re.compile(r"\\nabla\s*([^_^].*)", re.DOTALL)
_SOMETIMES_COUNTERS = "rscdpq"


def note_label(context: Context, name: Term, body: Term) -> None:
    """In K_y = K + σ_y² I and in h_θ(x) = θx, the subscript is part of the name that is being defined."""
    entry = name.args[0] if name.op == op.APPLY else name
    if entry.op != op.INDEX or entry.data or [arg.op for arg in entry.args] != [op.SYMBOL, op.SYMBOL]:
        return
    base, subscript = entry.args
    is_general = subscript.data in _SOMETIMES_COUNTERS and subscript.data in context.reach(keys(body))
    if subscript.data not in COUNTERS and not is_general:
        context.labelled[entry] = symbol(f"{base.data}_{{{subscript.data}}}")
        if name.op == op.APPLY:
            context.scope.functions.add(base.data)


def with_labels(context: Context, t: Term) -> Term:
    if not context.labelled or not t.mask & op.INDEX:
        return t
    bound = [binder.args[1] for binder in nodes(t, op.RANGED | op.OVER)]
    return rewrite(
        t, lambda u: context.labelled[u] if u in context.labelled and u.args[1] not in bound else u, op.INDEX
    )


def as_introduced(context: Context, t: Term) -> Term:
    """After L = ..., both L(w) and L'(w) speak of that L; after f(x, y) = ..., a bare f is f(x, y)."""
    t = with_labels(context, t)
    applied = [u.args[0] for u in nodes(t, op.APPLY)]

    def rule(u: Term) -> Term:
        if u.op == op.FOREIGN:
            return _gradient(context, u)
        if u.op == op.APPLY:
            return _without_arguments(context, u)
        fact = context.definitions.get(u.data) if u.op == op.SYMBOL and u in bare else None
        return fact.statement.args[0] if fact else u

    lone = postorder(t, having=op.SYMBOL, closed=op.INDEX) if context.definitions else []
    bare = [s for s in lone if s.op == op.SYMBOL and s not in applied and _is_function(context, s)]
    bare = [s for s in bare if not any(u.args[0] is s for u in nodes(t, op.INDEX))]
    return rewrite(t, rule, op.APPLY | op.FOREIGN | (op.SYMBOL if bare else 0))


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
    call = call if call.op == op.APPLY else fact.statement.args[0]
    count = len(call.args) - 1
    partials = [make(op.APPLY, call.args, tuple(int(j == k) for j in range(count))) for k in range(count)]
    return make(op.MATRIX, tuple(partials), (count, 1))
