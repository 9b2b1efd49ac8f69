"""Boolean functions of n inputs, each stored as one integer that equal functions share. 0 is the false function."""

from symneuron.kernel.weights import Undecided
from symneuron.terms.clock import check_time

MAX_TABLE_INPUTS = 18


class TruthTables:
    """Bit k of a function is its value where the inputs are the binary digits of k."""

    def __init__(self, count: int) -> None:
        self.true = 1
        self.inputs: list[int] = []
        for i in range(count):
            rows = 1 << i
            self.inputs = [f | f << rows for f in self.inputs] + [self.true << rows]
            self.true |= self.true << rows

    def both(self, f: int, g: int) -> int:
        return f & g

    def either(self, f: int, g: int) -> int:
        return f | g

    def without(self, f: int, g: int) -> int:
        return f ^ f & g

    def example(self, f: int) -> set[int]:
        """The inputs that are on at some point where f is true."""
        row = (f & -f).bit_length() - 1
        return {i for i in range(len(self.inputs)) if row >> i & 1}


class Diagrams:
    """Reduced ordered binary decision diagrams, which test the last input first."""

    def __init__(self, count: int, steps: int) -> None:
        self.true, self._steps = 1, steps
        self._nodes = [(-1, 0, 0), (-1, 1, 1)] + [(i, 0, 1) for i in range(count)]  # (input, if off, if on)
        self._numbers = {node: f for f, node in enumerate(self._nodes)}
        self._chosen: dict[tuple[int, int, int], int] = {}
        self.inputs = list(range(2, count + 2))

    def both(self, f: int, g: int) -> int:
        return self._choose(f, g, 0)

    def either(self, f: int, g: int) -> int:
        return self._choose(f, 1, g)

    def without(self, f: int, g: int) -> int:
        return self._choose(g, 0, f)

    def example(self, f: int) -> set[int]:
        """The inputs that are on at some point where f is true."""
        found = set()
        while f > 1:
            i, off, on = self._nodes[f]
            if not off:
                found.add(i)
            f = off or on
        return found

    def _choose(self, *root: int) -> int:
        """If f then g else h, for root = (f, g, h), by Shannon's expansion."""
        nodes, numbers, chosen = self._nodes, self._numbers, self._chosen
        results: list[int] = []
        stack = [(root, -1)]  # with the input tested, once both halves are among the results
        while stack:
            key, top = stack.pop()
            f, g, h = key
            if top >= 0:
                on, off = results.pop(), results.pop()
                result = off if on == off else numbers.setdefault((top, off, on), len(nodes))
                if result == len(nodes):
                    nodes.append((top, off, on))
                chosen[f, g, h] = result
                results.append(result)
                if not len(chosen) & 63:
                    check_time()
                    if len(chosen) > self._steps:
                        raise Undecided
            elif f < 2 or g == h:
                results.append(g if f else h)
            elif h in (0, f) and g in (1, f):
                results.append(f)
            elif key in chosen:
                results.append(chosen[f, g, h])
            else:
                (i, f0, f1), (j, g0, g1), (k, h0, h1) = nodes[f], nodes[g], nodes[h]
                top = max(i, j, k)
                if i < top:
                    f0 = f1 = f
                if j < top:
                    g0 = g1 = g
                if k < top:
                    h0 = h1 = h
                stack += ((key, top), ((f1, g1, h1), -1), ((f0, g0, h0), -1))
        return results[0]
