"""MediaPipe Hands as a worker. It runs in MediaPipe's own venv, and answers each JSON line with another."""

import json
import sys
import time

import numpy as np
from mediapipe.python.solutions.hands import Hands

SETTINGS = {"default": {}, "fastest": {"model_complexity": 0, "max_num_hands": 1}}


def hands_of(found, frame):
    height, width = frame.shape[:2]
    return [
        {
            "landmarks": [[point.x * width, point.y * height, point.z * width] for point in hand.landmark],
            # MediaPipe takes every picture for a selfie.
            "handedness": "right" if side.classification[0].label == "Left" else "left",
        }
        for hand, side in zip(found.multi_hand_landmarks or [], found.multi_handedness or [], strict=True)
    ]


for line in sys.stdin:
    request = json.loads(line)
    frames = list(np.load(request["frames"]).values())
    with Hands(static_image_mode=request["photos"], **SETTINGS[request["setting"]]) as hands:
        # Its models load on the first frame, which is not timed.
        hands.process(np.zeros_like(frames[0]))
        started = time.perf_counter()
        found = [hands.process(frame) for frame in frames]
        seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "hands": list(map(hands_of, found, frames))}), flush=True)
