"""`symneuron.numeric`, imported on first use, so that proving alone does not wait for NumPy."""

from importlib import import_module
from typing import Any


class _Numeric:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # asked for by tools that inspect a module, such as doctest
            raise AttributeError(name)
        return getattr(import_module("symneuron.numeric"), name)


numeric = _Numeric()

# Products of several inputs overflow on the way long before the result does, in any implementation.
MODERATE = (1e-3, 1e3)
