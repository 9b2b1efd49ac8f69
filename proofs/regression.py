"""Least squares and ridge.

The rows of X are n examples with d features each, y holds their targets, and the weights w predict Xw.
"""

from symneuron import Derivation, FloatCheck, theorem

from .common import CANCELLING, numeric

DATA = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"]


@theorem(
    "The gradient of least squares",
    r"\nabla_w \|Xw - y\|^2 = 2 X^\top (Xw - y)",
    DATA,
    floats=FloatCheck(lambda X, w, y: numeric.least_squares_gradient(X, w, y), **CANCELLING),
)
def least_squares_gradient(d: Derivation) -> None:
    """It vanishes where the residual is orthogonal to every feature."""
    d.eq(r"2 X^\top X w - 2 X^\top y", "expand the square, and differentiate")
    d.eq(r"2 X^\top (Xw - y)", "factor")


@theorem(
    "The normal equations give the best weights",
    r"\|X (w + v) - y\|^2 \ge \|Xw - y\|^2",
    [*DATA, r"v \in \mathbb{R}^d", r"X^\top X w = X^\top y"],
    floats=FloatCheck(lambda X, w, y: numeric.least_squares(X, w, y), r"\|Xw - y\|^2", **CANCELLING),
)
def normal_equations(d: Derivation) -> None:
    """Where the gradient vanishes, no change v of the weights does better. XᵀX need not be invertible."""
    d.eq(r"\|Xw - y\|^2 + \|Xv\|^2", "the cross term vanishes by the normal equations")
    d.ge(r"\|Xw - y\|^2", "a square is not negative")


@theorem(
    "The gradient of ridge",
    r"\nabla_w (\|Xw - y\|^2 + \lambda \|w\|^2) = 2 X^\top (Xw - y) + 2 \lambda w",
    DATA,
    floats=FloatCheck(lambda X, w, y, lambda_: numeric.ridge_gradient(X, w, y, lambda_), **CANCELLING),
)
def ridge_gradient() -> None:
    """The penalty pulls each weight towards zero, in proportion to its size."""


@theorem(
    "The ridge equations",
    r"\nabla_w (\|Xw - y\|^2 + \lambda \|w\|^2) = 0",
    [*DATA, r"(X^\top X + \lambda I) w = X^\top y"],
    floats=FloatCheck(
        lambda X, w, y, lambda_: numeric.ridge(X, w, y, lambda_), r"\|Xw - y\|^2 + \lambda \|w\|^2", **CANCELLING
    ),
)
def ridge_equations() -> None:
    """The gradient of ridge vanishes where the normal equations hold with λ added to the diagonal."""
