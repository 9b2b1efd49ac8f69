"""`symneuron prove`, on the library and on a user's files."""

import json

import pytest

HEADER = "from symneuron import Derivation, FloatCheck, theorem\n"
GOOD = '@theorem("Good", "x + x = 2x")\ndef good(): ...\n'
BAD = '@theorem("Bad", "|x| = x")\ndef bad(d):\n    d.eq("x", "drop the bars")\n'


@pytest.fixture
def lecture(tmp_path):
    def write(source):
        (path := tmp_path / "lecture.py").write_text(HEADER + source, encoding="utf-8")
        return path

    return write


def theorems(out):
    return {entry["name"]: entry for entry in json.loads(out)["theorems"]}


def test_a_topic_takes_one_plain_line_a_theorem(run):
    status, out, err = run("prove", "relu", "--no-floats")
    listed = theorems(run("prove", "relu", "--no-floats", "--json")[1])
    assert (status, err) == (0, "")
    assert [line.split()[1] for line in out.splitlines()[1:-1]] == list(listed)
    assert "\x1b" not in out


def test_a_name_shows_the_derivation(run):
    status, out, _ = run("prove", "relu.identity")
    assert status == 0
    assert "Case x > 0" in out
    assert "Floats:" in out


def test_json(run):
    listed = theorems(run("prove", "square", "square_with_lost_exponent", "--json")[1])
    assert {key: listed["square"][key] for key in ("status", "provided", "floats")} == {
        "status": "proved",
        "provided": [],
        "floats": "passed",
    }
    assert len(listed["square"]["steps"]) == 4
    slip = listed["square_with_lost_exponent"]
    assert (slip["status"], slip["erratum"], slip["floats"], slip["correction"]) == ("refuted", True, None, "square")
    assert slip["counterexample"]


@pytest.mark.parametrize(("name", "offer"), [("monomail", "monomial"), ("nueron", "neuron"), ("?", "the topics are")])
def test_an_unknown_name_suggests_the_nearest(run, name, offer):
    status, out, err = run("prove", name)
    assert (status, out) == (2, "")
    assert offer in err


def test_one_bad_theorem_does_not_hide_the_others(run, lecture):
    path = lecture(BAD + GOOD + "print('chatter')")
    status, out, _ = run("prove", path)
    assert status == 1
    assert f"{path}:4: step 1 (“drop the bars”) is false" in out
    status, out, _ = run("prove", path, "--json")
    assert status == 1
    assert [(name, entry["status"]) for name, entry in theorems(out).items()] == [
        ("bad", "refuted"),
        ("good", "proved"),
    ]
    assert theorems(out)["bad"]["failure"]["line"] == 4


def test_free_standing_derivations_count(run, lecture):
    source = 'a = Derivation("|x|")\np, n = a.cases("x > 0", "x <= 0")\np.ge("0")\nn.ge("0")\n'
    status, out, _ = run("prove", lecture(source + 'b = Derivation("2x")\nb.eq("x + x")\nb.eq("x")'), "--json")
    assert status == 1
    assert {name: entry["status"] for name, entry in theorems(out).items()} == {"a": "proved", "b": "refuted"}


def test_cited_theorems_are_not_listed_but_made_ones_are(run, lecture):
    source = "from symneuron.proofs.relu import maximum\nfrom symneuron.proofs.sawtooth import teeth\n"
    out = run("prove", lecture(source + "mine = [teeth(2), teeth(3)]"), "--json", "--no-floats")[1]
    assert list(theorems(out)) == ["teeth_2", "teeth_3"]


def test_faulty_float_code_fails_the_run(run, lecture):
    path = lecture(
        'import numpy as np\n@theorem("T", "softplus(x) = ln(1 + e^x)", '
        "floats=lambda x: np.log(1 + np.exp(x)))\ndef t(): ..."
    )
    status, out, _ = run("prove", path, "--json")
    assert (status, theorems(out)["t"]["status"], theorems(out)["t"]["floats"]) == (1, "proved", "failed")
    assert run("prove", path, "--no-floats")[0] == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def (", "is not valid Python"),
        ("\0", "is not valid Python"),
        ("1 / 0", "lecture.py:2: ZeroDivisionError"),
        ("import no_such_module", "lecture.py:2: ModuleNotFoundError"),
        ("raise SystemExit(0)", "calls exit()"),
        ("", "has no theorem"),
        ('@theorem("T", "x = x")\ndef t(d): d.equals("x")', "lecture.py:3: AttributeError"),
        ('@theorem("T", "x = * x")\ndef t(): ...', "lecture.py:2"),
        ('@theorem("T", "x + x")\ndef t(): ...', "states nothing"),
        ("@theorem\ndef t(): ...", "lecture.py:2: TypeError"),
    ],
)
def test_a_broken_file_gets_a_message(run, lecture, source, message):
    status, _, err = run("prove", lecture(source))
    assert status == 2
    assert message in err
    assert "Traceback" not in err


def test_a_missing_file(run, tmp_path):
    status, _, err = run("prove", tmp_path / "absent.py")
    assert status == 2
    assert "cannot read" in err


def test_an_interruption_is_quiet(run, lecture):
    assert run("prove", lecture("raise KeyboardInterrupt")) == (130, "", "\ninterrupted\n")


@pytest.mark.parametrize(
    ("name", "repair"), [("mine", "mine.py?"), ("notes.md", "symneuron check"), ("x^2 >= 0", "symneuron verify")]
)
def test_what_belongs_elsewhere_is_sent_there(run, tmp_path, monkeypatch, name, repair):
    monkeypatch.chdir(tmp_path)
    for file in ("mine.py", "notes.md"):
        (tmp_path / file).touch()
    status, _, err = run("prove", name)
    assert status == 2
    assert repair in err
