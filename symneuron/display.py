"""LaTeX, Markdown and Jupyter's display, for everything that can go into a lecture."""

from importlib import import_module
from typing import Any


def _exporter() -> Any:
    """The one call upwards between layers. It waits until someone looks, so proving never loads the exporter."""
    return import_module("symneuron.export.excerpts")


class Typeset:
    def latex(self, step: int | None = None, *, language: str = "en") -> str:
        """As LaTeX for amsmath and amssymb: all of it, or one step, counting from 1. A bad step raises StepError."""
        return str(_exporter().as_latex(self, step, language))

    def markdown(self, step: int | None = None, *, language: str = "en") -> str:
        """The same as Markdown."""
        return str(_exporter().as_markdown(self, step, language))

    def _repr_markdown_(self) -> str:
        return str(_exporter().for_jupyter(self))
