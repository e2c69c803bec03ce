"""Video files as upright frames with their true times."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from time import monotonic

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from handcue.concurrency import read_ahead
from handcue.errors import MediaError, reason
from handcue.media.frame import MAX_PIXELS, Footage, Frame, check_size
from handcue.media.photos import File

# Playlists and the like are left out: they would open other files or the network.
_CONTAINERS = "mov,matroska,avi,flv,gif,mpeg,mpegts,mpegvideo,ogg,asf,h264,hevc,m4v,mjpeg,ivf,yuv4mpegpipe"
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_ENOUGH_PIXELS = 960
# A smaller frame is decoded in about the time that it takes to hand it to another thread.
_WORTH_A_THREAD = 200_000
# FFmpeg's numbers for the colour matrices that it can convert.
_BT2020 = 9
_CONVERTIBLE = (0, 1, 2, 4, 5, 6, 7, _BT2020)
_PLANAR = re.compile(r"yuvj?4\d\dp(\d+le)?")

# Converting a frame is put off until it is wanted, since a live source drops many.
Pending = Callable[[], Frame]


def open_video(file: File, name: str) -> Footage:
    if not isinstance(file, str | Path):
        file.seek(0)
    try:
        location = f"file:{file}" if isinstance(file, str | Path) else file
        container = av.open(location, "r", options={"format_whitelist": _CONTAINERS})
    except (av.FFmpegError, OSError) as error:
        raise MediaError(
            f"{name}: not a photo or video that can be read (empty, cut off or of another kind)"
        ) from error
    return recorded(container, name)


def recorded(container: InputContainer, name: str) -> Footage:
    """Every frame of an opened video."""
    seconds = container.duration / av.time_base if container.duration else None
    codec, decoded = getattr(container.streams.best("video"), "codec_context", None), decode(container, name)
    if codec and codec.width * codec.height >= _WORTH_A_THREAD:
        decoded = read_ahead(decoded)
    return Footage(marking_last(pending() for pending in decoded), seconds=seconds, rate=_rate(container))


def _rate(container: InputContainer) -> float:
    rate = float(getattr(container.streams.best("video"), "guessed_rate", None) or 0)
    # A browser's recording claims its clock's rate of 1000.
    return rate if 0 < rate <= 480 else 30.0


def marking_last(frames: Iterable[Frame]) -> Generator[Frame]:
    """Run one frame behind, so that the last can be marked, even when an error comes after it."""
    held, failure = None, None
    try:
        for frame in frames:
            if held:
                yield held
            held = frame
    except MediaError as error:
        failure = error
    if held:
        yield held._replace(last=True)
    if failure:
        raise failure


def decode(container: InputContainer, name: str) -> Generator[Pending]:
    """Frames in order, timed from the first. Damaged stretches are passed over and reported at the end."""
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise MediaError(f"{name}: holds no video that can be decoded")
        check_size(stream.codec_context.width, stream.codec_context.height, name)
        interval = 1 / _rate(container)
        # A size may change mid-stream, and the decoder refuses before it allocates.
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        reformatter, faults = VideoReformatter(), list[str]()
        count, time, origin = 0, -interval, None
        for picture in _pictures(container, stream, faults):
            # Motion JPEG over HTTP carries no times, and FFmpeg would make some up.
            stamp = monotonic() if container.format.name == "mpjpeg" else picture.time
            if stamp is not None and (origin is None or stamp - origin < time - 1):
                # The first stamp, or one that starts over because two recordings were joined.
                origin = stamp - time - interval
            if stamp is None or origin is None:
                time += interval
            else:
                time = stamp - origin if stamp - origin > time else time + interval / 2
            yield partial(_frame, picture, reformatter, name, count, max(time, 0.0))
            count += 1
        if faults or not count:
            cause = faults[0] if faults else "no frame could be decoded"
            raise MediaError(f"{name}: damaged or cut off, {count} frames were read ({cause})")


def _pictures(container: InputContainer, stream: av.VideoStream, faults: list[str]) -> Iterator[av.VideoFrame]:
    packets, reached = 0, 0.0
    try:
        for packet in container.demux():
            if packet.pts is not None and packet.time_base:
                reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not stream or not packet.size:
                continue
            packets += 1
            try:
                yield from stream.decode(packet)
            except av.InvalidDataError as error:
                faults.append(reason(error))
    except av.FFmpegError as error:
        faults.append(reason(error))
    yield from stream.decode(None)
    promised = (container.duration or 0) / av.time_base
    if packets != stream.frames and reached < promised - 0.25:
        faults.append(f"it ends at {reached:.1f} of {promised:.1f} seconds")


def _frame(picture: av.VideoFrame, reformatter: VideoReformatter, name: str, index: int, time: float) -> Frame:
    turns = round(picture.rotation / 90) % 4

    if picture.colorspace not in _CONVERTIBLE:
        # Such as BT.2020 with constant luminance. Its nearest relative is off by a slight tint.
        picture.colorspace = _BT2020

    def upright(shrink: int, converter: VideoReformatter) -> np.ndarray:
        width, height = max(picture.width // shrink, 1), max(picture.height // shrink, 1)
        try:
            pixels = converter.reformat(_shrunk(picture, width, height), width, height, "rgb24", threads=1).to_ndarray()
        except av.FFmpegError as error:
            raise MediaError(f"{name}: frame {index} cannot be converted ({reason(error)})") from error
        return cv2.rotate(pixels, _TURNS[turns]) if turns else pixels

    size = (picture.height, picture.width) if turns % 2 else (picture.width, picture.height)
    shrink = max(max(size) // _ENOUGH_PIXELS, 1)
    pixels = upright(shrink, reformatter)
    # A converter is set up for one size at a time.
    return Frame(pixels, size, lambda: pixels if shrink == 1 else upright(1, VideoReformatter()), name, index, time)


def _shrunk(picture: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
    """The usual kinds of picture at this size. FFmpeg's own scaler takes longer than decoding them."""
    if width == picture.width or not _PLANAR.fullmatch(picture.format.name):
        return picture
    small = av.VideoFrame(width, height, picture.format.name)
    small.colorspace, small.color_range = picture.colorspace, picture.color_range
    depth: type[np.integer] = np.uint8 if picture.format.components[0].bits == 8 else np.uint16
    for planes in zip(picture.planes, small.planes, strict=True):
        source, target = (np.asarray(plane).view(depth).reshape(plane.height, -1)[:, : plane.width] for plane in planes)
        cv2.resize(source, target.shape[::-1], target)
    return small
