"""What all plots share: matplotlib, one look, and files that are the same on every run."""

from __future__ import annotations

import io
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from symneuron.errors import SymneuronError
from symneuron.export.blocks import Block, Picture
from symneuron.export.material import Material
from symneuron.export.words import Words
from symneuron.notation import latex, plain
from symneuron.terms import Term

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
FONT: dict[str, Any] = {"size": 12, "math_fontfamily": "cm"}
_METADATA: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None, "Producer": None}}


class Drawing(Material):
    @abstractmethod
    def draw(self, axes: Axes, words: Words) -> None: ...

    @abstractmethod
    def caption(self, words: Words) -> str: ...

    def figure(self, language: str = "en") -> Figure:
        """A matplotlib figure of its own, to change or to save."""
        try:
            from matplotlib.figure import Figure
        except ImportError:
            raise SymneuronError("plots need matplotlib; install it with `pip install matplotlib`") from None
        figure = Figure(figsize=(6, 3.5), layout="constrained")
        axes = figure.add_subplot()
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25, linewidth=0.6)
        self.draw(axes, Words(language))
        return figure

    def blocks(self, words: Words) -> Sequence[Block]:
        def image(kind: str) -> bytes:
            self.figure(words.language).savefig(file := io.BytesIO(), format=kind, dpi=160, metadata=_METADATA[kind])
            return _with_palette(file) if kind == "png" else file.getvalue()

        return [Picture(self.caption(words), image)]


def _with_palette(png: io.BytesIO) -> bytes:
    """A plot has few colours, so this makes it a third of the size."""
    from PIL import Image  # matplotlib depends on it

    Image.open(png).convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE).save(file := io.BytesIO(), format="png")
    return file.getvalue()


def label(term: Term) -> str:
    """In matplotlib's own TeX where that can set it, otherwise in Unicode."""
    from matplotlib.mathtext import MathTextParser

    text = f"${latex(term)}$"
    try:
        MathTextParser("path").parse(text)
    except ValueError:
        return plain(term, 60)
    return text


def legend(axes: Axes) -> None:
    """Outside the axes, where it hides no curve."""
    labels = axes.get_legend_handles_labels()[1]
    columns = len(labels) if sum(map(len, labels)) < 110 else 1 if len(labels) < 4 else 2
    style: dict[str, Any] = {"frameon": False, "prop": FONT, "handlelength": 1.3, "columnspacing": 1.2}
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=min(columns, 6), **style)
