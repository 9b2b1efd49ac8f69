import errno
import re
import sys
from pathlib import Path

import pytest

from symneuron.cli import main
from symneuron.export import FORMATS

EXAMPLES = Path(__file__).parents[2] / "examples"
HEADER = "from symneuron import *\n"
GOOD = "d = Derivation('(a + b)^2', title='Square').eq('(a + b)(a + b)').eq('a^2 + 2ab + b^2', 'expand')\n"
BAD = {
    "in a theorem": "@theorem('T', 'x + x = 2x')\ndef t(d):\n    d.eq('x x', 'oops').eq('2x')\n",
    "in a chain": "print('chatter')\nlecture = Lecture('L', d := Derivation('x + x').eq('2x'))\nd.eq('x x', 'oops')\n",
}


@pytest.fixture
def export(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*argv, source=None):
        if source is not None:
            Path("mine.py").write_text(HEADER + source, encoding="utf-8")
        try:
            status = main(["export", *(["mine.py"] if source is not None else []), *map(str, argv)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("where", BAD)
def test_a_bad_step_stops_the_export_and_leaves_the_file(export, tmp_path, to, where):
    (tmp_path / "out").write_text("old")
    status, out, err = export("--to", to, "-o", "out", source=BAD[where])
    assert (status, out) == (1, "")
    assert "mine.py:4: step" in err and "“oops”" in err and "counterexample" in err
    assert (tmp_path / "out").read_text() == "old"


def test_an_undecided_claim_is_not_exported(export):
    status, out, err = export("--to", "md", source="@theorem('T', r'\\mathbb{E}[x] = 1')\ndef t(): ...\n")
    assert (status, out) == (1, "") and "could not be proved" in err


def test_an_erratum_must_be_false(export):
    source = "from symneuron.proofs import relu\n@erratum('E', 'x = x', correction=relu.square)\ndef e(): ...\n"
    assert export("--to", "md", source=source)[:2] == (1, "")


def test_a_full_disk_leaves_the_file(export, tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "out.md").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert export("relu.square", "-o", "out.md") == (2, "", "symneuron: cannot write out.md: No space left on device\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.md": "old"}


def test_plots_say_how_to_get_matplotlib(export, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    status, _, err = export("relu", "--plots", "-o", "out.md")
    assert status == 2 and "pip install matplotlib" in err and not list(tmp_path.iterdir())
    assert export("relu", "-o", "out.md")[0] == 0


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ([], "cannot tell the format"),
        (["-o", "notes.pdf"], "choose one of tex, beamer"),
        (["--to", "html", "--fragment"], "always a whole document"),
        (["-o", "nowhere/notes.md"], "there is no folder nowhere"),
        (["--to", "md", "-o", "."], "it is a folder"),
        (["--to", "md", "-o", "mine.py"], "would overwrite the source"),
        (["--to", "md", "--blank", "9"], "no derivation here has the steps"),
        (["--to", "md", "--blank", "x"], "is not last, all, or step numbers"),
    ],
)
def test_bad_usage_is_explained(export, argv, message):
    status, out, err = export(*argv, source=GOOD)
    assert (status, out) == (2, "") and message in err
    assert Path("mine.py").read_text() == HEADER + GOOD


def test_a_file_without_a_lecture_gives_all_that_it_defines(export):
    source = (
        f"from symneuron.proofs.relu import square\nprint('chatter')\n{GOOD}t = tabulate('Halves', 'x/2', dict(x=[1]))"
    )
    status, out, _ = export("--to", "md", source=source)
    assert status == 0 and out.index("Derivation: Square") < out.index("Halves")
    assert "ReLU" not in out and "chatter" not in out


@pytest.mark.parametrize("to", FORMATS)
def test_a_sheet_hides_what_its_solutions_show(export, to):
    source = "d = Derivation('(x + 30)(x + 40)').eq('x^2 + 70x + 1200')\n"
    for options, more in ((["--blank", "last"], ""), ([], "e = Exercise(d)")):
        assert "1200" not in export("--to", to, *options, source=source + more)[1]
        assert "1200" in export("--to", to, *options, "--solutions", source=source + more)[1]


def test_the_language_is_the_lectures_unless_overridden(export):
    source = "from symneuron.proofs import relu\nlecture = Lecture('Titolo', relu.two_pieces, language='it')"
    assert "*Dimostrazione.* Distinguiamo i casi." in export("--to", "md", source=source)[1]
    assert "*Proof.*" in export("--to", "md", "--language", "en", source=source)[1]


@pytest.mark.parametrize(
    ("name", "to", "suffix"),
    [("neuron_lesson", "md", "md"), ("relu_lesson", "md", "md"), ("tanh_unit", "beamer", "tex")],
)
def test_the_examples_are_up_to_date(export, tmp_path, name, to, suffix):
    output = f"{name}.{suffix}"
    assert export(EXAMPLES / f"{name}.py", "--to", to, "-o", output)[0] == 0
    repair = f"symneuron export examples/{name}.py --to {to} -o examples/{output}"
    assert (EXAMPLES / output).read_text(encoding="utf-8") == Path(output).read_text(encoding="utf-8"), repair
    # The bytes of a picture depend on matplotlib's version.
    (folder,) = tmp_path.glob("*-figures")
    assert sorted(p.name for p in folder.iterdir()) == sorted(p.name for p in (EXAMPLES / folder.name).iterdir())


def test_the_tutorial_builds_the_example(export):
    tutorial = (EXAMPLES.parent / "docs" / "tutorial.md").read_text(encoding="utf-8")
    assert (
        export(
            "--to", "beamer", "-o", "tanh_unit.tex", source="".join(re.findall(r"```python\n(.*?)```", tutorial, re.S))
        )[0]
        == 0
    )
    assert Path("tanh_unit.tex").read_text(encoding="utf-8") == (EXAMPLES / "tanh_unit.tex").read_text(encoding="utf-8")
