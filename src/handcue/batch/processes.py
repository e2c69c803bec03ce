"""Sharing files among this machine's cores."""

import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context, parent_process

import cv2

from handcue.batch.jobs import Job, Runs, Step, all_steps
from handcue.concurrency import ahead
from handcue.recognizer import Recognizer

_recognizer: Recognizer


def in_processes(make: Callable[[], Recognizer], jobs: Sequence[Job], workers: int) -> Runs:
    """``make`` is sent to each process, so it must pickle."""
    size = min(max(len(jobs) // (64 * workers), 1), 16)
    shares = (jobs[start : start + size] for start in range(0, len(jobs), size))
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (make,))
    with closing(ahead(pool, _work, shares, 4 * workers)) as begun:
        for share in begun:
            yield from share.result()


def _start(make: Callable[[], Recognizer]) -> None:
    global _recognizer
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    cv2.setNumThreads(1)
    _recognizer = make()


def _end_with_parent() -> None:
    """A pool's workers would wait for ever after their parent is killed."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(jobs: Sequence[Job]) -> list[list[Step]]:
    return [all_steps(_recognizer, job) for job in jobs]
