"""The quantities that a term speaks of, under names that are the same wherever a document means the same thing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from symneuron.terms import Term, op
from symneuron.terms.walk import free_symbols, postorder

COUNTERS = (*"ijklmnt", "\\ell")
_BOLD = re.compile(r"\\mathbf\{((?:[^{}]|\{[^{}]*\})*)\}")


def head(t: Term) -> Term:
    """f for f_i(x), and x for x_i."""
    t = t.args[0] if t.op == op.APPLY else t
    return t.args[0] if t.op == op.INDEX else t


def parameters(t: Term) -> tuple[Term, ...]:
    """What the left side of a definition binds: x in f(x), and i in x_i."""
    named = t.args[0] if t.op == op.APPLY else t
    subscripts = [s for s in named.args[1:] if s.op == op.SYMBOL] if named.op == op.INDEX else []
    return (*subscripts, *(t.args[1:] if t.op == op.APPLY else ()))


def is_name(t: Term) -> bool:
    """Whether an equation with this on its left can define it: x, x_1, x_i or f(x, y), but not f(0) or f'(x)."""
    if head(t).op != op.SYMBOL or (t.op == op.APPLY and t.data):
        return False
    bound = parameters(t)
    return all(s.op == op.SYMBOL for s in bound) and len(set(bound)) == len(bound)


def key(t: Term) -> str:
    """The key of a name: "x" for x and x(t), "x 1" for x_1, and "x *" for every x_i."""
    t = t.args[0] if t.op == op.APPLY else t
    if t.op != op.INDEX:
        return str(t.data)
    numbered = all(s.op == op.NUMBER for s in t.args[1:])
    subscripts = ",".join(str(s.value) for s in t.args[1:]) if numbered else "*"
    return f"{t.args[0].data} {'^' * bool(t.data)}{subscripts}"


def letter(name: str) -> str:
    """What a vector, its entries and its plain spelling have in common."""
    return _BOLD.sub(r"\1", name.rpartition(" ")[0] if name[-1] in "*0123456789" and " " in name else name)


def is_quantity(name: str) -> bool:
    """Whether this is the key of a probability or a moment, such as P(A) or E[X]."""
    return letter(name).endswith((")", "]"))


def sources(name: str) -> Iterator[str]:
    """The keys under which something may have been said about this one."""
    yield name
    base = name.rpartition(" ")[0] if name[-1] in "*0123456789" and " " in name else None
    if base:
        yield f"{base} {'^' * (' ^' in name)}*"
        yield from (base, f"\\mathbf{{{base}}}")
    else:
        yield f"{letter(name)} *"


@lru_cache(maxsize=4096)
def keys(t: Term) -> tuple[str, ...]:
    """The keys of the free names in a term, those in subscripts included."""
    free = free_symbols(t)
    found: dict[str, None] = {}
    pending = [t]
    while pending:
        nodes, pending = postorder(*pending, having=op.SYMBOL, closed=op.INDEX), []
        for u in nodes:
            if u.op == op.INDEX:
                pending += u.args[u.args[0].op == op.SYMBOL :]
            if u.op & (op.SYMBOL | op.INDEX) and head(u) in free:
                found[key(u)] = None
    return tuple(found)


def nodes(t: Term, kinds: int) -> list[Term]:
    return [u for u in postorder(t, having=kinds) if u.op & kinds]


def subscript_letters(*terms: Term) -> dict[Term, None]:
    return free_symbols(*[s for t in terms for u in nodes(t, op.INDEX) for s in u.args[1:]])
