"""Small and large inputs through the command line: time, peak memory, and video beside decoding alone."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
from common import arguments, megabytes, print_table

from handcue.media import open_source
from handcue.media.saving import video_writer

# Height, seconds and grain.
VIDEOS = ((1080, 60, 6), (1080, 120, 0), (2160, 20, 0), (360, 360, 0), (360, 3600, 0))


def run(*command):
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "handcue", *map(str, command)], stdout=subprocess.DEVNULL) as process:
        # A child's ru_maxrss would include this process's own peak.
        while process.poll() is None:
            with suppress(TypeError):  # It has just ended.
                peak = megabytes("VmHWM", process.pid)
            time.sleep(0.02)
        assert process.returncode == 0
    return time.perf_counter() - started, peak


def video(path, pictures, size, repeats, grain):
    """Encoded once, and then repeated packet by packet. Sensor noise gives it the bit rate of a camera's."""
    rng = np.random.default_rng(0)
    with video_writer(once := path.with_stem("once"), size) as write:
        for index, picture in enumerate(pictures):
            noise = rng.integers(-grain, grain + 1, (*size[::-1], 1), np.int8).repeat(3, axis=2)
            write(cv2.add(cv2.resize(picture, size), noise, dtype=cv2.CV_8U), index / 30)
    with av.open(path, "w") as joined:
        for repeat in range(repeats):
            with av.open(once) as source:
                stream = joined.streams[0] if repeat else joined.add_stream_from_template(source.streams.video[0])
                for packet in (packet for packet in source.demux() if packet.size):
                    shift = round(repeat * len(pictures) / 30 / packet.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    joined.mux(packet)
    return path


def decoding(path):
    started = time.perf_counter()
    with av.open(path) as container:
        for _ in container.decode(video=0):
            pass
    return time.perf_counter() - started


def rows(options, folder):
    def recognize(name, source, is_video=False):
        cells, cores = [], sorted(os.sched_getaffinity(0))
        for count in (1, 2):
            os.sched_setaffinity(0, cores[-count:])
            seconds, peak = run("recognize", source, "--json", "--model", options.model)
            cells += [f"{seconds:.2f} s", f"{seconds / decoding(source):.2f}" if is_video else ""]
        os.sched_setaffinity(0, cores)
        return name, *cells, f"{peak} MB"

    photos = sorted(options.data.resolve().glob("finger-counts/*.webp"))
    yield recognize("one photo", photos[0])
    cv2.imwrite(huge := str(folder / "huge.jpg"), cv2.resize(cv2.imread(str(photos[0])), (8000, 6000)))
    yield recognize("a 48-megapixel JPEG", huge)
    for count in (1000, 10_000):
        (many := folder / str(count)).mkdir()
        for index in range(count):
            (many / f"{index}.webp").symlink_to(photos[index % len(photos)])
        yield recognize(f"{count:,} photos", many)
    clip = min(options.data.glob("home-commands/FanUp/*.mp4"))
    pictures = [cv2.rotate(frame.pixels, cv2.ROTATE_90_CLOCKWISE) for frame in open_source(clip).frames][:30]
    for height, seconds, grain in VIDEOS:
        path = video(folder / "video.mp4", pictures, (height * 16 // 9, height), seconds, grain)
        rate = 8 * path.stat().st_size / seconds / 1e6
        yield recognize(f"{seconds} s of {height}p video, {rate:.1f} Mbit/s", path, is_video=True)


if __name__ == "__main__":
    header = ["Input", "One core", "Times decoding alone", "Two cores", "Times decoding alone", "Peak memory"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(arguments(__doc__), Path(folder)))
