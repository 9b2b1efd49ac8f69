"""The formula and the hypotheses that the user asks about, read and resolved."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from symneuron.derivation.chain import listed
from symneuron.errors import SymneuronError
from symneuron.floats.exact import as_ball, constant
from symneuron.meaning import formula as resolve
from symneuron.notation import keyword, parse, plain, read
from symneuron.terms import Term, op


def written_form(variable: Term) -> Term:
    """A resolved variable as it stands in the user's formula: x_1 is a symbol there only after flattening."""
    return parse(variable.data) if "_" in variable.data else variable


@dataclass(frozen=True)
class Request:
    formula: Term  # as the user wrote it
    given: tuple[Term, ...]
    names: Mapping[str, str] = field(default_factory=dict)  # the user's SymPy names, where ours differ
    fixed: Mapping[str, float] = field(default_factory=dict)
    magnitudes: tuple[float, float] | None = None

    @staticmethod
    def of(formula: Any, given: Any, fixed: Mapping[str, Any] | None, magnitudes: Any) -> "Request":
        given = () if given is None else listed(given)
        if hasattr(formula, "formula") and hasattr(formula, "given"):
            formula, given = formula.formula, (*formula.given, *given)
        reading = read(formula, given)
        if reading.claim.op & op.STATEMENTS:
            raise SymneuronError(
                f"{plain(reading.claim, 80)} is a statement, and code is checked against an expression; "
                "give the side that the code computes"
            )
        if not isinstance(fixed, Mapping | None):
            raise SymneuronError(f"fixed is {fixed!r}; give values by name, as in {{'n': 3}}")
        for name, value in (fixed or {}).items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise SymneuronError(f"fixed[{name!r}] is {value!r}; it must be a finite number")
        if magnitudes is not None:
            ends = listed(magnitudes)
            if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not 0 <= ends[0] <= ends[1]:
                raise SymneuronError(f"magnitudes is {magnitudes!r}; give the least and the greatest, as (1e-3, 1e3)")
            magnitudes = float(ends[0]), float(ends[1])
        return Request(reading.claim, tuple(reading.given), reading.names, dict(fixed or {}), magnitudes)

    def keyword(self, variable: Term) -> str:
        own = self.names.get(variable.data, "")
        return own if own.isidentifier() and own != "lambda" else keyword(variable.data)

    def variable(self, name: Any, inputs: Mapping[str, Term]) -> Term:
        """The variable that the user means by a keyword, by LaTeX or by a SymPy symbol, as it is written."""
        if not isinstance(name, str) or name not in inputs:
            written = read(name).claim
            if written.op == op.SYMBOL and self.keyword(written) not in inputs:
                raise SymneuronError(f"the formula has no variable {name}; it has {', '.join(inputs)}")
            return written
        return written_form(inputs[name])

    def keeping(self, wanted: Collection[str]) -> "Request":
        """With `y = 1` read as a fixed input, not as a definition to unfold, if the implementation takes y."""
        given, fixed = [], dict(self.fixed)
        for hypothesis in self.given:
            if hypothesis.op == op.EQ and hypothesis.args[0].op == op.SYMBOL:
                name, right = self.keyword(hypothesis.args[0]), hypothesis.args[1]
                is_number = name in wanted and not right.mask & (op.SYMBOL | op.MATRIX)
                if is_number and (value := constant(resolve(right, ()).entry)) is not None:
                    fixed[name] = float(as_ball(value))
                    continue
            given.append(hypothesis)
        return replace(self, given=tuple(given), fixed=fixed)
