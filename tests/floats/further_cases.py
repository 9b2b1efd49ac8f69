"""More model-labelled implementations, with thin windows, several variables, vectors and float16."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    name: str
    formula: str
    given: list[str]
    dtype: str
    implementation: Callable
    good: bool


CASES: list[Case] = []


def case(cases, good, formula, given=(), dtype="float64"):
    def register(implementation):
        cases.append(Case(implementation.__name__, formula, list(given), dtype, implementation, good))
        return implementation

    return register


good, faulty = partial(case, CASES, True), partial(case, CASES, False)

SOFTPLUS = r"\ln(1+e^{x})"
HUBER = r"\begin{cases} x^2/2 & |x| \le d \\ d(|x| - d/2) & \text{otherwise} \end{cases}"
LOG1MEXP = r"\ln(1-e^{-x})"
BCE_LOGITS = r"-(y\ln(\sigma(x))+(1-y)\ln(1-\sigma(x)))"
VECTOR = [r"z \in \mathbb{R}^n"]


@good(r"\ln(\sigma(x))", dtype="float32")
def log_sigmoid_split(x):
    return np.minimum(x, 0) - np.log1p(np.exp(-abs(x)))


@good(LOG1MEXP, ["x > 0"])
def log1mexp_switched(x):
    return np.log(-np.expm1(-x)) if x < math.log(2) else np.log1p(-np.exp(-x))


@good(r"\ln(e^{x}+e^{y})")
def logaddexp_log1p(x, y):
    return max(x, y) + np.log1p(np.exp(min(x, y) - max(x, y)))


@good(r"\sqrt{x^2+y^2}", dtype="float32")
def hypot_scaled(x, y):
    big, small = max(abs(x), abs(y)), min(abs(x), abs(y))
    return big * np.sqrt(1 + (small / big) ** 2) if big else big


@good(BCE_LOGITS, [r"0 \le y \le 1"])
def bce_logits_two_softpluses(x, y):
    return y * np.logaddexp(0, -x) + (1 - y) * np.logaddexp(0, x)


@good(HUBER, ["d > 0"])
def huber_halved_first(x, d):
    return x / 2 * x if abs(x) <= d else d * (abs(x) - d / 2)


@good(r"\frac{e^x-1}{x}", [r"x \le 700"])
def exprel_expm1(x):
    return math.expm1(x) / x


@good(r"\tanh(x)", dtype="float16")
def tanh_half(x):
    return np.tanh(x)


@good(r"\frac{x}{1+|x|}")
def softsign(x):
    return x / (1 + abs(x))


@good(r"\frac{a+b}{2}", ["a < b"])
def midpoint_halves(a, b):
    return a / 2 + b / 2


@good(r"\mathrm{softmax}(z)", VECTOR, "float32")
def softmax_shifted(z):
    e = np.exp(z - z.max())
    return e / e.sum()


@good(r"\frac{x}{2}(1+\mathrm{erf}(x/\sqrt{2}))", ["x > -37"])
def gelu_erfc(x):
    return x / 2 * math.erfc(-x / math.sqrt(2))


@good(r"\min(\max(x, a), b)", [r"a \le b"], "float32")
def clamp(x, a, b):
    return np.clip(x, a, b)


@faulty(SOFTPLUS)
def softplus_guard_at_710(x):
    return x if x > 710 else np.log1p(np.exp(x))  # inf for 709.79 < x ≤ 710


@faulty(r"\frac{1}{b}\ln(1+e^{bx})", [r"1 \le b \le 10"], "float32")
def softplus_beta_guard(x, b):
    t = b * x
    return x if t > 88.75 else np.log1p(np.exp(t)) / b  # inf for 88.723 < bx ≤ 88.75


@faulty(LOG1MEXP, ["x > 0"])
def log1mexp_late_switch(x):
    return np.log(-np.expm1(-x)) if x < 1e-5 else np.log1p(-np.exp(-x))  # cancels just above the switch


@faulty(r"\tanh(x)")
def tanh_saturated_early(x):
    return np.sign(x) if abs(x) > 14 else np.tanh(x)  # right from about 17.6 on


@faulty(r"\frac{d}{dx}\tanh(x)", dtype="float32")
def tanh_gradient_subtracted(x):
    return 1 - np.tanh(x) ** 2


@faulty(r"\sigma(x)")
def sigmoid_table_hole(x):
    return 0.96 if 3.25 < x < 3.2500001 else 1 / (1 + np.exp(-x))


@faulty(HUBER, ["d > 0"])
def huber_gap_at_threshold(x, d):
    return (x / 2 * x if abs(x) < d else 0) + (d * (abs(x) - d / 2) if abs(x) > d else 0)  # 0 at |x| = d


@faulty(r"\frac{\partial}{\partial x}\ln(e^{x}+e^{y})")
def logaddexp_gradient_ties(x, y):
    return 1.0 if x == y else 1 / (1 + np.exp(y - x))


@faulty(BCE_LOGITS, [r"0 \le y \le 1"], "float32")
def bce_logits_plain_log(x, y):
    return max(x, 0) - x * y + np.log(1 + np.exp(-abs(x)))


@faulty(r"\frac{a+b}{2}", ["0 < a < b"])
def midpoint_sum(a, b):
    return (a + b) / 2  # overflows only when both are huge


@faulty(r"\ln(\cosh(x))", dtype="float32")
def logcosh_keras(x):
    return x + np.logaddexp(0, -2 * x) - np.float32(math.log(2))


@faulty(r"e^{-x^2/2}")
def gaussian_cut(x):
    return 0.0 if x * x > 1400 else np.exp(-x * x / 2)  # normal numbers reach to x² = 1416.8


@faulty(r"\ln(\mathrm{softmax}(z))", VECTOR)
def log_softmax_composed(z):
    e = np.exp(z - z.max())
    return np.log(e / e.sum())


@faulty(r"\frac{1}{n}\sum_{i=1}^n (z_i - \frac{1}{n}\sum_{j=1}^n z_j)^2", [*VECTOR, "|z_i| < 10^9"])
def variance_one_pass(z):
    return np.mean(z * z) - np.mean(z) ** 2


@faulty(r"\frac{m}{\sqrt{v}+c}", [r"v \ge 0", r"10^{-8} \le c \le 10^{-4}"], "float32")
def adam_epsilon_inside(m, v, c):
    return m / np.sqrt(v + c * c)


@faulty(r"\frac{x}{\sqrt{x^2+1}}", dtype="float16")
def isru_half(x):
    return x / np.sqrt(x * x + 1)  # x² overflows from 256


@faulty(r"x \cdot \frac{\min(\max(x+3,0),6)}{6}", ["|x| < 100"])
def hardswish_truncated_sixth(x):
    return 0.0 if x <= -3 else x if x >= 3 else x * (x + 3) * 0.166666666666
