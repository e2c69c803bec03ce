"""Cameras and streams. They are read in the background, and only the newest frame is kept."""

import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import count

import av
import cv2
import numpy as np

from handcue.errors import MediaError, reason
from handcue.media.frame import Footage, Frame
from handcue.media.photos import from_array
from handcue.media.videos import Pending, decode, recorded

PATIENCE_SECONDS = 10.0
_REOPENINGS = 3


def open_camera(number: int) -> Footage:
    return Footage(newest(_camera_frames(number), f"camera {number}"))


def open_stream(url: str, name: str) -> Footage:
    try:
        # FFmpeg would otherwise buffer five seconds before the first frame.
        container = av.open(url, timeout=PATIENCE_SECONDS, options={"analyzeduration": "500000"})
    except av.FFmpegError as error:
        # The cause is left out of the chain, since it quotes the URL with its password.
        raise MediaError(f"{name}: {reason(error)}") from None
    # A file behind a URL has a length, and waits for its reader.
    return recorded(container, name) if container.duration else Footage(newest(decode(container, name), name))


def _camera_frames(number: int) -> Generator[Pending]:
    def frame(pixels: np.ndarray, index: int, moment: float) -> Frame:
        return Frame.of(from_array(pixels, "bgr"), str(number))._replace(index=index, time=moment)

    indices, first, failures = count(), None, 0
    while failures <= _REOPENINGS:
        camera = cv2.VideoCapture(number) if 0 <= number < 2**16 else cv2.VideoCapture()
        try:
            while (read := camera.read())[0]:
                now, failures = time.monotonic(), 0
                first = first or now
                yield partial(frame, read[1], next(indices), now - first)
        finally:
            camera.release()
        if first is None:
            raise MediaError(f"camera {number}: cannot be opened (not connected, in use, or not permitted)")
        failures += 1
        time.sleep(0.1 * failures)
    raise MediaError(f"camera {number}: stopped giving frames and could not be reopened")


def newest(source: Generator[Pending], name: str) -> Generator[Frame]:
    """The newest frame each time that one is asked for. When the source ends, its last frame is repeated, marked."""
    slot: deque[Pending] = deque(maxlen=1)
    failures: list[Exception] = []
    changed, over = threading.Condition(), threading.Event()

    def read() -> None:
        try:
            with closing(source):
                for pending in source:
                    if over.is_set():
                        break
                    with changed:
                        slot.append(pending)
                        changed.notify()
        except Exception as error:  # Raised again below, in the caller's thread.
            failures.append(error)
        with changed:
            over.set()
            changed.notify()

    reader = threading.Thread(target=read, name=f"handcue {name}", daemon=True)
    reader.start()
    frame = None
    try:
        while not (frame and frame.last):
            with changed:
                if not changed.wait_for(lambda: slot or over.is_set(), PATIENCE_SECONDS):
                    failures.append(MediaError(f"{name}: no frame for {PATIENCE_SECONDS:g} seconds"))
                pending, ended = slot.pop() if slot else None, over.is_set() or bool(failures)
            frame = pending() if pending else frame
            if frame is None:
                break
            frame = frame._replace(last=ended)
            yield frame
    finally:
        over.set()
        reader.join(1.0)
    if failures:
        raise failures[0]
