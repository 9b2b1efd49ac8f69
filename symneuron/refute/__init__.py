"""Counterexamples, and the evaluator that confirms them. Nothing here shares its reasoning with the kernel."""

from symneuron.refute.counterexample import Counterexample
from symneuron.refute.evaluator import Evaluator, evaluate
from symneuron.refute.failures import NoValue, Undecided, Undefined
from symneuron.refute.point import Point
from symneuron.refute.search import Search

__all__ = ["Counterexample", "Evaluator", "NoValue", "Point", "Search", "Undecided", "Undefined", "evaluate"]
