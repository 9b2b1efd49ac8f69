"""Hold float code against its formula."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from symneuron.derivation.chain import listed
from symneuron.errors import SymneuronError
from symneuron.floats.batches import failure_in_batch, stacked
from symneuron.floats.bound import Bound
from symneuron.floats.calling import Implementation, parameters, undisturbed
from symneuron.floats.diagnosis import kind_of
from symneuron.floats.exact import Values
from symneuron.floats.examples import examples
from symneuron.floats.formats import Format, format_of
from symneuron.floats.judge import Judge, Trial
from symneuron.floats.landmarks import constants
from symneuron.floats.report import Failure, Report
from symneuron.floats.request import Request
from symneuron.floats.search import Search, budget
from symneuron.floats.sizes import PATTERNS
from symneuron.floats.strategies import points
from symneuron.floats.target import targets
from symneuron.floats.witness import Range, ranges, simplest
from symneuron.notation import plain
from symneuron.terms import Term, make, op

_EXAMPLES = 40  # from Hypothesis at effort 1; each costs as much as twenty other points
_ONE_SIZE = ((3, 2, 4),)  # when there is too little effort to share out

# pytest cuts the value in a failed assert to one line, but prints what was logged in full. Nobody else sees it.
_log = logging.getLogger("symneuron.floats")
_log.addHandler(logging.NullHandler())


def check_float(
    formula: Any,
    implementation: Implementation,
    given: Any = (),
    dtype: Any = "float64",
    *,
    bound: Literal["conditioning", "terms"] = "conditioning",
    ulps: float | None = None,
    fixed: Mapping[str, float] | None = None,
    magnitudes: tuple[float, float] | None = None,
    vectorised: bool = False,
    effort: float = 1.0,
    seed: int = 0,
) -> Report:
    r"""Look for an input at which `implementation` is further from `formula` than rounding explains.

    The formula is text, SymPy or a theorem. The implementation gets keyword arguments named after its variables.

    bound: "terms" also forgives the rounding of the largest term, for formulas that cancel by design.
    ulps: allow only this many ulps, however ill-conditioned the formula.
    fixed: values for sizes and parameters, such as {"n": 8}.
    magnitudes: try only inputs that are 0 or between these in size.
    vectorised: also call an elementwise implementation on whole arrays.
    effort: scales the number of points.

    >>> import numpy as np
    >>> check_float(r"\ln(1 + e^x)", lambda x: np.log1p(np.exp(x)))
    <<lambda>: overflow at x = 800: got inf, exact 800>
    >>> bool(check_float(r"\ln(1 + e^x)", lambda x: np.logaddexp(0, x)))
    True
    """
    check = _Check(implementation, format_of(dtype), Bound.of(bound, ulps), vectorised, effort, seed)
    return check.run(Request.of(formula, given, fixed, magnitudes))


def check_gradient(
    formula: Any,
    gradient: Implementation,
    given: Any = (),
    dtype: Any = "float64",
    *,
    wrt: str | Sequence[str] | None = None,
    bound: Literal["conditioning", "terms"] = "conditioning",
    ulps: float | None = None,
    fixed: Mapping[str, float] | None = None,
    magnitudes: tuple[float, float] | None = None,
    vectorised: bool = False,
    effort: float = 1.0,
    seed: int = 0,
) -> Report:
    r"""`check_float` against the exact derivative of `formula`, wherever there is one.

    `wrt` names the variable, unless there is just one. With a list of names, `gradient` returns one result for each.

    >>> check_gradient(r"x^2 y", lambda x, y: (2 * x * y, x), wrt=["x", "y"], magnitudes=(1e-3, 1e3))
    <<lambda>: wrong value at x = -1, y = 0: got -1, exact 1 (9e+15 ulps)>
    """
    check = _Check(gradient, format_of(dtype), Bound.of(bound, ulps), vectorised, effort, seed)
    request = Request.of(formula, given, fixed, magnitudes)
    variables = _variables(request, check.form, wrt)
    reports = []
    for k, variable in enumerate(variables):
        derivative = replace(request, formula=make(op.PARTIAL, (request.formula, variable), "partial"))
        reports.append(check.run(derivative, (k, len(variables)) if isinstance(wrt, list | tuple) else None))
        if not reports[-1]:
            return reports[-1]
    return replace(reports[0], points=sum(r.points for r in reports), undecided=sum(r.undecided for r in reports))


def _variables(request: Request, form: Format, wrt: Any) -> list[Term]:
    inputs = {v.name: v.symbol for v in targets(request, form, (), _ONE_SIZE)[0].inputs if v.needed}
    if wrt is None and len(inputs) == 1:
        return list(inputs.values())
    if wrt is None or not listed(wrt):
        raise SymneuronError(f"say which of {', '.join(inputs)} the gradient is by, as in wrt='x' or wrt=['w', 'b']")
    return [request.variable(name, inputs) for name in listed(wrt)]


@dataclass(frozen=True)
class _Check:
    implementation: Implementation
    form: Format
    bound: Bound
    vectorised: bool
    effort: float
    seed: int

    def __post_init__(self) -> None:
        if not callable(self.implementation):
            raise SymneuronError(
                f"the implementation is {self.implementation!r:.60}; pass a function, after the formula"
            )
        if not isinstance(self.effort, int | float) or not 0 < self.effort < math.inf:
            raise SymneuronError(f"effort is {self.effort!r}; it must be a positive number, and is 1 by default")

    def run(self, request: Request, part: tuple[int, int] | None = None) -> Report:
        patterns = PATTERNS if self.effort >= 0.5 else _ONE_SIZE
        found = targets(request, self.form, parameters(self.implementation), patterns)
        judges = [Judge(target, self.implementation, self.bound, part) for target in found]
        if self.vectorised and not judges[0].is_elementwise:
            raise SymneuronError("vectorised=True is for a scalar formula of scalars; arrays are passed whole anyway")
        with undisturbed(self.form):
            report = self._search(judges)
        if not report.points and report:
            raise SymneuronError(
                f"no {self.form.name} input could be judged for {plain(request.formula, 80)}: {judges[0].reason}"
            )
        if not report:
            _log.warning("%s", report)
        return report

    def _search(self, judges: list[Judge]) -> Report:
        def tally() -> tuple[int, int]:
            return sum(len(judge.judged()) for judge in judges), sum(judge.undecided for judge in judges)

        effort = self.effort / math.sqrt(len(judges))
        for judge in judges:
            if (values := Search(judge, budget(judge, effort), self.seed).run()) is not None:
                counts = tally()
                return Report(self._explained(judge, values), *counts, judge)
        counts = tally()
        for judge in judges:
            # Code in several variables that refuses scalars may mix its arguments' entries on purpose.
            only_arrays = judge.caller.needs_arrays and len(judge.names) == 1
            if (self.vectorised or only_arrays) and (failed := failure_in_batch(judge)):
                return Report(_in_batch(judge, *failed), *counts, judge)
            drawn = examples(points(judge.target), math.ceil(_EXAMPLES * self.effort / len(judges)), self.seed)
            if (values := next(filter(judge.fails, drawn), None)) is not None:
                return Report(self._explained(judge, values), *counts, judge)
        return Report(None, *counts, judges[0])

    def _explained(self, judge: Judge, values: Values) -> Failure:
        most = budget(judge, min(self.effort, 1))
        trial = judge(simplest(judge, values, max(most // 3, 200), self.seed))
        assert trial is not None
        kind = kind_of(judge, trial)
        everywhere = kind in ("wrong shape", "wrong type")
        found = [] if everywhere else ranges(judge, trial.values, constants(self.implementation), most // 6)
        return _failure(judge, trial, judge.arguments(trial.values), kind, found)


def _failure(judge: Judge, trial: Trial, inputs: dict[str, Any], kind: str, found: Sequence[Range]) -> Failure:
    problem = str(trial.misbehaviour or "")
    index = () if problem else tuple(map(int, np.unravel_index(trial.entry, judge.target.shape)))
    return Failure(
        inputs,
        index,
        trial.got,
        float(trial.exact),
        trial.ulps,
        trial.allowed,
        kind,
        problem,
        tuple(found),
        trial.values,
    )


def _in_batch(judge: Judge, trial: Trial, batch: list[Trial]) -> Failure:
    kind = trial.misbehaviour.kind if trial.misbehaviour else "only in arrays"
    failure = _failure(judge, trial, stacked(judge, batch), kind, ())
    return failure if failure.problem else replace(failure, index=([t.values for t in batch].index(trial.values),))
