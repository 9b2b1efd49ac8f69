"""Calling someone else's function: its argument names, the arrays it wants, and what it gives back."""

import inspect
import math
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symneuron.errors import SymneuronError
from symneuron.floats.formats import Format

Implementation = Callable[..., Any]
_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_ORDERED = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_warning_filters = threading.RLock()


class Misbehaviour(Exception):
    """The implementation gave no numbers to judge."""

    def __init__(self, kind: str, what: str) -> None:
        super().__init__(what)
        self.kind = kind


@contextmanager
def undisturbed(form: Format) -> Iterator[None]:
    """Silence the implementation's warnings, whatever the caller's settings, and let JAX compute in float64."""
    with _warning_filters, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), ExitStack() as stack:
        if form.bits == 64 and hasattr(sys.modules.get("jax"), "enable_x64"):
            stack.enter_context(sys.modules["jax"].enable_x64(True))
        yield


def name_of(implementation: Implementation) -> str:
    return str(getattr(implementation, "__name__", type(implementation).__name__))


def _signature(implementation: Implementation) -> inspect.Signature | None:
    try:
        return inspect.signature(implementation)
    except (TypeError, ValueError):  # compiled functions often have none
        return None


def parameters(implementation: Implementation) -> list[str]:
    """The names of the parameters, as far as they are known."""
    signature = _signature(implementation)
    return [p.name for p in signature.parameters.values() if p.kind in _NAMED + _ORDERED] if signature else []


@dataclass(frozen=True)
class _Convention:
    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    library: str | None  # whose `asarray` wraps each argument
    lifted: bool  # scalars go in as arrays of one entry


def _orders(implementation: Implementation, names: Sequence[str]) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The ways to pass the inputs, each as (positional, by keyword)."""
    alphabetical = tuple(sorted(names, key=lambda name: (name.lower(), len(name), name)))
    signature = _signature(implementation)
    if signature is None:
        return [((), alphabetical), (alphabetical, ())]
    listed = signature.parameters.values()
    keywords = tuple(p.name for p in listed if p.kind == p.KEYWORD_ONLY and p.name in names)
    ordered = [p.name for p in listed if p.kind in _ORDERED]
    unmatched = [name for name in alphabetical if name not in ordered and name not in keywords]
    positional: list[str] = []
    for name in ordered:
        if name in names:
            positional.append(name)
        elif unmatched:
            positional.append(unmatched.pop(0))
        else:
            break
    mixed = (*positional, *unmatched), tuple(name for name in alphabetical if name not in positional + unmatched)
    orders = []
    for first, second in [((), alphabetical), mixed]:
        try:
            signature.bind(*first, **dict.fromkeys(second))
        except TypeError:
            continue
        orders.append((first, second))
    if not orders:
        raise SymneuronError(
            f"the formula's inputs are ({', '.join(alphabetical)}), but {name_of(implementation)} takes {signature}; "
            f"wrap it as `lambda {', '.join(alphabetical)}: ...`"
        )
    return orders


class Caller:
    """Calls the implementation in the first way that it accepts: NumPy scalars, NumPy arrays, PyTorch or JAX."""

    def __init__(
        self,
        implementation: Implementation,
        names: Sequence[str],
        shape: tuple[int, ...],
        elementwise: bool,
        part: tuple[int, int] | None = None,
    ) -> None:
        """With `part` = (k, n), the result is the k-th of the n that the implementation returns."""
        self.implementation, self.shape, self.part = implementation, shape, part
        self.width = 0  # the bits of the last result's dtype
        libraries = [None, *[name for name in ("torch", "jax.numpy") if name in sys.modules]]
        self._conventions = [
            _Convention(positional, keywords, library, lifted)
            for library in libraries
            for lifted in ([False, True] if elementwise else [False])
            for positional, keywords in _orders(implementation, names)
        ]
        self._settled = False

    @property
    def needs_arrays(self) -> bool:
        return self._conventions[0].lifted

    def guessed_order(self) -> tuple[str, ...]:
        """The positional arguments, if their order was a guess that the user should see."""
        positional, names = self._conventions[0].positional, parameters(self.implementation)
        return positional if sum(name not in names for name in positional) > 1 else ()

    def __call__(self, inputs: dict[str, Any]) -> list[float]:
        """The entries of the result, row by row. Raises Misbehaviour."""
        complaints: list[Misbehaviour] = []
        for position, convention in enumerate(self._conventions):
            try:
                got = self._call(convention, inputs, self.shape)
            except Misbehaviour as complaint:
                if self._settled and not position and not _about_types(complaint):
                    raise
                complaints.append(complaint)
                continue
            if position:
                self._conventions.insert(0, self._conventions.pop(position))
            self._settled = True
            return got
        telling = [complaint for complaint in complaints if not _about_types(complaint)]
        raise (complaints if self._settled or not telling else telling)[0]

    def again(self, inputs: dict[str, Any]) -> list[float]:
        """Call it in the way that worked last, and in no other."""
        return self._call(self._conventions[0], inputs, self.shape)

    def on_batch(self, inputs: dict[str, Any], size: int) -> list[float]:
        """Call a scalar formula's implementation on arrays."""
        return self._call(replace(self._conventions[0], lifted=False), inputs, (size,))

    def _call(self, convention: _Convention, inputs: dict[str, Any], shape: tuple[int, ...]) -> list[float]:
        try:
            given = {name: _wrapped(value, convention) for name, value in inputs.items()}
            returned = self.implementation(
                *[given[name] for name in convention.positional], **{name: given[name] for name in convention.keywords}
            )
        except Exception as error:
            raise Misbehaviour("raises", f"raised {type(error).__name__}: {error}") from error
        if self.part:
            if not isinstance(returned, tuple | list) and getattr(returned, "ndim", 0) == 0:
                raise Misbehaviour("wrong type", f"returned one value, not a tuple of {self.part[1]} gradients")
            if len(returned) != self.part[1]:
                raise Misbehaviour("wrong shape", f"returned {len(returned)} gradients, not {self.part[1]}")
            returned = returned[self.part[0]]
        array = _real_array(returned)
        # A formula's row or column may come back flat.
        if array.shape not in (shape, tuple(size for size in shape if size != 1), (1,) if convention.lifted else shape):
            expected = f"shape {shape}" if shape else "a scalar"
            raise Misbehaviour("wrong shape", f"returned shape {array.shape}, where the formula gives {expected}")
        self.width = array.dtype.itemsize * 8 if array.dtype.kind == "f" else 0
        entries: list[float] = array.astype(float).ravel().tolist()
        return entries


def _about_types(complaint: Misbehaviour) -> bool:
    """Whether the implementation may only have wanted another kind of array."""
    return isinstance(complaint.__cause__, TypeError | AttributeError | IndexError)


def _wrapped(value: Any, convention: _Convention) -> Any:
    if isinstance(value, int):
        return value
    if convention.lifted or convention.library or value.ndim:
        value = np.array(value, ndmin=int(convention.lifted))  # a copy, which the implementation may overwrite
    return sys.modules[convention.library].asarray(value) if convention.library else value


def _real_array(returned: Any) -> NDArray[Any]:
    if isinstance(returned, int):  # Python's integers outgrow NumPy's
        returned = float(returned) if abs(returned) <= sys.float_info.max else math.inf if returned > 0 else -math.inf
    try:
        array = np.asarray(returned.detach() if hasattr(returned, "detach") else returned)
    except (TypeError, ValueError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiub":
        raise Misbehaviour("wrong type", f"returned {returned!r:.60} ({type(returned).__name__}), not real numbers")
    return array
