"""Score and time `check_float` on the model-labelled implementations of tests/floats, over several seeds.

python -m benchmarks.float_cases [SEEDS]
"""

import statistics
import sys
import time

from symneuron import check_float
from tests.floats import cases, further_cases, thin_cases


def measure(module, seeds: int) -> str:
    times: dict[bool, list[float]] = {True: [], False: []}
    wrong = {True: 0, False: 0}
    for seed in range(seeds):
        for case in module.CASES:
            start = time.process_time()
            report = check_float(case.formula, case.implementation, case.given, case.dtype, seed=seed)
            times[case.good].append(1e3 * (time.process_time() - start))
            if bool(report) != case.good:
                wrong[case.good] += 1
                print(f"seed {seed}: {report!r}", file=sys.stderr)
    good, faulty = times[True], times[False]
    medians = " | ".join(f"{statistics.median(group):.0f} ms" for group in (good + faulty, faulty, good))
    name = module.__name__.rpartition(".")[2]
    return f"| `{name}.py` | {len(faulty) - wrong[False]} of {len(faulty)} | {wrong[True]} of {len(good)} | {medians} |"


if __name__ == "__main__":
    print("| cases | faults found | false alarms | median | faulty | good |\n|---|--:|--:|--:|--:|--:|")
    for module in (cases, further_cases, thin_cases):
        print(measure(module, int(sys.argv[1]) if sys.argv[1:] else 1), flush=True)
