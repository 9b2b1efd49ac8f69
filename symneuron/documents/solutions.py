"""Judges a solution, such as the w = 3/(1 + λ) that follows an equation, by putting it back in."""

import re
from dataclasses import replace

from symneuron.documents.context import Fact, Kind, equation
from symneuron.documents.findings import Finding
from symneuron.documents.link import SECONDS, Link, brief_verdict, shown, statements
from symneuron.documents.quantities import key, keys
from symneuron.documents.slips import repairs
from symneuron.documents.trials import Truth, truth_of
from symneuron.terms import Term, op
from symneuron.terms.build import symbol
from symneuron.verdict import Status
from symneuron.verifier import verify

_ESTIMATE = re.compile(r"\\hat\{(.*)\}|(.*)\^\{\*\}")  # θ̂ and θ* solve for θ


def _is_unknown(t: Term) -> bool:
    return t.op == op.SYMBOL or (t.op == op.INDEX and [arg.op for arg in t.args] == [op.SYMBOL, op.NUMBER])


def judge_solution(link: Link) -> Finding | None:
    """None unless the link solves the equation just before it, or would but for one slip."""
    context, around = link.context, link.around
    if link.claim.op != op.EQ or link.position or not _is_unknown(link.left) or not context.constraints:
        return None
    last, estimate = context.constraints[-1], _ESTIMATE.fullmatch(key(link.left))
    if last.statement.op != op.EQ or around.number - last.sentence > 1 or link.right.mask & (op.FOREIGN | op.DECIMAL):
        return None
    variables = context.variables(last.statement)
    unknown = link.left if key(link.left) in variables or not estimate else symbol(estimate[1] or estimate[2])
    if key(unknown) not in variables or key(unknown) in keys(link.right):
        return None
    if variables - {key(unknown)} != context.variables(link.right):
        return None
    known = context.facts(last.statement)
    solution = Fact(Kind.DEFINITION, equation(unknown, link.right), link.clause.places[0])
    remark = f"it solves {shown(last.statement)}"
    truth = truth_of(last.statement, statements([*known, solution]))
    if truth is Truth.EVERYWHERE:
        return link.attempt(last.statement, [*known, solution], remark, brisk=True)
    follows = around.is_step_of_argument() or any(around.says(cue, around.lead) for cue in ("consequence", "operation"))
    if truth is not Truth.NOWHERE or not follows or link.objection(known):
        return None
    for repair in repairs(link.right, statements(known)):
        given = [*statements(known), equation(unknown, repair)]
        if truth_of(last.statement, given) is Truth.EVERYWHERE and brief_verdict(last.statement, given):
            verdict = verify(last.statement, statements([*known, solution]), SECONDS)
            if verdict.status is not Status.REFUTED:
                return None
            reason = f"it does not solve {shown(last.statement)}: {verdict.reason}"
            hint = f"{shown(equation(link.left, repair))} does"
            return link.refuted(reason, [*known, replace(last, kind=Kind.CONDITION)], (hint,), verdict.counterexample)
    return None
