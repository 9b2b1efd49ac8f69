"""Finding formulas in each format, at their lines, and refusing what cannot be read."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from symneuron.documents import source
from symneuron.documents.clauses import clauses
from symneuron.documents.files import documents
from symneuron.documents.formulas import Formula
from symneuron.documents.judge import INTERNAL_ERROR


def found(report):
    return [(finding.place.line, finding.claim) for finding in report.findings]


@pytest.mark.parametrize(
    "formula",
    [
        "$a = 1$",
        "$ a = 1 $",
        "$$a = 1$$",
        r"\(a = 1\)",
        r"\\(a = 1\\)",
        r"\[a = 1\]",
        "$`a = 1`$",
        "{math}`a = 1`",
        "{% math %}a = 1{% endmath %}",
        r"\begin{equation*}a = 1 \label{x}\end{equation*}",
        r"> $$\boxed{a = 1}$$",
    ],
)
def test_markdown_delimiters(check, formula):
    assert found(check(f"Text.\n\n{formula}\n")) == [(3, "a = 1")]


def test_markdown_fences(check):
    text = "```math\na = 1\n```\n\n```{math}\n:label: b\nb = 2\n```\n\n````{note}\n$c = 3$\n```\n$d = 4$\n```\n````\n"
    assert found(check(text)) == [(2, "a = 1"), (7, "b = 2"), (11, "c = 3")]


def test_code_comments_and_prices_are_not_mathematics(check):
    text = (
        "---\ntitle: $a = 1$\n---\nFrom $5 to $10, or \\$3 = \\$4. `$b = 2$` <!-- $c = 3$\n--> <code>$d = 4$</code>\n\n"
        "```python\n$e = 5$\n```\n\n    $f = 6$\n\n~~$g = 7$~~ and $h = 8$"
    )
    assert found(check(text)) == [(13, "h = 8")]


def test_an_indented_row_of_a_display_is_not_code(check):
    assert found(check("$$\na + a\n\n    = 2a\n$$")) == [(4, "a + a = 2a")]


def test_markdown_escapes(check):
    assert found(check(r"$$x\_i &lt; 1 \\\\ y\_i = 2$$")) == [(1, "x_i < 1"), (1, "y_i = 2")]


def test_latex_hides_what_is_not_typeset(check):
    text = (
        "\\documentclass{article}\\title{$a = 1$}\n\\begin{document}\n% $b = 2$\n\\iffalse $c = 3$ \\ifx a\\fi \\else\n"
        "$d = 4$ \\fi 5\\% \\verb|$e = 5$|\n\\begin{lstlisting}\n$f = 6$\n\\end{lstlisting}\n"
        "$g = 7$\\end{document} $h = 8$"
    )
    assert found(check(text, "notes.tex")) == [(5, "d = 4"), (9, "g = 7")]


def test_macros_of_every_kind_keep_the_lines(check):
    text = r"""\newcommand{\pd}[2]{\frac{\partial #1}
      {\partial #2}}\def\sq#1{#1^2}\newcommand\p[2][x]{#1 + #2}
    \DeclareMathOperator{\relu}{ReLU}\DeclarePairedDelimiter\abs{\lvert}{\rvert}
    \let\old\sin \renewcommand{\sin}{\old}\newenvironment{eq}{\begin{align}}{\end{align}}
    \newcommand{\eqs}[1]{\begin{align}#1\end{align}}
    $\pd{}{x} \sq x = \p{x}$ \begin{eq} \relu(x) + \relu(-x) = \abs*{x} \end{eq}
    \eqs{\sin(0) &= 0 \\
      \p[y]{
      y} &= 2y}
    $1 + 1 = 2$"""
    report = check(text, "notes.tex")
    assert [(f.place.line, f.status) for f in report.findings] == [(n, "proved") for n in (6, 6, 7, 9, 10)]


@pytest.mark.parametrize(
    "text",
    ["$\\newcommand{\\d}[1]{2#1}$ $\\d{x} = x + x$", "---\nmath:\n  '\\d': '2#1'\n---\n$\\d{x} = x + x$"],
)
def test_macros_in_markdown(check, text):
    assert [finding.status for finding in check(text).findings] == ["proved"]


def test_macros_come_from_included_files_and_from_the_main_file(check, tmp_path):
    (tmp_path / "own.sty").write_text(r"\newcommand{\two}{2}")
    (tmp_path / "main.tex").write_text(r"\documentclass{book}\usepackage{own}\begin{document}\input{one}\end{document}")
    assert found(check("\n$\\two = 1 + 1$", "one.tex")) == [(2, "2 = 1 + 1")]
    assert [document.path.name for document in documents([tmp_path])] == ["main.tex"]
    [finding] = check((tmp_path / "main.tex").read_text(), "main.tex").findings
    assert finding.place == source.Place(str(tmp_path / "one.tex"), 2)


def test_input_stays_within_the_project(check, tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "secret.tex").write_text("$s = 1$")
    report = check(f"\\input{{../secret}} \\input{{{(tmp_path / 'secret.tex').as_posix()}}} $a = 2$", "book/main.tex")
    assert found(report) == [(1, "a = 2")]
    assert ["outside the project" in trouble.message for trouble in report.troubles] == [True, True]


def test_circular_input_is_refused(check, tmp_path):
    (tmp_path / "b.tex").write_text("$b = 2$ \\input{a}")
    report = check("\\input{b} $a = 1$", "a.tex")
    assert [claim for _, claim in found(report)] == ["b = 2", "a = 1"]
    assert "circular: a.tex → b.tex → a.tex" in report.troubles[0].message


BOMB = (
    "".join(f"\\def\\{a}{{{f'{chr(92)}{b} ' * 10}}}" for a, b in zip("abcdefghijkl", "bcdefghijklm", strict=True))
    + "\\def\\m{x}"
)


@pytest.mark.parametrize("macros", [r"\def\a{\a}", r"\def\a{x\b}\def\b{\a\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}", BOMB])
def test_runaway_macros_are_refused_and_the_rest_is_read(check, macros):
    report = check(f"{macros}\n$\\a = 1$ $\\a = 2$\n$1 + 1 = 2$", "notes.tex")
    assert [finding.status for finding in report.findings] == ["skipped", "skipped", "proved"]
    [trouble] = report.troubles
    assert (trouble.place.line, trouble.warning) == (2, False)
    assert "\\a" in trouble.message


def test_typed_variants_read_like_the_clean_form(check):
    clean = "# Title\n\nLet $f(\\alpha) = \\alpha - 1$.\n\n$$\nf(3) - 2 = 1\n$$\n"
    typed = "\ufeff" + clean.replace("\n", "\r\n").replace("\\alpha", "α").replace(" - 1", "\u00a0−\t1")
    for text in (clean, typed.replace(" - 2", " – 2")):
        assert [(f.place.line, f.status) for f in check(text).findings] == [(3, "skipped"), (6, "refuted")]


def test_notebook_cells_count_from_one_with_code_among_them(check):
    cells = [{"cell_type": "code", "source": "$a = 1$"}, {"cell_type": "markdown", "source": ["Text\n", "$b = 2$"]}]
    [finding] = check(json.dumps({"cells": cells}), "notes.ipynb").findings
    assert (finding.place.cell, finding.place.line) == (2, 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b"one\ncaf\xe9", "byte 0xe9 on line 2 is not UTF-8"),
        ("a.ipynb", b'{"cells": [', "JSON is broken"),
        ("a.ipynb", b"[" * 100_000, "JSON is broken"),
        ("a.ipynb", b'{"worksheets": []}', "no list of cells"),
        ("a.ipynb", b'{"cells": [{"cell_type": "markdown", "source": [1]}]}', "cell 1 is not text"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(check, name, content, cause):
    [trouble] = check(content, name).troubles
    assert trouble.place.file.endswith(name)
    assert cause in trouble.message


def test_a_file_past_the_limit_is_refused(check, monkeypatch):
    monkeypatch.setattr(source, "LARGEST_FILE", 10)
    assert "larger than" in check("$1 + 1 = 2$").troubles[0].message


def test_an_unreadable_formula_stops_nothing(check):
    report = check("$\\frac{1}{ = \\nosuch$ and $" + "(" * 30_000 + "$ and $1 + 1 = 2$")
    assert [(finding.parsed, finding.status) for finding in report.findings][-2:] == [
        (False, "skipped"),
        (True, "proved"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a &= b \\ &= c && \text{why} \\ &\le d", [["a", "b", "c", "d"], "why"]),
        (r"a &=& b + \\ && c \\ d &=& e", [["a", "b + c"], ["d", "e"]]),
        (r"a = b \\ + c", [["a", "b + c"]]),
        (r"a = 1, \quad b = 2 \text{ and } c = 3.", [["a", "1"], ["b", "2"], "and", ["c", "3"]]),
        (r"x > 0 \implies |x| = x", [["x", "0"], "⇒", ["|x|", "x"]]),
        (r"a, b > 0, \; i = 1, \dots, n", [["a, b", "0"], ["i", r"1, \dots, n"]]),
        (r"\text{net} = \text{ReLU}(x) \quad (x > 0)", [[r"\text{net}", r"\text{ReLU}(x)"], "for", ["x", "0"]]),
        (r"P(X = 1) = \sum_{i=1}^n p_i \tag{2}", [["P(X = 1)", r"\sum_{i=1}^n p_i"]]),
        (r"a &\uncover<2->{{}= b} \\ &= {\color{red} c}", [["a", "b", "{ c}"]]),
    ],
)
def test_a_display_is_split_into_chains(text, expected):
    items = clauses(Formula(source.Place("notes.md"), text, display=True))
    words = [item.strip(" ,;.") if isinstance(item, str) else item.sides for item in items]
    assert [item for item in words if item] == expected


PIECES = r"""$ $$ \( \) \[ \] \\ { } ( ) [ ] & = := < \le \approx \in \to , . ; ^ _ + - / | % # ` ``` <!-- --> > x f
y_i 0 1 0.5 10 \sigma \pi e \frac \sum_i \partial \nabla \log \text{ \quad \forall \Rightarrow \begin{align} \end{align}
\begin{cases} \end{cases} \begin{bmatrix} \end{bmatrix} \newcommand \def \let \a #1 \input \iffalse \section \item \left
\right \stackrel \color where if so symneuron: assume ignore ' \top \mathbb{R}""".split()  # noqa: SIM905
SOUP = st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "\n\n"]), max_size=30).map("".join)


@settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(before=SOUP, inside=SOUP, name=st.sampled_from(["a.md", "a.tex", "a.txt"]))
def test_any_text_gives_findings_on_its_own_lines(check, before, inside, name):
    text = f"{before}$${inside}$$"
    for finding in check(text, name).findings:
        assert 1 <= finding.place.line <= text.count("\n") + 1
        assert INTERNAL_ERROR not in finding.reason
