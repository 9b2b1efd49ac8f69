"""One call to Z3, in a thread of its own, so that the caller still sees Ctrl-C and the clock.

Z3's own `ctrl_c` would take over the signal for the whole process, and turn it into the answer "unknown".
"""

import queue
import threading
import time
from contextlib import suppress
from typing import Any

import z3
from flint import fmpq

from symneuron.terms.clock import check_time, seconds_left

_LONGEST_S = 10.0  # long numbers cost Z3 time that it does not count as work
_POLL_S = 0.02
_STOPPING_S = 0.1

Answer = bool | dict[str, fmpq]


def ask(script: str, nonlinear: bool, work: int) -> Answer:
    """True if the script is unsatisfiable. Otherwise False, or the numbers of a model, roughly."""
    check_time()
    seconds = min(seconds_left(), _LONGEST_S)
    outcomes: queue.SimpleQueue[Answer | Exception] = queue.SimpleQueue()
    running: list[Any] = []

    def run() -> None:
        outcome: Answer | Exception
        try:
            # In a context that has been used, the model depends on the calls that came before.
            running.append(z3.Context())
            outcome = _solve(running[0], script, nonlinear, work, seconds)
        except Exception as error:
            outcome = error
        running.clear()  # freed in this thread, since a destructor would swallow the caller's Ctrl-C
        outcomes.put(outcome)

    thread = threading.Thread(target=run, name="symneuron-z3", daemon=True)
    try:
        thread.start()
        outcome = _awaited(outcomes)
    except BaseException:
        _stop(thread, running)
        raise
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _awaited(outcomes: queue.SimpleQueue[Answer | Exception]) -> Answer | Exception:
    while True:
        with suppress(queue.Empty):
            return outcomes.get(timeout=_POLL_S)
        check_time()


def _stop(thread: threading.Thread, running: list[Any]) -> None:
    """An interrupt is lost unless the search has begun. Inside one long operation, Z3 is left to end by itself."""
    end = time.monotonic() + _STOPPING_S
    while thread.is_alive() and time.monotonic() < end:
        for context in running:
            with suppress(z3.Z3Exception):  # the call reports the other thread's "canceled" too
                context.interrupt()
        thread.join(_POLL_S)


def _solve(context: Any, script: str, nonlinear: bool, work: int, seconds: float) -> Answer:
    solver = z3.Tactic("qfnra-nlsat", context).solver() if nonlinear else z3.SimpleSolver(context)
    solver.set(rlimit=work, timeout=max(1, int(1000 * seconds)), ctrl_c=False)
    solver.from_string(script)
    answer = solver.check()
    if answer != z3.sat:
        return bool(answer == z3.unsat)
    model = solver.model()
    values = {unknown.name(): model[unknown] for unknown in model.decls()}
    return {name: _rational(x) for name, x in values.items() if z3.is_rational_value(x) or z3.is_algebraic_value(x)}


def _rational(value: Any) -> fmpq:
    return fmpq((value.approx(30) if z3.is_algebraic_value(value) else value).as_string())
