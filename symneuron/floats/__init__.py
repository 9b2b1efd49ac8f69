"""Checking float code against its formula."""

from symneuron.floats.check import check_float, check_gradient
from symneuron.floats.report import Failure, Report
from symneuron.floats.stable import Suggestion
from symneuron.floats.strategies import inputs
from symneuron.floats.witness import Range

__all__ = ["Failure", "Range", "Report", "Suggestion", "check_float", "check_gradient", "inputs"]
