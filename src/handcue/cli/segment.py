from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from handcue.cli.common import complain, gather
from handcue.errors import MediaError
from handcue.media.destinations import paths_in, refuse_overwriting
from handcue.media.photos import open_photo
from handcue.media.saving import write_photo
from handcue.progress import progress_bar
from handcue.skin.segmentation import METHODS, Method, masked


def segment(
    images: Annotated[list[str], Argument(help="Photos, folders or globs.")],
    out: Annotated[Path, Option(help="The folder to write in.")],
    method: Annotated[Method, Option(help="How skin is told.")] = "fused",
    colour: Annotated[bool, Option("--colour", "--color", help="Write the masked picture, not the mask.")] = False,
) -> None:
    """Write a PNG mask of each photo, in which white is skin."""
    sources, failed = gather(images)
    paths = paths_in(out, sources, ".png")
    refuse_overwriting(sources, paths)
    with progress_bar("Segmenting", len(sources)) as show:
        for done, (source, path) in enumerate(zip(sources, paths, strict=True)):
            show(done)
            try:
                picture = open_photo(str(source), str(source)).original()
                mask = METHODS[method](picture)
                write_photo(path, masked(picture, mask) if colour else mask)
            except MediaError as error:
                complain(error)
                failed = True
    raise Exit(int(failed))
