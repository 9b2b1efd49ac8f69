"""Threads, processes and Ctrl-C change no answer, and a call leaves nothing behind."""

import _thread
import copy
import itertools
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import flint
import pytest

from symneuron import Derivation, Status, SymneuronError, check_float, verify
from symneuron.derivation import StepError
from symneuron.kernel import z3_call
from symneuron.refute import quadrature
from symneuron.terms import term
from symneuron.terms.build import symbol
from symneuron.terms.precision import precision

CLAIMS = [
    ("x/x = 1", []),
    (r"\sqrt{x^2} = x", []),
    (r"\sigma(0.49) \approx 0.66", []),
    (r"e^{\pi} > \pi^e", []),
    (r"a^2 + b^2 + c^2 \ge a b + b c + c a", []),
    ("a + b + c + d < 1", ["3a + b > 7/3", "b - c + d > 2/7", "a + 5c < 11", "d - a > 9/2"]),
    ("A B = B A", [r"A, B \in \mathbb{R}^{n \times n}"]),
    (r"\sum_{k=1}^n k = n (n + 1) / 2", [r"n \in \mathbb{N}"]),
    ("x = 1", ["x > 2", "x < 1"]),
]
# Z3 is still at work on this when it is interrupted.
HARD = """(declare-const x Real) (declare-const y Real) (declare-const z Real)
(assert (< (+ (^ x 60) (^ y 58) (^ z 62) 3) (+ (* (^ x 17) (^ y 13) (^ z 11)) (/ (* x (^ y 40) z) 7))))"""


def answer(case):
    return verify(*case, timeout=60).to_json()


def test_threads_give_the_serial_verdicts():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, CLAIMS * 2)) == list(map(answer, CLAIMS)) * 2


def test_a_term_has_no_twin_while_another_thread_sweeps(monkeypatch):
    kept, made = symbol("kept"), []
    maker = threading.Thread(target=lambda: made.append(symbol("kept")))

    class Pausing(weakref.ref):
        """A sweep first follows its references when the tables are empty."""

        def __call__(self):
            if maker.ident is None:
                maker.start()
                maker.join(0.05)
            return super().__call__()

    monkeypatch.setattr(term, "weakref", SimpleNamespace(ref=Pausing))
    term._sweep()
    maker.join()
    assert made[0] is kept


def test_the_time_limit_holds_while_another_thread_has_arb():
    with ThreadPoolExecutor(1) as pool, precision(64):
        assert "out of time" in pool.submit(verify, "e > 2.7", timeout=0.05).result(timeout=60).reason


def test_arbs_precision_is_neither_used_nor_changed():
    def findings():
        return answer(CLAIMS[2]), check_float("x^2", lambda x: x * x + 1e-9, effort=0.1).failure.ulps

    usual = findings()
    with flint.ctx.workprec(3):
        assert findings() == usual
        assert flint.ctx.prec == 3


@pytest.fixture
def ctrl_c():
    """Python's usual answer to Ctrl-C: a job started in the background inherits none."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_z3(monkeypatch):
    solve, reasons, ended = z3_call.z3.Solver.check, [], threading.Event()

    def interrupted(solver):
        _thread.interrupt_main()
        result = solve(solver)
        reasons.append(solver.reason_unknown())
        ended.set()
        return result

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(z3_call.z3.Solver, "check", interrupted)
        patch.setattr(z3_call, "_STOPPING_S", 60)
        z3_call.ask(HARD, nonlinear=True, work=0)
    assert ended.wait(60)
    assert reasons in (["canceled"], ["interrupted"])
    assert verify(*CLAIMS[4])


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_is_not_lost_in_arbs_integrator(monkeypatch):
    value, calls = quadrature._complex_value, itertools.count()

    def interrupted(*arguments):
        if next(calls) == 4:
            _thread.interrupt_main()
        return value(*arguments)

    monkeypatch.setattr(quadrature, "_complex_value", interrupted)
    with pytest.raises(KeyboardInterrupt):
        verify(r"\int_0^1 \sin(e^{x^2}) dx > 5")


def test_verdicts_come_back_from_another_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        verdicts = list(pool.map(verify, *zip(*CLAIMS, strict=True), [60] * len(CLAIMS)))
    assert [verdict.to_json() for verdict in verdicts] == list(map(answer, CLAIMS))
    assert str(pickle.loads(pickle.dumps(verdicts[0]))) == str(verify(*CLAIMS[0]))


def test_a_pickle_that_claims_too_much_yields_no_proof():
    make, arguments, state = verify("x = 1").__reduce__()
    forged = make(*arguments)
    vars(forged).update(state, status=Status.PROVED)
    with pytest.raises(SymneuronError, match="no proof was found"):
        _ = forged.proof


def test_a_deep_term_is_pickled():
    t = symbol("x")
    for _ in range(5000):
        t = t * t + 1
    assert pickle.loads(pickle.dumps(t)) is t is copy.deepcopy(t)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_reports_and_errors_are_copied(duplicate):
    for implementation in (lambda x: x * x, lambda x: x * x + 1e-9, lambda x: 1 / 0):
        report = check_float("x^2", implementation, effort=0.1)
        twin = duplicate(report)
        assert (bool(twin), str(twin), repr(twin), twin.points) == (
            bool(report),
            str(report),
            repr(report),
            report.points,
        )
    failing = [
        lambda: verify("x + = 1"),
        lambda: verify("A + v = A", [r"A \in \mathbb{R}^{2 \times 3}", r"v \in \mathbb{R}^5"]),
        lambda: Derivation("(x + 1)^2").eq("x^2 + 1", "expand"),
    ]
    for call in failing:
        with pytest.raises(SymneuronError) as caught:
            call()
        twin = duplicate(caught.value)
        assert (type(twin), str(twin)) == (caught.type, str(caught.value))
    assert isinstance(twin, StepError) and twin.counterexample == {"x": 1}


def test_a_float_check_ignores_other_modules_and_writes_nothing(tmp_path):
    program = """
import sys
from symneuron import check_float
tried = []
check_float("x + y", lambda x, y: tried.append((x, y)) or x + y, effort=0.5)
print(tried[-20:], check_float("x y", lambda x, y: x * y + (7.3 < x < 7.4 and y > 1234.5)))
"""
    (tmp_path / "literals.py").write_text(f"numbers = {[k + 0.25 for k in range(1000)]}", encoding="utf-8")
    outputs = [
        subprocess.run([sys.executable, "-B", "-c", start + program], cwd=tmp_path, capture_output=True, check=True)
        for start in ("", "import literals")
    ]
    assert outputs[0].stdout == outputs[1].stdout
    assert b"fails against" in outputs[0].stdout
    assert [path.name for path in tmp_path.iterdir()] == ["literals.py"]
