"""The one way in: every claim, whoever states it, is decided by `verify`."""

import math
from collections.abc import Iterable

from symneuron.errors import OutOfTime, SymneuronError, Unsupported
from symneuron.meaning import problem
from symneuron.notation import Reading, read
from symneuron.rivals import reconsidered
from symneuron.tactics.decision import Outcome, decide
from symneuron.terms import make, op
from symneuron.terms.clock import time_limit
from symneuron.terms.collector import rare_collections
from symneuron.verdict import Verdict


def verify(claim: object, given: Iterable[object] | None = (), timeout: float = 5.0) -> Verdict:
    r"""Prove the claim, refute it with an exact counterexample, or say why neither was done.

    The claim and each hypothesis is LaTeX, plain text or a SymPy relation. `timeout` is in seconds.

    >>> verify("relu(x) - relu(-x) = x").status
    <Status.PROVED: 'proved'>
    >>> verify(r"\sqrt{x^2} = x").counterexample
    {'x': -1}
    >>> verify("x/x = 1").provided
    ('x ≠ 0',)
    """
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or math.isnan(timeout) or timeout <= 0:
        raise SymneuronError(f"timeout is {timeout!r}: give a positive number of seconds")
    reading = Reading(make(op.FOREIGN, (), "(not read)"))
    try:
        with time_limit(timeout), rare_collections():
            reading = read(claim, () if given is None else given, alone=True)
            meant = problem(reading.claim, reading.given)
            outcome = reconsidered(reading, meant, decide(meant))
    except OutOfTime:
        outcome = Outcome(reason=f"out of time after {timeout:g} s")
    except Unsupported as error:
        outcome = Outcome(reason=str(error))
    except RecursionError:
        outcome = Outcome(reason="sums, derivatives or cases are nested too deeply")
    return Verdict(reading, outcome)
