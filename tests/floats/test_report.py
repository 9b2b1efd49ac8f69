"""A report names the simplest input, the range, the kind of fault and a stable form."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from symneuron import check_float, numeric
from symneuron.floats import stable
from symneuron.floats.search import Search
from tests.floats import cases

SOFTPLUS = r"\ln(1 + e^x)"


def report_on(name):
    case = next(case for case in cases.CASES if case.name == name)
    return check_float(case.formula, case.implementation, case.given, case.dtype)


@pytest.mark.parametrize(
    ("name", "kind", "inputs", "low", "high"),
    [
        ("softplus_direct", "overflow", {"x": 800}, 709.78, 1.797e308),
        ("softplus_cutoff_89_f32", "overflow", {"x": np.float32(88.9)}, 88.723, 89),
        ("softplus_cutoff_20", "wrong value", {"x": 30}, 20, 30.81),
        ("bce_logits_gradient_termwise", "wrong value", {"x": 0, "y": 0}, 0, 0),
    ],
)
def test_witness_kind_and_range(name, kind, inputs, low, high, unlogged):
    failure = report_on(name).failure
    assert (failure.kind, failure.inputs) == (kind, inputs)
    assert (failure.ranges[0].low, failure.ranges[0].high) == pytest.approx((low, high), rel=1e-3)


@pytest.mark.parametrize(
    ("formula", "function", "kind"),
    [
        ("e^x - 1", lambda x: np.exp(x) - 1, "cancellation"),
        ("|x|", lambda x: np.sqrt(x * x), "underflow"),
        ("|x|", lambda x: abs(x) + 1e-3, "wrong value"),
    ],
)
def test_kinds(formula, function, kind, unlogged):
    assert check_float(formula, function, "|x| < 1", "float32").failure.kind == kind


def test_the_text():
    assert str(report_on("softplus_cutoff_89_f32")).splitlines()[1:] == [
        "  at        x = 88.9",
        "  got       inf",
        "  exact     88.9",
        "  fault     overflow: a value on the way is too large for the format, though the result is not",
        "  fails for 88.723 ≤ x < 89",
        "  try       symneuron.numeric.softplus(x), which computes max(x, 0) + ln(1 + e^(-|x|))",
        "            (proved equal to the formula, and passes this check)",
    ]


@pytest.mark.parametrize(
    ("formula", "given", "call"),
    [
        (r"\frac{e^t}{1 + e^t}", [], "symneuron.numeric.sigmoid(t)"),
        (r"\frac{d}{dx} \sigma(x)", [], "symneuron.numeric.sigmoid_gradient(x)"),
        (r"1 - \tanh(x)^2", [], "symneuron.numeric.tanh_gradient(x)"),
        (r"-\ln(1 + e^{-x})", [], "symneuron.numeric.log_sigmoid(x)"),
        (cases.BCE_LOGITS_GRADIENT, [cases.LABEL], "symneuron.numeric.bce_from_logits_gradient(x, y)"),
        (r"-a \ln(\sigma(s)) - (1 - a) \ln(1 - \sigma(s))", ["0 < a < 1"], "symneuron.numeric.bce_from_logits(s, a)"),
        (r"\ln(e^a + e^b)", [], "numpy.logaddexp(a, b)"),
        (r"\ln(\sum_{i=1}^n e^{v_i})", [r"v \in \mathbb{R}^n"], "symneuron.numeric.logsumexp(v)"),
    ],
)
def test_a_stable_form_is_suggested(formula, given, call, unlogged):
    assert check_float(formula, lambda **inputs: 7.0, given, effort=0.05).suggestion.call == call


def test_no_suggestion_without_a_proof(unlogged):
    # No float tells this formula from softplus, but it is another function.
    assert check_float(SOFTPLUS + r"\cdot (1 + 10^{-40})", numeric.softplus, effort=0.1)
    assert check_float(SOFTPLUS + r"\cdot (1 + 10^{-40})", lambda x: x, effort=0.1).suggestion is None


def test_no_suggestion_that_fails_the_same_check(unlogged, monkeypatch):
    monkeypatch.setattr(stable, "_SCALAR", [(cases.softplus_direct, SOFTPLUS)])
    assert check_float(SOFTPLUS, lambda x: x, effort=0.1).suggestion is None


def test_hypothesis_alone_finds_and_shrinks_a_fault(unlogged, monkeypatch):
    monkeypatch.setattr(Search, "run", lambda search: None)
    assert check_float("x - y", lambda x, y: x - abs(y), "x > 0").failure.inputs == {"x": 1, "y": -1}


def test_threads_give_the_serial_reports(unlogged):
    names = ["lesson_max", "elu_exp_f32", "logit_quotient", "logsumexp_shifted"]
    with ThreadPoolExecutor(4) as pool:
        assert [repr(report) for report in pool.map(report_on, names)] == [repr(report_on(name)) for name in names]


def test_a_failed_assert_explains_itself_in_plain_pytest(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import numpy as np\nfrom symneuron import check_float\n"
        "def test_it():\n    assert check_float('ln(1 + exp(x))', lambda x: np.log1p(np.exp(x)))\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-W", "error"], cwd=tmp_path, capture_output=True, text=True)
    assert "overflow at x = 800: got inf, exact 800" in done.stdout
    assert "fails for x > 709.78" in done.stdout


def test_the_plot_follows_each_input_through_the_witness(unlogged):
    pytest.importorskip("matplotlib").use("agg")
    report = report_on("lesson_max")
    panels = report.plot().axes
    assert [panel.get_xlabel() for panel in panels] == ["x", "y"]
    passing, failing, _ = (points.get_offsets() for points in panels[0].collections)
    assert len(passing) > 50
    assert failing[:, 1].max() > 1e15  # where x absorbs y
