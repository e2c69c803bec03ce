"""Recognising sources one after another. One that fails does not stop the rest."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from handcue.concurrency import ahead
from handcue.errors import MediaError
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
    """A result or a source's failure, and the share of the source that is done with it."""

    outcome: Result | MediaError
    done: float


# The steps of each job, in the jobs' order.
Runs = Generator[Iterable[Step]]


def in_turn(recognizer: Recognizer, jobs: Sequence[Job]) -> Runs:
    # Decoding a photo takes as long as recognising it, so the next is opened meanwhile. A live source must not wait.
    depth = 2 if all(is_file_source(job.source) for job in jobs) else 0
    with closing(ahead(ThreadPoolExecutor(1), lambda job: open_source(job.source), jobs, depth)) as opened:
        for job, footage in zip(jobs, opened, strict=True):
            yield _steps(recognizer, job, footage.result)


def _steps(recognizer: Recognizer, job: Job, opened: Callable[[], Footage]) -> Generator[Step]:
    try:
        footage = opened()
        for result in _results(recognizer, footage, job):
            yield Step(result, min(result.time / footage.seconds, 1) if footage.seconds else 1)
    except MediaError as error:
        yield Step(error, 1)


def _results(recognizer: Recognizer, footage: Footage, job: Job) -> Iterator[Result]:
    path = job.annotated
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
            # What was recorded so far is kept if there is no more to be had. A camera ends no other way.
            if is_file_source(job.source) and not isinstance(error, MediaError):
                raise
            stopped = error
    if stopped:
        raise stopped


def all_steps(recognizer: Recognizer, job: Job) -> list[Step]:
    return list(_steps(recognizer, job, lambda: open_source(job.source)))
