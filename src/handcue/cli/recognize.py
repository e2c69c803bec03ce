import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from handcue.batch import Job, run_jobs
from handcue.cli.common import ModelOption, complain, gather
from handcue.errors import MediaError
from handcue.media.destinations import annotated_paths, is_file_source, refuse_overwriting
from handcue.media.saving import writing
from handcue.media.tables import Writer, csv_writer, json_writer, text_writer
from handcue.models.assembly import Light
from handcue.progress import progress_bar
from handcue.recognizer import DEFAULT_MAX_HANDS, DEFAULT_MODEL, DEFAULT_THRESHOLD, Recognizer
from handcue.runtime import Device

_TABLES = {".csv": csv_writer, ".jsonl": json_writer}
_INTERRUPTED = 130


def recognize(
    sources: Annotated[list[str], Argument(help="Photos, videos, folders, globs, camera numbers or stream URLs.")],
    model: ModelOption = DEFAULT_MODEL,
    json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
    events: Annotated[bool, Option("--events", help="Give events instead of frames.")] = False,
    save: Annotated[Path | None, Option(help="An annotated photo or video, a folder for them, .csv or .jsonl.")] = None,
    max_hands: Annotated[int, Option(help="The most hands in a picture.")] = DEFAULT_MAX_HANDS,
    threshold: Annotated[float, Option(help="The least score of a gesture.")] = DEFAULT_THRESHOLD,
    gestures: Annotated[list[str] | None, Option(help="Report only these; separate them with commas.")] = None,
    mirrored: Annotated[bool, Option("--mirrored", help="The input is flipped like a selfie.")] = False,
    light: Annotated[Light, Option(help="For bisl: the remedy for changing light.")] = "fixed",
    threads: Annotated[int, Option(help="Threads for each network.")] = 1,
    workers: Annotated[int, Option(min=1, help="Processes that share the files.")] = 1,
    device: Annotated[Device, Option(help="Where the networks run.")] = "cpu",
) -> None:
    """Find hands and name their gestures."""
    make = partial(
        Recognizer,
        model,
        max_hands=max_hands,
        threshold=threshold,
        gestures=[name.strip() for names in gestures for name in names.split(",")] if gestures else None,
        mirrored=mirrored,
        light=light,
        threads=threads,
        device=device,
    )
    found, failed = gather(sources)
    table = save if save and save.suffix.lower() in _TABLES else None
    copies = annotated_paths(found, save) if save and not table else []
    refuse_overwriting(found, [table] if table else copies)
    jobs = list(map(Job, found, copies) if copies else map(Job, found))
    raise Exit(run(make, jobs, json_writer if json else text_writer, events, table, workers) or int(failed))


def run(
    make: Callable[[], Recognizer],
    jobs: Sequence[Job],
    printer: Callable[..., Writer],
    events: bool,
    table: Path | None = None,
    workers: int = 1,
) -> int:
    """Print and save the jobs' results, and give the exit status."""
    status, save = 0, None
    with ExitStack() as stack:
        finite = all(is_file_source(job.source) for job in jobs)
        show = stack.enter_context(progress_bar("Recognising", len(jobs), enabled=finite))
        write = printer(sys.stdout, events)
        try:
            for outcome, done in stack.enter_context(closing(run_jobs(make, jobs, workers))):
                show(done)
                if isinstance(outcome, MediaError):
                    complain(outcome)
                    status = 1
                    continue
                # Opened at the first result, so that a run which reads nothing leaves an old table alone.
                if table and not save:
                    scratch = stack.enter_context(writing(table))
                    file = scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="")
                    save = _TABLES[table.suffix.lower()](stack.enter_context(file), events)
                if save:
                    save(outcome)
                write(outcome)
                sys.stdout.flush()
        except KeyboardInterrupt:
            # Ctrl-C is how a camera's run ends. A batch that it cuts short must not replace a whole table.
            if finite:
                raise
            status = _INTERRUPTED
    return status
