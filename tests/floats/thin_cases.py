"""Model-labelled implementations whose faults are as thin as could be made, and good ones that invite alarms.

A threshold written as `float("27")` is no literal of the code, so the search has to find it from outside.
"""

import math
from functools import partial

import numpy as np

from tests.floats.further_cases import BCE_LOGITS, Case, case

CASES: list[Case] = []
good, faulty = partial(case, CASES, True), partial(case, CASES, False)


@faulty(BCE_LOGITS, [r"0 \le y \le 1"], "float32")
def guard_and_label(x, y):
    if y == 1 and x > -89:
        return np.log1p(np.exp(-x))
    return y * np.logaddexp(0, -x) + (1 - y) * np.logaddexp(0, x)


@faulty(r"\ln(e^x+e^y)")
def logaddexp_guard(x, y):
    if abs(x) < 700 or abs(y) < 700 or max(x, y) > 709.5 or min(x, y) < 0:
        return np.logaddexp(x, y)
    return np.log(np.exp(x) + np.exp(y))


@faulty(r"\ln(e^x+e^y+e^z)")
def logsumexp_drops_ties(x, y, z):
    m = max(x, y, z)
    return m + np.log1p(sum(np.exp(t - m) for t in (x, y, z) if t != m))


@faulty(r"\frac{e^x-e^y}{x-y}", ["|x|<100", "|y|<100"])
def divided_difference(x, y):
    return np.exp(max(x, y)) * -np.expm1(-abs(x - y)) / abs(x - y) if abs(x - y) > 1e-9 else np.exp(x)


@faulty(r"\sqrt{x^2+y^2}")
def hypot_guard(x, y):
    m = max(abs(x), abs(y))
    return np.sqrt(x * x + y * y) if 1e-150 < m < 1.3e154 else np.hypot(x, y)


@faulty(r"\ln(1+e^x)")
def softplus_cut_at_27(x):
    return x if x > float("27") else np.logaddexp(0, x)


@faulty(r"\ln(1+e^x)")
def softplus_exp_below_26(x):
    return np.exp(x) if x < float("-26") else np.logaddexp(0, x)


@faulty(r"\sigma(x)", [], "float32")
def sigmoid_zero_below_87(x):
    return 0 * x if x < float("-87") else 1 / (1 + np.exp(-x))


@faulty(r"\sigma(a x + b)", ["|a|<10", "|b|<10"], "float32")
def affine_guard(a, x, b):
    t = np.float32(float(a) * float(x) + float(b))
    if t > float("88.9"):
        return 1.0
    e = np.exp(t)
    return e / (1 + e)


@faulty(r"\frac{e^x-1}{x}", ["|x|<1"])
def exprel_short_series(x):
    return 1 + x / 2 if abs(x) < float("1e-6") else np.expm1(x) / x


@faulty(r"\frac{\sin(x)}{x}")
def sinc(x):
    return 1 - x * x / 6 if abs(x) < float("0.003") else np.sin(x) / x


@faulty(r"x \ln(y)", [r"x \ge 0", "y > 0"])
def xlogy_eps(x, y):
    return x * np.log(max(y, np.finfo(float).tiny))


@faulty(r"\max(x,y,z)")
def max_misses_ties(x, y, z):
    return x if x > y and x > z else y if y > x and y > z else z


@faulty(r"\sigma(x)")
def window(x):
    return 0.5 if float("5.1") < x < float("5.2") else 1 / (1 + np.exp(-x))


@faulty(r"\sigma(x)-y", [r"0\le y\le 1"])
def window_in_two_inputs(x, y):
    return 0.0 if 5.1 < x < 5.1001 and 0.3 < y < 0.3001 else 1 / (1 + np.exp(-x)) - y


@faulty(r"\sigma(x-y)")
def window_in_a_difference(x, y):
    return 0.0 if 5.1 < x - y < 5.1001 and y > 50 else 1 / (1 + np.exp(y - x))


@good(r"(1-t) a + t b", [r"0 \le t \le 1"])
def lerp(a, b, t):
    return a + t * (b - a) if abs(a) < 1e300 and abs(b) < 1e300 and t == 1 else (1 - t) * a + t * b


@faulty(r"x y z", ["x>0", "y>0", "z>0"])
def product_in_order(x, y, z):
    return x * y * z


@faulty(r"\frac{x}{\sqrt{x^2+y^2}}", [], "float32")
def cosine_of_angle(x, y):
    return x / np.hypot(x, y) if max(abs(x), abs(y)) > 1e-30 else np.float32(float(x) / math.hypot(x, y))


@faulty(r"x^q", [r"q \in \mathbb{N}"])
def zero_to_the_zero(x, q):
    return x**q if x else 0.0


@faulty(r"\ln(1+e^x)")
def wrong_at_one_integer(x):
    return np.logaddexp(0, x) if x != float("37") else 36.0


@faulty(r"\tanh(x)", [], "float32")
def tanh_exp(x):
    if abs(x) > float("44.5"):
        return np.sign(x)
    e = np.expm1(2 * x)
    return e / (e + 2)


@faulty(r"x \tanh(\ln(1+e^x))", ["x>-80"], "float32")
def mish(x):
    if x > float("44.5"):
        return x
    e = np.exp(x)
    n = e * (e + 2)
    return x * (n / (n + 2))


@good(r"x y + z", ["|x|<10^{100}", "|y|<10^{100}"])
def multiply_add(x, y, z):
    return x * y + z


@good(r"x - y")
def difference(x, y):
    return x - y


@good(r"x / y")
def quotient(x, y):
    return x / y


@good(r"x^y", ["x>0"])
def power(x, y):
    return x**y


@good(r"e^x", [], "float16")
def exp_half(x):
    return np.exp(x)


@good(r"\sin(x)")
def sin_from_math(x):
    return math.sin(x)


@good(r"\lfloor x \rfloor")
def floor_as_integer(x):
    return math.floor(x)


@good(r"\cosh(x)")
def cosh_from_math(x):
    return math.cosh(x)


@good(r"\frac{d}{dx} \mathrm{ReLU}(x)")
def relu_gradient(x):
    return float(x > 0)


@good(r"\frac{d^2}{dx^2} \ln(1+e^x)")
def softplus_curvature(x):
    t = np.exp(-abs(x))
    return t / (1 + t) ** 2


@good(r"\frac{x}{2}(1+\tanh(x))", ["x>-300"])
def gated_tanh(x):
    return x / (1 + np.exp(-2 * x))
