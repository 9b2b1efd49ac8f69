"""What ten times the size costs `verify`, in each family whose claim grows in proportion.

python -m benchmarks.scaling
"""

import multiprocessing
import tracemalloc

from benchmarks.families import FAMILIES, Problem
from benchmarks.solvers import LIMIT_S, time_solver, warm_ups
from symneuron import verify

ROUNDS = 5
LARGEST = 1000


def peak_bytes(problem: Problem) -> int:
    """What one call allocates at most through Python, in a process of its own. FLINT's numbers are not seen."""

    def run() -> None:
        for warm_up in warm_ups():
            verify(warm_up.claim)
        tracemalloc.start()
        verify(problem.claim, problem.given, 10 * LIMIT_S)
        peak.value = tracemalloc.get_traced_memory()[1]

    context = multiprocessing.get_context("fork")
    peak = context.Value("q")
    child = context.Process(target=run)
    child.start()
    child.join()
    return peak.value


def cost(problem: Problem) -> tuple[float, float] | None:
    """Milliseconds and megabytes, if the answer is right."""
    seconds = []
    for _ in range(ROUNDS):
        result = time_solver("symneuron", problem)
        if not result.is_right(problem):
            return None
        seconds.append(result.seconds)
    return 1000 * min(seconds), peak_bytes(problem) / 1e6


def main() -> None:
    print("| family | size | ms | time ratio | MB | memory ratio |\n|---|--:|--:|--:|--:|--:|")
    for name, family in FAMILIES.items():
        if family.linear:
            size = min(family.sizes[-1], LARGEST)
            small, large = cost(family.build(size)), cost(family.build(10 * size))
            cells = ["not solved | –"] * 2
            if small and large:
                cells = [f"{a:.3g} → {b:.3g} | {b / a:.1f}" for a, b in zip(small, large, strict=True)]
            print(f"| {name} | {size} → {10 * size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
