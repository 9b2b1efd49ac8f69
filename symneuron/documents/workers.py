"""Checks many documents on all cores."""

import os
import signal
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress

from symneuron.documents.checker import check_document
from symneuron.documents.files import Document
from symneuron.documents.findings import Report
from symneuron.documents.source import Place, Trouble

SMALL_JOB = 200_000  # bytes; less is checked before a worker would have started
_MOST_WORKERS = 61  # Windows allows no more


def check_all(documents: Sequence[Document], jobs: int | None = None) -> Generator[tuple[int, Report], None, None]:
    """The position and the report of each document, as it is finished."""
    sizes = [_size(document) for document in documents]
    workers = min(jobs or os.cpu_count() or 1, len(documents), _MOST_WORKERS)
    if workers < 2 or (jobs is None and sum(sizes) - max(sizes) < SMALL_JOB):
        yield from enumerate(map(check_document, documents))
    else:
        yield from _in_workers(documents, sorted(range(len(sizes)), key=lambda k: -sizes[k]), workers)


def _size(document: Document) -> int:
    with suppress(OSError):
        return document.path.stat().st_size
    return 0


def _in_workers(documents: Sequence[Document], order: list[int], workers: int) -> Iterator[tuple[int, Report]]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _leave_interrupts_to_parent)
    try:
        with _interrupts_held():
            positions = {pool.submit(check_document, documents[k]): k for k in order}
        for future in as_completed(positions):
            try:
                report = future.result()
            except BrokenExecutor:
                file = str(documents[positions[future]].path)
                report = Report(file, troubles=[Trouble(Place(file), "not checked: a worker process was killed")])
            yield positions[future], report
    finally:
        # The executor can only wait for a running job.
        for worker in multiprocessing.active_children():
            if worker not in others:
                worker.terminate()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit the mask, so one that is still starting prints no traceback at Ctrl-C. Windows has no mask."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
