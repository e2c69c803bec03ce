"""Whole commands: a cold start beside MediaPipe's, and folders with one worker and with two."""

import subprocess
import sys
import time

from common import arguments, print_table

PEER_START = """
import sys, cv2
from mediapipe.python.solutions.hands import Hands
Hands(static_image_mode=True).process(cv2.imread(sys.argv[1])[..., ::-1].copy())
"""


def seconds(*command, repeats=1):
    def once():
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


if __name__ == "__main__":
    options = arguments(__doc__)
    recognize = (sys.executable, "-m", "handcue", "recognize", "--json", "--model", options.model)
    photo = min(options.data.glob("linto/*.webp"))
    ours, theirs = seconds(*recognize, photo, repeats=3), seconds(options.peer, "-c", PEER_START, photo, repeats=3)
    print_table(
        ["One photo from a cold start", "MediaPipe", "Ratio"],
        [(f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x")],
    )
    rows = []
    for name in ("home-commands", "hagrid-frames/train"):
        one, two = (seconds(*recognize, options.data / name, "--workers", workers) for workers in (1, 2))
        rows.append((name, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"))
    print_table(["Folder", "One worker", "Two", "Ratio"], rows)
