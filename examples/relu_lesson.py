"""What can be built from ReLUs. Every formula and figure comes from the library.

symneuron export examples/relu_lesson.py -o examples/relu_lesson.md
"""

from symneuron import Exercise, Lecture, Section
from symneuron.proofs import figures, hats, relu

lecture = Lecture(
    "What one kink can do",
    "The ReLU keeps a positive number and sends every other to zero. Shifted, mirrored and added up, it gives "
    "monomials, maxima, and every continuous function that is linear between finitely many nodes.",
    Section("Monomials"),
    relu.homogeneity,
    relu.identity,
    relu.monomial,
    figures.halves,
    relu.monomial_with_lost_exponent,
    Exercise(relu.square, blank=[1, 3]),
    Section("Maximum and minimum"),
    relu.maximum,
    relu.minimum,
    Section("Hats"),
    "Three ReLUs make a hat, which is 1 at its own node and 0 at the others. Weighted hats join the dots.",
    hats.uniform_hat,
    hats.hat_at_nodes,
    hats.hats_interpolate,
    figures.interpolant,
)
