import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, TextIO

from typer import Argument, Exit, Option

from handcue.batch.jobs import Job, Runs, in_turn
from handcue.batch.processes import in_processes
from handcue.batch.table import Table
from handcue.cli.common import JsonOption, ModelOption, PhrasesOption, complain, gather, needing
from handcue.errors import MediaError, UsageError
from handcue.media.destinations import annotated_paths, is_file_source, refuse_overwriting
from handcue.media.sources import Source
from handcue.media.tables import Writer, csv_writer, json_writer, text_writer
from handcue.media.transcript import Phrases, read_phrases, subtitle_writer, transcript_writer
from handcue.models.assembly import Light
from handcue.models.file import load_model
from handcue.progress import progress_bar
from handcue.recognizer import DEFAULT_MAX_HANDS, DEFAULT_MODEL, DEFAULT_THRESHOLD, Recognizer
from handcue.runtime import Device

_INTERRUPTED = 130


def recognize(
    sources: Annotated[list[str], Argument(help="Photos, videos, folders, globs, camera numbers or stream URLs.")],
    model: ModelOption = DEFAULT_MODEL,
    json: JsonOption = False,
    events: Annotated[bool, Option("--events", help="Give events instead of frames.")] = False,
    transcript: Annotated[bool, Option("--transcript", help="Print each gesture as a line of text.")] = False,
    phrases: PhrasesOption = None,
    save: Annotated[
        Path | None,
        Option(help="An annotated photo or video, a folder for them, .csv, .jsonl, .parquet, .srt or .vtt."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a killed run that saves a table.")] = False,
    max_hands: Annotated[int, Option(help="The most hands in a picture.")] = DEFAULT_MAX_HANDS,
    threshold: Annotated[float, Option(help="The least score of a gesture.")] = DEFAULT_THRESHOLD,
    gestures: Annotated[list[str] | None, Option(help="Report only these; separate them with commas.")] = None,
    mirrored: Annotated[bool, Option("--mirrored", help="The input is flipped like a selfie.")] = False,
    light: Annotated[Light, Option(help="For bisl: the remedy for changing light.")] = "fixed",
    threads: Annotated[int, Option(help="Threads for each network.")] = 1,
    workers: Annotated[int, Option(min=1, help="Processes that share the files.")] = 1,
    ray: Annotated[str | None, Option(help="Share the files on the Ray cluster at this address.")] = None,
    device: Annotated[Device, Option(help="Where the networks run.")] = "cpu",
) -> None:
    """Find hands and name their gestures."""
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
    jobs = list(map(Job, found, copies) if copies else map(Job, found))[table.done if table else 0 :]

    if ray and jobs:
        with needing("ray"):
            from handcue.batch.cluster import on_cluster
        runs = on_cluster(make, jobs, ray)
    elif min(workers, len(jobs)) > 1:
        runs = in_processes(make, jobs, min(workers, len(jobs)))
    else:
        runs = in_turn(recognizer, jobs)
    printer = (
        partial(transcript_writer, phrases=said)
        if transcript
        else partial(json_writer if json else text_writer, events=events)
    )
    raise Exit(report(runs, jobs, printer, table) or int(failed))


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
            return _INTERRUPTED
    return 1 if failures else 0
