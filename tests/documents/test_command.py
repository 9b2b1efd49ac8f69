"""`symneuron check`, as a user runs it."""

import json
import multiprocessing

import pytest

from symneuron.cli import main

WRONG = "Let $f(x) = x^2$.\n\nThen $f'(x) = 2x$ and $f(3) = 6$.\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wrong.md").write_text(WRONG)
    (tmp_path / "right.tex").write_text("$1 + 1 = 2$")

    def command(*arguments):
        status = main(["check", *arguments])
        return status, *capsys.readouterr()

    return command


def test_a_refutation_is_told_like_a_compiler_error(run):
    status, out, _ = run("wrong.md")
    assert status == 1
    assert out.splitlines() == [
        "wrong.md:3: refuted: the left side is 9 and the right side is 6",
        "         3 | Then $f'(x) = 2x$ and $f(3) = 6$.",
        "   read as   f(3) = 6",
        "     given   f(x) = x²   (line 1)",
        "      hint   the value is 9",
        "",
        "1 document: 1 proved, 1 refuted, 0 unknown, 1 skipped",
    ]
    assert run("right.tex")[:2] == (0, "1 document: 1 proved, 0 refuted, 0 unknown, 0 skipped\n")
    assert "wrong.md:1: skipped: f(x) = x^2   a definition" in run("-vv", "wrong.md")[1]


def test_json(run):
    result = json.loads(run("--json", "wrong.md")[1])
    fixed = {
        "file": "wrong.md",
        "line": 3,
        "cell": None,
        "claim": "f(3) = 6",
        "status": "refuted",
        "counterexample": {},
    }
    assert fixed.items() <= result["findings"][-1].items()
    assert result["counts"] == {"proved": 1, "refuted": 1, "unknown": 0, "skipped": 1}


def test_github_annotations_escape_what_they_quote(run, tmp_path):
    (tmp_path / "wrong.md").rename(tmp_path / "a,b.md")
    [annotation] = [line for line in run("--github", "a,b.md")[1].splitlines() if line.startswith("::")]
    assert annotation.startswith("::error file=a%2Cb.md,line=3,title=Refuted formula::the left side is 9")
    assert "%0Agiven: f(x) = x²" in annotation


def test_the_page_colours_each_formula_and_keeps_text_as_text(run, tmp_path):
    (tmp_path / "odd.tex").write_text(r"$\text{<script>} = 1$ $\nosuch <img src=x>$")
    run(".", "--html", "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert '<details class="refuted" open>' in page
    assert page.count("<math") >= 4
    assert "<script" not in page
    assert "<img" not in page


def test_a_bad_file_stops_no_other(run, tmp_path):
    (tmp_path / "broken.ipynb").write_text("{")
    status, out, err = run(".", "missing.md")
    assert status == 2
    assert "4 documents: 2 proved, 1 refuted" in out
    assert "broken.ipynb:1: error: not a notebook" in err
    assert "missing.md:1: error: no such file" in err


def test_workers_give_the_serial_answer_and_end(run):
    assert run("--json", "-j", "2", ".") == run("--json", "-j", "1", ".")
    assert not multiprocessing.active_children()


def test_macros_from_a_named_file(run, tmp_path):
    (tmp_path / "own.sty").write_text(r"\newcommand{\two}{2}")
    (tmp_path / "uses.md").write_text(r"$1 + 1 = \two$")
    assert "1 proved" in run("uses.md", "--macros", "own.sty")[1]
    assert "1 of them unreadable" in run("uses.md")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "no documents in empty"),
        (["-j", "0", "."], "at least 1"),
        ([".", "--html", "wrong.md"], "overwrite"),
    ],
)
def test_bad_usage(run, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    status, _, err = run(*arguments)
    assert status == 2
    assert message in err
