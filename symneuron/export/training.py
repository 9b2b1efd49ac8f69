"""A sigmoid neuron's training, in rigorous balls: its tables and pictures. The gradient comes from the loss itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from flint import arb, fmpq

from symneuron.derivation.chain import listed
from symneuron.errors import SymneuronError
from symneuron.export.blocks import Block, Grid, Math, Text
from symneuron.export.drawing import COLOURS, FONT, Drawing
from symneuron.export.material import Material
from symneuron.export.numbering import require_step
from symneuron.export.numbers import PRECISIONS, as_term, require_places, rounded, scalar
from symneuron.export.words import Words
from symneuron.notation import parse, read
from symneuron.refute import Evaluator, NoValue, evaluate
from symneuron.terms import Term
from symneuron.terms.build import symbol
from symneuron.terms.precision import precision

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Value = fmpq | arb
AND = (((0, 1), 0), ((1, 0), 0), ((0, 0), 0), ((1, 1), 1))
CROSS_ENTROPY = r"L = -(y \ln p + (1 - y) \ln(1 - p))"
MOST_UPDATES = 4000


@dataclass(frozen=True)
class Update:
    before: Value  # the prediction for this example
    after: Value
    parameters: tuple[Value, ...]  # the weights, then the bias


@dataclass(frozen=True)
class Epoch:
    """Epoch 0 is the start. All but `updates` is measured with the parameters at its end."""

    updates: tuple[Update, ...]
    parameters: tuple[Value, ...]
    predictions: tuple[Value, ...]
    loss: Value


class Training(Material):
    """Online gradient descent on examples (inputs, label); by default, on AND. It shows as its table of updates.

    `loss` defines L from the label y, the prediction p and the weighted sum z. A step is one epoch.
    """

    def __init__(
        self,
        examples: Sequence[tuple[Sequence[float], float]] = AND,
        weights: Sequence[float] = (0.5, 0.5),
        bias: float = 1,
        rate: float = 0.5,
        epochs: int = 3,
        *,
        loss: object = CROSS_ENTROPY,
        places: int = 4,
    ) -> None:
        fits = all(len(listed(pair)) == 2 and len(listed(pair[0])) == len(weights) for pair in examples)
        if not len(examples) or not len(weights) or not fits:
            raise SymneuronError(f"training needs examples (inputs, label) with {len(weights)} inputs, one a weight")
        if type(epochs) is not int or not 0 < epochs * len(examples) <= MOST_UPDATES:
            raise SymneuronError(f"epochs is {epochs!r}; give 1 or more, for at most {MOST_UPDATES:,} updates in all")
        self.examples = [[as_term(value) for value in (*listed(x), y)] for x, y in examples]
        self.count, self.places = epochs, require_places(places)
        self._start, self._rate, self._loss = [as_term(v) for v in (*weights, bias)], as_term(rate), loss
        self.inputs, self.weights = ([f"{letter}_{{{k + 1}}}" for k in range(len(weights))] for letter in "xw")

    @cached_property
    def epochs(self) -> list[Epoch]:
        """At a precision that settles how every figure rounds."""
        for bits in PRECISIONS:
            try:
                with precision(bits):
                    epochs = list(self._run(bits))
                    figures = [v for e in epochs for v in (e.loss, *e.predictions)]
                    figures += [v for e in epochs for u in e.updates for v in (u.before, u.after, *u.parameters)]
                    if all(rounded(value, self.places) is not None for value in figures):
                        return epochs
            except NoValue as error:
                if bits == PRECISIONS[-1]:
                    raise SymneuronError(f"the training cannot go on: {error}") from error
        raise SymneuronError(f"the training is too sensitive for {self.places} right places; lower the rate or epochs")

    def _run(self, bits: int) -> Iterator[Epoch]:
        net = " + ".join(f"{w} {x}" for w, x in zip(self.weights, self.inputs, strict=True))
        given = read("L", [f"z = {net} + b", r"p = \sigma(z)", self._loss]).given
        names = [*self.weights, "b"]
        predict, loss = (Evaluator(scalar(symbol(name), given)) for name in "pL")
        slopes = [Evaluator(scalar(parse(rf"\frac{{\partial L}}{{\partial {name}}}"), given)) for name in names]
        variables = [scalar(parse(name), given) for name in (*names, *self.inputs, "y")]
        data = [[_constant(t, bits) for t in example] for example in self.examples]
        rate, now = _constant(self._rate, bits), tuple(_constant(t, bits) for t in self._start)

        def at(function: Evaluator, example: Sequence[Value]) -> Value:
            value = function(dict(zip(variables, (*now, *example), strict=True)), bits)
            assert not isinstance(value, bool)
            return value

        for epoch in range(self.count + 1):
            updates = []
            for example in data if epoch else ():
                before = at(predict, example)
                now = tuple(value - rate * at(slope, example) for value, slope in zip(now, slopes, strict=True))
                updates.append(Update(before, at(predict, example), now))
            total = sum((at(loss, example) for example in data), fmpq(0))
            yield Epoch(tuple(updates), now, tuple(at(predict, example) for example in data), total)

    def blocks(self, words: Words) -> Sequence[Block]:
        return [self._updates(range(1, self.count + 1), words)]

    def step(self, number: int, words: Words) -> Sequence[Block]:
        require_step(number, range(1, self.count + 1))
        return [self._updates([number], words)]

    def _updates(self, numbers: Sequence[int], words: Words) -> Grid:
        head: list[Text] = [[words["epoch"]], *([Math(name)] for name in (*self.inputs, "y"))]
        head += [words.say("before", Math("p")), words.say("after", Math("p"))]
        rows: list[list[Text]] = [
            [
                [str(number)],
                *([Math.of(t)] for t in example),
                *self._figures(update.before, update.after, *update.parameters),
            ]
            for number in numbers
            for example, update in zip(self.examples, self.epochs[number].updates, strict=True)
        ]
        return Grid(words["training"], [*head, *([Math(name)] for name in (*self.weights, "b"))], rows)

    def _figures(self, *values: Value) -> list[Text]:
        with precision(PRECISIONS[-1]):
            return [[Math.of(figure)] for value in values if (figure := rounded(value, self.places)) is not None]

    @property
    def summary(self) -> Material:
        """A table of all the predictions and the total loss, at the start and after each epoch."""
        return _Summary(self)

    @property
    def boundary(self) -> Drawing:
        """A plot of the examples, and of the line p = 1/2 at the start and after each epoch."""
        if len(self.weights) != 2:
            raise SymneuronError(f"a boundary is drawn for two inputs, and this neuron has {len(self.weights)}")
        return _Picture("boundary", self._draw_boundary)

    @property
    def losses(self) -> Drawing:
        """A plot of the total loss by epoch."""
        return _Picture("total_loss", self._draw_losses)

    def _draw_boundary(self, axes: Axes, words: Words) -> None:
        points = [[float(_constant(t, 64)) for t in example] for example in self.examples]
        shown = sorted({round(k * self.count / 5) for k in range(6)})
        for number, colour in zip(reversed(shown), COLOURS, strict=False):
            u, v, b = map(float, self.epochs[number].parameters)
            if square := u * u + v * v:
                nearest = (-b * u / square, -b * v / square)
                name = f"{words['epoch']} {number}" if number else words["start"]
                style = "-" if number == self.count else "--"
                axes.axline(nearest, (nearest[0] - v, nearest[1] + u), color=colour, linestyle=style, label=name)
        for is_on in (False, True):
            if group := [(x, y) for x, y, label in points if (label >= 0.5) == is_on]:
                fill, name = ("black" if is_on else "white"), f"{words['label']} {is_on:d}"
                axes.plot(*zip(*group, strict=True), "o", color="black", markerfacecolor=fill, zorder=3, label=name)
        axes.set_xlabel("$x_1$", **FONT)
        axes.set_ylabel("$x_2$", **FONT)
        axes.set_aspect("equal")
        axes.margins(0.12)
        handles, labels = axes.get_legend_handles_labels()
        axes.legend(handles[::-1], labels[::-1], loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False)

    def _draw_losses(self, axes: Axes, words: Words) -> None:
        axes.plot([float(epoch.loss) for epoch in self.epochs], "o-" if self.count <= 30 else "-")
        axes.set(xlabel=words["epoch"], ylabel=words["loss"])
        axes.locator_params(axis="x", integer=True)
        axes.set_ylim(bottom=min(0.0, axes.get_ylim()[0]))

    def _summary(self, words: Words) -> Grid:
        inputs = [", ".join(Math.of(t).tex for t in example[:-1]) for example in self.examples]
        head: list[Text] = [[words["epoch"]], *([Math(f"p({x})")] for x in inputs), [words["loss"]]]
        rows = [[[str(k)], *self._figures(*e.predictions, e.loss)] for k, e in enumerate(self.epochs)]
        return Grid(words["epochs"], head, rows)


def _constant(t: Term, bits: int) -> Value:
    value = evaluate(scalar(t, ()), {}, bits)
    assert not isinstance(value, bool)
    return value


@dataclass(frozen=True)
class _Summary(Material):
    training: Training

    def blocks(self, words: Words) -> Sequence[Block]:
        return [self.training._summary(words)]


@dataclass(frozen=True)
class _Picture(Drawing):
    key: str
    painter: Callable[[Axes, Words], None]

    def caption(self, words: Words) -> str:
        return words[self.key]

    def draw(self, axes: Axes, words: Words) -> None:
        self.painter(axes, words)
