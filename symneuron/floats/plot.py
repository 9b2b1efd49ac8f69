"""The picture of a check: error against input."""

import math
import textwrap
from typing import TYPE_CHECKING

from symneuron.errors import SymneuronError
from symneuron.floats.exact import Values, moved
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


def _panel(axes: "Axes", trials: list[Trial], k: int, witness: Values | None) -> None:
    places = [trial.values[k] for trial in trials]
    low, high, least = min(places), max(places), min([1.0, *[abs(x) for x in places if x]])
    ticks = [x for x in _TICKS if x > least and _position(x, least) > 1]
    ticks = [x for x in [0, *ticks, *[-x for x in ticks]] if low <= x <= math.nextafter(high, math.inf)]
    wide = len(ticks) >= 3

    def across(x: float) -> float:
        return _position(x, least) if wide else x

    groups = [
        ("within the bound", "tab:blue", ".", [t for t in trials if not t.failed]),
        ("outside it", "tab:red", ".", [t for t in trials if t.failed and math.isfinite(t.got)]),
        ("inf, nan or no result", "black", "x", [t for t in trials if t.failed and not math.isfinite(t.got)]),
    ]
    for label, colour, marker, group in groups:
        up = [max(_FLOOR, min(t.ulps, _CEILING)) for t in group]
        axes.scatter([across(t.values[k]) for t in group], up, 14, colour, marker=marker, linewidths=0.7, label=label)
    if witness:
        axes.axvline(across(witness[k]), color="grey", linestyle=":", label="simplest failure")
    if wide:
        axes.set_xticks(list(map(across, ticks)), [f"{x:g}".replace("e+", "e") for x in ticks], rotation=45)
    axes.set_yscale("log")
    axes.grid(alpha=0.25)


def error_plot(judge: Judge, witness: Values | None, title: str) -> "Figure":
    """A panel for each input: the line through the witness, or else every point tried."""
    try:
        from matplotlib import pyplot
    except ImportError:
        raise SymneuronError("plots need matplotlib; install it with `pip install matplotlib`") from None
    trials = judge.judged()
    lines = {
        k: [t for t in trials if witness is None or t.values == moved(witness, k, t.values[k])]
        for k in range(len(judge.target.symbols))
    }
    spread = {k: len({trial.values[k] for trial in line}) for k, line in lines.items()}
    shown = sorted(sorted((k for k in lines if spread[k] > 1), key=lambda k: -spread[k])[:_MOST_PANELS])
    if not shown:
        raise SymneuronError("no input varied in this check, so there is nothing to plot the error against")
    figure = pyplot.figure(figsize=(8, 1 + 2.8 * len(shown)), layout="constrained")
    figure.suptitle(textwrap.fill(title, 95), fontsize=10, parse_math=False)
    for row, k in enumerate(shown):
        panel = figure.add_subplot(len(shown), 1, row + 1, xlabel=judge.target.label(k), ylabel="error in ulps")
        _panel(panel, lines[k], k, witness)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure
