"""One sigmoid neuron trained by stochastic gradient descent."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from symneuron.errors import SymneuronError
from symneuron.numeric.arrays import Floats, floats, result
from symneuron.numeric.layers import net, neuron_gradients, predict
from symneuron.numeric.losses import bce_from_logits

Example = tuple[Sequence[float], float]
AND: tuple[Example, ...] = (((0, 1), 0), ((1, 0), 0), ((0, 0), 0), ((1, 1), 1))


@dataclass(frozen=True)
class Update:
    """One step of descent, on the example (x, y)."""

    x: tuple[float, ...]
    y: float
    z: float  # the net input before the step
    before: float  # the prediction before the step
    after: float
    w: tuple[float, ...]  # the weights after the step
    b: float


@dataclass(frozen=True)
class Epoch:
    """One pass over the examples. All but `updates` is measured with the weights at its end."""

    number: int
    updates: tuple[Update, ...]
    predictions: tuple[float, ...]
    right: int  # how many examples fall on their label's side of 1/2
    loss: float  # the sum over the examples


def descend(w: ArrayLike, gradient: ArrayLike, eta: ArrayLike) -> Floats:
    """w − η · gradient."""
    return result(floats(w) - floats(eta, like=w) * floats(gradient, like=w))


def train(
    examples: Sequence[Example] = AND,
    w: Sequence[float] = (0.5, 0.5),
    b: float = 1.0,
    eta: float = 0.5,
    epochs: int = 3,
) -> list[Epoch]:
    """Take the examples in order, with one step after each.

    >>> [epoch.right for epoch in train()]
    [1, 2, 4]
    """
    if not examples or any(len(x) != len(w) for x, _ in examples):
        raise SymneuronError(f"training needs examples (x, y) whose x have {len(w)} entries, one for each weight")
    inputs, labels = floats([x for x, _ in examples]), floats([y for _, y in examples])
    history = []
    for number in range(1, epochs + 1):
        updates = []
        for x, y in examples:
            z, before = float(net(x, w, b)), float(predict(x, w, b))
            by_w, by_b = neuron_gradients(x, w, b, y)
            w, b = descend(w, by_w, eta).tolist(), float(descend(b, by_b, eta))
            updates.append(Update(tuple(x), y, z, before, float(predict(x, w, b)), tuple(w), b))
        p = predict(inputs, w, b)
        right = int(((p >= 0.5) == (labels >= 0.5)).sum())
        loss = float(bce_from_logits(net(inputs, w, b), labels).sum())
        history.append(Epoch(number, tuple(updates), tuple(p.tolist()), right, loss))
    return history
