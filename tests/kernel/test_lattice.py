"""The lattice procedure, on comparison networks however written, their false twins, and claims judged by Z3."""

import random
from functools import reduce
from itertools import combinations, pairwise, product

import pytest

from symneuron.kernel import thresholds, verbatim
from symneuron.kernel.lattice import LITTLE, decide
from symneuron.terms import number, op
from symneuron.terms.build import HALF, ONE, TRUE, ZERO, add, all_of, if_else, node, symbol
from tests.kernel.z3_judge import agrees_with_z3, can_fail, eq, fraction, le, relu


def variables(count):
    return [symbol(f"x_{i}") for i in range(count)]


def greatest(*args):
    return node(op.MAX, *args)


def least(*args):
    return node(op.MIN, *args)


# Ways to write (min, max).
COMPARATORS = {
    "plain": lambda a, b: (least(a, b), greatest(a, b)),
    "shared excess": lambda a, b: (a - relu(a - b), b + relu(a - b)),
    "two relus": lambda a, b: (b - relu(b - a), b + relu(a - b)),
    "abs": lambda a, b: ((a + b - node(op.ABS, a - b)) / 2, (a + b + node(op.ABS, b - a)) / 2),
    "scaled": lambda a, b: (a - relu(3 * a - 3 * b) / 3, a + 2 * relu((b - a) / 2)),
    "shifted": lambda a, b: (least(a + 1, b + 1) - 1, -least(-a, -b)),
    "no skips": lambda a, b: (relu(a) - relu(-a) - relu(a - b), relu(b) - relu(-b) + relu(a - b)),
}
each_comparator = pytest.mark.parametrize("compare", COMPARATORS.values(), ids=COMPARATORS)


def transposition_sort(n):
    return [(i, i + 1) for stage in range(n) for i in range(stage % 2, n - 1, 2)]


def bitonic_sort(n):
    pairs = []
    for size in (2**k for k in range(1, n.bit_length())):
        for step in (size >> k for k in range(1, size.bit_length())):
            pairs += [(i ^ step, i) if i & size else (i, i ^ step) for i in range(n) if i < i ^ step]
    return pairs


def run(pairs, inputs, compare):
    wires = list(inputs)
    for i, j in pairs:
        wires[i], wires[j] = compare(wires[i], wires[j])
    return wires


def in_order(wires):
    return eq(add([relu(a - b) for a, b in pairwise(wires)]), ZERO)


def tree(players, match):
    half = len(players) // 2
    return match(tree(players[:half], match), tree(players[half:], match)) if half else players[0]


def refutes(claim, hypotheses=()):
    point = decide(claim, hypotheses)
    return isinstance(point, dict) and can_fail(claim, hypotheses, point)


@each_comparator
@pytest.mark.parametrize("bracket", [tree, lambda players, match: reduce(match, players)], ids=["tree", "chain"])
@pytest.mark.parametrize(("side", "extreme"), [(0, least), (1, greatest)])
def test_tournaments(compare, bracket, side, extreme):
    xs = variables(40)
    assert decide(eq(bracket(xs, lambda a, b: compare(a, b)[side]), extreme(*xs)), []) is True
    players = [*xs[:7], xs[7] - ONE / 1000, *xs[8:]]
    assert refutes(eq(bracket(players, lambda a, b: compare(a, b)[side]), extreme(*xs)))


@each_comparator
@pytest.mark.parametrize("pairs", [transposition_sort(8), bitonic_sort(8)], ids=["transposition", "bitonic"])
def test_sorting_networks(compare, pairs):
    xs = variables(8)
    ys = run(pairs, xs, compare)
    assert decide(in_order(ys), []) is True
    assert decide(all_of([le(a, b) for a, b in pairwise(ys)]), []) is True
    assert decide(eq(add(ys), add(xs)), []) is True
    assert decide(eq(ys[-1] + ys[-2], greatest(*xs) + greatest(*[least(*p) for p in combinations(xs, 2)])), []) is True
    assert refutes(in_order(run(pairs[:-1], xs, compare)))


def test_a_network_too_wide_for_truth_tables():
    xs, compare = variables(32), COMPARATORS["shared excess"]
    assert decide(in_order(run(bitonic_sort(32), xs, compare)), []) is True
    assert isinstance(decide(in_order(run(bitonic_sort(32)[:-1], xs, compare)), []), dict)


@each_comparator
def test_medians(compare):
    a, b, c = xs = variables(3)
    median = run(transposition_sort(3), xs, compare)[1]
    assert decide(eq(median, greatest(least(a, b), least(b, c), least(a, c))), []) is True
    assert decide(eq(median, a + b + c - greatest(*xs) - least(*xs)), []) is True
    assert refutes(eq(median, greatest(least(a, b), least(b, c))))


@each_comparator
def test_pooling(compare):
    xs = variables(60)
    windows = [xs[k : k + 4] for k in range(0, 57, 2)]
    pooled = [tree([relu(u) for u in window], lambda a, b: compare(a, b)[1]) for window in windows]
    expected = [relu(greatest(*window)) for window in windows]
    assert decide(all_of(map(eq, pooled, expected)), []) is True
    assert decide(eq(add(pooled) / 29, add([u / 29 for u in expected])), []) is True
    assert refutes(eq(add(pooled), add([*expected[1:], greatest(*windows[0])])))


def test_sums_over_separate_variables():
    xs = variables(100)
    clipped = [least(greatest(u, -ONE), ONE) for u in xs]
    ramps = add([relu(u + 1) - relu(u - 1) - 1 for u in xs])
    assert decide(eq(ramps, add(clipped)), []) is True
    assert decide(eq(ramps, add(xs)), [le(node(op.ABS, u), ONE) for u in xs]) is True
    assert decide(le(add(xs), add(map(relu, xs)) + 1), []) is True
    assert refutes(eq(ramps, add(clipped) + ONE / 1000))
    assert refutes(eq(ramps, add([*clipped[:-1], greatest(xs[-1], -ONE)])))
    assert decide(le(add(xs[:3]), add(map(relu, xs[:3])) - 1), []) is not True


def test_max_min_is_at_most_min_max():
    rows = [variables(400)[k : k + 20] for k in range(0, 400, 20)]
    max_min = greatest(*[least(*row) for row in rows])
    assert decide(le(max_min, least(*[greatest(*column) for column in zip(*rows, strict=True)])), []) is True
    a, b, c, d = variables(4)
    assert refutes(eq(greatest(least(a, b), least(c, d)), least(greatest(a, c), greatest(b, d))))


def test_affine_players():
    a, b, c = variables(3)
    players = [k * a + (k * k % 5) * b - c / (k + 1) + k for k in range(20)]
    assert decide(eq(tree(players, lambda p, q: p + relu(q - p)), greatest(*players)), []) is True


def test_hypotheses_order_the_leaves():
    u, low, high = variables(3)
    claim = eq(low + relu(u - low) - relu(u - high), least(greatest(u, low), high))
    assert decide(claim, [le(low, high)]) is True
    assert decide(claim, [node(op.GT, high - low, ZERO)]) is True
    assert refutes(claim)
    assert refutes(claim, [le(high, low)])


@pytest.mark.parametrize("rest", [lambda u: u / u, lambda u: u / 0, lambda u: u ** number(-1), lambda u: u * u])
def test_outside_the_fragment(rest):
    (u,) = variables(1)
    assert decide(eq(relu(u) + 0 * rest(u), relu(u)), []) is False


def test_strict_claims_are_not_weakened():
    (u,) = variables(1)
    assert decide(node(op.LT, u, relu(u)), []) is not True


def test_a_long_chain_needs_no_recursion():
    xs = variables(3000)
    assert decide(eq(reduce(lambda a, b: a + relu(b - a), xs), greatest(*xs)), []) is True
    assert isinstance(decide(eq(reduce(lambda a, b: a + relu(b - a), xs[1:]), greatest(*xs)), []), dict)


@pytest.mark.parametrize("table_inputs", [0, 18], ids=["diagrams", "tables"])
def test_random_networks_against_brute_force(table_inputs, monkeypatch):
    monkeypatch.setattr(thresholds, "MAX_TABLE_INPUTS", table_inputs)
    rng = random.Random(0)
    truths = []
    for _ in range(100):
        pairs = [sorted(rng.sample(range(4), 2)) for _ in range(rng.randint(5, 14))]
        outputs = [run(pairs, point, lambda a, b: sorted((a, b))) for point in product(range(4), repeat=4)]
        truths.append(all(ys == sorted(ys) for ys in outputs))
        answer = decide(in_order(run(pairs, variables(4), rng.choice(list(COMPARATORS.values())))), [])
        assert answer is True if truths[-1] else isinstance(answer, dict), pairs
    assert 20 < sum(truths) < 80


def random_claim(rng):
    """A claim and its hypotheses. Most compare a term with a rewriting of itself, which may have a slip."""
    xs = variables(rng.randint(1, 4))
    slip = rng.random() < 0.5

    def leaf():
        u, c = rng.choice(xs), fraction(rng.randint(-2, 2), rng.choice([1, 2]))
        return rng.choice([u, u, u, u, u + c, c, c * u, u - rng.choice(xs)])

    def twins(depth):
        if not depth:
            u = leaf()
            return u, rng.choice([leaf(), u + ONE / 100]) if slip and rng.random() < 0.2 else u
        (a, p), (b, q) = twins(depth - 1), twins(rng.randrange(depth))
        first, second = rng.choices(list(COMPARATORS.values()), k=2)
        match rng.randrange(8):
            case 0:
                c = number(rng.randint(-2, 2))
                return a + c * b, q * c + p
            case 1:
                u = leaf()
                return least(a, b, u), first(second(u, q)[0], p)[0]
            case 2:
                u = leaf()
                return least(u, greatest(a, b)), greatest(first(u, p)[0], second(q, u)[0])
        side = rng.randrange(2)
        return first(a, b)[side], second(q, p)[side]

    a, b = twins(rng.randint(1, 3))
    if rng.random() < 0.2:
        b = twins(1)[0]
    if rng.random() < 0.3:
        xs = variables(6)[4:]
        p, q = twins(1)
        a, b = a + p, q + b
    claims = [eq(a, b), le(a, b), node(op.GE, a - b, ZERO), eq(relu(a - b) + 2 * node(op.ABS, b - a), ZERO)]
    hypotheses = [node(rng.choice([op.LE, op.GE, op.EQ]), twins(rng.randrange(2))[0], leaf()) for _ in range(2)]
    return rng.choice(claims), hypotheses[: rng.choice([0, 0, 1, 2])]


@pytest.mark.parametrize("table_inputs", [0, 18], ids=["diagrams", "tables"])
def test_random_claims_against_z3(table_inputs, monkeypatch):
    monkeypatch.setattr(thresholds, "MAX_TABLE_INPUTS", table_inputs)
    rng = random.Random(table_inputs)
    answers = []
    for _ in range(150):
        claim, hypotheses = random_claim(rng)
        answers.append(decide(claim, hypotheses))
        assert agrees_with_z3(answers[-1], claim, hypotheses), (claim, hypotheses)
    assert answers.count(True) > 70
    assert sum(isinstance(answer, dict) for answer in answers) > 15


def absolute(u):
    return node(op.ABS, u)


@each_comparator
def test_distances_between_wires(compare):
    ys = run(bitonic_sort(8), variables(8), compare)
    assert decide(eq(add([absolute(b - a) for a, b in pairwise(ys)]), ys[-1] - ys[0]), [], LITTLE) is True
    assert refutes(eq(add([absolute(b - a) for a, b in pairwise(ys)]), ys[-1] - ys[1]))


def test_convex_inequalities_need_little_work():
    xs = variables(100)
    winner = tree(xs, lambda a, b: a + relu(b - a))
    for low, high in [(absolute(add(xs)), add(map(absolute, xs))), (add(xs) / 100, winner)]:
        assert decide(le(low, high), [], LITTLE) is True
        assert refutes(le(low, high - ONE / 1000))
        assert refutes(node(op.LT, low, high))
        assert decide(node(op.LT, low, high + ONE / 1000), [], LITTLE) is True


def test_a_margin_silences_the_hinge():
    leader, *others = variables(50)
    loss = relu(1 + tree(others, lambda a, b: COMPARATORS["abs"](a, b)[1]) - leader)
    margins = [le(u + 1, leader) for u in others]
    assert decide(eq(loss, ZERO), margins, LITTLE) is True
    assert refutes(eq(loss, ZERO), margins[1:])


def test_cases_are_read_if_they_meet():
    a, b = variables(2)
    leaky = if_else(node(op.GT, a, b), a - b, (a - b) / 10)
    assert decide(eq(leaky, greatest(a - b, (a - b) / 10)), []) is True
    assert decide(eq(if_else(le(a, b), a, b), least(a, b)), []) is True
    assert refutes(eq(if_else(le(a, b), b, a), least(a, b)))
    assert decide(eq(if_else(le(a, b), a, b + 1), least(a, b)), []) is False
    assert decide(eq(node(op.CASES, a, le(a, b), b, le(b + 1, a)), least(a, b)), []) is False


def random_network(rng, xs):
    units = list(xs)
    for _ in range(rng.randint(1, 6)):
        a, b = (add([rng.randint(-3, 3) * u for u in rng.choices(units, k=2)]) + rng.randint(-2, 2) for _ in range(2))
        units.append(rng.choice([relu(a), absolute(a), greatest(a, b), least(a, b, units[0]), if_else(le(a, b), a, b)]))
    return units[-1] + rng.randint(-1, 1) * rng.choice(units)


@pytest.mark.parametrize("method", [decide, verbatim.decide], ids=["cases", "verbatim"])
def test_small_networks_are_all_decided_as_z3_does(method):
    rng = random.Random(1)
    answers = []
    for _ in range(150):
        xs = variables(rng.randint(2, 3))
        orders = [op.LE, op.LT, op.GE, op.GT]
        claim = node(rng.choice(orders), random_network(rng, xs), number(rng.randint(-9, 9)))
        hypotheses = [node(rng.choice([*orders, op.EQ]), random_network(rng, xs), rng.choice(xs))]
        hypotheses += [le(absolute(u), ONE) for u in xs]
        answers.append(method(claim, hypotheses))
        assert agrees_with_z3(answers[-1], claim, hypotheses), (claim, hypotheses)
    assert False not in answers
    assert 40 < answers.count(True) < 110


@pytest.mark.parametrize(
    "rest",
    [lambda u: u / u, lambda u: u / 0, lambda u: u**-1, lambda u: u**HALF, lambda u: node(op.CASES, u, le(u, ONE))],
)
def test_z3_is_not_asked_about_what_may_be_undefined(rest):
    (u,) = variables(1)
    assert verbatim.decide(eq(relu(u) + 0 * rest(u), relu(u)), []) is False


def test_sums_of_polynomial_pieces():
    xs = variables(50)
    huber = add([if_else(le(absolute(u), ONE), u**2 / 2, absolute(u) - HALF) for u in xs])
    clipped = [(u**2 - relu(absolute(u) - 1) ** 2) / 2 for u in xs]
    assert decide(eq(huber, add(clipped)), []) is True
    assert decide(le(huber, add([u**2 / 2 for u in xs])), []) is True
    assert refutes(eq(huber, add([*clipped[:-1], xs[-1] ** 2 / 2])))
    assert decide(eq(huber, add(clipped) + 0 * xs[0] ** -1), []) is False


def test_a_false_part_without_variables_is_not_proved():
    one = if_else(le(ZERO, ONE), ONE, ZERO)
    for ramps in ([relu(x) for x in variables(5)], [relu(x) ** 2 for x in variables(5)]):
        assert decide(le(ONE, add([one, *ramps])), []) is True
        assert decide(le(number(5), add([one, *ramps])), []) is not True


@pytest.mark.parametrize(
    ("layer", "depth"),
    [(lambda u, v: if_else(le(u, v), u + 1, absolute(u)), 10_000), (lambda u, v: u * u, 40), (lambda u, v: u**16, 10)],
)
def test_z3_is_not_asked_what_would_overflow_its_stack_or_memory(layer, depth):
    u, v = variables(2)
    assert verbatim.decide(le(ZERO, layer(absolute(u), v)), []) is True
    assert verbatim.decide(le(ZERO, reduce(layer, [v] * depth, absolute(u))), []) is False


def false_claims():
    """Each is false, and is proved if one guard is dropped."""
    u, v = variables(2)
    top = greatest(u, v)
    return [
        (eq(if_else(eq(u, ZERO), u, ZERO), least(u, ZERO)), []),
        (eq(if_else(node(op.GE, u, v), u, v), least(u, v)), []),
        (node(op.LT, relu(u), ZERO), [le(u, ZERO)]),
        (le(relu(u) + 1, ZERO), [le(u, ZERO)]),
        (le(v, ZERO), [le(relu(u) + 0 * relu(v), ZERO)]),
        (eq(top + relu(v), ZERO), [le(u, ZERO), le(v, ZERO)]),
        (le(u, ZERO), [le(ZERO, relu(u))]),
        (node(op.GT, top, u), []),
        (node(op.LT, u, top), []),
        (node(op.LT, u + v, top + least(u, v)), []),
        (le(top, u), [le(u, v)]),
        (node(op.NE, absolute(u), ONE), [le(u, ONE)]),
        (le(node(op.CASES, ONE, le(u, ZERO), ZERO, le(u, ONE), ZERO, TRUE), ZERO), []),
        (le(u, ONE), [node(op.NE, u, ONE)]),
    ]


@pytest.mark.parametrize(("claim", "hypotheses"), false_claims())
def test_near_misses_are_not_proved(claim, hypotheses):
    assert can_fail(claim, hypotheses)
    assert True not in [
        decide(claim, hypotheses),
        decide(claim, hypotheses, LITTLE),
        verbatim.decide(claim, hypotheses),
    ]
