"""Elementwise code called on whole arrays, where one entry can spoil another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symneuron.floats.calling import Misbehaviour
from symneuron.floats.judge import Judge, Trial

_LENGTHS = (2, 67, 1 << 20)  # 67 fills whole SIMD registers and leaves a tail


def stacked(judge: Judge, batch: Sequence[Trial]) -> dict[str, Any]:
    rows = [judge.arguments(trial.values) for trial in batch]
    return {name: x if isinstance(x, int) else np.array([row[name] for row in rows]) for name, x in rows[0].items()}


def _failure(judge: Judge, batch: Sequence[Trial]) -> Trial | None:
    try:
        results = judge.caller.on_batch(stacked(judge, batch), len(batch))
    except Misbehaviour as misbehaviour:
        return judge.misbehaved(batch[0].values, batch[0].exact, misbehaviour)
    for alone, got in zip(batch, results, strict=True):
        if got != alone.got and (trial := judge.trial(alone.values, [got])) and trial.failed:
            return trial
    return None


def failure_in_batch(judge: Judge) -> tuple[Trial, list[Trial]] | None:
    """A point that passes alone and fails in an array, with as short an array as was found to show it."""
    groups: dict[tuple[int, ...], list[Trial]] = {}
    for trial in judge.judged():
        integers = tuple(x for x in judge.arguments(trial.values).values() if isinstance(x, int))
        groups.setdefault(integers, []).append(trial)
    for trials in groups.values():
        for length in _LENGTHS:
            for batch in (trials[start : start + length] for start in range(0, min(len(trials), 64 * length), length)):
                if failure := _failure(judge, batch):
                    return _shortened(judge, failure, batch)
    return None


def _shortened(judge: Judge, failure: Trial, batch: list[Trial]) -> tuple[Trial, list[Trial]]:
    while len(batch) > 2:
        own = [trial for trial in batch if trial.values == failure.values]
        others = [trial for trial in batch if trial.values != failure.values]
        for half in (others[: len(others) // 2], others[len(others) // 2 :]):
            if again := _failure(judge, own + half):
                failure, batch = again, own + half
                break
        else:
            break
    return failure, batch
