"""Search for a point where some piecewise-linear forms are not negative, by cases on their kinks.

A maximum is at least each of its options, which is linear. That it equals one of them is a case distinction, and is
made only where a solution of the linear part gains by denying it. So convex claims need hardly any cases.

The forms are homogeneous once the constant 1 is an unknown t ≥ 1. Any solution can then be scaled up, so > 0 may be
written ≥ 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from flint import fmpq

from symneuron.kernel.kinks import Form, Kinks, kinks_in, plus, value_of
from symneuron.kernel.simplex import Simplex
from symneuron.kernel.weights import Weight
from symneuron.terms import Term, op

Constraint = tuple[Form, bool]  # the form is positive or, if False, not negative

_NOT_BELOW, _NOT_ABOVE = 1, 2  # how the true value of a kink must stand to the one in the solution


@dataclass
class _Decision:
    key: int
    untried: list[int]  # places among the kink's options; the last is being tried
    reasons: set[int] = field(default_factory=set)  # the earlier decisions that ruled out the other options


def solution(
    kinks: Kinks, all_of: Sequence[Constraint], one_of: Sequence[Constraint], work: int
) -> dict[Term, fmpq] | None:
    """A point that meets these constraints, or None if there is none. Raises Undecided after so much work."""
    for constraint in one_of:
        search = _Search(kinks, [*all_of, constraint], work)
        if (point := search.run()) is not None:
            return point
        work = search.simplex.work
    return None


class _Search:
    def __init__(self, kinks: Kinks, constraints: Sequence[Constraint], work: int) -> None:
        self._kinks, self._forms = kinks, [form for form, _ in constraints if kinks_in(form)]
        values: dict[int, Weight] = dict.fromkeys(range(-len(kinks.variables), 0), 0) | {0: 1}
        rows: list[tuple[Form, int]] = [({0: 1}, 1)]
        firsts: dict[int, int] = {}
        for key in _reached(kinks, self._forms):
            kind, options = kinks.kinks[key]
            sign = 1 if kind == op.MAX else -1
            values[key] = sign * max([sign * value_of(option, values) for option in options])
            firsts[key] = len(rows)
            rows += [(plus({key: sign}, -sign, option), 0) for option in options]
        rows += [(form, int(strict)) for form, strict in constraints]
        self.simplex = simplex = Simplex(rows, values, work)
        self._slacks = {
            key: range(simplex.first + k, simplex.first + k + len(kinks.kinks[key][1])) for key, k in firsts.items()
        }
        self._chosen: dict[int, int] = {}

    def run(self) -> dict[Term, fmpq] | None:
        simplex, slacks = self.simplex, self._slacks
        decisions: list[_Decision] = []
        while True:
            conflict = simplex.conflict()
            if conflict is None:
                key = self._denied()
                if key is None:
                    values = simplex.solution()
                    return {x: fmpq(values[~i]) / values[0] for i, x in enumerate(self._kinks.variables)}
                nearest_last = sorted(range(len(slacks[key])), key=lambda k: -simplex.values[slacks[key][k]])
                decisions.append(_Decision(key, nearest_last))
            while conflict is not None:  # back to the last decision that had a part in it
                if not conflict:
                    return None
                last = decisions[-1]
                del simplex.held[slacks[last.key][last.untried.pop()]], self._chosen[last.key]
                if len(decisions) - 1 in conflict:
                    last.reasons |= conflict - {len(decisions) - 1}
                    conflict = None if last.untried else last.reasons
                if conflict is not None:
                    decisions.pop()
            last = decisions[-1]
            self._chosen[last.key] = last.untried[-1]
            simplex.hold(slacks[last.key][last.untried[-1]], len(decisions) - 1)

    def _denied(self) -> int | None:
        """If some kink equals none of its options and gains by that, the outermost open case on the way to it."""
        values, kinks, chosen = self.simplex.values, self._kinks.kinks, self._chosen
        pending: list[tuple[Form, int, int | None]] = [(form, _NOT_BELOW, None) for form in self._forms]
        seen: set[tuple[int, int]] = set()
        while pending:
            form, need, outer = pending.pop()
            for key in kinks_in(form):
                own = need if form[key] > 0 else need ^ _NOT_BELOW ^ _NOT_ABOVE
                if (key, own) in seen:
                    continue
                seen.add((key, own))
                kind, options = kinks[key]
                if (own == _NOT_BELOW) != (kind == op.MAX):
                    pending += [(option, own, outer) for option in options]
                elif key in chosen:
                    pending.append((options[chosen[key]], own, outer))
                elif tight := [k for k, slack in enumerate(self._slacks[key]) if not values[slack]]:
                    pending.append((options[tight[0]], own, outer or key))  # one option bears out the value
                else:
                    self.simplex.spend(len(self._forms) + 6 * len(seen))
                    return outer or key
        return None


def _reached(kinks: Kinks, forms: list[Form]) -> list[int]:
    """The kinks on which the forms depend, oldest first."""
    found = {key for form in forms for key in kinks_in(form)}
    pending = list(found)
    while pending:
        for option in kinks.kinks[pending.pop()][1]:
            pending += [key for key in kinks_in(option) if key not in found]
            found.update(kinks_in(option))
    return sorted(found)
