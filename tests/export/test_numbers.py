"""Figures and plots, against mpmath and the NumPy implementation."""

import math
import re
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from symneuron import Lecture, Plot, SymneuronError, Table, Training, numeric, tabulate, worked_example
from symneuron.notation import plain
from symneuron.proofs import figures, neuron


def figures_of(material):
    return [[float(cell) for cell in re.findall(r"-?[\d.]+", row)] for row in material.markdown().splitlines()[4:]]


@pytest.mark.parametrize(
    ("formula", "x", "places", "figure"),
    [
        (r"\sigma(x)", 1.5, 3, "0.818"),  # not cut off at 0.817
        ("x", 2.675, 2, "2.68"),  # the float 2.675 is below the tie
        ("-x/8", 1, 2, "-0.13"),
        ("-x", 0.0001, 2, "0.00"),
        ("x/3", Fraction(15, 2), 0, "3"),
        (r"0.5 - e^{-x}", 1000, 0, "0"),
        (r"e^x", 100, 1, "26881171418161354484126255515800135873611118.8"),
    ],
)
def test_rounding_is_correct(formula, x, places, figure):
    assert plain(tabulate("", formula, {"x": [x]}, places=places).rows[0][1]) == figure


def test_a_worked_example_rounds_only_its_last_line():
    values = {"x_1": 0, "x_2": 1, "w_1": 0.5, "w_2": 0.5, "b": 1, "y": 0}
    given = [neuron.PREDICTION, "z = w_1 x_1 + w_2 x_2 + b"]
    d = worked_example(neuron.loss_derivative, values, given, places=3)
    assert [line.relation for line in d.lines] == [*"=" * (len(d.lines) - 1), "≈"]
    assert plain(d.lines[-1].right) == mpmath.nstr(1 + mpmath.exp(1.5), 4)
    assert "σ(0.5·0 + 0.5·1 + 1)" in str(d)
    assert plain(worked_example(r"\alpha^2", {"alpha": -0.5}).claim) == "α² = 0.25"


def test_the_training_table_agrees_with_numpy():
    expected = [[e.number, *u.x, u.y, u.before, u.after, *u.w, u.b] for e in numeric.train() for u in e.updates]
    assert figures_of(figures.training) == np.round(expected, 4).tolist()
    examples = [((1, -2, 0.5), 1), ((0, 1, 3), 0)]
    run = numeric.train(examples, (0.1, 0.2, -0.3), 0, 0.1, 40)
    summary = figures_of(Training(examples, (0.1, 0.2, -0.3), 0, 0.1, 40, places=8).summary)
    assert summary[1:] == np.round([[e.number, *e.predictions, e.loss] for e in run], 8).tolist()


def test_the_gradient_follows_the_loss():
    (row,) = figures_of(Training([((1,), 1)], [0], 0, 1, 1, loss="L = (p - y)^2"))
    assert row[-2:] == [0.25, 0.25]


def test_plots_show_their_formulas():
    x, y = figures.sigmoid.figure().axes[0].lines[0].get_data()
    assert np.allclose(y, numeric.sigmoid(x))
    right, left = (line.get_xydata() for line in figures.halves.figure().axes[0].lines[:2])
    assert np.allclose(right[:, 1] + left[:, 1], right[:, 0] ** 3)
    *hats, total, marks = figures.interpolant.figure().axes[0].lines
    assert np.allclose(sum(np.array(hat.get_ydata()) for hat in hats), 1)
    assert np.allclose(total.get_ydata(), np.interp(total.get_xdata(), *marks.get_data()))
    x, y = Plot("", r"\ln x", (-1, 1)).figure().axes[0].lines[0].get_data()
    assert list(map(math.isnan, y)) == [value <= 0 for value in x]


def test_the_boundary_is_where_the_prediction_is_a_half():
    last = numeric.train()[-1].updates[-1]
    (line,) = (line for line in Training().boundary.figure().axes[0].lines if line.get_label() == "epoch 3")
    assert np.allclose(numeric.predict(np.array([line.get_xy1(), line.get_xy2()]), last.w, last.b), 0.5)


def test_an_export_is_the_same_every_time(tmp_path):
    def files():
        Lecture("", figures.rectifier).export(tmp_path / "a.tex")
        return Lecture("", figures.rectifier).export(to="html"), (tmp_path / "a-figures/1.pdf").read_bytes()

    assert files() == files()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: worked_example("x + y", {"x": 1}), "needs a value for y"),
        (lambda: worked_example("x", {"t": 1}), "has no t; it has x"),
        (lambda: worked_example("1/x", {"x": 0}), "has no value here"),
        (lambda: worked_example("x", {"x": 1}, places=-1), "places is -1"),
        (lambda: worked_example("x", {"x": math.nan}), "nan"),
        (lambda: worked_example(neuron.sigmoid_rises, {"z": 1}), "not an equation"),
        (lambda: worked_example(neuron.loss_derivative, {"p": 2, "y": 0}), "no value"),
        (lambda: tabulate("", "x", {"x": [1], "y": [1, 2]}), "as many values"),
        (lambda: tabulate("", "x = 1", {"x": [1]}), "is not a number"),
        (lambda: tabulate("", "e^{e^x}", {"x": [20]}), "too many digits"),
        (lambda: Table("", ["a", "b"], [[1]]), "rows of 2 cells"),
        (lambda: Plot("", "x", (1, 1)), "finite ends in order"),
        (lambda: Plot("", "a x", (0, 1)).figure(), "depends on a, x"),
        (lambda: Plot("", r"\ln x", (-2, -1)).figure(), "has no value from -2 to -1"),
        (lambda: Plot("", "x", (0, 1)).latex(), "a file of its own"),
        (lambda: Training(weights=[1]), "with 1 inputs"),
        (lambda: Training(epochs=10**6), "at most 4,000 updates"),
        (lambda: Training(loss="L = t").markdown(), "cannot go on"),
    ],
)
def test_bad_input_is_explained(make, message):
    with pytest.raises(SymneuronError, match=message):
        make()


@pytest.mark.parametrize(
    ("call", "repair"),
    [
        (lambda: tabulate("t", "x^2", [0, 1]), "by name"),
        (lambda: worked_example("x^2", [1]), "by name"),
        (lambda: Table("t", ["a", "b"], [1, 2]), "rows of 2 cells"),
        (lambda: Training([(0, 1, 0)]), r"\(inputs, label\)"),
        (lambda: Lecture("t", "prose").export("notes.pdf"), "notes.tex, and run pdflatex"),
    ],
)
def test_an_argument_of_the_wrong_form_gets_its_repair(call, repair):
    with pytest.raises(SymneuronError, match=repair):
        call()


def test_a_plot_has_a_default_interval():
    x = Plot("t", "x^2").figure().axes[0].lines[0].get_xdata()
    assert (x[0], x[-1]) == (-3, 3)
