"""Photos as upright RGB arrays, whatever their format, depth or orientation tag."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

import cv2
import numpy as np
from PIL import (
    ExifTags,
    Image,
    ImageOps,
    JpegImagePlugin,
    PngImagePlugin,
    UnidentifiedImageError,
    WebPImagePlugin,
)

from handcue.errors import MediaError, UsageError, reason
from handcue.media.frame import MAX_PIXELS, Frame, check_size, too_large

ColorOrder = Literal["rgb", "bgr"]
Picture = str | Path | Image.Image | np.ndarray
File = str | Path | BinaryIO

# A JPEG decodes several times faster at a fraction of its size. Its long side keeps at least this.
_ENOUGH_PIXELS = 1400
PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)
# Pillow loads all of its plug-ins when it comes to a format that it has not loaded, so the usual ones are imported.
_USUAL = (JpegImagePlugin.JpegImageFile, PngImagePlugin.PngImageFile, WebPImagePlugin.WebPImageFile)
_FORMATS = (*(str(kind.format) for kind in _USUAL), "BMP", "PPM", "GIF", "TIFF", "AVIF")
_TO_RGB = {
    (3, "bgr"): cv2.COLOR_BGR2RGB,
    (4, "bgr"): cv2.COLOR_BGRA2RGB,
    (4, "rgb"): cv2.COLOR_RGBA2RGB,
}


class NotAPhotoError(MediaError):
    """The file opens, but holds no still picture of a known format."""


def as_frame(picture: Picture, color: ColorOrder | None) -> Frame:
    """Whatever a caller passes as a picture."""
    if isinstance(picture, np.ndarray):
        return Frame.of(from_array(picture, color))
    if isinstance(picture, str | os.PathLike):
        return open_photo(picture, os.fspath(picture))
    if isinstance(picture, Image.Image):
        with _naming_errors("image"):
            check_size(*picture.size, "image")
            return Frame.of(from_array(from_pillow(picture), "rgb"))
    raise UsageError(f"a picture is a path, a PIL image or a NumPy array, not {type(picture).__name__}")


def read_photo(file: File, name: str | None = None) -> np.ndarray:
    """Decode a photo at its true size."""
    return open_photo(file, name or str(file), shrink=False).pixels


def open_photo(file: File, name: str, shrink: bool = True, most_pixels: int = MAX_PIXELS) -> Frame:
    """Decode a photo, going by its content and not by its extension.

    Raises:
        MediaError: It is missing, damaged or too large.
        NotAPhotoError: It may be a video.
    """
    with _naming_errors(name), _open(file, name) as image:
        width, height = stored = image.size
        check_size(width, height, name, most_pixels)
        if image.format == "GIF" and getattr(image, "is_animated", False):
            raise NotAPhotoError(f"{name}: an animation, not a photo")
        if shrink and (factor := max(stored) // _ENOUGH_PIXELS) > 1:
            image.draft("RGB", (max(width // factor, 1), max(height // factor, 1)))
        shrunk, turned = image.size != stored, image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        pixels = from_pillow(image)
    if not shrunk:
        return Frame.of(pixels, name)
    return Frame(pixels, (height, width) if turned else stored, lambda: read_photo(file, name), name)


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise too_large(name) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise MediaError(f"{name}: {reason(error)}") from error


def _open(file: File, name: str) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        import pillow_heif

        # Registering its opener would change Pillow for the whole program.
        if not pillow_heif.is_supported(file):
            raise NotAPhotoError(f"{name}: not a photo in a known format") from None
        return pillow_heif.HeifImageFile(file)


def from_pillow(image: Image.Image) -> np.ndarray:
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white.
        return from_array(np.asarray(image).clip(0, 65535).astype(np.uint16), None)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def from_array(array: np.ndarray, color: ColorOrder | None) -> np.ndarray:
    """Check a caller's array and give it as RGB. The array itself is never changed."""
    if color not in (None, "rgb", "bgr"):
        raise UsageError(f'color must be "rgb" or "bgr", not {color!r}')
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels not in (1, 3, 4) or not array.size:
        raise UsageError(f"a picture has the shape (height, width) or (height, width, 1, 3 or 4), not {array.shape}")
    check_size(array.shape[1], array.shape[0], "array")
    if array.dtype == np.uint16:
        array = (array >> 8).astype(np.uint8)
    if array.dtype != np.uint8:
        raise UsageError(f"a picture holds uint8 or uint16, not {array.dtype}: scale it to 0..255 and convert it")
    array = np.ascontiguousarray(array)
    if channels == 1:
        return cv2.cvtColor(array, cv2.COLOR_GRAY2RGB)
    if color is None:
        raise UsageError('a colour array must name its order: color="bgr" (OpenCV) or color="rgb"')
    return cv2.cvtColor(array, _TO_RGB[channels, color]) if (channels, color) in _TO_RGB else array
