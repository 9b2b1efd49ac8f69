"""What a claim means: from the author's notation to scalar core terms."""

from symneuron.meaning.problem import Formula, Problem
from symneuron.meaning.resolve import formula, problem

__all__ = ["Formula", "Problem", "formula", "problem"]
