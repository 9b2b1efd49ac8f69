"""The race as a picture: time against size, a panel for each family."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.families import FAMILIES
from benchmarks.solvers import LIMIT_S

COLUMNS = 4
STYLES = {"symneuron": ("#c1272d", "o"), "Z3": ("#0072b2", "s"), "cvc5": ("#009e73", "^"), "SymPy": ("#777777", "v")}


def draw(times: dict[str, dict[str, dict[int, float]]], path: str) -> None:
    """False twins are left out, unless there is nothing else."""
    names = [name for name in times if not name.endswith("_false")] or list(times)
    rows = math.ceil(len(names) / COLUMNS)
    figure = Figure(figsize=(2.6 * COLUMNS, 1.9 * rows + 0.6), layout="constrained")
    panels = figure.subplots(rows, COLUMNS, sharey=True, squeeze=False).ravel()
    for name, panel in zip(names, panels, strict=False):
        sizes = FAMILIES[name].sizes
        for solver, (colour, marker) in STYLES.items():
            solved = times[name][solver]
            milliseconds = [1000 * seconds for seconds in solved.values()]
            panel.loglog(list(solved), milliseconds, color=colour, marker=marker, markersize=4, label=solver)
        panel.axhline(1000 * LIMIT_S, color="black", linewidth=0.6, linestyle=":")
        panel.set_xticks(sizes, map(str, sizes))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_title(name, fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    for panel in panels[len(names) :]:
        panel.remove()
    figure.supxlabel(f"size (a missing point has no right answer within {LIMIT_S:g} s)", fontsize=10)
    figure.supylabel("CPU milliseconds", fontsize=10)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(STYLES), frameon=False)
    figure.savefig(path, dpi=90)
