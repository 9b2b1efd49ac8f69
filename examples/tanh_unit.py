"""A lecturer's own derivation, as built in docs/tutorial.md.

symneuron export examples/tanh_unit.py --to beamer -o examples/tanh_unit.tex
"""

from symneuron import Exercise, Lecture, Plot, theorem, worked_example


@theorem("The slope of tanh", r"\tanh'(z) = 1 - \tanh(z)^2")
def slope(d):
    """As with the sigmoid, the slope comes from the value."""
    d.eq(r"\frac{d}{dz} \frac{e^z - e^{-z}}{e^z + e^{-z}}", "by definition")
    d.eq(r"\frac{(e^z + e^{-z})^2 - (e^z - e^{-z})^2}{(e^z + e^{-z})^2}", "the quotient rule")
    d.eq(r"1 - \left(\frac{e^z - e^{-z}}{e^z + e^{-z}}\right)^2", "split the fraction")
    d.eq(r"1 - \tanh(z)^2", "by definition")


lecture = Lecture(
    "The tanh unit",
    slope,
    Plot("tanh and its slope", [r"\tanh(z)", slope.formula], over=(-3, 3)),
    worked_example(slope, {"z": 2}, title="A saturated unit learns slowly"),
    Exercise(slope, blank=2),
)
