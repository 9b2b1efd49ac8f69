"""What is exported goes through the programs that a lecturer uses."""

import json
import random
import re

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from symneuron import Derivation, Exercise, Lecture, Plot, Section, Table, Training, theorem, verify, worked_example
from symneuron.cli import main
from symneuron.proofs import neuron, relu

NASTY = r"a_b 50% & #1 <b>x</b> $5 $6 {c} \end ~ ^ *d* [e](f) | `g`"


def awkward(language="en"):
    """Long lines, long reasons, long chains, and text that every format would take for markup."""
    rng = random.Random(0)
    terms = [rf"{rng.randint(2, 99)} \sigma(w_{{{k}}} x_{{{k}}})" for k in range(24)]
    total, reverse = " + ".join(terms), " + ".join(reversed(terms))
    chain = Derivation("x + 0", title="Thirty steps")
    for k in range(1, 31):
        chain.eq(rf"\frac{{{k} x}}{{{k}}}", "again")

    @theorem(NASTY, "x + x = 2x")
    def nasty(d):
        """Perché σ² ≤ ∞, Wᵀ, x̂, 中 and -- "so" on."""
        d.eq("x (1 + 1)", NASTY).eq("2x", "a_b 50% & #1 < >")

    return Lecture(
        NASTY,
        Section(NASTY),
        f"1. {NASTY}",
        nasty,
        Derivation(total).eq(reverse, "a reason that goes on, " * 6),
        Derivation(rf"\frac{{{total}}}{{2}}").eq(rf"\frac{{1}}{{2}} \left({reverse}\right)", "a wide fraction"),
        Derivation(rf"\sqrt{{{' + '.join(terms[:9])}}}").ge("0", "no joint at all"),
        chain,
        Table(NASTY, [NASTY, "b"], [[NASTY, k] for k in range(35)]),
        Plot(NASTY, r"\begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}", (-1, 1)),
        verify("AB = BA", [r"A, B \in \mathbb{R}^{n \times n}"]),
        verify("x/x = 1"),
        Training(epochs=1).summary,
        worked_example(neuron.loss_derivative, {"p": 0.8, "y": 0}),
        Exercise(relu.identity, [1, 4]),
        Exercise(neuron.logit_gradient).solutions(),
        language=language,
    )


@pytest.mark.parametrize("to", ["tex", "beamer"])
def test_the_library_compiles_without_overfull_lines(library, pdflatex, tmp_path, to):
    source = library.export(tmp_path / "all.tex", to=to)
    # One page a frame is enough to find what overflows, in a third of the time.
    (tmp_path / "all.tex").write_text(source.replace("aspectratio=169", "aspectratio=169,handout"), encoding="utf-8")
    assert "The derivative of the sigmoid" in "".join(pdflatex(tmp_path / "all.tex"))
    assert "resizebox" not in source


@pytest.mark.parametrize(("to", "language"), [("tex", "it"), ("beamer", "en")])
def test_awkward_material_compiles_and_stays_text(pdflatex, tmp_path, to, language):
    awkward(language).export(tmp_path / "notes_1 (é).tex", to=to)
    (tmp_path / "notes_1 (é).tex").rename(tmp_path / "notes.tex")
    text = "".join("".join(pdflatex(tmp_path / "notes.tex")).split())
    assert "".join(NASTY.split()) in text
    assert "a_b50%&#1<>" in text


def test_a_fragment_fits_a_plain_article(pdflatex, tmp_path):
    awkward().export(tmp_path / "part.tex", fragment=True)
    part = (tmp_path / "part.tex").read_text(encoding="utf-8")
    (tmp_path / "part.tex").write_text(
        part.replace("中", ""), encoding="utf-8"
    )  # that is up to the lecturer's preamble
    preamble = r"\documentclass[12pt]{article}\usepackage{amsmath,amssymb,graphicx,lmodern}"
    (tmp_path / "main.tex").write_text(preamble + r"\begin{document}\input{part}\end{document}")
    assert "Thirty steps" in "".join(pdflatex(tmp_path / "main.tex"))


def test_each_step_is_an_overlay(pdflatex, tmp_path):
    Lecture("Slides", neuron.sigmoid_derivative).export(tmp_path / "slides.tex", to="beamer")
    _, *pages = pdflatex(tmp_path / "slides.tex")
    reasons = [line.reason for line in neuron.sigmoid_derivative.proof.lines]
    assert [sum(reason in page for reason in reasons) for page in pages] == list(range(len(reasons) + 1))


def test_the_library_renders_in_a_browser(library, chromium):
    page = library.export(to="html")
    assert not re.search(r"<script|<link|(src|href)=\"(?!data:|#)", page)
    probe = """{
        fractions: [...document.querySelectorAll('mfrac')].map(f => {
            const [above, below] = [...f.children].map(part => part.getBoundingClientRect());
            return above.height > 0 && above.bottom <= below.top }),
        errors: document.querySelectorAll('merror').length,
        images: [...document.images].map(image => image.naturalWidth > 0),
        overflow: document.documentElement.scrollWidth > innerWidth,
    }"""
    seen = json.loads(chromium(page, probe))
    assert len(seen["fractions"]) > 100 and all(seen["fractions"])
    assert (seen["errors"], seen["images"], seen["overflow"]) == (0, [True] * page.count("<img"), False)
    assert seen["images"]


def test_text_stays_text_in_a_browser(chromium):
    probe = (
        f"document.body.innerText.split({json.dumps(NASTY)}).length - 1 + ' ' + document.querySelectorAll('b').length"
    )
    assert json.loads(chromium(awkward().export(to="html"), probe.replace("</", r"<\/"))) == "43 0"


def execute(text, folder):
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    return NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute()


def test_the_notebook_runs_and_can_fail(library, tmp_path):
    text = Lecture("All", library, awkward()).export(to="ipynb")
    outputs = [output for cell in execute(text, tmp_path).cells for output in cell.get("outputs", ())]
    assert sum("### Refuted" in output["data"]["text/markdown"] for output in outputs) > 10
    spoilt = Lecture("One", Derivation("x + x").eq("2x")).export(to="ipynb").replace("2 x", "3 x")
    with pytest.raises(CellExecutionError, match="is false"):
        execute(spoilt, tmp_path)


def test_markdown_leaves_formulas_and_text_alone(library, tmp_path):
    """GitHub reads the Markdown first and finds the formulas in what is left."""
    source = Lecture("All", library, awkward()).export(tmp_path / "notes.md")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    inline = [child for token in tokens for child in token.children or () if child.type != "image"]
    text = "".join("\n" if child.type == "softbreak" else child.content for child in inline)
    formulas = re.findall(r"\$\$\n.*?\n\$\$|(?<!\\)\$[^$\n]+\$", source, re.DOTALL)
    assert len(formulas) > 500
    assert [formula for formula in formulas if formula not in text] == []
    assert re.sub("</?span>", "", text).count(NASTY) == 41
    assert {child.content for child in inline if child.type == "html_inline"} == {"<span>", "</span>"}
    assert not {"ordered_list_open", "bullet_list_open", "code_block"} & {token.type for token in tokens}
    assert all((tmp_path / name).is_file() for name in re.findall(r"\]\((notes-figures/.*?)\)", source))


@pytest.mark.parametrize(
    "options", [["--to", "tex"], ["relu", "rounding", "--to", "md", "--language", "it"], ["relu", "--to", "beamer"]]
)
def test_exported_documents_check_clean(tmp_path, capsys, options):
    file = str(tmp_path / ("notes.md" if "md" in options else "notes.tex"))
    assert main(["export", *options, "-o", file]) == 0
    status = main(["check", file, "--json"])
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [f for f in findings if f["status"] == "refuted"] == []
    assert status == 0 and any(f["status"] == "proved" for f in findings)
