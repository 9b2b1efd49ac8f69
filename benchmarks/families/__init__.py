"""Theorems about networks at growing sizes, some with a false twin.

problem = FAMILIES["max_tournament"].build(16)
"""

from benchmarks.families import first, later, latest
from benchmarks.families.common import FAMILIES, Problem

__all__ = ["FAMILIES", "Problem", "first", "later", "latest"]
