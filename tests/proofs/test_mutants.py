"""Proofs that can fail: no theorem survives a slip that makes it false."""

from contextlib import suppress
from dataclasses import replace

from symneuron import SymneuronError, verify
from symneuron.errors import OutOfTime
from symneuron.kernel import Goal
from symneuron.meaning import problem
from symneuron.notation import plain
from symneuron.refute import Search
from symneuron.tactics.prover import Prover
from symneuron.terms import make, op
from symneuron.terms.build import ONE, is_infinite
from symneuron.terms.clock import time_limit
from symneuron.terms.walk import postorder, rewrite

TURNED = {op.LT: op.GT, op.GT: op.LT, op.LE: op.GT, op.GE: op.LT, op.EQ: op.NE}


def swapped(root, old, new):
    return rewrite(root, lambda t: new if t is old else t)


def mutants(claim, given):
    """The statement with a sign flipped, a constant changed, a relation turned round, or a hypothesis dropped."""
    nodes = postorder(claim)
    relation = [t for t in nodes if t.op & (op.COMPARISONS | op.APPROX)][-1]
    left, right = relation.args
    yield swapped(claim, relation, make(relation.op, (left, -right))), given
    if relation.op in TURNED and not is_infinite(right):
        yield swapped(claim, relation, make(TURNED[relation.op], relation.args)), given
    for t in [t for t in nodes if t.op & (op.NEG | op.NOT)][-1:]:
        yield swapped(claim, t, t.args[0]), given
    for t in [t for t in nodes if t.op & (op.NUMBER | op.DECIMAL)][-1:]:
        yield swapped(claim, t, t + ONE), given
    for hypothesis in [h for h in given if h.op != op.EQ][-2:] or given[-1:]:
        yield claim, tuple(h for h in given if h is not hypothesis)


def is_false(claim, given):
    with suppress(SymneuronError):
        if claim.mask & op.LIMIT:  # the evaluator sees a limit only after the kernel has given it a closed form
            return verify(claim, given).status == "refuted"
        search = Search(replace(problem(claim, given), doubts=()))
        search.probe(20)
        return search.counterexample is not None
    return False


def kernel_proves(claim, given):
    """Proof search alone: `verify` would stop at the counterexample before the kernel could go wrong."""
    meant = problem(claim, given)
    with suppress(OutOfTime), time_limit(1):
        return Prover(60).prove(Goal(meant.claim, meant.hypotheses), 0) is not None
    return False


def derivation_proves(theorem, claim, given):
    with suppress(SymneuronError):
        return bool(replace(theorem, written=(claim, given)))
    return False


def test_no_false_mutant_is_proved(theorem):
    false = [mutant for mutant in mutants(theorem.claim, theorem.given) if is_false(*mutant)]
    assert false, "no mutant is false, so this theorem is not tested"
    for claim, given in false:
        assert not derivation_proves(theorem, claim, given), plain(claim)
        assert not kernel_proves(claim, given), plain(claim)
