"""Recognition as a Ray Data stage. Every machine must see the files at the same path."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray.data

from handcue.batch.jobs import Job, Runs, all_steps
from handcue.batch.parquet import EVENTS, FRAMES
from handcue.errors import MediaError, UsageError, reason
from handcue.models.file import load_model
from handcue.recognizer import DEFAULT_MODEL, Recognizer


def recognize_dataset(
    files: ray.data.Dataset, model: str | Path = DEFAULT_MODEL, events: bool = False, **options: Any
) -> ray.data.Dataset:
    """From a data set with a ``path`` column to one with a row for each frame, or each event.

    The columns are those of the JSON Lines, and ``error``, which is set in the one extra row of a file that fails.
    ``options`` are those of ``Recognizer``.
    """
    return _mapped(files, _rows, partial(Recognizer, load_model(model), **options), events)


def on_cluster(make: Callable[[], Recognizer], jobs: Sequence[Job], address: str) -> Runs:
    """The steps of each job, as on one machine."""
    # Offline unless the user asks otherwise: Ray reports its use by default.
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, include_dashboard=False)
    except (ConnectionError, ValueError) as error:
        raise UsageError(f"no Ray cluster at {address}: {reason(error)}") from error
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order, context.enable_progress_bars = True, False
        numbers = ray.data.range(len(jobs), override_num_blocks=min(len(jobs), 2000))
        for row in _mapped(numbers, _steps, make, jobs, Path.cwd()).iter_rows():
            yield pickle.loads(row["steps"])
    finally:
        ray.shutdown()


def _mapped(dataset: ray.data.Dataset, stage: Callable, *arguments: object) -> ray.data.Dataset:
    # By reference, so that the model travels to each machine once. In a list, Ray passes the reference itself.
    return dataset.map_batches(stage, fn_args=([ray.put(arguments)],), batch_format="pyarrow")


@lru_cache(1)
def _unpacked(reference: ray.ObjectRef) -> tuple[Any, ...]:
    """A worker's recogniser, made once, and the stage's other arguments."""
    make, *others = ray.get(reference)
    return make(), *others


def _rows(batch: pa.Table, arguments: list[ray.ObjectRef]) -> Iterator[pa.Table]:
    recognizer, events = _unpacked(arguments[0])
    for path in batch["path"].to_pylist():
        rows: list[dict[str, Any]] = []
        for outcome, _ in all_steps(recognizer, Job(path)):
            if isinstance(outcome, MediaError):
                rows.append({"source": path, "error": str(outcome)})
            else:
                rows += outcome.entries(events)
        yield pa.Table.from_pylist(rows, (EVENTS if events else FRAMES).append(pa.field("error", pa.string())))


def _steps(batch: pa.Table, arguments: list[ray.ObjectRef]) -> Iterator[pa.Table]:
    recognizer, jobs, folder = _unpacked(arguments[0])
    if folder.is_dir():
        os.chdir(folder)
    for number in batch["id"].to_pylist():
        yield pa.table({"steps": pa.array([pickle.dumps(all_steps(recognizer, jobs[number]))], pa.large_binary())})
