"""Every labelled claim gets its verdict."""

import pytest

from symneuron import verify
from tests.claims import load


@pytest.mark.parametrize("row", load(), ids=lambda row: row["id"])
def test_verdict_matches_label(row):
    verdict = verify(row["claim"], row["given"], timeout=120)
    assert verdict.status == ("proved" if row["truth"] else "refuted"), verdict.reason
    assert (verdict.proof is not None) == row["truth"]
    assert (verdict.counterexample is None) == row["truth"]
