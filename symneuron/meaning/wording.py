"""Short descriptions of terms and shapes, for error messages."""

from symneuron.meaning.arrays import ANY, Array, Value
from symneuron.meaning.sizes import is_unknown
from symneuron.notation import plain
from symneuron.terms import Term


def text(t: Term) -> str:
    return plain(t, limit=40)


def described(t: Term, value: Value) -> str:
    if not isinstance(value, Array):
        return f"{text(t)} (a scalar)"
    rows, columns = ("?" if size is ANY or is_unknown(size) else text(size) for size in (value.rows, value.columns))
    return f"{text(t)} ({rows} × {columns})"
