r"""The names of symbols, in LaTeX, Unicode and Python.

>>> keyword(r"\hat{y}"), keyword(r"\lambda"), unicode_name(r"\hat{\theta}_{12}")
('y_hat', 'lambda_', 'θ̂₁₂')
"""

import re
import unicodedata
from functools import lru_cache
from keyword import iskeyword

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = {
    **dict(zip(_LOWER.split(), "αβγδϵζηθικλμνξπρστυϕχψ", strict=True)),
    **dict(zip(_UPPER.split(), "ΓΔΘΛΞΠΣΥΦΨΩ", strict=True)),
    **{"omega": "ω", "varepsilon": "ε", "varphi": "φ", "vartheta": "ϑ", "varrho": "ϱ", "varsigma": "ς"},
    **{"varpi": "ϖ", "ell": "ℓ", "hbar": "ℏ"},
}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "dot": "\u0307", "ddot": "\u0308", "check": "\u030c"}
SUBSCRIPTS = dict(zip("0123456789+-ijklmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₗₘₙₚₜₓ", strict=True))
SUPERSCRIPTS = dict(zip("0123456789+-inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱⁿᵀ", strict=True))

# Before a bracket, these letters are functions unless something says otherwise.
FUNCTION_LETTERS = frozenset(
    {*"fghFGHJL", r"\phi", r"\varphi", r"\psi", r"\ell", r"\Phi", r"\Psi", r"\sigma", r"\Gamma", r"\mathcal{L}"}
    | {r"\mathbf{f}", r"\mathbf{g}", r"\mathbf{F}", r"\mathbf{\phi}", r"\hat{f}", r"\tilde{f}", r"\mathcal{J}"}
)

_ACCENTED = re.compile(rf"\\({'|'.join(ACCENTS)})\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}")
_FONT = re.compile(r"\\(math[a-z]+|text)\{([^{}]*)\}")
_UNICODE_FONTS = {"mathbf": "BOLD", "mathcal": "SCRIPT", "mathbb": "DOUBLE-STRUCK"}


def upright(word: str) -> str:
    return rf"\mathrm{{{word}}}"


def subscripted(name: str, subscripts: str) -> str:
    """The name of one symbol that stands for an entry."""
    return f"{name}_{subscripts}" if len(subscripts) == 1 else f"{name}_{{{subscripts}}}"


def keyword(name: str) -> str:
    """The Python identifier for a symbol's name."""
    text = _ACCENTED.sub(r"\2_\1", name)
    text = re.sub(r"\\(math[a-z]+|text)", "", text).replace("'", "_prime").replace("*", "_star")
    text = re.sub(r"[\W_]+", "_", re.sub(r"[\\{}]", "", text.replace("-", "_minus_").replace("+", "_plus_"))).strip("_")
    if not text.isidentifier():
        text = f"_{text}"
    return f"{text}_" if iskeyword(text) else text


@lru_cache(maxsize=4096)
def unicode_name(name: str) -> str:
    """A symbol's name as a terminal shows it."""
    text = re.sub(r"\\([A-Za-z]+)", lambda m: GREEK.get(m[1], m[0]), name)
    text = _FONT.sub(lambda m: _in_font(m[1], m[2]), text)
    text = _ACCENTED.sub(lambda m: m[2] + ACCENTS[m[1]], text)
    text = re.sub(r"_(?:\{([0-9]+)\}|([0-9]))", lambda m: "".join(SUBSCRIPTS[c] for c in m[1] or m[2]), text)
    return unicodedata.normalize("NFC", text.replace("^{*}", "^*"))


def _in_font(font: str, letters: str) -> str:
    if font not in _UNICODE_FONTS or len(letters) != 1:
        return letters
    letter = re.sub(r"LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(letters, ""))
    for prefix in ("MATHEMATICAL ", ""):  # ℝ and ℒ are older than the mathematical alphabets
        try:
            return unicodedata.lookup(f"{prefix}{_UNICODE_FONTS[font]} {letter}")
        except KeyError:
            continue
    return letters
