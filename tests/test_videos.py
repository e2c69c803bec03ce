from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from scenes import assert_same_hands, gestures, held, photo, save_clip

from handcue import MediaError
from handcue.media import open_source


def encode(path, pictures, codec="libx264", pixels="yuv420p", stamps=None, rotation=0, tags=(), muxer=None):
    with av.open(f"file:{path}", "w", container_options=muxer) as container:
        stream = container.add_stream(codec, 10, {"x265-params": "log-level=none"} if codec == "libx265" else {})
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape[:2]
        encoder.pix_fmt, encoder.time_base = pixels, Fraction(1, 1000)
        for name, value in dict(tags).items():
            setattr(encoder, name, value)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = 100 * index, encoder.time_base
            for packet in stream.encode(frame):
                if stamps:
                    packet.pts = packet.dts = stamps[index]
                container.mux(packet)
        container.mux(stream.encode(None))
    return path


def times(path):
    return [frame.time for frame in open_source(path).frames]


@pytest.fixture(scope="module")
def clean(recognizer):
    return recognizer.recognize(photo(), color="rgb")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("50%d [é] 手势: a.MOV", {}),
        ("hevc.mp4", {"codec": "libx265"}),
        (
            "hdr.mp4",
            {
                "codec": "libx265",
                "pixels": "yuv420p10le",
                "tags": {"colorspace": 9, "color_primaries": 9, "color_trc": 18},
            },
        ),
        (
            "constant-luminance.mp4",
            {"pixels": "yuv420p10le", "tags": {"colorspace": 10, "color_primaries": 9, "color_trc": 16}},
        ),
        ("browser.webm", {"codec": "libvpx", "muxer": {"live": "1"}}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("a.ts", {}),
    ],
)
def test_codecs_and_containers(recognizer, clean, tmp_path, name, settings):
    results = list(recognizer.stream(encode(tmp_path / name, [photo()] * 6, **settings)))
    assert [result.frame for result in results] == list(range(6))
    assert [result.time for result in results] == pytest.approx(np.arange(6) / 10)
    assert_same_hands(results[-1], clean)
    assert [event.phase for result in results for event in result.events] == ["start", "end"]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_tags(recognizer, clean, tmp_path, turns):
    path = encode(tmp_path / "a.mp4", [np.rot90(photo(), -turns)] * 3, rotation=90 * turns)
    result = next(recognizer.stream(path))
    assert result.size == clean.size
    assert_same_hands(result, clean)


def test_an_animated_gif_is_a_video(recognizer, tmp_path):
    first, second = (Image.fromarray(photo(name)) for name in ("peace", "palm"))
    first.save(tmp_path / "a.gif", save_all=True, append_images=[second], duration=500)
    assert [(result.time, gestures(result)) for result in recognizer.stream(tmp_path / "a.gif")] == [
        (0, ["peace"]),
        (0.5, ["palm"]),
    ]


def test_a_large_video_gives_boxes_at_full_size(recognizer, clean, tmp_path):
    large = np.asarray(Image.fromarray(photo()).resize((2000, 1500), Image.BILINEAR))
    frame, result = next(recognizer.watch(open_source(encode(tmp_path / "a.mp4", [large]))))
    assert np.divide(result.hands[0].box, 5) == pytest.approx(clean.hands[0].box, abs=4)
    assert frame.original().shape == large.shape


@pytest.mark.parametrize(
    ("pixels", "tags"),
    [
        ("yuv420p", {"colorspace": 1}),
        ("yuv420p", {"colorspace": 6, "color_range": 2}),
        ("yuv444p", {}),
        ("yuv422p10le", {"colorspace": 9}),
        ("gray", {}),
    ],
)
def test_a_large_video_keeps_its_colours_and_places_when_shrunk(tmp_path, pixels, tags):
    colours = np.random.default_rng(0).integers(256, size=(3, 4, 3), dtype=np.uint8)
    large = np.asarray(Image.fromarray(colours).resize((1926, 1082), Image.BILINEAR))
    frame = next(open_source(encode(tmp_path / "a.mkv", [large], "ffv1", pixels, tags=tags)).frames)
    assert frame.pixels.shape == (541, 963, 3)
    # FFmpeg's own ways of converting round differently, by up to two levels.
    assert np.abs(frame.pixels.astype(int) - frame.original()[::2, ::2]).mean() < 2.5


def test_times_are_the_files_own_from_its_first_frame(tmp_path):
    path = encode(tmp_path / "a.mkv", [photo()] * 4, "ffv1", stamps=[5000, 5020, 5500, 5600])
    assert times(path) == pytest.approx([0, 0.02, 0.5, 0.6])


def test_repeated_and_missing_stamps_still_advance(tmp_path):
    repeated = times(encode(tmp_path / "a.mkv", [photo()] * 5, "ffv1", stamps=[0, 100, 100, 100, 400]))
    assert np.diff(repeated).min() > 0
    assert repeated[-1] == pytest.approx(0.4)
    assert np.diff(times(encode(tmp_path / "bare.h264", [photo()] * 5))).min() > 0


def test_two_joined_videos_of_different_sizes(recognizer, tmp_path):
    small = np.asarray(Image.fromarray(photo()).resize((240, 180)))
    parts = [encode(tmp_path / f"{index}.ts", [picture] * 15) for index, picture in enumerate([photo(), small])]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    results = list(recognizer.stream(tmp_path / "both.ts"))
    assert np.diff([result.time for result in results]) == pytest.approx([0.1] * 29)
    assert [(result.size, gestures(result)) for result in results[::29]] == [
        ((400, 300), ["peace"]),
        ((240, 180), ["peace"]),
    ]


@pytest.mark.parametrize(("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", None), ("a.avi", None)])
def test_a_cut_off_video_gives_its_good_frames_then_says_so(recognizer, tmp_path, name, muxer):
    path = encode(tmp_path / name, [photo()] * 20, "mjpeg", "yuvj420p", muxer=muxer)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    results = []
    with pytest.raises(MediaError, match=f"{name}: damaged or cut off"):
        results.extend(recognizer.stream(path))
    assert 8 <= len(results) <= 16
    assert [event.phase for result in results for event in result.events] == ["start", "end"]


def test_a_playlist_cannot_open_other_files(tmp_path):
    save_clip(tmp_path / "other.mp4", held())
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(MediaError, match="not a photo or video"):
        open_source(tmp_path / "a.mp4")


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".webm"])
def test_a_written_video_keeps_uneven_times_and_takes_odd_sizes(tmp_path, suffix):
    stamps = [0, 0.04, 0.5, 0.52, 1.3]
    path = save_clip(tmp_path / f"a{suffix}", [(time, photo()[:299, :399]) for time in stamps])
    assert times(path) == pytest.approx(stamps, abs=0.002)
