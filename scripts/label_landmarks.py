"""Model-label the training hands with MediaPipe's landmark network.

    python scripts/label_landmarks.py DATA FOLDER_WITH_THE_MEDIAPIPE_WHEEL

The boxes are known, so MediaPipe's palm detector is not needed, and its network runs alone under ai-edge-litert.
A label is kept where two looks agree with each other and with the box.
"""

import math
import sys
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from rich.progress import track

from handcue.boxes import iou, long_sides
from handcue.media.photos import read_photo
from handcue.pixels import Window, transform, warp
from handcue.skeleton import outline_box, upright_window
from handcue.training.default.sources import LANDMARK_FILE, hand_examples, hand_key

SIZE = 224
network = None


def start_worker(wheel):
    global network
    cv2.setNumThreads(1)
    graph = zipfile.ZipFile(wheel).read("mediapipe/modules/hand_landmark/hand_landmark_full.tflite")
    network = Interpreter(model_content=graph, num_threads=1)
    network.allocate_tensors()


def look(picture, window):
    matrix = window.matrix()
    network.set_tensor(network.get_input_details()[0]["index"], warp(picture, matrix, SIZE)[None] / np.float32(255))
    network.invoke()
    points, presence, right, _ = (network.get_tensor(out["index"]) for out in network.get_output_details())
    points = points.reshape(21, 3) / SIZE
    depth = (points[:, 2] - points[0, 2]) * window.side
    return np.column_stack([transform(points[:, :2], matrix), depth]), presence.item(), right.item()


def label_hand(picture, box, label):
    first_guesses = {"no_gesture": (180, 90, -90), "like": (60, -60), "dislike": (100, -100)}.get(label, (0, 70, -70))
    for degrees in first_guesses:
        before, presence, _ = look(picture, Window.around(box, 1.5)._replace(angle=math.radians(degrees)))
        for _ in range(2 if presence > 0.3 else 0):
            landmarks, presence, right = look(picture, upright_window(before, 1.45))
            drift = np.linalg.norm((landmarks - before)[:, :2], axis=1).mean() / long_sides(box)
            if presence > 0.8 and drift < 0.05 and iou(outline_box(landmarks)[None], box[None]).item() > 0.45:
                return landmarks, right
            before = landmarks
    return None


def label_photo(example):
    picture = read_photo(example.path)
    height, width = picture.shape[:2]
    if example.boxes is not None:
        return [
            label_hand(picture, box * ([width, height] * 2), name)
            for box, name in zip(example.boxes, example.labels, strict=True)
        ]
    # A plain border: repeating the edge would stretch the fingertips that touch it.
    border = np.median(np.concatenate([picture[0], picture[:, 0], picture[:, -1]]), axis=0).tolist()
    framed = cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=border)
    found = label_hand(framed, np.array([1, 1, width + 1, height + 1]), example.labels[0])
    return [found and (found[0] - [1, 1, 0], found[1])]


def main(data, wheels):
    if (data / LANDMARK_FILE).exists():
        return
    examples = [example for _, example in hand_examples(data)]
    with ProcessPoolExecutor(initializer=start_worker, initargs=(next(wheels.glob("mediapipe-*.whl")),)) as pool:
        labelled = track(pool.map(label_photo, examples, chunksize=64), "Landmarks", total=len(examples))
        found = {
            hand_key(data, example, index): hand
            for example, hands in zip(examples, labelled, strict=True)
            for index, hand in enumerate(hands)
            if hand
        }
    landmarks, right = zip(*found.values(), strict=True)
    np.savez(data / LANDMARK_FILE, keys=list(found), landmarks=np.float32(landmarks), right=np.float32(right))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
