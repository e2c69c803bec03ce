"""Eight 640x480 WebSocket streams at 30 fps against `handcue serve`, beside one client that never reads. Linux only."""

import asyncio
import json
import subprocess
import sys
import time

import cv2
import httpx
import numpy as np
from common import arguments, megabytes, print_table
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from handcue.media import open_source

STREAMS, RATE, SECONDS = 8, 30, 45


def frames_of(paths):
    pictures = (cv2.resize(frame.pixels, (640, 480))[..., ::-1] for path in paths for frame in open_source(path).frames)
    return [cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes() for picture in pictures]


async def client(url, frames, start, reads=True):
    """Send by the clock, whatever comes back. Gives each answered frame's seconds from sending to its result."""
    sent, delays = [], []

    async def read():
        async for message in socket:
            if "frame" in (reply := json.loads(message)):
                delays.append(time.perf_counter() - sent[reply["frame"]])

    async with connect(url, proxy=None, compression=None, close_timeout=1) as socket:
        reader = asyncio.create_task(read() if reads else asyncio.sleep(0))
        try:
            for index in range(RATE * SECONDS):
                await asyncio.sleep(start + index / RATE - time.perf_counter())
                sent.append(time.perf_counter())
                await socket.send(frames[index % len(frames)])
            await socket.send('{"finish": true}')
        except ConnectionClosed:
            pass
        await reader
    return delays


async def load(url, clips, process):
    async def memory():
        return [await asyncio.sleep(SECONDS / 3.1) or megabytes("VmRSS", process) for _ in range(3)]

    start = time.perf_counter() + 0.5
    clients = [client(url, frames, start + index / RATE / STREAMS) for index, frames in enumerate(clips)]
    resident, _, *delays = await asyncio.gather(memory(), client(url, clips[0], start, reads=False), *clients)
    delays = 1000 * np.concatenate(delays)
    percentiles = (f"{value:.1f} ms" for value in np.percentile(delays, [50, 95, 99]))
    row = f"{len(delays)} of {STREAMS * RATE * SECONDS}", *percentiles, ", ".join(map(str, resident)) + " MB"
    print_table(["Frames answered", "Median", "p95", "p99", "Memory at each third"], [row])


def uploads(address, paths):
    rows = []
    with httpx.Client(base_url=address, trust_env=False) as client:
        for name, files in paths.items():
            started = time.perf_counter()
            lines = sum(client.post("recognize", content=path.read_bytes()).text.count("\n") for path in files)
            rows.append((name, lines, f"{1000 * (time.perf_counter() - started) / lines:.2f} ms"))
    print_table(["POST /recognize", "Frames", "A frame"], rows)


if __name__ == "__main__":
    options = arguments(__doc__)
    paths = sorted(options.data.glob("home-commands/*/*.mp4"))
    clips = [frames_of(paths[index::60]) for index in range(STREAMS)]
    command = [sys.executable, "-m", "handcue", "serve", "--port", "0", "--model", options.model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[3]
            asyncio.run(load(address.replace("http", "ws") + "stream", clips, server.pid))
            uploads(address, {"photos": sorted(options.data.glob("linto/*.webp")), "clips": paths[::10]})
        finally:
            server.terminate()
