"""The plots and tables that go with the theorems, made from the theorems' own formulas."""

from collections.abc import Iterable, Iterator

from symneuron import Plot, Training
from symneuron.derivation import Erratum, Theorem
from symneuron.export.drawing import Drawing
from symneuron.export.material import Material

from . import and_gate, hats, neuron, relu

_HEIGHTS = (0.4, 1.3, 0.7, 1.6, 1.1)  # of the interpolant, at the nodes 0, 1, ...

sigmoid = Plot(
    "The sigmoid and its slope",
    [neuron.sigmoid_definition.claim.args[0], neuron.sigmoid_derivative.claim.args[0]],
    (-6, 6),
)
loss = Plot("The loss for each label", ["L(0, p)", "L(1, p)"], (0.01, 0.99), neuron.BCE)
rectifier = Plot("The ReLU", relu.definition.claim.args[0], (-2, 2))
halves = Plot("The two halves of a monomial, for q = 3", relu.monomial.claim.args[1].args, (-1.5, 1.5), "q = 3")
interpolant = Plot(
    "Five hats, and a weighted sum of them",
    [*(rf"\varphi_{i}(x)" for i in range(len(_HEIGHTS))), "f(x)"],
    (0, len(_HEIGHTS) - 1),
    [*hats.UNIFORM, "a = 0", "h = 1", "f(x) = " + " + ".join(rf"{y} \varphi_{i}(x)" for i, y in enumerate(_HEIGHTS))],
    marks=range(len(_HEIGHTS)),
)
training = Training([((u, v), label) for u, v, label in and_gate.EXAMPLES], loss=neuron.LOSS)

_AFTER: dict[Theorem | Erratum, tuple[Material, ...]] = {
    neuron.sigmoid_derivative: (sigmoid,),
    neuron.loss_is_positive: (loss,),
    and_gate.first_epoch: (training,),
    and_gate.three_epochs_suffice: (training.summary, training.boundary),
    and_gate.total_loss: (training.losses,),
    relu.definition: (rectifier,),
    relu.monomial: (halves,),
    hats.hats_interpolate: (interpolant,),
}


def illustrated(items: Iterable[Theorem | Erratum], plots: bool) -> Iterator[Theorem | Erratum | Material]:
    """Each item, followed by its tables, and by its plots if they are wanted."""
    for item in items:
        yield item
        yield from (figure for figure in _AFTER.get(item, ()) if plots or not isinstance(figure, Drawing))
