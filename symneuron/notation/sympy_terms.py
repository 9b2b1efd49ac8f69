"""The bridge between terms and SymPy. Importing this module imports SymPy.

>>> from symneuron.notation import parse, plain
>>> slope = to_sympy(parse("x sigma(x)")).diff(to_sympy(parse("x")))
>>> plain(from_sympy(slope))
'x (1 - σ(x)) σ(x) + σ(x)'
"""

from collections.abc import Sequence
from typing import Any

from symneuron.notation.from_sympy import Importer
from symneuron.notation.to_sympy import Exporter
from symneuron.terms import Term


def from_sympy(expression: Any) -> Term:
    """The term for a SymPy expression or relation. `read` also keeps the assumptions of its symbols."""
    return Importer().term(expression)


def to_sympy(term: Term, context: Sequence[Term] = (), evaluate: bool = False) -> Any:
    """The SymPy object for a term, in the author's order unless `evaluate`.

    Terms converted with the same `context` agree on their symbols; shapes declared there make MatrixSymbols.
    """
    return Exporter([term, *context], evaluate).expression(term)
