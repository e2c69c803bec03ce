"""The default model on real photos: postures, hard copies, false alarms and skin lightness."""

from collections import defaultdict

import cv2
import numpy as np
from common import arguments, hagrid_val, linto, print_table

import handcue
from handcue.boxes import iou
from handcue.evaluation.photos import HARD_COPIES, is_right
from handcue.results import UNKNOWN
from handcue.training.default.sources import handless_photos


def share(flags):
    return f"{100 * np.mean(flags):.1f}%", len(flags)


def true_boxes(picture, example, idle):
    wanted = [(label == "no_gesture") == idle for label in example.labels]
    return example.boxes[wanted] * (picture.shape[1::-1] * 2)


def lightness(picture, example):
    """Median L* of the middle of the gesturing hand's box. It depends on the light as well as on the skin."""
    x1, y1, x2, y2 = true_boxes(picture, example, idle=False)[0]
    inner = np.array([2 * x1 + x2, 3 * y1 + 2 * y2, x1 + 2 * x2, y1 + 3 * y2]) / [3, 5, 3, 4]
    left, top, right, bottom = inner.astype(int)
    return np.median(cv2.cvtColor(picture[top : bottom + 1, left : right + 1], cv2.COLOR_RGB2LAB)[..., 0])


def rows(recognizer, data):
    def hands(picture):
        return recognizer.recognize(picture, color="rgb").hands

    val = hagrid_val(data)
    found = [hands(picture) for picture, _, _ in val]
    right = np.array([is_right(seen, truths) for seen, (_, truths, _) in zip(found, val, strict=True)])
    yield "hagrid-frames val: photos right", *share(right)
    by_posture = defaultdict(list)
    for flag, (_, truths, _) in zip(right, val, strict=True):
        by_posture[min(truths)].append(flag)
    yield "the same, mean over the 18 postures", share([np.mean(flags) for flags in by_posture.values()])[0], len(val)
    for name, spoil in HARD_COPIES.items():
        rng = np.random.default_rng(0)
        yield f"hard copy: {name}", *share([is_right(hands(spoil(picture, rng)), truths) for picture, truths, _ in val])
    order = np.argsort([lightness(picture, example) for picture, _, example in val])
    for name, third in zip(("darkest", "middle", "lightest"), np.array_split(order, 3), strict=True):
        yield f"{name} third of hands", *share(right[third])
    yield "linto, seven postures: photos right", *share([is_right(hands(p), truths) for p, truths, _ in linto(data)])

    yield (
        "kept-out no-hands photos given a posture",
        *share([not is_right(hands(p), []) for p in handless_photos(data)[1]]),
    )
    idle = [
        any(hand.gesture != UNKNOWN and iou(box[None], np.array([hand.box])).item() > 0.3 for hand in seen)
        for seen, (picture, _, example) in zip(found, val, strict=True)
        for box in true_boxes(picture, example, idle=True)
    ]
    yield "idle hands of val given a posture", *share(idle)
    digits = sorted(data.glob("digits/test/[078]/*"))
    yield "digits 0, 7 and 8 (test people) given a posture", *share([not is_right(hands(path), []) for path in digits])


if __name__ == "__main__":
    options = arguments(__doc__)
    print_table(["Measure", "Share", "Of"], rows(handcue.Recognizer(options.model), options.data))
