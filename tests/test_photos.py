import numpy as np
import pillow_heif
import pytest
from PIL import Image
from scenes import assert_same_hands, photo, save_photo

from handcue import MediaError

# How a camera stores the pixels under each orientation tag.
STORED_AS = {
    2: Image.FLIP_LEFT_RIGHT,
    3: Image.ROTATE_180,
    4: Image.FLIP_TOP_BOTTOM,
    5: Image.TRANSPOSE,
    6: Image.ROTATE_90,
    7: Image.TRANSVERSE,
    8: Image.ROTATE_270,
}


@pytest.fixture(scope="module")
def clean(recognizer):
    return recognizer.recognize(photo(), color="rgb")


def save_turned(path, image, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = image.transpose(STORED_AS[orientation]) if orientation > 1 else image
    if path.suffix == ".heic":
        pillow_heif.from_pillow(stored).save(path, exif=exif.tobytes())
    else:
        stored.save(path, exif=exif)
    return path


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tiff", ".webp", ".heic"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_tags(recognizer, clean, tmp_path, orientation, suffix):
    result = recognizer.recognize(save_turned(tmp_path / f"a{suffix}", Image.fromarray(photo()), orientation))
    assert_same_hands(result, clean)
    assert result.size == clean.size


@pytest.mark.parametrize(
    ("name", "kind", "mode"),
    [
        ("a.ppm", "PPM", "RGB"),
        ("a.bmp", "BMP", "RGB"),
        ("a.avif", "AVIF", "RGB"),
        ("cmyk.jpg", "JPEG", "CMYK"),
        ("palette.gif", "GIF", "RGB"),
        ("palette.png", "PNG", "P"),
        ("grey.png", "PNG", "L"),
        ("grey-alpha.png", "PNG", "LA"),
        ("alpha.png", "PNG", "RGBA"),
        ("A.JPG", "JPEG", "RGB"),
        ("really-png.jpg", "PNG", "RGB"),
        ("no extension", "JPEG", "RGB"),
        ("50% [é] 手势.jpg", "JPEG", "RGB"),
    ],
)
def test_formats_modes_and_names(recognizer, clean, tmp_path, name, kind, mode):
    Image.fromarray(photo()).convert(mode, palette=Image.ADAPTIVE).save(tmp_path / name, kind)
    assert_same_hands(recognizer.recognize(tmp_path / name), clean)


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".pgm"])
def test_sixteen_bit_grey(recognizer, tmp_path, suffix):
    Image.fromarray(photo()[..., 0].astype(np.uint16) * 257).save(tmp_path / f"a{suffix}")
    assert_same_hands(recognizer.recognize(tmp_path / f"a{suffix}"), recognizer.recognize(photo()[..., 0]), 0)


def test_forty_eight_megapixels_give_boxes_at_full_size(recognizer, clean, tmp_path):
    large = Image.fromarray(photo()).resize((8000, 6000), Image.BILINEAR)
    result = recognizer.recognize(save_turned(tmp_path / "a.jpg", large, 6))
    assert result.size == (8000, 6000)
    assert np.divide(result.hands[0].box, 20) == pytest.approx(clean.hands[0].box, abs=4)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("width", [9000, 12_000, 60_000])
def test_too_many_pixels_are_refused_before_decoding(recognizer, tmp_path, width):
    (tmp_path / "a.ppm").write_bytes(f"P6 {width} 9000 255 ".encode())
    with pytest.raises(MediaError, match=r"a\.ppm: .*limit of 80 megapixels"):
        recognizer.recognize(tmp_path / "a.ppm")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5])
def test_a_cut_off_photo_is_named(recognizer, tmp_path, suffix, kept):
    path = save_photo(tmp_path / f"cut{suffix}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(MediaError, match=f"cut{suffix}: .+"):
        recognizer.recognize(path)
