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


def seconds(*command, repeats=1, copies=1):
    def once():
        started, silent = time.perf_counter(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes = [subprocess.Popen(list(map(str, command)), **silent) for _ in range(copies)]
        assert [process.wait() for process in processes] == [0] * copies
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
        both = seconds(*recognize, options.data / name, copies=2)
        rows.append((name, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x", f"{2 * one / both:.2f}x"))
    print_table(["Folder", "One worker", "Two", "Ratio", "Two separate commands"], rows)
