"""Each feature through Python and through the command line, small and large, with its peak memory.

python -m benchmarks.features

Every measurement has a process of its own. This one imports little, since a child's peak starts from its parent's size.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROUNDS = 5
Job = Callable[[], object]  # true if all went as it should


def hats_text(count: int, first: int = 1) -> str:
    peaks = range(first, first + count)
    return " + ".join(f"relu(x - {k - 1}) - 2 relu(x - {k}) + relu(x - {k + 1})" for k in peaks) + " = 1"


def verify_text(count: int) -> Job:
    from symneuron import verify

    claim = hats_text(count)
    return lambda: verify(claim, [f"1 <= x <= {count}"])


def verify_many(claims: int) -> Job:
    """No two have a number in common, so whatever were kept of them would show in the peak."""
    from symneuron import verify

    return lambda: all(verify(hats_text(20, k), [f"{k} <= x <= {k + 19}"]) for k in range(1, 30 * claims, 30))


def verify_sympy(count: int) -> Job:
    from benchmarks.families import FAMILIES
    from symneuron import verify

    problem = FAMILIES["hat_unity"].build(count)
    return lambda: verify(problem.claim, problem.given)


def chain(steps: int):
    from symneuron import Derivation

    d = Derivation(r"\sigma'(z)")
    for k in range(1, steps + 1):
        d.eq(rf"{k + 1} \sigma(z) - \sigma(z) ({k} + \sigma(z))", "regroup")
    return d


def derivation(steps: int) -> Job:
    return lambda: chain(steps).proof


def export(steps: int) -> Job:
    from symneuron.export import Lecture

    lecture = Lecture("A long chain", chain(steps))
    return lambda: lecture.export(to="html")


def grade(answers: int) -> Job:
    from symneuron import Derivation, Exercise

    exercise = Exercise(Derivation(r"\frac{d}{dx} \ln(1 + e^x)").eq(r"\sigma(x)"))
    texts = [rf"\frac{{{k}}}{{{k} + {k + k % 2} e^{{-x}}}}" for k in range(2, answers + 2)]  # every other is wrong
    return lambda: [exercise.grade(text).status.value for text in texts].count("right") == (answers + 1) // 2


def check_float(length: int) -> Job:
    from scipy import special

    from symneuron import check_float

    if length == 1:
        return lambda: check_float(r"\ln \sigma(x)", lambda x: special.log_expit(x))
    return lambda: check_float(
        r"\mathrm{softmax}(z)", lambda z: special.softmax(z), [rf"z \in \mathbb{{R}}^{{{length}}}"]
    )


# The function, what it is called, what its size counts, and the sizes.
CALLS = [
    (verify_text, "`verify`, text", "hats", (5, 1000)),
    (verify_sympy, "`verify`, SymPy", "hats", (5, 1000)),
    (verify_many, "`verify`, one after another", "claims", (3000, 12000)),
    (derivation, "`Derivation`", "steps", (5, 200)),
    (check_float, "`check_float`", "inputs", (1, 16)),
    (grade, "`grade`", "answers", (10, 1000)),
    (export, "`Lecture.export`, HTML", "steps", (5, 200)),
]


def call_here(name: str, size: int) -> None:
    prepare = next(function for function, *_ in CALLS if function.__name__ == name)
    prepare(3)()  # another size warms the libraries
    job = prepare(size)
    start = time.process_time()
    if not job():
        sys.exit(f"{name}({size}) gave the wrong answer")
    print(time.process_time() - start)


def run(*arguments: object) -> tuple[float, float, str]:
    """Seconds on the clock, peak megabytes and output of one Python process."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: python {' '.join(map(str, arguments))[:200]}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output


def commands(folder: Path) -> dict[str, list[object]]:
    for count in (5, 1000):
        formulas = [f"Expanding, $(x + {k})^2 = x^2 + {2 * k} x + {k * k}$." for k in range(1, count + 1)]
        (folder / f"{count}.md").write_text("\n\n".join(formulas), encoding="utf-8")
    ours = {
        "--help`": ["--help"],
        "verify`, one line": ["verify", "relu(x) - relu(-x) = x"],
        "verify`, one line that needs Z3": ["verify", "x^2 + y^2 >= x y"],
        "verify`, 1000 hats": ["verify", hats_text(1000), "--given", "1 <= x <= 1000"],
        "check`, 5 formulas": ["check", folder / "5.md"],
        "check`, 1000 formulas": ["check", folder / "1000.md"],
        "prove --no-floats`, one theorem": ["prove", "--no-floats", "relu.minimum"],
        "prove --no-floats`, the library": ["prove", "--no-floats"],
        "prove`, the library": ["prove"],
        "export --to html`, one theorem": ["export", "relu.minimum", "--to", "html", "-o", folder / "one.html"],
        "export --to html`, the library": ["export", "--to", "html", "-o", folder / "all.html"],
    }
    return {'`python -c "import sympy"`': ["-c", "import sympy"]} | {
        f"`symneuron {label}": ["-m", "symneuron", *arguments] for label, arguments in ours.items()
    }


def main() -> None:
    print("| call, with libraries warm | size | CPU ms | peak MB |\n|---|--:|--:|--:|")
    for function, label, unit, sizes in CALLS:
        for size in sizes:
            rounds = 1 if function is verify_many else ROUNDS
            runs = [run("-m", "benchmarks.features", function.__name__, size) for _ in range(rounds)]
            seconds, megabytes = min((float(output), peak) for _, peak, output in runs)
            print(f"| {label} | {size} {unit} | {1000 * seconds:.1f} | {megabytes:.0f} |", flush=True)
    print("\n| command, from a cold start | ms | peak MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, whatever this checkout and this shell do.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        for label, arguments in commands(Path(folder)).items():
            seconds, megabytes, _ = min(run(*arguments) for _ in range(ROUNDS))
            print(f"| {label} | {1000 * seconds:.0f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    call_here(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else main()
