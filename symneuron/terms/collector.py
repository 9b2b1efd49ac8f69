"""Fewer passes of Python's cycle collector while large terms are built."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 400_000
_lock = threading.Lock()
_saved: list[tuple[int, ...]] = []  # the caller's thresholds, once for each job that is running


@contextmanager
def rare_collections() -> Iterator[None]:
    """Terms hold no cycles, yet the default passes over them took more than half the time on large claims."""
    with _lock:
        _saved.append(_saved[0] if _saved else gc.get_threshold())
        first, *others = _saved[0]
        gc.set_threshold(first and max(first, _ALLOCATIONS), *others)
    try:
        yield
    finally:
        with _lock:
            thresholds = _saved.pop()
            if not _saved:
                gc.set_threshold(*thresholds)
