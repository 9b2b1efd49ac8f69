"""The neuron learns AND, with the figures that 60-digit arithmetic gives."""

import pytest

from symneuron import SymneuronError
from symneuron.numeric import train

# z before, p before, p after, w1, w2, b
UPDATES = [
    (1.500000, 0.817574, 0.664280, 0.500000, 0.091213, 0.591213),
    (1.091213, 0.748610, 0.584823, 0.125695, 0.091213, 0.216908),
    (0.216908, 0.554015, 0.484980, 0.125695, 0.091213, -0.060100),
    (0.156808, 0.539122, 0.700174, 0.356134, 0.321652, 0.170339),
    (0.491991, 0.620575, 0.467898, 0.356134, 0.011364, -0.139949),
    (0.216186, 0.553837, 0.416380, 0.079216, 0.011364, -0.416867),
    (-0.416867, 0.397267, 0.350806, 0.079216, 0.011364, -0.615500),
    (-0.524920, 0.371702, 0.602891, 0.393364, 0.325513, -0.301351),
    (0.024161, 0.506040, 0.381809, 0.393364, 0.072493, -0.554372),
    (-0.161007, 0.459835, 0.349590, 0.163447, 0.072493, -0.784289),
    (-0.784289, 0.313396, 0.280701, 0.163447, 0.072493, -0.940987),
    (-0.705047, 0.330694, 0.574176, 0.498100, 0.407146, -0.606334),
]
# the four predictions, how many are right, the total loss
EPOCHS = [
    (0.620575, 0.628660, 0.542482, 0.700174, 1, 3.098103),
    (0.506040, 0.522987, 0.425227, 0.602891, 2, 2.505312),
    (0.450367, 0.472968, 0.352896, 0.574176, 4, 2.229065),
]


def six_places(*values):
    return tuple(round(value, 6) for value in values)


def test_every_update_of_three_epochs():
    updates = [update for epoch in train() for update in epoch.updates]
    assert [six_places(u.z, u.before, u.after, *u.w, u.b) for u in updates] == UPDATES


def test_the_ends_of_the_epochs():
    assert [six_places(*epoch.predictions, epoch.right, epoch.loss) for epoch in train()] == EPOCHS


def test_and_stays_learnt():
    assert {epoch.right for epoch in train(epochs=100)[2:]} == {4}


def test_a_confidently_wrong_example_still_teaches():
    (epoch,) = train([((1,), 0)], w=(40,), b=0, epochs=1)
    assert epoch.updates[0].w == (39.5,)


def test_examples_must_fit_the_weights():
    with pytest.raises(SymneuronError, match="3 entries"):
        train(w=(1, 2, 3))
