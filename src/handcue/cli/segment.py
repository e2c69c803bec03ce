import sys
from pathlib import Path

import click

from handcue.cli.common import complain, gather, one_of
from handcue.errors import MediaError
from handcue.media.destinations import paths_in, refuse_overwriting
from handcue.media.photos import open_photo
from handcue.media.saving import write_photo
from handcue.progress import progress_bar
from handcue.skin.segmentation import METHODS, Method, masked


@click.command()
@click.argument("images", nargs=-1, required=True)
@click.option("--out", type=Path, required=True, help="The folder to write in.")
@click.option("--method", type=one_of(Method), default="fused", help="How skin is told.")
@click.option("--colour", "--color", is_flag=True, help="Write the masked picture, not the mask.")
def segment(images: tuple[str, ...], out: Path, method: Method, colour: bool) -> None:
    """Write a PNG mask of each photo, in which white is skin.

    IMAGES are photos, folders or globs.
    """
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
    sys.exit(int(failed))
