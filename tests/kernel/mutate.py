"""Mutation-test the kernel on a scratch copy of the checkout: python tests/kernel/mutate.py [--sample N] [FILE ...]

Each mutant makes one change of a kind that could admit a false claim, and meets the tests of this folder that run the
changed line, quickest first. The survivors are printed.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNEL = Path("symneuron", "kernel")
COVERAGE, CHOSEN = Path("coverage.jsonl"), Path("chosen.json")  # in the scratch copy
COMPARISONS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}
SECONDS = 90  # for one mutant
ARITHMETIC = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
NAMES = {"POSITIVE": "NONNEGATIVE", "NONNEGATIVE": "POSITIVE", "NEGATIVE": "NONPOSITIVE", "NONPOSITIVE": "NEGATIVE"}
NAMES |= {"LT": "LE", "LE": "LT", "GT": "GE", "GE": "GT", "ONE": "ZERO", "ZERO": "ONE", "ANY": "NONZERO"}


def changes(t):
    """The nodes to put in the place of this one."""
    match t:
        case ast.Expr(ast.Call(ast.Name(name))) if name.startswith(("require", "insist", "_check", "_decided")):
            yield ast.Pass()
        case ast.Expr(ast.Yield() | ast.YieldFrom()):
            yield ast.parse("yield from ()").body[0]
        case ast.If(test, [ast.Return() | ast.Raise() | ast.Continue()], []):
            yield ast.If(ast.BoolOp(ast.And(), [test, ast.Constant(False)]), t.body, [])
        case ast.BoolOp(operator, values):
            yield from (ast.BoolOp(operator, values[:k] + values[k + 1 :]) for k in range(len(values)))
        case ast.Compare(left, [operator], right) if type(operator) in COMPARISONS:
            yield ast.Compare(left, [COMPARISONS[type(operator)]()], right)
        case ast.BinOp(left, operator, right) if type(operator) in ARITHMETIC:
            yield ast.BinOp(left, ARITHMETIC[type(operator)](), right)
        case ast.UnaryOp(ast.USub(), operand):
            yield operand
        case ast.Name(name, ast.Load()) if name in NAMES:
            yield ast.Name(NAMES[name])
        case ast.Attribute(owner, name) if name in NAMES:
            yield ast.Attribute(owner, NAMES[name])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)


def mutants(path):
    """(first line, last line, the change, the changed source) for each mutant of a function's body."""
    source = path.read_bytes()
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    functions = [t for t in ast.walk(ast.parse(source)) if isinstance(t, ast.FunctionDef)]
    for t in dict.fromkeys(t for function in functions for statement in function.body for t in ast.walk(statement)):
        for new in changes(t):
            start, end = starts[t.lineno - 1] + t.col_offset, starts[t.end_lineno - 1] + t.end_col_offset
            text = ast.unparse(new)
            text = f"({text})" if isinstance(t, ast.expr) else text.replace("\n", "\n" + " " * t.col_offset)
            change = " ".join(f"{ast.unparse(t)}  ->  {text}".split())
            yield t.lineno, t.end_lineno, change, source[:start] + text.encode() + source[end:]


def pytest_collection_modifyitems(items):
    """This file is also a plugin. It runs the chosen tests, if there are any, in their order."""
    if CHOSEN.exists():
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in json.loads(CHOSEN.read_text(encoding="utf-8"))]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Until tests are chosen, each reports its time and the lines of the kernel that it runs."""
    if CHOSEN.exists():
        return (yield)
    lines, start = set(), time.process_time()

    def trace(frame, *_):
        if str(KERNEL) in frame.f_code.co_filename:
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return trace
        return None

    sys.settrace(trace)
    try:
        return (yield)
    finally:
        sys.settrace(None)
        with COVERAGE.open("a", encoding="utf-8") as report:
            print(json.dumps([time.process_time() - start, item.nodeid, sorted(lines)]), file=report)


def passes(scratch, files, seconds):
    options = ["-qx", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-p", "tests.kernel.mutate"]
    environment = {**os.environ, "PYTHONPATH": str(scratch), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", *options, *files]
    try:
        run = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        print("a mutant ran out of time, which counts as a kill", flush=True)
        return False
    return run.returncode == pytest.ExitCode.OK


def covering_tests(scratch):
    """For each file and line, the tests that run it, after their times."""
    if not passes(scratch, ["tests/kernel"], None):
        sys.exit("the tests fail before any mutation")
    tests = defaultdict(set)
    for row in (scratch / COVERAGE).read_text(encoding="utf-8").splitlines():
        seconds, test, lines = json.loads(row)
        for path, line in lines:
            tests[Path(path).name, line].add((seconds, test))
    return tests


def survives(scratch, path, source, tests):
    (scratch / CHOSEN).write_text(json.dumps(tests), encoding="utf-8")
    original = path.read_bytes()
    replace(path, source)
    survived = passes(scratch, sorted({test.partition("::")[0] for test in tests}), SECONDS)
    replace(path, original)
    return survived


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["*.py"], help="names or patterns in the kernel's folder")
    parser.add_argument("--sample", type=int, help="how many mutants to draw; all by default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--guards", action="store_true", help="only drop a `require`, an `insist` or the like")
    parser.add_argument("--again", type=Path, help="an earlier report, of which only the survivors are tried")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for part in ("symneuron", "proofs", "tests", "docs"):
            shutil.copytree(ROOT / part, scratch / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", scratch)
        tests = covering_tests(scratch)
        paths = sorted({path for pattern in options.files for path in (scratch / KERNEL).glob(pattern)})
        every = [(path, *mutant) for path in paths for mutant in mutants(path)]
        every = [mutant for mutant in every if mutant[3].endswith("-> pass") or not options.guards]
        if options.again:
            report = options.again.read_text(encoding="utf-8")
            every = [mutant for mutant in every if f"{mutant[0].name}: {mutant[3]} (line" in report]
        chosen = random.Random(options.seed).sample(every, min(options.sample or len(every), len(every)))
        survivors = 0
        for count, (path, first, last, change, source) in enumerate(chosen, start=1):
            covering = sorted({test for line in range(first, last + 1) for test in tests[path.name, line]})
            if not covering or survives(scratch, path, source, [name for _, name in covering]):
                survivors += 1
                print(f"[{count}] {path.name}: {change} (line {first}, {len(covering)} tests)", flush=True)
        print(f"{len(chosen) - survivors} of {len(chosen)} mutants killed; {len(every)} are possible")


def replace(path, source):
    """Python would trust its compiled copy if the size and the second of the change were the same."""
    path.write_bytes(source)
    for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
        compiled.unlink()


if __name__ == "__main__":
    main()
