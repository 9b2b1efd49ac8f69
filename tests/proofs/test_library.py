"""The library is proved in full, and agrees with the NumPy implementation."""

from pathlib import Path

import pytest

from symneuron import Derivation, SymneuronError, Theorem, numeric, proofs
from symneuron.cli.outcome import float_reports
from symneuron.meaning import formula
from symneuron.notation import read
from symneuron.proofs import and_gate, hats, neuron, sawtooth
from symneuron.refute import evaluate
from symneuron.terms import op


def test_proved_with_hypotheses_in_full(item):
    assert item.failure is None, str(item.failure)
    assert item.status == ("proved" if isinstance(item, Theorem) else "refuted")
    assert item.provided == ()
    assert item.title
    assert item.prose


def test_size(library):
    theorems = sum(isinstance(item, Theorem) for item in library.values())
    assert theorems >= 40
    assert len(library) - theorems >= 5


def test_a_name_alone_tells_the_theorem(library):
    names = [item.name for item in library.values()] + list(proofs.TOPICS)
    assert len(set(names)) == len(names)


def test_every_module_is_a_topic():
    assert {path.stem for path in Path(proofs.__file__).parent.glob("*.py")} == {
        *proofs.TOPICS,
        "__init__",
        "common",
        "figures",
    }


def test_sympy_writes_every_line_of_the_gradient(monkeypatch):
    monkeypatch.delattr(Derivation, "eq")
    again = Theorem(
        "again", "", "", neuron.weight_gradient.place, neuron.weight_gradient.written, neuron.weight_gradient.body
    )
    assert [line.reason for line in again.proof.lines][:1] == ["the chain rule"]


@pytest.mark.parametrize("size", [1, 2, 5])
@pytest.mark.parametrize("family", [hats.partition_of_unity, hats.interpolation, sawtooth.teeth, sawtooth.square_error])
def test_theorems_of_any_given_size(family, size):
    assert family(size).proof.provided == ()
    with pytest.raises(SymneuronError, match="positive integer"):
        family(0)


def test_the_definitions_of_training_give_the_whole_table():
    updates = [update for epoch in numeric.train(epochs=3) for update in epoch.updates]
    for k, update in enumerate(updates, 1):
        for name, value in zip("uvb", [*update.w, update.b], strict=True):
            reading = read(f"{name}_{{{k}}}", and_gate.training(3))
            assert float(evaluate(formula(reading.claim, reading.given).entry, {}, 80)) == pytest.approx(
                value, abs=1e-14
            )


def test_whatever_numeric_can_compute_is_checked(library):
    """No float is a limit, and `numeric` neither rounds, clips nor lays out grids."""
    theorems = [item for item in library.values() if isinstance(item, Theorem)]
    assert {theorem.name for theorem in theorems if not theorem.floats and not theorem.claim.mask & op.LIMIT} == {
        "flat_is_not_minimal",
        "steepest_ascent",
        "rounding_error",
        "rounds_to_one",
        "clipped_loss_is_flat",
        "grid_ends_at_b",
    }


def test_floats_agree(numerical):
    for report in float_reports(numerical):
        assert report


def test_broken_float_code_fails(numerical, monkeypatch):
    """Every function of `numeric` is made wrong in its fourth digit."""

    def spoilt(result):
        if isinstance(result, tuple | list):
            return [spoilt(part) for part in result]
        return result * 1.001

    for name in numeric.__all__:
        correct = getattr(numeric, name)
        wrong = (lambda f=correct: f(b=1.001)) if name == "train" else lambda *args, f=correct: spoilt(f(*args))
        monkeypatch.setattr(numeric, name, wrong)
    assert not any(float_reports(numerical))
