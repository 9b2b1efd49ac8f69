"""Whether a verdict on a claim is wrong, as far as the oracles can tell."""

import time
from contextlib import suppress
from random import Random
from typing import NamedTuple

from symneuron import SymneuronError
from tests.soundness import solver
from tests.soundness.conditions import transcribed
from tests.soundness.expressions import parts
from tests.soundness.oracle import Oracle, Tied
from tests.soundness.points import RandomPoint, ReportedPoint, constants
from tests.soundness.reals import Undefined, Unsure

_DRAWS, _ADMITTED, _WORK = 100, 16, 1800  # the search for a failing point stops at whichever comes first
_GRACE_S = 0.5


class Finding(NamedTuple):
    status: str  # a verdict, "refused" or "crashed"
    checks: tuple = ()  # the oracles that were able to confirm it
    fault: str = ""


def judge(claim, verify, timeout):
    statement, given = claim.posed()
    started = time.process_time()  # a busy machine is no fault of the verifier's
    try:
        verdict = verify(statement, given, timeout)
        spent = time.process_time() - started
        verdict.provided, verdict.reason  # noqa: B018 (these are worked out on demand, and may crash too)
    except SymneuronError:
        return Finding("refused")
    except Exception as error:
        return Finding("crashed", fault=f"raised {error!r}")
    if spent > timeout + _GRACE_S:
        return Finding(verdict.status, fault=f"took {spent:.1f} s")
    if verdict.status == "proved":
        return _check_proof(claim, verdict.conditions)
    if verdict.status == "refuted":
        return _check_counterexample(claim, verdict.counterexample)
    return Finding("unknown")


def outcomes(claim):
    """Pairs of an oracle at a point where the hypotheses hold, and the truth of the claim there."""
    random, numbers = Random(0), constants([claim.statement, *claim.hypotheses])
    arrays = any(h.op == "shaped" for h in claim.hypotheses)
    work, seen = 0, set()
    for _ in range(_DRAWS):
        oracle = Oracle(RandomPoint(random, numbers, arrays), claim.definitions)
        if all(oracle.truth(h) is True for h in claim.hypotheses):
            truth = oracle.truth(claim.statement)
            yield oracle, truth
            seen.add(repr(oracle.point))
        work += oracle.work
        if not oracle.point or len(seen) >= _ADMITTED or work > _WORK * (1 if len(seen) > 2 else 3):
            return


def _check_proof(claim, conditions):
    try:
        conditions = [transcribed(condition) for condition in conditions]
    except Unsure:
        conditions = None
    checks = {}
    for oracle, truth in outcomes(claim):
        if truth is False:
            return Finding("proved", fault=f"it fails at {oracle.point}")
        if truth is Undefined and conditions is not None and all(oracle.truth(c) is True for c in conditions):
            return Finding("proved", fault=f"the side conditions hold, but it is undefined at {oracle.point}")
        if truth in (True, Tied):
            checks["evaluation"] = True
    with suppress(solver.NotAlgebraic):
        fails = solver.satisfiable(claim.hypotheses, failing=[claim.statement])
        if fails:
            return Finding("proved", fault="cvc5 finds a point where it fails")
        if not checks and solver.satisfiable([*claim.hypotheses, claim.statement]) is False:
            return Finding("proved", fault="cvc5 finds it vacuous")
        if fails is False:
            checks["cvc5"] = True
        partial = conditions is not None and any(
            e.op in ("div", "pow") and e.args[1].op != "number" for e in parts(claim.statement)
        )
        if partial and solver.satisfiable([*claim.hypotheses, *conditions], undefined=[claim.statement]):
            return Finding("proved", fault="cvc5 finds a point where the side conditions hold and it is undefined")
    return Finding("proved", tuple(checks))


def _check_counterexample(claim, named):
    oracle = Oracle(ReportedPoint(named), claim.definitions)
    for h in claim.given:
        oracle.fill_in(h)
    admitted = [oracle.truth(h) for h in claim.hypotheses]
    if False in admitted or Undefined in admitted:
        return Finding("refuted", fault=f"a hypothesis fails at {named}")
    truth = oracle.truth(claim.statement)
    if truth in (True, Undefined):
        return Finding("refuted", fault=f"it is {'undefined' if truth is Undefined else 'true'} at {named}")
    if claim.origin == "true":
        return Finding("refuted", fault=f"a true law is said to fail at {named}")
    return Finding("refuted", ("evaluation",) if truth is False and all(a is True for a in admitted) else ())
