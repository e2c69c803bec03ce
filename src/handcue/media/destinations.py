"""Where ``--save`` puts each source's annotated copy."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from handcue.errors import UsageError
from handcue.media.photos import PHOTO_SUFFIXES
from handcue.media.saving import PHOTO_OUTPUTS, VIDEO_OUTPUTS
from handcue.media.sources import MEDIA_SUFFIXES, Source, is_url


def is_file_source(source: Source) -> bool:
    return not isinstance(source, int) and not is_url(source)


def refuse_overwriting(inputs: Iterable[Source], outputs: Iterable[Path]) -> None:
    def identity(path: Path) -> tuple[int, int] | None:
        return ((status := path.stat()).st_dev, status.st_ino) if os.path.exists(path) else None  # noqa: PTH110

    taken = {identity(Path(str(source))) for source in inputs if is_file_source(source)} - {None}
    for output in outputs:
        if identity(output) in taken:
            raise UsageError(f"{output} is one of the inputs: save somewhere else")


def annotated_paths(sources: Sequence[Source], save: Path) -> list[Path]:
    """A path for each source: ``save`` itself if it names a photo or video, or else a place in that folder."""
    suffix = save.suffix.lower()
    if suffix in PHOTO_OUTPUTS | VIDEO_OUTPUTS and not save.is_dir():
        if len(sources) > 1:
            raise UsageError("with several sources, --save takes a folder or a table")
        return [save] * len(sources)
    if not save.is_dir() and (save.exists() or suffix in MEDIA_SUFFIXES | {".json", ".txt", ".tsv", ".xlsx"}):
        kinds = ", ".join(sorted(PHOTO_OUTPUTS | VIDEO_OUTPUTS))
        raise UsageError(f"{save}: --save takes a folder, .csv, .jsonl, .parquet, .srt, .vtt, {kinds}")
    return paths_in(save, sources)


def paths_in(folder: Path, sources: Sequence[Source], suffix: str | None = None) -> list[Path]:
    """The sources' own layout, below what their paths share, with formats that can be written and no name twice."""
    files = {source: Path(os.path.abspath(str(source))) for source in sources if is_file_source(source)}  # noqa: PTH100
    existing = [path.parent for path in files.values() if os.path.exists(path)]  # noqa: PTH110
    shared = os.path.commonpath(existing) if existing else ""
    paths: list[Path] = []
    taken = set()
    for source in sources:
        path = files.get(source, Path(f"camera-{source}" if isinstance(source, int) else "stream"))
        path = path.relative_to(shared) if shared and path.is_relative_to(shared) else Path(path.name)
        if suffix:
            path = path.with_name(path.stem + suffix)
        elif path.suffix.lower() not in PHOTO_OUTPUTS | VIDEO_OUTPUTS:
            path = Path(f"{path}.jpg" if path.suffix.lower() in PHOTO_SUFFIXES else f"{path}.mp4")
        while str(path).casefold() in taken:
            path = path.with_stem(f"{path.stem}-2")
        taken.add(str(path).casefold())
        paths.append(folder / path)
    return paths
