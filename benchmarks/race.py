"""symneuron beside Z3, cvc5 and SymPy on the families: Markdown tables of CPU milliseconds.

python -m benchmarks.race [FAMILY ...] [--plot FILE]
"""

import argparse
import statistics
from collections.abc import Iterable, Iterator

from benchmarks.families import FAMILIES, Problem
from benchmarks.solvers import LIMIT_S, SOLVERS, Result, time_solver

FLOOR_S = 0.001  # differences under a millisecond are noise, and nobody waits for them
NOTICEABLE_S = 0.02

Times = dict[str, dict[str, dict[int, float]]]  # by family, solver and size; right answers only


def cell(result: Result | None, problem: Problem) -> str:
    if result is None:
        return "–"
    if result.is_right(problem):
        return f"{1000 * result.seconds:.1f}"
    return "**wrong**" if result.status in ("proved", "refuted") else result.status


def race(names: Iterable[str], times: Times) -> Iterator[str]:
    """The lines of the table, as they are measured. A peer that runs out of time is spared the larger sizes."""
    yield f"| family | size | {' | '.join(SOLVERS)} | ratio |"
    yield "|---|" + "--:|" * (len(SOLVERS) + 2)
    for name in names:
        racing = list(SOLVERS)
        times[name] = {solver: {} for solver in SOLVERS}
        for size in FAMILIES[name].sizes:
            problem = FAMILIES[name].build(size)
            results = {solver: time_solver(solver, problem) for solver in racing}
            for solver, result in results.items():
                if result.is_right(problem):
                    times[name][solver][size] = result.seconds
                elif result.status == "timeout" and solver != "symneuron":
                    racing.remove(solver)
            ours, best = contest(times, name, size)
            cells = " | ".join(cell(results.get(solver), problem) for solver in SOLVERS)
            yield f"| {name} | {size} | {cells} | {best / ours:.1f} |"


def contest(times: Times, name: str, size: int) -> tuple[float, float]:
    """Our time and the fastest peer's. No right answer counts as the limit."""
    ours, *peers = [max(FLOOR_S, by_size.get(size, LIMIT_S)) for by_size in times[name].values()]
    return ours, min(peers)


def summary(times: Times) -> Iterator[str]:
    yield "| families | problems | solved | geometric mean | a peer is faster | under 2×, beyond 20 ms |"
    yield "|---|--:|--:|--:|--:|---|"
    for group in dict.fromkeys(FAMILIES[name].group for name in times):
        names = [name for name in times if FAMILIES[name].group == group]
        pairs = {f"{name}({size})": contest(times, name, size) for name in names for size in FAMILIES[name].sizes}
        solved = sum(len(times[name]["symneuron"]) for name in names)
        mean = statistics.geometric_mean(best / ours for ours, best in pairs.values())
        lost = sum(best < ours for ours, best in pairs.values())
        close = [label for label, (ours, best) in pairs.items() if max(ours, best) > NOTICEABLE_S and best < 2 * ours]
        yield f"| {group} | {len(pairs)} | {solved} | {mean:.1f}× | {lost} | {', '.join(close) or 'none'} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.race", description="Race the solvers on the families.")
    parser.add_argument("families", nargs="*", metavar="FAMILY", help="all, if none is named")
    parser.add_argument("--plot", metavar="FILE", help="draw time against size")
    options = parser.parse_args()
    if missing := [name for name in options.families if name not in FAMILIES]:
        parser.error(f"no family {', '.join(missing)}: choose from {', '.join(FAMILIES)}")
    times: Times = {}
    for line in race(options.families or FAMILIES, times):
        print(line, flush=True)
    print("", *summary(times), sep="\n")
    if options.plot:
        from benchmarks.plot import draw  # last, so that matplotlib is not in the processes that are timed

        draw(times, options.plot)


if __name__ == "__main__":
    main()
