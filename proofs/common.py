"""What the topics share."""

from importlib import import_module
from typing import Any

from symneuron import SymneuronError


class _Numeric:
    """`symneuron.numeric`, imported on first use, so that proving alone does not wait for NumPy."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # asked for by tools that inspect a module, such as doctest
            raise AttributeError(name)
        return getattr(import_module("symneuron.numeric"), name)


numeric = _Numeric()

# Products of several inputs overflow on the way long before the result does, in any implementation.
MODERATE = (1e-3, 1e3)
# A sum whose terms cancel is only as accurate as its largest term.
CANCELLING: dict[str, Any] = {"bound": "terms", "magnitudes": MODERATE}


def require_size(size: int) -> None:
    if not isinstance(size, int) or size < 1:
        raise SymneuronError(f"the size of a theorem must be a positive integer, not {size!r}")
