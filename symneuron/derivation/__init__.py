"""Derivations and theorems, with every line checked by `verify`."""

from symneuron.derivation.chain import Derivation
from symneuron.derivation.failure import StepError
from symneuron.derivation.record import Case, Line, Place, Proof
from symneuron.derivation.statements import Erratum, FloatCheck, Instance, Theorem, erratum, theorem

__all__ = [
    "Case",
    "Derivation",
    "Erratum",
    "FloatCheck",
    "Instance",
    "Line",
    "Place",
    "Proof",
    "StepError",
    "Theorem",
    "erratum",
    "theorem",
]
