"""Bounds on the values of a network and on its steepness, with their false twins."""

import random

import pytest

from symneuron.kernel.propagation import decide
from symneuron.terms import number, op
from symneuron.terms.build import ONE, ZERO, add, node, symbol
from tests.kernel.z3_judge import can_fail, fraction, le, relu

x, y, u, v, z = map(symbol, "xyuvz")
BOX = [le(-ONE, x), le(x, ONE), le(node(op.ABS, y), number(2))]


def distance(a, b):
    return node(op.ABS, a - b)


def test_a_gate_keeps_the_state_in_range():
    def mixed(gate, rest):
        return node(op.ABS, gate * x + rest * node(op.TANH, u))

    gate = node(op.SIGMOID, z)
    assert decide(le(mixed(gate, 1 - gate), ONE), BOX)
    assert not decide(le(mixed(gate, 1 - gate), ONE), [])
    assert not decide(le(mixed(gate, 1 - node(op.SIGMOID, v)), ONE), BOX)
    assert not decide(le(mixed(y, 1 - y), ONE), BOX)
    assert not decide(node(op.LT, node(op.ABS, x), ONE), BOX)


def test_squashing_functions_have_their_slopes():
    def f(t):
        return 3 * node(op.SIGMOID, -2 * node(op.TANH, t + z) + 1)

    assert decide(le(distance(f(x), f(y)), fraction(3, 2) * distance(y, x)), [])
    assert not decide(le(distance(f(x), f(y)), fraction(5, 4) * distance(y, x)), [])
    assert not decide(node(op.LT, distance(f(x), f(y)), 2 * distance(y, x)), [])
    assert not decide(le(distance(f(x), f(y)), 2 * distance(y, x) - distance(u, v)), [])
    assert not decide(le(distance(f(x), f(y)), 2 * distance(y, x) - 1), [])


def test_a_comparator_is_no_steeper_than_a_maximum():
    moved = distance(x + relu(y - x), u + relu(v - u))
    assert decide(le(moved, node(op.MAX, distance(x, u), distance(y, v))), [])
    assert not decide(le(moved, distance(x, u)), [])


@pytest.mark.parametrize("partial", [1 / z, z ** number(-1), z ** fraction(1, 2), z / 0, z**u])
def test_what_may_be_undefined_is_refused(partial):
    assert not decide(le(node(op.TANH, partial), ONE), [])
    assert not decide(le(distance(relu(x + partial), relu(y + partial)), distance(x, y)), [])


def random_network(seed, inputs):
    rng = random.Random(seed)
    for _ in range(2):
        sums = [add([fraction(rng.randint(-2, 2), 2) * t for t in inputs]) + rng.randint(-1, 1) for _ in range(2)]
        kinds = [relu, lambda t: node(op.ABS, t), lambda t: -t / -2]
        kinds += [lambda t, other=sums[0], kind=kind: node(kind, t, other) for kind in (op.MAX, op.MIN)]
        inputs = [rng.choice(kinds)(t) for t in sums]
    return add(inputs)


def test_random_bounds_against_z3():
    proved = 0
    for seed in range(80):
        f, bound = random_network(seed, [x, y]), fraction(seed % 7, 2)
        moved = distance(f, random_network(seed + (seed % 9 == 0), [u, v]))
        for claim in (
            le(f, bound),
            node(op.GT, f, ZERO - bound),
            le(moved, bound * node(op.MAX, distance(x, u), distance(y, v))),
            le(moved, bound * distance(x, u) + distance(v, y)),
        ):
            if decide(claim, BOX):
                proved += 1
                assert not can_fail(claim, BOX), claim
    assert 100 < proved < 280


def test_a_network_rises_with_its_inputs():
    def f(a, b):
        return node(op.SIGMOID, 2 * relu(a + z) - node(op.TANH, b) / 3) + (a + relu(-b - a))

    moved = [le(x, u), node(op.GT, y, v)]
    assert decide(le(f(x, y), f(u, v)), moved)
    assert not decide(le(f(u, v), f(x, y)), moved)
    assert not decide(le(f(x, v), f(u, y)), moved)
    assert not decide(node(op.LT, f(x, y), f(u, v)), moved)
    for kind in (op.ABS, op.SIN, op.COS):
        assert not decide(le(node(kind, x), node(kind, u)), moved)
    assert not decide(le(z * x, z * u), moved)


def test_random_monotonicity_against_z3():
    def network(seed, units):
        rng = random.Random(seed)
        for _ in range(4):
            a, b = rng.choices(units[-2:], k=2)
            units.append(rng.choice([relu(a), -a, a + b, a / -2, 3 * b, node(op.ABS, a), a - relu(a - b), a - b]))
        return units[-1]

    proved, moved = 0, [le(x, u), le(v, y)]
    for seed in range(200):
        if decide(claim := le(network(seed, [x, y]), network(seed, [u, v])), moved):
            proved += 1
            assert not can_fail(claim, moved), claim
    assert 20 < proved < 100


def test_a_small_move_of_the_inputs():
    def f(a, b):
        return 3 * (a + relu(b - a))

    moved = distance(f(x + u, v + y), f(x, y))
    within = [le(node(op.ABS, u), z), node(op.GT, z / 2, node(op.ABS, v))]
    assert decide(le(moved, 3 * z), within)
    assert not decide(le(moved, 2 * z), within)
    assert not decide(le(moved, 3 * z), within[:1])
    assert not decide(le(moved, 3 * z + x), within)
    assert not decide(le(moved, 3 * z), [within[0], le(node(op.ABS, v), z + 1)])
    assert not decide(le(distance(relu(x + u), relu(x)), z - 1), within)
    near = [le(distance(x, u), fraction(1, 3)), le(distance(v, y), fraction(1, 4))]
    assert decide(le(distance(f(x, y), f(u, v)), ONE), near)
    assert not decide(le(distance(f(x, y), f(u, v)), fraction(9, 10)), near)
    assert not decide(le(distance(x, x), z), [le(node(op.ABS, u), -z)])
    assert decide(le(relu(x), relu(x + u)), [le(ZERO, u)])
    assert not decide(le(relu(x + u), relu(x)), [le(ZERO, u)])
