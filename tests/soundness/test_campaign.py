"""A seeded slice of the campaign, and evidence that the campaign can fail."""

import time
from types import SimpleNamespace

import pytest

import symneuron
from symneuron.kernel import powers
from tests.soundness import campaign
from tests.soundness.claims import KINDS, Claim, generate
from tests.soundness.expressions import diff, eq, lift, relu, x, y
from tests.soundness.judge import judge, outcomes

TIMEOUT = 0.1


def faults(findings):
    return [(number, claim.posed(), finding.fault) for number, claim, finding in findings if finding.fault]


def answering(status, **evidence):
    verdict = {"status": status, "provided": (), "reason": "", "conditions": (), "counterexample": None} | evidence
    return lambda *_: SimpleNamespace(**verdict)


def test_no_verdict_of_the_slice_is_wrong():
    findings = list(campaign.run(0, range(300), TIMEOUT))
    assert faults(findings) == []
    assert {claim.kind for _, claim, finding in findings if finding.checks} == set(KINDS)


def test_the_prover_alone_proves_nothing_false():
    with campaign.blinded():
        findings = list(campaign.run(1, range(80), TIMEOUT))
    assert faults(findings) == []
    assert any(finding.status == "proved" for *_, finding in findings)


def test_the_oracle_never_contradicts_a_true_law():
    claims = [claim for claim in (generate(2, number) for number in range(400)) if claim.origin == "true"]
    truths = [truth for claim in claims for _, truth in outcomes(claim)]
    assert False not in truths
    assert truths.count(True) > 500


def test_a_planted_rule_is_caught(monkeypatch):
    monkeypatch.setattr(powers, "absolute", lambda _, p: p)  # |u| = u
    with campaign.blinded():
        assert any(finding.fault.startswith("it fails at") for *_, finding in campaign.run(0, range(300), TIMEOUT))


@pytest.mark.parametrize("kind", KINDS)
def test_a_verifier_that_proves_everything_is_caught(kind):
    claims = (claim for claim in (generate(0, number) for number in range(2000)) if claim.kind == kind)
    assert any(judge(claim, answering("proved"), TIMEOUT).fault.startswith("it fails at") for claim in claims)


@pytest.mark.parametrize(
    ("claim", "verify", "fault"),
    [
        (Claim(x**2 > 0), answering("refuted", counterexample={"x": 1}), "it is true"),
        (Claim(1 / x > 0), answering("refuted", counterexample={"x": 0}), "it is undefined"),
        (Claim(x > 0, (x > 1,)), answering("refuted", counterexample={"x": 0}), "a hypothesis fails"),
        (Claim(eq(diff(relu(x), x), 1)), answering("refuted", counterexample={"x": 0}), "it is undefined"),
        (Claim(eq(x / x, 1)), answering("proved"), "the side conditions hold"),
        (Claim((x - 7 * y - lift(1) / 1001) ** 2 > 0), answering("proved"), "cvc5 finds a point"),
        (Claim(x > 0, (x > 1, x < 1)), answering("proved"), "cvc5 finds it vacuous"),
        (Claim(x > 0), lambda *_: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_each_kind_of_lie_is_caught(claim, verify, fault):
    assert judge(claim, verify, TIMEOUT).fault.startswith(fault)


def test_an_overrun_is_caught(monkeypatch):
    monkeypatch.setattr(time, "process_time", iter([0, 1]).__next__)
    assert judge(Claim(x > 0), answering("unknown"), TIMEOUT).fault == "took 1.0 s"


def test_an_honest_answer_passes():
    assert judge(Claim(eq(x / x, 1)), symneuron.verify, 5) == ("proved", ("evaluation", "cvc5"), "")


def test_the_command_prints_its_counts(capsys):
    assert campaign.main(["--claims", "5", "--seed", "3"]) == 0
    assert "| all | 5 |" in capsys.readouterr().out
