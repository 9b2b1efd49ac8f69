"""Check SciPy's and PyTorch's functions against their formulas, and print the tables of docs/floats-libraries.md.

Each failure is worked out again with mpmath, from a formula and a bound that share no code with symneuron.

    python -m benchmarks.float_libraries
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath as mp
import numpy as np
import scipy
import torch
from scipy import special
from torch.nn import functional as F

from symneuron import check_float, check_gradient
from symneuron.floats import Failure

DTYPES = ("float64", "float32")
BITS = 4000
Z = (r"z \in \mathbb{R}^n",)
PROBABILITY, LABEL = "0 < p < 1", r"0 \le y \le 1"
SOFTMAX, LOGSUMEXP = r"\mathrm{softmax}(z)", r"\ln(\sum_{i=1}^n e^{z_i})"
SELU_SCALE, SELU_ALPHA = "1.0507009873554804934193349852946", "1.6732632423543772848170429916717"


class Row(NamedTuple):
    name: str
    formula: str
    function: Callable[..., Any]
    oracle: Callable[..., Any]  # in mpmath
    given: tuple[str, ...] = ()


def sigmoid(x):
    return 1 / (1 + mp.exp(-x))


def softplus(x):
    return mp.log1p(mp.exp(x))


def logsumexp(z):
    return mp.log(sum(map(mp.exp, z)))


def softmax(z):
    return [mp.exp(entry - logsumexp(z)) for entry in z]


def log_softmax(z):
    return [entry - logsumexp(z) for entry in z]


def elu(x, alpha=1):
    return x if x > 0 else alpha * mp.expm1(x)


def relu6(x):
    return min(max(x, 0), 6)


def huber(x, y):
    return (x - y) ** 2 / 2 if abs(x - y) < 1 else abs(x - y) - 0.5


SCIPY = [
    Row("expit", r"\sigma(x)", special.expit, sigmoid),
    Row("log_expit", r"\ln(\sigma(x))", special.log_expit, lambda x: -softplus(-x)),
    Row("logit", r"\ln(p / (1 - p))", special.logit, lambda p: mp.log(p / (1 - p)), (PROBABILITY,)),
    Row("softmax", SOFTMAX, special.softmax, softmax, Z),
    Row("log_softmax", rf"\ln({SOFTMAX})", special.log_softmax, log_softmax, Z),
    Row("logsumexp", LOGSUMEXP, special.logsumexp, logsumexp, Z),
    Row("xlogy", r"x \ln(y)", special.xlogy, lambda x, y: x * mp.log(y), ("y > 0",)),
]
ACTIVATIONS = [
    Row("relu", r"\max(x, 0)", F.relu, lambda x: max(x, 0)),
    Row("leaky_relu", r"\max(x, x / 100)", F.leaky_relu, lambda x: max(x, x / 100)),
    Row("sigmoid", r"\sigma(x)", torch.sigmoid, sigmoid),
    Row("tanh", r"\tanh(x)", torch.tanh, mp.tanh),
    Row("softplus", r"\ln(1 + e^x)", F.softplus, softplus),
    Row("logsigmoid", r"\ln(\sigma(x))", F.logsigmoid, lambda x: -softplus(-x)),
    Row("elu", r"\max(x, 0) + \min(e^x - 1, 0)", F.elu, elu),
    Row(
        "selu",
        rf"{SELU_SCALE} (\max(x, 0) + {SELU_ALPHA} \min(e^x - 1, 0))",
        F.selu,
        lambda x: mp.mpf(SELU_SCALE) * elu(x, mp.mpf(SELU_ALPHA)),
    ),
    Row("silu", r"x \sigma(x)", F.silu, lambda x: x * sigmoid(x)),
    Row("gelu", r"x (1 + \mathrm{erf}(x / \sqrt{2})) / 2", F.gelu, lambda x: x * mp.ncdf(x)),
    Row("mish", r"x \tanh(\ln(1 + e^x))", F.mish, lambda x: x * mp.tanh(softplus(x))),
    Row("softsign", "x / (1 + |x|)", F.softsign, lambda x: x / (1 + abs(x))),
    Row("tanhshrink", r"x - \tanh(x)", F.tanhshrink, lambda x: x - mp.tanh(x)),
    Row("hardsigmoid", r"\min(\max(x + 3, 0), 6) / 6", F.hardsigmoid, lambda x: mp.mpf(relu6(x + 3)) / 6),
    Row("hardswish", r"x \min(\max(x + 3, 0), 6) / 6", F.hardswish, lambda x: x * relu6(x + 3) / 6),
]
NORMALISERS = [
    Row("softmax", SOFTMAX, lambda z: F.softmax(z, 0), softmax, Z),
    Row("log_softmax", rf"\ln({SOFTMAX})", lambda z: F.log_softmax(z, 0), log_softmax, Z),
    Row("logsumexp", LOGSUMEXP, lambda z: torch.logsumexp(z, 0), logsumexp, Z),
]
LOSSES = [
    Row("mse_loss", "(x - y)^2", F.mse_loss, lambda x, y: (x - y) ** 2),
    Row("l1_loss", "|x - y|", F.l1_loss, lambda x, y: abs(x - y)),
    Row(
        "huber_loss",
        r"\begin{cases} (x - y)^2 / 2 & |x - y| < 1 \\ |x - y| - 1/2 & \text{otherwise} \end{cases}",
        F.huber_loss,
        huber,
    ),
    Row(
        "binary_cross_entropy",
        r"-(y \ln(p) + (1 - y) \ln(1 - p))",
        F.binary_cross_entropy,
        lambda p, y: -y * mp.log(p) - (1 - y) * mp.log1p(-p),
        (PROBABILITY, LABEL),
    ),
    Row(
        "binary_cross_entropy_with_logits",
        r"-(y \ln(\sigma(x)) + (1 - y) \ln(1 - \sigma(x)))",
        F.binary_cross_entropy_with_logits,
        lambda x, y: y * softplus(-x) + (1 - y) * softplus(x),
        (LABEL,),
    ),
    Row(
        "cross_entropy",
        rf"-\ln({SOFTMAX}_1)",
        lambda z: F.cross_entropy(z, torch.tensor(0)),
        lambda z: -log_softmax(z)[0],
        Z,
    ),
    Row(
        "soft_margin_loss",
        r"\ln(1 + e^{-x y})",
        F.soft_margin_loss,
        lambda x, y: softplus(-x * y),
        (r"y \in \{-1, 1\}",),
    ),
    Row(
        "kl_div",
        r"y (\ln(y) - x)",
        lambda x, y: F.kl_div(x, y, reduction="sum"),
        lambda x, y: y * (mp.log(y) - x),
        (r"x \le 0", r"0 < y \le 1"),
    ),
]


def times_the_bound(oracle: Callable[..., Any], failure: Failure, dtype: str) -> Any:
    """The error at the witness as a multiple of the bound, by mpmath alone."""
    limits = np.finfo(dtype)
    eps, tiny = mp.mpf(float(limits.eps)), mp.mpf(float(limits.smallest_normal))
    point = {name: [mp.mpf(float(x)) for x in np.ravel(value)] for name, value in failure.inputs.items()}

    def f(point):
        value = oracle(**{name: x if np.ndim(failure.inputs[name]) else x[0] for name, x in point.items()})
        return value[failure.index[0]] if failure.index else value

    exact = f(point)
    bound = eps * 2 ** mp.floor(mp.log(max(abs(exact), tiny), 2))
    for name, entries in point.items():
        for k, x in enumerate(entries):
            scaled = [f(point | {name: [*entries[:k], x * s, *entries[k + 1 :]]}) for s in (1 + eps, 1 - eps)]
            bound += max(abs(value - exact) for value in scaled if not isinstance(value, mp.mpc))
    error = abs(failure.got - exact) if np.isfinite(failure.got) else mp.inf
    return error / (4 * bound + (tiny if abs(exact) < tiny else 0))


def cell(row: Row, dtype: str, gradient: bool) -> str:
    check = check_gradient if gradient else check_float
    function = by_autograd(row.function) if gradient else row.function
    report = check(row.formula, function, row.given, dtype)
    if report:
        return "passes"
    with mp.workprec(BITS):
        oracle = (lambda x: mp.diff(row.oracle, x)) if gradient else row.oracle
        times = times_the_bound(oracle, report.failure, dtype)
    if report.failure.problem or not times > 1:
        raise SystemExit(f"mpmath does not confirm {row.name} in {dtype}:\n{report}")
    return f"{report.summary} [{'∞' if mp.isinf(times) else format(float(times), '.3g')}×]"


def by_autograd(function: Callable[..., Any]) -> Callable[..., Any]:
    def gradient(x):
        x = x.requires_grad_()
        return torch.autograd.grad(function(x), x)[0]

    return gradient


def table(title: str, rows: list[Row], gradient: bool = False) -> None:
    print(f"\n## {title}\n\n| function | {' | '.join(DTYPES)} |\n|---|---|---|")
    for row in rows:
        print(f"| `{row.name}` | {' | '.join(cell(row, dtype, gradient) for dtype in DTYPES)} |", flush=True)


if __name__ == "__main__":
    table(f"SciPy {scipy.__version__}, `scipy.special`", SCIPY)
    table(f"PyTorch {torch.__version__}: activations", ACTIVATIONS + NORMALISERS)
    table("PyTorch: gradients of the activations, by autograd", ACTIVATIONS, gradient=True)
    table("PyTorch: losses", LOSSES)
