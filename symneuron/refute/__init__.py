"""Counterexamples, and the evaluator that confirms them. Nothing here shares its reasoning with the kernel."""

from symneuron.refute.evaluator import Evaluator, evaluate
from symneuron.refute.failures import Undecided, Undefined
from symneuron.refute.point import Point

__all__ = ["Evaluator", "Point", "Undecided", "Undefined", "evaluate"]
