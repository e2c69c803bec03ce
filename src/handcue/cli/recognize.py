import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TextIO

import click

from handcue.batch.jobs import Job, Runs, in_turn
from handcue.batch.table import Table
from handcue.cli.common import INTERRUPTED, complain, gather, json_option, model_option, needing, one_of, phrases_option
from handcue.errors import MediaError, UsageError
from handcue.media.destinations import annotated_paths, is_file_source, refuse_overwriting
from handcue.media.sources import Source
from handcue.media.tables import Writer, csv_writer, json_writer, text_writer
from handcue.media.transcript import Phrases, read_phrases, subtitle_writer, transcript_writer
from handcue.models.assembly import Light
from handcue.models.file import load_model
from handcue.progress import progress_bar
from handcue.recognizer import DEFAULT_MAX_HANDS, DEFAULT_THRESHOLD, Recognizer
from handcue.runtime import Device


@click.command()
@click.argument("sources", nargs=-1, required=True)
@model_option
@json_option
@click.option("--events", is_flag=True, help="Give events instead of frames.")
@click.option("--transcript", is_flag=True, help="Print each gesture as a line of text.")
@phrases_option
@click.option(
    "--save", type=Path, help="An annotated photo or video, a folder for them, .csv, .jsonl, .parquet, .srt or .vtt."
)
@click.option("--resume", is_flag=True, help="Go on with a killed run that saves a table.")
@click.option("--max-hands", default=DEFAULT_MAX_HANDS, help="The most hands in a picture.")
@click.option("--threshold", default=DEFAULT_THRESHOLD, help="The least score of a gesture.")
@click.option("--gestures", multiple=True, help="Report only these; separate them with commas.")
@click.option("--mirrored", is_flag=True, help="The input is flipped like a selfie.")
@click.option("--light", type=one_of(Light), default="fixed", help="For bisl: the remedy for changing light.")
@click.option("--threads", default=1, help="Threads for each network.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Processes that share the files.")
@click.option("--ray", help="Share the files on the Ray cluster at this address.")
@click.option("--device", type=one_of(Device), default="cpu", help="Where the networks run.")
def recognize(
    sources: tuple[str, ...],
    model: str,
    json: bool,
    events: bool,
    transcript: bool,
    phrases: Path | None,
    save: Path | None,
    resume: bool,
    max_hands: int,
    threshold: float,
    gestures: tuple[str, ...],
    mirrored: bool,
    light: Light,
    threads: int,
    workers: int,
    ray: str | None,
    device: Device,
) -> None:
    """Find hands and name their gestures.

    SOURCES are photos, videos, folders, globs, camera numbers or stream URLs.
    """
    loaded = load_model(model)
    allowed = [name.strip() for names in gestures for name in names.split(",")] if gestures else None
    make = partial(
        Recognizer,
        loaded,
        max_hands=max_hands,
        threshold=threshold,
        gestures=allowed,
        mirrored=mirrored,
        light=light,
        threads=threads,
        device=device,
    )
    recognizer = make()
    if transcript and (json or events):
        raise UsageError("--transcript does not go with --json or --events")
    said = read_phrases(phrases, recognizer.known_gestures) if phrases else None
    found, failed = gather(sources)
    if (ray or workers > 1 or resume) and not all(map(is_file_source, found)):
        raise UsageError("--workers, --ray and --resume are for files, not for cameras or streams")

    weights = [zlib.crc32(part) for part in (*loaded.graphs.values(), *(a.tobytes() for a in loaded.arrays.values()))]
    settings = repr((weights, loaded.labels, events, max_hands, threshold, allowed, mirrored, light, said))
    table = _table(save, found, events, said, settings) if save else None
    copies = annotated_paths(found, save) if save and not table else []
    refuse_overwriting([*found, *filter(None, [phrases])], copies or filter(None, [save]))
    if resume:
        if not table:
            raise UsageError("--resume needs --save with a table")
        table.resume()
    jobs = list(map(Job, found, copies, strict=True) if copies else map(Job, found))[table.done if table else 0 :]

    if ray and jobs:
        with needing("ray"):
            from handcue.batch.cluster import on_cluster
        runs = on_cluster(make, jobs, ray)
    elif min(workers, len(jobs)) > 1:
        from handcue.batch.processes import in_processes

        runs = in_processes(make, jobs, min(workers, len(jobs)))
    else:
        runs = in_turn(recognizer, jobs)
    printer = (
        partial(transcript_writer, phrases=said)
        if transcript
        else partial(json_writer if json else text_writer, events=events)
    )
    sys.exit(report(runs, jobs, printer, table) or int(failed))


def _table(path: Path, sources: Sequence[Source], events: bool, phrases: Phrases, settings: str) -> Table | None:
    suffix = path.suffix.lower()
    if suffix in (".srt", ".vtt"):
        if len(sources) > 1:
            raise UsageError("subtitles are for one video at a time")
        return Table(path, partial(subtitle_writer, phrases=phrases, web=suffix == ".vtt"), sources, settings)
    if suffix == ".parquet":
        with needing("ray"):
            from handcue.batch.parquet import from_json_lines
        return Table(
            path, partial(json_writer, events=events), sources, settings, partial(from_json_lines, events=events)
        )
    writer = {".csv": csv_writer, ".jsonl": json_writer}.get(suffix)
    return Table(path, partial(writer, events=events), sources, settings) if writer else None


def report(runs: Runs, jobs: Sequence[Job], printer: Callable[[TextIO], Writer], table: Table | None = None) -> int:
    """Print and save the jobs' results, and give the exit status."""
    failures = list(table.failures) if table else []
    for failure in failures:
        complain(failure)
    finite = all(is_file_source(job.source) for job in jobs)
    with ExitStack() as stack:
        if table:
            stack.enter_context(table.opened())
        show = stack.enter_context(progress_bar("Recognising", len(jobs), enabled=finite))
        write = printer(sys.stdout)
        try:
            for number, steps in enumerate(stack.enter_context(closing(runs))):
                before = len(failures)
                for outcome, done in steps:
                    show(number + done)
                    if isinstance(outcome, MediaError):
                        complain(outcome)
                        failures.append(str(outcome))
                        continue
                    if table:
                        table.add(outcome)
                    write(outcome)
                    sys.stdout.flush()
                if table:
                    table.end_source(failures[-1] if len(failures) > before else None)
        except KeyboardInterrupt:
            # Ctrl-C is how a camera's run ends. A batch that it cuts short must not replace a whole table.
            if finite:
                raise
            return INTERRUPTED
    return 1 if failures else 0
