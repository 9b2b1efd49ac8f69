"""Time `symneuron export` against `prove --no-floats`, and grading against SymPy's import.

    python benchmarks/lectures.py

Each figure is the least CPU time of several whole processes, start-up included, taken in turns. It needs Unix.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROUNDS = 3
ANSWERS = 1000
FORMATS = ("tex", "beamer", "md", "html", "ipynb")


def grade_a_class() -> None:
    """A thousand different answers to five exercises: right, wrong, restated, partly defined, long and unreadable."""
    from symneuron import Derivation, Exercise
    from symneuron.notation import latex
    from symneuron.proofs import backprop, neuron, relu

    exercises = [
        Exercise(Derivation("(a + b)^2").eq("a^2 + 2ab + b^2")),
        Exercise(Derivation(r"\frac{d}{dx} \ln(1 + e^x)").eq(r"\sigma(x)")),
        Exercise(neuron.loss_derivative),
        Exercise(relu.minimum),
        Exercise(backprop.dense_input),
    ]
    forms = [
        r"\frac{{{k} ({right})}}{{{k}}}",
        "{k} ({right})",
        "({k} + 1) ({right}) - {k} ({right})",
        r"\frac{{{k} ({question})}}{{{k}}}",
        r"-\frac{{1}}{{{k}}} ({right})",
        "= 2 ({question}) - ({question})\n= ({k} + 1) ({right}) - {k} ({right})\n= {right}",
        "= {right}\n= {k} ({right})\n= {right}",
        r"\frac{{t - {k}}}{{t - {k}}} ({right})",
        r"\frac{{2}}{{{k}}} \cdot \frac{{{k}}}{{2}} ({right})",
        "{k} ({right}",
    ]
    marks: Counter[str] = Counter()
    for exercise in exercises:
        question, right = latex(exercise.start), latex(exercise.proof.claim.args[1])
        for k in range(2, 2 + ANSWERS // len(exercises) // len(forms)):
            marks.update(exercise.grade(f.format(k=k, question=question, right=right)).status.value for f in forms)
    print(", ".join(f"{count} {mark}" for mark, count in marks.most_common()))


def children_seconds() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "prove --no-floats": ["-m", "symneuron", "prove", "--no-floats"],
            **{
                f"export --to {to}": ["-m", "symneuron", "export", "--to", to, "-o", Path(folder, to)] for to in FORMATS
            },
            "import sympy": ["-c", "import sympy"],
            f"grade {ANSWERS:,} answers": [__file__, "grade"],
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(ROUNDS):
            for name, arguments in commands.items():
                start = children_seconds()
                marks = subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout
                times[name].append(children_seconds() - start)
    print("| command | CPU seconds | ratio |\n|---|--:|--:|")
    for name, seconds in times.items():
        against = "prove --no-floats" if name.startswith(("prove", "export")) else "import sympy"
        print(f"| `{name}` | {min(seconds):.2f} | {min(seconds) / min(times[against]):.2f} |")
    print(f"\nThe marks: {marks.decode()}", end="")


if __name__ == "__main__":
    grade_a_class() if sys.argv[1:] == ["grade"] else main()
