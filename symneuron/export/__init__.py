"""Lecture material from verified derivations: notes, slides, pages, notebooks, tables, plots and exercises."""

from symneuron.export.exercise import Exercise
from symneuron.export.grading import Grade, Mark
from symneuron.export.lecture import FORMATS, Lecture
from symneuron.export.material import Section
from symneuron.export.plots import Plot
from symneuron.export.tables import Table, tabulate
from symneuron.export.training import Training
from symneuron.export.worked import worked_example

__all__ = [
    "FORMATS",
    "Exercise",
    "Grade",
    "Lecture",
    "Mark",
    "Plot",
    "Section",
    "Table",
    "Training",
    "tabulate",
    "worked_example",
]
