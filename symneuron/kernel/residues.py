"""The values of forms at one arbitrary point, modulo a prime. They suggest which forms are equal, and prove nothing."""

from collections.abc import Mapping

from symneuron.kernel.products import Form

_PRIME = (1 << 61) - 1


class Residues:
    """An atom is a bracket, the value of a function, or else free. It is younger than the atoms in it."""

    def __init__(self, brackets: Mapping[int, Form], calls: Mapping[int, tuple[int, list[Form]]]) -> None:
        self._brackets, self._calls = brackets, calls
        self._values: dict[int, int] = {}
        self._count = 0

    def of(self, p: Form) -> int:
        values, total = self._values, 0
        for m, c in p.items():
            value = c if type(c) is int else int(c.p) * pow(int(c.q) % _PRIME or 1, -1, _PRIME)
            for atom in m:
                value = value * (values.get(atom) or self._value(atom)) % _PRIME
            total += value
        return total % _PRIME

    def scaled(self, residue: int, factor: int) -> int:
        return residue * factor % _PRIME

    def _value(self, atom: int) -> int:
        values = self._values
        while self._count < abs(atom):  # oldest first, which needs no recursion
            new = self._count + 1
            if new in self._brackets:
                values[new] = self.of(self._brackets[new])
            else:
                kind, args = self._calls.get(new, (0, [{(): new}]))
                values[new] = pow(hash((kind, *map(self.of, args))), 3, _PRIME)
            self._count = new
        if atom not in values:
            values[atom] = pow(values[-atom] or 1, -1, _PRIME)
        return values[atom]
