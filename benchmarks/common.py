"""What the benchmarks share: their arguments, the peer, and the measuring sets."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from handcue.datasets.readers import read_dataset
from handcue.media.photos import read_photo

LINTO_POSTURES = {
    "ok": "like",
    "okay": "ok",
    "vectory": "peace",
    "handup": "one",
    "hello": "palm",
    "yes": "fist",
    "callme": "call",
}


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--model", default="default")
    parser.add_argument("--peer", default=".venv-mediapipe/bin/python", help="the Python that has MediaPipe")
    return parser.parse_args()


def use_one_core():
    """MediaPipe has no setting for threads, so this process and its children are held to one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)


@contextmanager
def mediapipe(python):
    """Give a function that runs MediaPipe on RGB frames, and returns the seconds taken and each frame's hands."""
    command = [python, Path(__file__).with_name("peer.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, text=True, **pipes) as peer:

        def run(frames, photos, setting="default"):
            np.savez(path := f"{folder}/frames.npz", *frames)
            print(json.dumps({"frames": path, "photos": photos, "setting": setting}), file=peer.stdin, flush=True)
            answer = json.loads(peer.stdout.readline())
            return answer["seconds"], answer["hands"]

        yield run


def hagrid_val(data):
    """Each photo's pixels, true postures and example."""
    examples = [example for example in read_dataset(data / "hagrid-frames") if example.split == "val"]
    return [(read_photo(example.path), set(example.labels) - {"no_gesture"}, example) for example in examples]


def linto(data):
    """The same, for the photos that show only built-in postures."""
    examples = [example for example in read_dataset(data / "linto") if set(example.labels) <= LINTO_POSTURES.keys()]
    return [(read_photo(e.path), {LINTO_POSTURES[label] for label in e.labels}, e) for e in examples if e.labels]


def megabytes(field, process="self"):
    return round(int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024)


def print_table(header, rows):
    print()
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
