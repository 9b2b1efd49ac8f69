"""Least squares and ridge.

The rows of X are n examples with d features each, y holds their targets, and the weights w predict Xw.
"""

from symneuron import Derivation, FloatCheck, theorem

from .lazy import MODERATE, numeric

DATA = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"]
IN_FLOATS = {"bound": "terms", "magnitudes": MODERATE}


@theorem(
    "The gradient of least squares",
    r"\nabla_w \|Xw - y\|^2 = 2 X^\top (Xw - y)",
    DATA,
    floats=FloatCheck(lambda X, w, y: numeric.least_squares_gradient(X, w, y), **IN_FLOATS),
)
def least_squares_gradient(d: Derivation) -> None:
    """It vanishes where the residual is orthogonal to every feature."""
    d.eq(r"\nabla_w (w^\top X^\top X w - 2 y^\top X w + y^\top y)", "expand the square")
    d.eq(r"2 X^\top X w - 2 X^\top y", "differentiate")
    d.eq(r"2 X^\top (Xw - y)", "factor")


@theorem(
    "The normal equations",
    r"X^\top (X \hat{w} - y) = 0",
    [*DATA[:2], r"\hat{w} = (X^\top X)^{-1} X^\top y", r"\det(X^\top X) \ne 0"],
)
def normal_equations(d: Derivation) -> None:
    """With independent features, the gradient vanishes at these weights."""
    d.eq(r"X^\top X (X^\top X)^{-1} X^\top y - X^\top y", "by definition")
    d.eq("0", "the inverse cancels")


@theorem(
    "Least squares lies above its tangents",
    r"\|X (w + v) - y\|^2 \ge \|Xw - y\|^2 + 2 v^\top X^\top (Xw - y)",
    [*DATA, r"v \in \mathbb{R}^d"],
    floats=FloatCheck(lambda X, w, y: numeric.least_squares(X, w, y), r"\|Xw - y\|^2", **IN_FLOATS),
)
def least_squares_is_convex(d: Derivation) -> None:
    """So wherever the gradient vanishes, no other weights do better."""
    d.eq(r"\|Xw - y\|^2 + 2 v^\top X^\top (Xw - y) + \|Xv\|^2", "expand the square")
    d.ge(r"\|Xw - y\|^2 + 2 v^\top X^\top (Xw - y)", "a square is not negative")


@theorem(
    "The gradient of ridge",
    r"\nabla_w (\|Xw - y\|^2 + \lambda \|w\|^2) = 2 X^\top (Xw - y) + 2 \lambda w",
    DATA,
    floats=FloatCheck(lambda X, w, y, lambda_: numeric.ridge_gradient(X, w, y, lambda_), **IN_FLOATS),
)
def ridge_gradient() -> None:
    """The penalty pulls each weight towards zero, in proportion to its size."""


@theorem(
    "The ridge solution",
    r"X^\top (X \hat{w} - y) + \lambda \hat{w} = 0",
    [*DATA[:2], r"\hat{w} = (X^\top X + \lambda I)^{-1} X^\top y", r"\det(X^\top X + \lambda I) \ne 0"],
)
def ridge_solution(d: Derivation) -> None:
    """The gradient of ridge vanishes at these weights."""
    d.eq(r"(X^\top X + \lambda I) \hat{w} - X^\top y", "collect terms")
    d.eq("0", "the inverse cancels")
