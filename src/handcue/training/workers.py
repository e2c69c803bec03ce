"""Keeping a GPU fed."""

import os
import sys
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

import cv2
import torch
from torch.utils.data import DataLoader, Dataset

Outcome = TypeVar("Outcome")
_MOST_WORKERS = 16


def spare_cores() -> int:
    """How many workers to fork. Without a GPU there are none, since the network itself needs the cores."""
    if sys.platform != "linux" or not torch.cuda.is_available():
        return 0
    return min(len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1, _MOST_WORKERS)


class _Work(Dataset):
    def __init__(self, work: Callable[[int], Any]) -> None:
        self._work = work

    def __getitem__(self, number: int) -> Any:
        return self._work(number)


def in_workers(work: Callable[[int], Outcome], numbers: Iterable[int]) -> Generator[Outcome, None, None]:
    """The work on each number, in order. Workers share this process's memory as it is now, and change none of it."""
    if (workers := spare_cores()) < 1:
        yield from map(work, numbers)
        return
    loader = DataLoader(
        _Work(work),
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        collate_fn=lambda outcome: outcome,
        # The process that drives the GPU must not wait for a core.
        worker_init_fn=lambda _: os.setpriority(os.PRIO_PROCESS, 0, 19),
        multiprocessing_context="fork",
    )
    # OpenCV's threads do not survive a fork, and it hangs if it is told so afterwards.
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        outcomes = iter(loader)
    finally:
        cv2.setNumThreads(threads)
    yield from outcomes
