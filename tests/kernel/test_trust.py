"""docs/trust.md names every trusted file and every rule, with sizes that are right to a tenth."""

import inspect
import re
from pathlib import Path

from symneuron.kernel import calculus, rules

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "symneuron"
PAGE = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
SIZES = re.findall(r"^\|[^|]*\| (`.*\.py`) \| ([\d,]+) \|$", PAGE, re.MULTILINE)
RULES = {
    name
    for module in (rules, calculus)
    for name, function in vars(module).items()
    if inspect.isfunction(function) and not name.startswith("_") and "_reduces" in function.__code__.co_names
}


def files(cell):
    """The files that a cell such as `kernel/{step,rules}.py`, `terms/*.py` names."""
    for folder, names in re.findall(r"`(\w+/)?\{?([\w,*]+)\}?\.py`", cell):
        for name in names.split(","):
            found = sorted(PACKAGE.glob(f"{folder}{name}.py"))
            assert found, f"{folder}{name}.py is gone"
            yield from found


def lines(cell):
    return sum(len(path.read_bytes().splitlines()) for path in files(cell))


def test_the_sizes_are_right():
    assert len(SIZES) > 10
    stale = {
        cell: lines(cell) for cell, size in SIZES if abs(int(size.replace(",", "")) - lines(cell)) > lines(cell) / 10
    }
    assert stale == {}, "put these sizes into docs/trust.md"


def test_every_file_of_the_kernel_is_counted_once():
    listed = [path.name for cell, _ in SIZES for path in files(cell) if path.parent.name == "kernel"]
    assert sorted(listed) == sorted(path.name for path in (PACKAGE / "kernel").glob("*.py"))


def test_every_rule_is_listed_and_has_a_test():
    assert set(re.findall(r"^\| `(\w+)` \|", PAGE.partition("## The rules")[2], re.MULTILINE)) == RULES
    tests = "".join(Path(__file__).with_name(f"test_{each}.py").read_text("utf-8") for each in ("rules", "calculus"))
    assert {name for name in RULES if not re.search(rf"\b(rules|calculus)\.{name}\b", tests)} == set()


def test_no_other_module_makes_a_reduction():
    makers = [path.name for path in PACKAGE.rglob("*.py") if re.search(rb"\b(_reduces|_SEAL)\b", path.read_bytes())]
    assert sorted(makers) == ["calculus.py", "rules.py", "step.py"]
