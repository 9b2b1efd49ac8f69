"""The soundness campaign: python -m tests.soundness.campaign --claims N --seed S."""

import argparse
import sys
from collections import Counter
from contextlib import nullcontext
from unittest import mock

import symneuron
from symneuron.refute import Search
from tests.soundness.claims import KINDS, ORIGINS, Claim, generate
from tests.soundness.expressions import eq
from tests.soundness.judge import Finding, judge

_COLUMNS = ("claims", "proved", "refuted", "unknown", "refused", "unconfirmed", "cvc5", "faults")
_REPORT_EVERY = 10_000


def blinded():
    """With no search for counterexamples to stop it first, the prover has to face every false claim."""
    return mock.patch.multiple(Search, **dict.fromkeys(("probe", "try_point", "deepen"), lambda *_: None))


def run(seed, numbers, timeout, verify=symneuron.verify):
    """The number, the claim and the finding, for each claim in turn."""
    for number in numbers:
        claim = Claim(eq(0, 0))
        try:
            claim = generate(seed, number)
            finding = judge(claim, verify, timeout)
        except Exception as error:  # someone must look at it, but a long run goes on
            finding = Finding("crashed", fault=f"the campaign itself raised {error!r}")
        yield number, claim, finding


def tally(counts, claim, finding):
    columns = ["claims", finding.status, *finding.checks]
    if finding.fault:
        columns.append("faults")
    elif finding.status in ("proved", "refuted") and not finding.checks:
        columns.append("unconfirmed")
    counts.update((row, column) for row in (claim.kind, claim.origin, "all") for column in columns)


def table(counts):
    rows = [("kind", *_COLUMNS), ["---"] + ["--:"] * len(_COLUMNS)]
    rows += [(row, *(f"{counts[row, column]:,}" for column in _COLUMNS)) for row in (*KINDS, "all", *ORIGINS)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Judge the verdicts on random claims by independent oracles.")
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first claim, to repeat or share a run")
    parser.add_argument("--timeout", type=float, default=0.1, help="seconds for each claim")
    parser.add_argument("--blind", action="store_true", help="switch off the search for counterexamples")
    options = parser.parse_args(arguments)
    counts = Counter()
    with blinded() if options.blind else nullcontext():
        numbers = range(options.first, options.first + options.claims)
        for number, claim, finding in run(options.seed, numbers, options.timeout):
            tally(counts, claim, finding)
            if finding.fault:
                print(f"claim {number}, {finding.status}: {finding.fault}\n  verify{claim.posed()!r}", flush=True)
            if counts["all", "claims"] % _REPORT_EVERY == 0 or number == numbers[-1]:
                print(table(counts), end="\n\n", flush=True)
    return 1 if counts["all", "faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
