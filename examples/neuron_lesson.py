"""How one neuron learns AND. Every formula and figure comes from the library.

symneuron export examples/neuron_lesson.py -o examples/neuron_lesson.md
"""

from symneuron import Exercise, Lecture, Section, worked_example
from symneuron.proofs import descent, figures, neuron

FIRST_EXAMPLE = {"x_1": 0, "x_2": 1, "w_1": 0.5, "w_2": 0.5, "b": 1}
FORWARD = [neuron.PREDICTION, "z = w_1 x_1 + w_2 x_2 + b"]

lecture = Lecture(
    "How one neuron learns",
    "A neuron weighs its inputs, adds a bias, and turns the sum into a probability. It learns by asking how its error "
    "would change with each weight, and moving that weight a little the other way.",
    Section("From a sum to a probability"),
    "A hard threshold has no slope to follow, so we use a smooth one.",
    neuron.sigmoid_derivative,
    figures.sigmoid,
    worked_example("p", FIRST_EXAMPLE, FORWARD, title="The first prediction"),
    Section("The error and its gradient"),
    "The cross-entropy is small when the prediction is near the label, and grows without bound at the other end.",
    neuron.loss_derivative,
    neuron.loss_derivative_with_lost_sign,
    neuron.weight_gradient,
    descent.weight_update,
    Section("Learning AND"),
    "The neuron sees the four rows of the truth table in turn, and updates its weights after each.",
    figures.training,
    figures.training.summary,
    figures.training.boundary,
    Exercise(neuron.logit_gradient, blank=[2, 3]),
)
