"""Colour and progress, for a terminal only: a pipe gets plain text."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def coloured(text: str, good: bool) -> str:
    if not _is_terminal(sys.stdout) or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[{32 if good else 31}m{text}\x1b[0m"


@contextmanager
def progress(message: str) -> Iterator[None]:
    """Show the message while the block runs."""
    if not _is_terminal(sys.stderr):
        yield
        return
    print(message[: shutil.get_terminal_size().columns - 1], end="\r", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
