"""Recognition as a Ray Data stage. Every machine must see the files at the same path."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray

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
    return _mapped(files, _Rows, partial(Recognizer, load_model(model), **options), events)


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
        for row in _mapped(numbers, _Steps, make, jobs, Path.cwd()).iter_rows():
            yield pickle.loads(row["steps"])
    finally:
        ray.shutdown()


def _mapped(dataset: ray.data.Dataset, stage: type, *arguments: object) -> ray.data.Dataset:
    # Half a core each, so that the tasks which feed the workers can always run.
    pool = ray.data.ActorPoolStrategy(min_size=1, max_size=max(int(ray.cluster_resources()["CPU"]), 1))
    # By reference: Ray cannot restart a worker whose own arguments are as large as a model.
    return dataset.map_batches(
        stage, fn_constructor_args=([ray.put(arguments)],), compute=pool, num_cpus=0.5, batch_format="pyarrow"
    )


class _Rows:
    def __init__(self, arguments: list[ray.ObjectRef]) -> None:
        make, self._events = ray.get(arguments[0])
        self._recognizer = make()

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for path in batch["path"].to_pylist():
            rows: list[dict[str, Any]] = []
            for outcome, _ in all_steps(self._recognizer, Job(path)):
                failed = isinstance(outcome, MediaError)
                rows += [{"source": path, "error": str(outcome)}] if failed else outcome.entries(self._events)  # type: ignore[union-attr]
            yield pa.Table.from_pylist(
                rows, (EVENTS if self._events else FRAMES).append(pa.field("error", pa.string()))
            )


class _Steps:
    def __init__(self, arguments: list[ray.ObjectRef]) -> None:
        make, self._jobs, folder = ray.get(arguments[0])
        self._recognizer = make()
        if folder.is_dir():
            os.chdir(folder)

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for number in batch["id"].to_pylist():
            steps = pickle.dumps(all_steps(self._recognizer, self._jobs[number]))
            yield pa.table({"steps": pa.array([steps], pa.large_binary())})
