"""How fast `symneuron check` is on your notes, and how it scales to a book.

    python benchmarks/documents.py [FILE or FOLDER ...]

The book is the correct test documents over and over, each with one new identity.
Nearly all of their formulas are claims, so it is far denser than real notes.
"""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from symneuron.documents.checker import check_document
from symneuron.documents.files import documents
from symneuron.documents.findings import counts

SAMPLES = Path(__file__).parents[1] / "tests" / "documents"
PAGE = 2000  # characters
MEASURED = """
import resource, sys, time
from symneuron.cli import main
main(["check", sys.argv[1]])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.process_time(), peak)
"""


def sympy_import_seconds() -> float:
    """Processor time, like that of the check."""
    start = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-c", "import sympy"], check=True)
    return sum(os.times()[2:4]) - start


def notes(paths: list[Path]) -> None:
    """The imports are spread over the run, so that a busy machine slows them as it does the check."""
    found, reports = documents(paths), []
    imports = [sympy_import_seconds() for _ in range(3)]
    start = time.process_time()
    for k, document in enumerate(found):
        reports.append(check_document(document))
        if k % 20 == 0:
            imports.append(sympy_import_seconds())
    seconds = time.process_time() - start
    findings = [finding for report in reports for finding in report.findings]
    parsed = sum(finding.parsed for finding in findings) / len(findings)
    shares = ", ".join(f"{count} {status} ({count / len(findings):.1%})" for status, count in counts(reports).items())
    print(f"{len(reports)} documents, {len(findings)} formulas, {parsed:.1%} parsed: {shares}")
    for name, unit in (("median", statistics.median(imports)), ("fastest", min(imports))):
        rate = len(findings) / seconds * unit
        print(f"{seconds:.1f} s on one core: {rate:.0f} formulas in the {name} import of SymPy ({unit:.2f} s)")


def book(pages: int) -> str:
    text = "".join((SAMPLES / name).read_text(encoding="utf-8") for name in ("errata.txt", "quiet.txt"))
    parts = re.split(r"^==== (.*)\n", re.sub("«.*?¦(.*?)»", r"\1", text), flags=re.MULTILINE)
    sections = [part for name, part in zip(parts[1::2], parts[2::2], strict=True) if name.endswith(".md")]
    chosen, size = [], 0
    for k, section in enumerate(itertools.cycle(sections)):
        chosen.append(f"# Section {k}\n\n{section}\nNote that $(t + {k})^2 = t^2 + {2 * k}t + {k * k}$.\n")
        size += len(chosen[-1])
        if size >= pages * PAGE:
            break
    return "\n".join(chosen)


def scaling(sizes: list[int]) -> None:
    print("| pages | seconds | ms a page | peak MB | outcome |\n|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for pages in sizes:
            path = Path(folder, "book.md")
            path.write_text(book(pages), encoding="utf-8")
            done = subprocess.run([sys.executable, "-c", MEASURED, path], capture_output=True, text=True, check=True)
            *_, summary, figures = done.stdout.splitlines()
            seconds, peak = map(float, figures.split())
            print(f"| {pages} | {seconds:.1f} | {1000 * seconds / pages:.0f} | {peak:.0f} | {summary} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="time these instead of the book")
    parser.add_argument("--pages", nargs="+", type=int, default=[10, 100, 1000])
    arguments = parser.parse_args()
    if arguments.paths:
        notes(arguments.paths)
    else:
        scaling(arguments.pages)
