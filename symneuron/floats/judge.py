"""The verdict on an implementation at one point."""

import math
from dataclasses import dataclass
from typing import Any

from flint import arb

from symneuron.floats.bound import Bound, Reference
from symneuron.floats.calling import Caller, Implementation, Misbehaviour, parameters
from symneuron.floats.exact import Values
from symneuron.floats.target import Target
from symneuron.refute import Undecided, Undefined
from symneuron.terms.clock import check_time
from symneuron.terms.precision import precision

_COMFORTABLE = 0.5  # below this share of the bound, the rest of the bound is not worked out


@dataclass(frozen=True)
class Trial:
    """The entry of the result that uses most of its bound."""

    values: Values
    entry: int
    got: float
    exact: arb
    ulps: float
    allowed: float  # in ulps; for a comfortable pass, only as much of it as was needed
    share: float  # of the bound that the error takes up
    misbehaviour: Misbehaviour | None = None

    @property
    def failed(self) -> bool:
        return self.share > 1


class Judge:
    def __init__(
        self, target: Target, implementation: Implementation, bound: Bound, part: tuple[int, int] | None = None
    ) -> None:
        self.target, self.bound, self.form = target, bound, target.form
        self.names = target.passed(parameters(implementation))
        passed = [variable for variable in target.inputs if variable.name in self.names]
        self.is_elementwise = not target.shape and not any(variable.shape for variable in passed)
        self.caller = Caller(implementation, self.names, target.shape, self.is_elementwise, part)
        self.references = [Reference(target, entry) for entry in target.exact]
        self.trials: dict[Values, Trial | None] = {}
        self.undecided = 0  # points at which the reference could not be worked out
        self.reason = ""  # why the last point that was not judged was left out

    def arguments(self, values: Values, dtype: Any = None) -> dict[str, Any]:
        arguments = self.target.arguments(values, dtype)
        return {name: arguments[name] for name in self.names}

    def __call__(self, values: Values) -> Trial | None:
        """None where the formula is undefined, overflows, or cannot be evaluated."""
        if values not in self.trials:
            check_time()
            self.trials[values] = self.trial(values)
        return self.trials[values]

    def fails(self, values: Values | None) -> bool:
        return values is not None and (trial := self(values)) is not None and trial.failed

    def judged(self) -> list[Trial]:
        return [trial for trial in self.trials.values() if trial]

    def trial(self, values: Values, got: list[float] | None = None) -> Trial | None:
        """Judge the given result, or else the one that the implementation gives now."""
        try:
            exact = [reference.value(values) for reference in self.references]
            if any(value > self.form.largest or value < -self.form.largest for value in exact):
                self.reason = f"the exact result overflows {self.form.name}"
                return None
            try:
                got = got or self.caller(self.arguments(values))
            except Misbehaviour as misbehaviour:
                # An OverflowError is Python's infinity, and is excused where that would be.
                infinity = math.copysign(math.inf, float(exact[0]))
                overflowed = isinstance(misbehaviour.__cause__, OverflowError)
                if overflowed and not self._compare(values, 0, infinity, exact[0]).failed:
                    return None
                return self.misbehaved(values, exact[0], misbehaviour)
            trials = [self._compare(values, k, got[k], value) for k, value in enumerate(exact)]
        except (Undefined, Undecided) as failure:
            self.undecided += isinstance(failure, Undecided)
            self.reason = str(failure)
            return None
        return max(trials, key=lambda trial: trial.share)

    def misbehaved(self, values: Values, exact: arb, misbehaviour: Misbehaviour) -> Trial:
        return Trial(values, 0, math.nan, exact, math.inf, self.bound.factor, math.inf, misbehaviour)

    @precision(53)  # or it would be whatever the user, or another thread, has set
    def _compare(self, values: Values, entry: int, got: float, exact: arb) -> Trial:
        ulp = self.form.ulp(float(exact))
        if math.isnan(got):
            error = arb.pos_inf()
        elif math.isinf(got):  # it stands for the first number past the format, which the bound may reach
            error = (exact - arb(math.copysign(self.form.largest, got)) * (1 + self.form.eps)).abs_lower()
        else:
            error = (exact - got).abs_lower()
        allowed = self._allowance(values, self.references[entry], exact, ulp, error)
        share = float(error / allowed) if error.is_finite() else math.inf
        if share > 1 and not math.isfinite(got):
            return Trial(values, entry, got, exact, math.inf, float(allowed / ulp), math.inf)
        return Trial(values, entry, got, exact, float(error / ulp), float(allowed / ulp), share)

    def _allowance(self, values: Values, reference: Reference, exact: arb, ulp: float, error: arb) -> arb:
        """The bound, rounded up, or as much of it as shows that the error is well within it."""
        form, bound = self.form, self.bound
        allowed = arb(ulp) * bound.factor
        if not abs(exact) >= form.tiny:  # flushing to zero is forgiven
            allowed += form.tiny
        if bound.terms and not error <= allowed * _COMFORTABLE:
            terms = reference.terms(values)
            if terms > form.largest:
                raise Undefined(f"a term overflows {form.name}")
            allowed += terms * (bound.factor * form.eps)
        if bound.conditioning and not error <= allowed * _COMFORTABLE:
            for change in reference.changes(values, exact):
                if change > form.largest:
                    raise Undefined(f"the last digit of an input moves the result beyond {form.name}")
                allowed += change * bound.factor
                if error <= allowed * _COMFORTABLE:
                    break
        return allowed.abs_upper()
