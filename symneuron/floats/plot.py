"""The picture of a check: error against input."""

import math
import textwrap
from typing import TYPE_CHECKING

from symneuron.errors import SymneuronError
from symneuron.floats.judge import Judge, Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS = 3
_FLOOR, _CEILING = 1e-2, 1e20  # ulps; what lies outside is drawn at the edge
_TICKS = (1e-300, 1e-30, 1e-8, 1e-2, 1, 100, 1e8, 1e30, 1e300)


def _position(x: float, least: float) -> float:
    """A signed scale, logarithmic near 1 and doubly so far from it, which fits a whole format into one axis."""
    return math.copysign(math.asinh(math.log10(abs(x))) - math.asinh(math.log10(least)) + 0.5, x) if x else 0.0


def _panel(axes: "Axes", trials: list[Trial], k: int) -> None:
    places = [trial.values[k] for trial in trials]
    least = min([1.0, *[abs(x) for x in places if x]])
    groups = [
        ("within the bound", "tab:blue", ".", [t for t in trials if not t.failed]),
        ("outside it", "tab:red", ".", [t for t in trials if t.failed and math.isfinite(t.got)]),
        ("inf, nan or no result", "black", "x", [t for t in trials if t.failed and not math.isfinite(t.got)]),
    ]
    for label, colour, marker, group in groups:
        if group:
            across = [_position(t.values[k], least) for t in group]
            up = [max(_FLOOR, min(t.ulps, _CEILING)) for t in group]
            axes.scatter(across, up, s=14, c=colour, marker=marker, linewidths=0.7, label=label)
    ticks = [x for x in [0, *_TICKS, *[-x for x in _TICKS]] if min(places) <= x <= max(places)]
    ticks = [x for x in ticks if not x or _position(abs(x), least) > 1.2] or [min(places), max(places)]
    axes.set_xticks([_position(x, least) for x in ticks], [f"{x:g}".replace("e+", "e") for x in ticks], rotation=45)
    axes.set_yscale("log")
    axes.grid(alpha=0.25)


def error_plot(judge: Judge, title: str) -> "Figure":
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise SymneuronError("plots need matplotlib; install it with `pip install matplotlib`") from None
    trials = judge.judged()
    inputs = judge.target.inputs
    axes = [v.places[0] for v in inputs] if len(inputs) > 1 else [k for v in inputs for k in v.places]
    axes = [k for k in axes if len({trial.values[k] for trial in trials}) > 1][:_MOST_PANELS]
    if not axes:
        raise SymneuronError("no input varied in this check, so there is nothing to plot the error against")
    figure = Figure(figsize=(8, 1 + 2.8 * len(axes)), layout="constrained")
    figure.suptitle(textwrap.fill(title, 95), fontsize=10, parse_math=False)
    for row, k in enumerate(axes):
        panel = figure.add_subplot(len(axes), 1, row + 1, xlabel=judge.target.label(k), ylabel="error in ulps")
        _panel(panel, trials, k)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure
