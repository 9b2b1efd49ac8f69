"""How a claim is written, and where it is run, does not change its verdict."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symneuron import SymneuronError, verify
from symneuron.notation import read
from symneuron.notation.sympy_terms import to_sympy
from symneuron.terms import make, op
from symneuron.terms.build import symbol
from symneuron.terms.walk import postorder, rewrite
from tests.claims import load

ROWS = load("lectures") + load("fresh1")
MIRRORED = {op.EQ: op.EQ, op.NE: op.NE, op.LT: op.GT, op.GT: op.LT, op.LE: op.GE, op.GE: op.LE}
LETTERS = "abcghjklmnpqrstuvwxyz"
seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def agrees(row, claim, hypotheses):
    return verify(claim, hypotheses, timeout=120).status == ("proved" if row["truth"] else "refuted")


@seeded
@given(st.sampled_from(ROWS), st.permutations(LETTERS))
def test_renaming_variables(row, letters):
    reading = read(row["claim"], row["given"])
    names = {symbol(old): symbol(new) for old, new in zip(LETTERS, letters, strict=True)}
    names |= {symbol(old.upper()): symbol(new.upper()) for old, new in zip(LETTERS, letters, strict=True)}
    claim, *hypotheses = (rewrite(t, lambda u: names.get(u, u)) for t in (reading.claim, *reading.given))
    assert agrees(row, claim, hypotheses)


@seeded
@given(st.sampled_from(ROWS), st.randoms(use_true_random=False))
def test_reordering_terms_and_hypotheses(row, random):
    reading = read(row["claim"], row["given"])
    has_arrays = any(t.op == op.SET and t.args and t.data == "R" for t in postorder(*reading.given))
    commuting = op.ADD | op.MAX | op.MIN | (0 if has_arrays else op.MUL)

    def shuffled(t):
        return make(t.op, tuple(random.sample(t.args, len(t.args))), t.data) if t.op & commuting else t

    assert agrees(row, rewrite(reading.claim, shuffled), random.sample(reading.given, len(reading.given)))


@seeded
@given(st.sampled_from(ROWS))
def test_swapping_sides(row):
    reading = read(row["claim"], row["given"])
    assume(reading.claim.op in MIRRORED)
    assert agrees(row, make(MIRRORED[reading.claim.op], reading.claim.args[::-1]), reading.given)


@seeded
@given(st.sampled_from([row for row in ROWS if not any("mathbb{R}^" in h for h in row["given"])]))
def test_sympy_in_place_of_text(row):
    reading = read(row["claim"], row["given"])
    try:
        claim = to_sympy(reading.claim)
    except SymneuronError:
        assume(False)
    assert agrees(row, claim, row["given"])


def told(row):
    return str(verify(row["claim"], row["given"], timeout=120))


def test_threads_give_the_serial_answers():
    rows = load("lectures")[::3]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(told, rows)) == list(map(told, rows))


def test_every_run_prints_the_same():
    script = "from tests.claims.test_invariance import load, told\nfor row in load('lectures')[::2]: print(told(row))"
    root = Path(__file__).parents[2]
    outputs = {
        subprocess.run(
            [sys.executable, "-X", "utf8", "-c", script],
            cwd=root,
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
