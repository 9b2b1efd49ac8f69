"""Monstrous input ends in a verdict or a clear message, and the interpreter lives."""

import contextlib
import json
import subprocess
import sys

import pytest
import sympy
from flint import fmpq

from symneuron import Derivation, relu, sigmoid, verify
from symneuron.errors import OutOfTime, TooLarge
from symneuron.kernel import polynomial as poly
from symneuron.refute import Evaluator
from symneuron.terms import term
from symneuron.terms.build import add, symbol
from symneuron.terms.clock import time_limit

SCRIPT = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from symneuron import SymneuronError, verify
for claim in json.load(sys.stdin):
    try:
        print(verify(claim, timeout=2).status)
    except SymneuronError as error:
        print(type(error).__name__)
"""
MONSTERS = {
    "10^{10^{10}} = 1": {"refuted"},
    "10^{10^{10}} > 1": {"proved"},
    "10^{10^{10^{10}}} = 10^{10^{10}} + 1": {"refuted", "unknown"},
    "(a+b+c+d)^{500} = 0": {"refuted"},
    "(a+b+c+d)^{500} = (a+b+c+d)^{499} a + (a+b+c+d)^{499} (b+c+d)": {"proved"},
    "(" * 100_000 + "x" + ")" * 100_000 + " = x": {"TooLarge"},
    "x + " * 25_000_000 + "x = 0": {"TooLarge"},
    r"1000000000! \ge 2": {"proved", "unknown"},
    r"\sum_{k=1}^{10^9} k = 500000000500000000": {"proved"},
    r"2^{2^{40} + x} = 2^x 2^{2^{40}}": {"proved", "unknown"},
    r"\sin(10^{10^8}) < 2": {"proved", "unknown"},
    r"\lfloor 10^{10^9} \pi \rfloor > 3": {"proved", "unknown"},
    r"x^{10^{100}} \ge x - 1": {"proved", "unknown"},
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_monsters_under_a_memory_cap():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], input=json.dumps(list(MONSTERS)), encoding="utf-8", capture_output=True
    )
    assert done.returncode == 0, done.stderr
    for answer, (claim, allowed) in zip(done.stdout.split(), MONSTERS.items(), strict=True):
        assert answer in allowed, claim[:60]


def nested(layer, depth):
    u = sympy.Symbol("x", real=True)
    for _ in range(depth):
        u = layer(u)
    return u


def test_depth_needs_no_recursion():
    ramps = nested(lambda u: relu(sympy.Add(u, -1, evaluate=False), evaluate=False), 5000)
    assert verify(sympy.Ge(ramps, 0, evaluate=False), timeout=120)
    squashed = nested(lambda u: sigmoid(u, evaluate=False), 5000)
    assert verify(sympy.Eq(squashed, 0, evaluate=False), timeout=120).status == "refuted"


def test_terms_that_nobody_holds_are_forgotten(monkeypatch):
    def largest_table():
        return max(map(len, term._tables.values()))

    monkeypatch.setattr(term, "_next_sweep", largest_table() + 1000)
    monkeypatch.setattr(term, "_SMALLEST_SWEEP", 1000)
    kept = symbol("kept") + 1
    start = largest_table()
    for k in range(3 * start + 10_000):
        _ = kept * k
    assert largest_table() <= 2 * start + 1100
    assert symbol("kept") + 1 is kept


@pytest.mark.parametrize("line", ["10^{10^{10}} x", "(2x)^{10^{10}}", "2^{x + 10^{10}}", "(x + 10^{1000})^{10000}"])
def test_sympy_is_handed_no_huge_power(line):
    with pytest.raises(TooLarge, match="million bits"):
        Derivation(line).simplify(by="expand")


def test_long_fractions_are_not_summed():
    fractions = [poly.constant(1 / (fmpq(3) ** 500_000 + k)) for k in range(4)]
    with pytest.raises(poly.Overgrown):
        poly.total(fractions)


def test_a_long_evaluation_looks_at_the_clock():
    x = symbol("x")
    evaluator = Evaluator(add(x * k for k in range(1000)))
    with time_limit(-1), pytest.raises(OutOfTime):
        evaluator({x: 1})


def test_sympy_is_stopped_though_it_swallows_the_error():
    def stubborn(expression):
        with contextlib.suppress(OutOfTime):
            while True:
                expression = sympy.expand(expression + 1)
        return sympy.expand(expression + 1)

    before = sys.gettrace(), sys.getprofile()
    with pytest.raises(OutOfTime, match="write the next line yourself"):
        Derivation("x + 1", timeout=0.05).simplify(by=stubborn)
    assert (sys.gettrace(), sys.getprofile()) == before


def test_sympy_is_stopped_in_a_loop_that_calls_nothing():
    with pytest.raises(OutOfTime):
        Derivation("(a + b + c + d)^{500}", timeout=0.2).simplify(by="expand")


def test_sympy_is_stopped_when_it_works_out_a_line():
    def endless(expression):
        while True:
            expression = sympy.expand(expression + 1)

    with pytest.raises(OutOfTime, match="write the next line yourself"):
        Derivation("x + 1", timeout=0.05).simplify(by=endless)


def test_integrals_leave_no_memory_behind():
    pytest.importorskip("resource")
    script = r"""
import resource
from symneuron import verify
for k in range(201):
    verify(rf"\int_0^1 e^{{\sin({k % 7 + 1} t)}} dt = {k}")
    if k in (20, 200):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    # A child starts with its parent's peak, so the script runs in a grandchild of this large process.
    launch = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]], check=True)"
    early, late = map(int, subprocess.check_output([sys.executable, "-c", launch, script]).split())
    assert late < 1.3 * early
