"""Run the benchmarks one after another, each in a process of its own, and print their tables as Markdown."""

import argparse
import os
import platform
import subprocess
import sys
from importlib.metadata import version

PARTS = ("race", "scaling", "features", "lectures", "documents", "float_cases")
PACKAGES = ("z3-solver", "cvc5", "sympy", "python-flint")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"among {', '.join(PARTS)}; all, if none is named")
    parser.add_argument("--plot", metavar="FILE", help="draw the race")
    options = parser.parse_args()
    if missing := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part {', '.join(missing)}: choose from {', '.join(PARTS)}")
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}")
    for part in options.parts or PARTS:
        print(f"\n## {part}\n\nThe load average is {os.getloadavg()[0]:.1f}.\n", flush=True)
        plot = ["--plot", options.plot] if options.plot and part == "race" else []
        if status := subprocess.call([sys.executable, "-m", f"benchmarks.{part}", *plot]):
            sys.exit(status)


if __name__ == "__main__":
    main()
