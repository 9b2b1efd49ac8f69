"""Linear inequalities over the rationals, by the simplex method of Dutertre and de Moura.

Each constraint has a slack, which equals a form in the unknowns and has a lower bound. It may also be held at 0 from
above, by a decision that can be taken back. Pivots keep every row a true equation, so a row that cannot reach its
bound is a proof that the bounds in it contradict each other.
"""

from collections.abc import Sequence

from symneuron.kernel.kinks import Form, add_to, times, value_of
from symneuron.kernel.weights import Undecided, Weight, inverse
from symneuron.terms.clock import check_time

_PIVOTS_BEFORE_BLAND = 50


class Simplex:
    """Constraint k is form ≥ least, and its slack has the key `first + k`. `work` bounds the entries handled."""

    def __init__(self, constraints: Sequence[tuple[Form, int]], start: dict[int, Weight], work: int) -> None:
        """`start` has a value for each unknown, in the order in which they are to be eliminated."""
        self.first, self.work = max(start) + 1, work
        self.values = dict(start)
        self.held: dict[int, int] = {}  # the slacks that are at most 0, each with the number of its decision
        self._lower: dict[int, int] = {}
        self._rows: dict[int, Form] = {}  # each basic slack, in the keys that are not basic
        self._columns: dict[int, dict[int, None]] = {key: {} for key in start}  # the rows that may have each key
        for slack, (form, least) in enumerate(constraints, self.first):
            self._rows[slack], self._lower[slack], self.values[slack] = dict(form), least, value_of(form, start)
            for key in form:
                self._columns[key][slack] = None
        # An unknown has no bounds, so once it is solved for, its row is needed only to read off the solution.
        self._eliminated: list[tuple[int, Form]] = []
        for key in start:
            if users := self._users(key):
                basic = min(users, key=lambda slack: (self.values[slack] < self._lower[slack], len(self._rows[slack])))
                self._eliminated.append((key, self._pivot(basic, key)))
        self._suspects = set(self._rows)  # basic slacks that may be out of bounds
        for slack, least in self._lower.items():
            if slack not in self._rows and self.values[slack] < least:
                self._move(slack, least - self.values[slack])

    def hold(self, slack: int, decision: int) -> None:
        """Require that a slack with the lower bound 0 is 0, until it is deleted from `held`."""
        self.held[slack] = decision
        if slack in self._rows:
            self._suspects.add(slack)
        elif self.values[slack]:
            self._move(slack, -self.values[slack])

    def conflict(self) -> set[int] | None:
        """Decisions that cannot all stand; or None, and then the slacks' `values` meet every bound."""
        values, lower, held, suspects, rows = self.values, self._lower, self.held, self._suspects, self._rows
        pivots = 0
        while True:
            excesses = {basic: values[basic] - lower[basic] for basic in suspects}
            suspects.difference_update(
                [basic for basic, excess in excesses.items() if not excess or (basic not in held and excess > 0)]
            )
            if not suspects:
                return None
            # The least keys never cycle, by Bland's rule; the shortest rows and columns keep the others sparse.
            is_careful = (pivots := pivots + 1) > _PIVOTS_BEFORE_BLAND
            basic = min(suspects, key=None if is_careful else lambda slack: (len(rows[slack]), slack))
            row, too_high = rows[basic], excesses[basic] > 0
            movable, blocking = [], {held[basic]} if too_high else set()
            for key, weight in row.items():
                if (weight > 0) == too_high:
                    if values[key] != lower[key]:
                        movable.append(key)
                elif key in held:
                    blocking.add(held[key])
                else:
                    movable.append(key)
            self.spend(len(row) + len(excesses))
            if not movable:
                return blocking
            entering = min(movable, key=None if is_careful else lambda key: len(self._columns[key]))
            self._move(entering, -excesses[basic] * inverse(row[entering]))
            rows[entering] = solved = self._pivot(basic, entering)
            for key in solved:
                self._columns[key][entering] = None
            suspects.remove(basic)
            suspects.add(entering)

    def solution(self) -> dict[int, Weight]:
        """The unknowns too, after `conflict` has found none."""
        values = dict(self.values)
        for key, form in reversed(self._eliminated):
            values[key] = value_of(form, values)
        return values

    def spend(self, work: int) -> None:
        check_time()
        self.work -= work + 8
        if self.work < 0:
            raise Undecided

    def _users(self, key: int) -> dict[int, None]:
        rows = self._rows
        users = self._columns[key] = {basic: None for basic in self._columns[key] if key in rows.get(basic, ())}
        return users

    def _move(self, key: int, step: Weight) -> None:
        values, rows, users = self.values, self._rows, self._users(key)
        values[key] += step
        for basic in users:
            values[basic] += rows[basic][key] * step
        self._suspects.update(users)
        self.spend(len(users))

    def _pivot(self, basic: int, entering: int) -> Form:
        """Solves a row for a key whose `_users` are up to date, and puts the result into the other rows."""
        rows, columns = self._rows, self._columns
        row = rows.pop(basic)
        weight = row.pop(entering)
        row[basic] = -1
        solved = times(-inverse(weight), row)
        users = columns.pop(entering)
        del users[basic]
        self.spend((len(users) + 1) * (len(solved) + 2))
        for user in users:
            add_to(rows[user], rows[user].pop(entering), solved)
        columns[basic] = {}
        for key in solved:
            columns[key].update(users)
        return solved
