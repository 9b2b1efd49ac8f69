"""ReLU, the sigmoid and softplus as SymPy functions.

>>> x = sympy.Symbol("x")
>>> softplus(x).diff(x), relu(-2), sympy.lambdify(x, sigmoid(x))(-1000.0)
(sigmoid(x), 0, np.float64(0.0))
"""

from typing import Any, ClassVar

import mpmath
import sympy


class _Maximum(sympy.Function):  # type: ignore[misc]
    """SymPy 1.13 prints its own Max for NumPy in a form that fails on arrays."""

    def _numpycode(self, printer: Any) -> str:
        return f"{printer._module_format('numpy.maximum')}({', '.join(map(printer._print, self.args))})"


class _Activation(sympy.Function):  # type: ignore[misc]
    nargs = 1
    tex: ClassVar[str]

    def stable(self, maximum: Any) -> Any:
        """The same value, by a formula that neither overflows nor cancels."""
        raise NotImplementedError

    def _code(self, printer: Any) -> str:
        return f"({printer._print(self.stable(sympy.Max))})"

    def _numpycode(self, printer: Any) -> str:
        return f"({printer._print(self.stable(_Maximum))})"

    _pythoncode = _mpmathcode = _lambdacode = _jaxcode = _torchcode = _cupycode = _ccode = _code

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"{self.tex}\left({printer._print(self.args[0])}\right)"
        return f"{text}^{{{exp}}}" if exp else text

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real or None

    def _eval_is_nonnegative(self) -> bool | None:
        return self.args[0].is_real or None


def _decay(x: Any) -> Any:
    return sympy.exp(-sympy.Abs(x, evaluate=False), evaluate=False)


class relu(_Activation):
    """max(0, x)"""

    tex = r"\mathrm{ReLU}"

    @classmethod
    def eval(cls, x: Any) -> Any:
        return sympy.Max(0, x) if x.is_Number and x is not sympy.nan else None

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.Heaviside(self.args[0])

    def stable(self, maximum: Any) -> Any:
        return maximum(0, self.args[0], evaluate=False)

    def _eval_mpmath(self) -> Any:
        return lambda x: max(x, mpmath.mpf(0)), self.args

    def _eval_rewrite_as_Max(self, x: Any, **_: Any) -> Any:
        return sympy.Max(0, x)

    def _eval_rewrite_as_Piecewise(self, x: Any, **_: Any) -> Any:
        return sympy.Piecewise((x, x > 0), (0, True))


class sigmoid(_Activation):
    """1 / (1 + exp(-x))"""

    tex = r"\sigma"

    @classmethod
    def eval(cls, x: Any) -> Any:
        return {0: sympy.S.Half, sympy.oo: sympy.S.One, -sympy.oo: sympy.S.Zero}.get(x) if x.is_Number else None

    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)

    def stable(self, maximum: Any) -> Any:
        x = self.args[0]
        return sympy.exp(-maximum(0, -x, evaluate=False), evaluate=False) / (1 + _decay(x))

    def _eval_mpmath(self) -> Any:
        return mpmath.sigmoid, self.args

    def _eval_rewrite_as_exp(self, x: Any, **_: Any) -> Any:
        return 1 / (1 + sympy.exp(-x))

    _eval_rewrite_as_tractable = _eval_rewrite_as_exp
    _eval_is_positive = _Activation._eval_is_nonnegative


class softplus(_Activation):
    """log(1 + exp(x))"""

    tex = r"\operatorname{softplus}"

    @classmethod
    def eval(cls, x: Any) -> Any:
        return {0: sympy.log(2), sympy.oo: sympy.oo, -sympy.oo: sympy.S.Zero}.get(x) if x.is_Number else None

    def fdiff(self, argindex: int = 1) -> Any:
        return sigmoid(self.args[0])

    def stable(self, maximum: Any) -> Any:
        from sympy.codegen.cfunctions import log1p

        return maximum(0, self.args[0], evaluate=False) + log1p(_decay(self.args[0]), evaluate=False)

    def _eval_mpmath(self) -> Any:
        return lambda x: max(x, 0) + mpmath.log1p(mpmath.exp(-abs(x))), self.args

    def _eval_rewrite_as_exp(self, x: Any, **_: Any) -> Any:
        return sympy.log(1 + sympy.exp(x))

    _eval_rewrite_as_log = _eval_rewrite_as_tractable = _eval_rewrite_as_exp
    _eval_is_positive = _Activation._eval_is_nonnegative
