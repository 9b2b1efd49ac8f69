r"""Plain text as LaTeX that prints it, whatever it holds.

>>> print(escaped("50% of a_1 < σ²"))
50\% of a\_1 \textless{} \ensuremath{\sigma}\textsuperscript{2}
"""

import re
import unicodedata

from symneuron.notation.names import ACCENTS, GREEK

_TEXT = {
    **{c: f"\\{c}" for c in "_%&#${}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "`": r"\textasciigrave{}"},
    **{'"': r"\texttt{\char34}", "…": r"\dots{}", "“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---"},
}
_SYMBOLS = "− - ≤ leq ≥ geq ≠ neq ≈ approx ∞ infty ∂ partial ∇ nabla ∑ sum ∏ prod ∫ int √ surd ∈ in ∉ notin → to"
_SYMBOLS += " ← leftarrow ↦ mapsto ⇒ Rightarrow ⇔ Leftrightarrow ∀ forall ∃ exists ⊙ odot ⊤ top · cdot × times ± pm"
_SYMBOLS += " ‖ Vert ⟨ langle ⟩ rangle ⌊ lfloor ⌋ rfloor ⌈ lceil ⌉ rceil ∧ land ∨ lor ∘ circ ∝ propto ⊂ subset ′ prime"
_MATH = {
    sign: name if sign == "−" else f"\\{name}"
    for sign, name in (*zip(*[iter(_SYMBOLS.split())] * 2, strict=True), *((c, name) for name, c in GREEK.items()))
} | {sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤℚℂ", "RNZQC", strict=True)}
_ACCENTS = {mark: name for name, mark in ACCENTS.items()}
_SPECIAL = re.compile(rf"[^\s][{''.join(_ACCENTS)}]|([-,])(?=\1)|[^ A-Za-z0-9.,:;!?'()*+=/@-]")
# The letters of Latin-1 and Latin Extended-A that pdflatex lacks.
_UNKNOWN = re.compile("[^\0-\u017e]|[ĦħĸĿŀŉŦŧ]")


def escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: _character(match[0]), unicodedata.normalize("NFC", " ".join(text.split())))


def _character(c: str) -> str:
    if len(c) == 2:
        return rf"\ensuremath{{\{_ACCENTS[c[1]]}{{\text{{{escaped(c[0])}}}}}}}"
    if c in "-,":
        return c + "{}"  # no ligature
    if c in _TEXT:
        return _TEXT[c]
    if c in _MATH:
        return rf"\ensuremath{{{_MATH[c]}}}"
    style, plain = unicodedata.decomposition(c).partition(" ")[0], unicodedata.normalize("NFKC", c)
    if style in ("<super>", "<sub>"):
        return rf"\text{style[1:-1]}script{{{escaped(plain)}}}"
    if style in ("<font>", "<compat>") and plain != c:
        return escaped(plain)
    return c if c.isprintable() else ""


def stand_ins(source: str) -> list[str]:
    """Preamble lines by which pdflatex prints the code of a character that it has no font for, and goes on."""
    codes = sorted({f"{ord(c):04X}" for c in _UNKNOWN.findall(source)})
    return [rf"\ifdefined\DeclareUnicodeCharacter\DeclareUnicodeCharacter{{{c}}}{{[U+{c}]}}\fi" for c in codes]
