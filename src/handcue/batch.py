"""Many sources in one run, in order, on one core or several. A source that fails does not stop the rest."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2

from handcue.concurrency import ahead
from handcue.errors import MediaError, UsageError
from handcue.media.destinations import is_file_source
from handcue.media.drawing import annotate
from handcue.media.frame import Footage
from handcue.media.saving import PHOTO_OUTPUTS, video_writer, write_photo
from handcue.media.sources import Source, open_source
from handcue.recognizer import Recognizer
from handcue.results import Result


class Job(NamedTuple):
    """A source, and where its annotated copy goes, if anywhere."""

    source: Source
    annotated: Path | None = None


class Step(NamedTuple):
    """A result or a source's failure, and how many jobs are done with it."""

    outcome: Result | MediaError
    done: float


def run_jobs(make: Callable[[], Recognizer], jobs: Sequence[Job], workers: int = 1) -> Generator[Step, None, None]:
    """Recognise every source. With several workers, ``make`` is sent to each process, so it must pickle."""
    recognizer = make()
    if workers > 1 and len(jobs) > 1:
        if not all(is_file_source(job.source) for job in jobs):
            raise UsageError("several workers share out files, not cameras or streams")
        runs = _in_processes(make, jobs, min(workers, len(jobs)))
    else:
        runs = _in_turn(recognizer, jobs)
    with closing(runs):
        for number, steps in enumerate(runs):
            yield from (Step(outcome, number + done) for outcome, done in steps)


def _in_turn(recognizer: Recognizer, jobs: Sequence[Job]) -> Generator[Iterator[Step], None, None]:
    # Decoding a photo takes as long as recognising it, so the next is opened meanwhile. A live source must not wait.
    depth = 2 if all(is_file_source(job.source) for job in jobs) else 0
    with closing(ahead(ThreadPoolExecutor(1), lambda job: open_source(job.source), jobs, depth)) as opened:
        for job, footage in zip(jobs, opened, strict=True):
            yield _steps(recognizer, job, footage.result)


def _steps(recognizer: Recognizer, job: Job, opened: Callable[[], Footage]) -> Generator[Step, None, None]:
    try:
        footage = opened()
        for result in _results(recognizer, footage, job.annotated):
            yield Step(result, min(result.time / footage.seconds, 1) if footage.seconds else 1)
    except MediaError as error:
        yield Step(error, 1)


def _results(recognizer: Recognizer, footage: Footage, path: Path | None) -> Iterator[Result]:
    if path and footage.still != (path.suffix.lower() in PHOTO_OUTPUTS):
        raise MediaError(f"{path}: a {'photo' if footage.still else 'video'} cannot be saved as {path.suffix}")
    write, stopped = None, None
    with ExitStack() as stack:
        try:
            for frame, result in stack.enter_context(closing(recognizer.watch(footage))):
                yield result
                if path and footage.still:
                    write_photo(path, annotate(frame.original(), result))
                elif path:
                    write = write or stack.enter_context(video_writer(path, frame.size, footage.rate))
                    write(annotate(frame.original(), result), frame.time)
        except (MediaError, KeyboardInterrupt, GeneratorExit) as error:
            # What was recorded so far is kept: a camera ends no other way.
            stopped = error
    if stopped:
        raise stopped


_worker: Recognizer


def _start_worker(make: Callable[[], Recognizer]) -> None:
    global _worker
    cv2.setNumThreads(1)
    _worker = make()


def _work(jobs: Sequence[Job]) -> list[list[Step]]:
    return [list(_steps(_worker, job, lambda job=job: open_source(job.source))) for job in jobs]  # type: ignore[misc]


def _in_processes(
    make: Callable[[], Recognizer], jobs: Sequence[Job], workers: int
) -> Generator[Iterator[Step], None, None]:
    size = min(max(len(jobs) // (64 * workers), 1), 16)
    shares = (jobs[start : start + size] for start in range(0, len(jobs), size))
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (make,))
    with closing(ahead(pool, _work, shares, 4 * workers)) as begun:
        for share in begun:
            yield from map(iter, share.result())
