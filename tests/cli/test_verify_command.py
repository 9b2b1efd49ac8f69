"""`symneuron verify`."""

import json

import pytest


def test_proved(run):
    status, out, _ = run("verify", "x/x = 1")
    assert status == 0
    assert "proved" in out
    assert "x ≠ 0" in out


def test_refuted_in_json(run):
    status, out, _ = run("verify", "relu(x) = x", "--json")
    assert status == 1
    assert json.loads(out)["status"] == "refuted"
    assert "x" in json.loads(out)["counterexample"]


@pytest.mark.parametrize(
    "argv",
    [
        ["-x<=|x|"],
        ["-x <= |x|"],
        ["-(-x)=x", "--json"],
        ["-h<=|h|"],
        ["--given", "-1<x", "-x<1"],
        ["--given=-1<x", "--", "-x<1"],
        ["-x<1", "--given", "-1<x", "--timeout", "2"],
    ],
)
def test_a_claim_may_begin_with_a_minus_sign(run, argv):
    assert run("verify", *argv)[0] == 0


def test_unreadable_text_gets_a_caret(run):
    status, out, err = run("verify", "-x + * 2 = 1")
    text, caret = err.splitlines()[-2:]
    assert (status, out) == (2, "")
    assert text[caret.index("^")] == "*"
    assert "column 6" in err


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "soon"])
def test_the_timeout_must_be_positive(run, seconds):
    status, _, err = run("verify", "x = x", "--timeout", seconds)
    assert status == 2
    assert "positive number of seconds" in err


@pytest.mark.parametrize("argv", [[], ["verify"], ["proof"], ["verify", "x = x", "--jason"], ["verify", ""]])
def test_bad_usage(run, argv):
    status, out, err = run(*argv)
    assert (status, out) == (2, "")
    assert err


@pytest.mark.parametrize("argv", [["x", "+", "1", "=", "2"], ["x > 0", "--given", "x > 1", "x > 2"]])
def test_loose_words_get_the_repair(run, argv):
    status, _, err = run("verify", *argv)
    assert status == 2
    assert "usage: symneuron verify" in err
    assert "in quotes" in err
