"""The kind of a fault. The verdict never depends on it."""

import math
from contextlib import suppress

import numpy as np

from symneuron.floats.calling import Misbehaviour
from symneuron.floats.judge import Judge, Trial
from symneuron.refute import Undecided, Undefined

_GAIN = 16  # how much nearer a wider format must come


def _flags(judge: Judge, trial: Trial) -> set[str]:
    """The IEEE exceptions that NumPy signals at this point."""
    raised: set[str] = set()
    with np.errstate(all="call", call=lambda flag, _: raised.add(flag)), suppress(Misbehaviour):
        judge.caller(judge.arguments(trial.values))
    return raised


def _mended_by_more_digits(judge: Judge, trial: Trial) -> bool | None:
    """Whether the same code is much nearer in a wider format; None if it does not run in one."""
    wider = np.longdouble if judge.form.bits == 64 else np.float64
    try:
        got = judge.caller.again(judge.arguments(trial.values, wider))[trial.entry]
    except Misbehaviour:
        return None
    if judge.caller.width <= judge.form.bits or np.finfo(wider).nmant < judge.form.digits:
        return None
    error = abs(got - float(trial.exact))
    return math.isfinite(got) and not _GAIN * error >= abs(trial.got - float(trial.exact))


def _is_rounding_of_something_larger(judge: Judge, trial: Trial) -> bool:
    size = max(1.0, *map(abs, trial.values), 0.0)
    with suppress(Undefined, Undecided):
        size = max(size, float(judge.references[trial.entry].terms(trial.values)))
    roundings = abs(trial.got - float(trial.exact)) / judge.form.eps
    return 1e-3 < roundings < 4 * size and abs(float(trial.exact)) < size / 4


def kind_of(judge: Judge, trial: Trial) -> str:
    if trial.misbehaviour:
        return "overflow" if isinstance(trial.misbehaviour.__cause__, OverflowError) else trial.misbehaviour.kind
    form, flags = judge.form, _flags(judge, trial)
    if 0 < judge.caller.width < form.bits:
        return "low precision"
    mended = _mended_by_more_digits(judge, trial)
    lost = not math.isfinite(trial.got) or not trial.got
    if "overflow" in flags and (lost or mended):
        return "overflow"
    if ("underflow" in flags and (lost or mended)) or any(0 < abs(x) < form.tiny for x in trial.values):
        return "underflow"
    if not flags:  # only NumPy signals them, so for other libraries go by the size of the result
        if math.isinf(trial.got):
            return "overflow"
        if mended is not False and 0 < abs(float(trial.exact)) < form.tiny / form.eps:
            return "underflow"
    if mended:
        return "cancellation"
    return "cancellation" if mended is None and _is_rounding_of_something_larger(judge, trial) else "wrong value"
