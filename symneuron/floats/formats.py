"""The number formats, whose members are held as Python floats and counted in order."""

import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from symneuron.errors import SymneuronError


class Scale:
    """The integers. A float format is a scale with other members."""

    largest = float(1 << 24)

    def round(self, x: float) -> float:
        """The nearest finite member."""
        return float(round(max(-self.largest, min(x, self.largest))))

    def rank(self, x: float) -> int:
        """How many steps the member lies from 0."""
        return int(x)

    def member(self, rank: int) -> float:
        return float(rank)

    def step(self, x: float, count: int) -> float:
        """The member `count` places after x, stopping at the ends."""
        last = self.rank(self.largest)
        return self.member(max(-last, min(self.rank(x) + count, last)))

    def bisect(self, inside: float, outside: float, holds: Callable[[float], bool], steps: int = 64) -> float:
        """Narrow down where `holds` turns false, and give the last member found at which it is true."""
        a, b = self.rank(inside), self.rank(outside)
        for _ in range(steps):
            if abs(a - b) < 2:
                break
            middle = (a + b) // 2
            a, b = (middle, b) if holds(self.member(middle)) else (a, middle)
        return self.member(a)


class Format(Scale):
    """An IEEE binary format."""

    def __init__(self, name: str, codes: str) -> None:
        self.name, self.type = name, np.dtype(name).type
        limits = np.finfo(name)
        self.bits, self.digits = limits.bits, limits.nmant + 1
        self.eps, self.largest = float(limits.eps), float(limits.max)
        self.tiny, self.least = float(limits.smallest_normal), float(limits.smallest_subnormal)
        self._float, self._integer = (struct.Struct("<" + code) for code in codes)

    def round(self, x: float) -> float:
        nearest: float = self._float.unpack(self._float.pack(max(-self.largest, min(x, self.largest))))[0]
        return nearest + 0.0  # the reals have no −0

    def rank(self, x: float) -> int:
        count: int = self._integer.unpack(self._float.pack(abs(x)))[0]
        return -count if x < 0 else count

    def member(self, rank: int) -> float:
        size: float = self._float.unpack(self._integer.pack(abs(rank)))[0]
        return -size if rank < 0 else size

    def ulp(self, x: float) -> float:
        """The gap above |x|, after rounding."""
        return math.ldexp(1, math.frexp(max(abs(self.round(x)), self.tiny))[1] - self.digits)

    def show(self, x: float) -> str:
        """The shortest decimal that reads back as this number."""
        text = str(self.type(x)) if math.isfinite(x) and self.round(x) == x else repr(x)
        return repr(float(text)).removesuffix(".0")


INTEGERS = Scale()
FORMATS = {name: Format(name, codes) for name, codes in [("float16", "eh"), ("float32", "fi"), ("float64", "dq")]}


def format_of(dtype: Any) -> Format:
    """The format for a name, or for a dtype of NumPy, PyTorch or JAX."""
    name = "float64" if dtype is float else str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    if name not in FORMATS:
        raise SymneuronError(f"cannot check the dtype {dtype!r}; use 'float64', 'float32' or 'float16'")
    return FORMATS[name]
