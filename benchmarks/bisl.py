"""Du's cascade at 360x240 on one core: its kernel beside two other ways, and the whole of it beside MediaPipe."""

import timeit

import cv2
import numpy as np
import onnxruntime
from common import arguments, hagrid_val, mediapipe, print_table, use_one_core
from speed import ours

import handcue
from handcue.evaluation.photos import is_right
from handcue.locate.bisl import PAPER_SHARES
from handcue.locate.bits import SIDE, binarise, score_windows
from handcue.models.file import load_model
from handcue.reproduce.du.baselines import sliding_window
from handcue.runtime import Network, Runtime
from handcue.skin import Ellipse
from handcue.skin.likelihood import skin_map

SIZE = (360, 240)


def seconds(work):
    work()
    timer = timeit.Timer(work)
    count, _ = timer.autorange()
    return min(timer.repeat(3, count)) / count


def scoring(picture, weights):
    likelihood, sides = skin_map(picture, Ellipse()), np.multiply(PAPER_SHARES, SIZE[1])
    sizes = [(round(SIZE[0] * SIDE / side), round(SIZE[1] * SIDE / side)) for side in sides]
    pyramid = [cv2.resize(likelihood, size, interpolation=cv2.INTER_AREA) for size in sizes]
    floats, template = [level.astype(np.float32) for level in pyramid], weights.astype(np.float32)
    masks, factors = binarise(weights, 2)
    times = {
        "bit kernel (Nw = 2, Nx = 4)": seconds(lambda: [score_windows(level, masks, factors, 4) for level in pyramid]),
        "cv2.matchTemplate": seconds(lambda: [cv2.matchTemplate(level, template, cv2.TM_CCORR) for level in floats]),
        "crop, resize and score": seconds(lambda: sliding_window(likelihood, weights, sides)),
    }
    kernel = next(iter(times.values()))
    print_table(
        ["3,415 windows", "Time", "Ratio"],
        ((name, f"{t * 1e6:.0f} µs", f"{t / kernel:.1f}x") for name, t in times.items()),
    )


def main():
    options = arguments(__doc__)
    use_one_core()
    model, val = load_model("bisl"), hagrid_val(options.data)
    recognizer = handcue.Recognizer(model)
    pictures = [cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA) for picture, _, _ in val]
    pictures = [picture for picture in pictures if np.ptp(picture, axis=2).max() > 12]
    scoring(pictures[0], model.arrays["locate/weights"])

    ours(recognizer, pictures[:1], None)
    with mediapipe(options.peer) as peer:
        turns = [pictures[start : start + 100] for start in range(0, len(pictures), 100)]
        times = np.sum(
            [(ours(recognizer, t, None)[0], peer(t, True)[0], peer(t, True, "fastest")[0]) for t in turns], axis=0
        )
    names = ("the whole cascade", "MediaPipe", "MediaPipe lite, one hand")
    rows = (
        (name, f"{1000 * t / len(pictures):.3f} ms", f"{t / times[0]:.1f}x")
        for name, t in zip(names, times, strict=True)
    )
    print_table(["A photo", "Time", "Ratio"], rows)

    crop, devices = np.zeros((1, 29, 29, 1), np.uint8), ["cpu"]
    devices += ["cuda"] * ("CUDAExecutionProvider" in onnxruntime.get_available_providers())
    networks = {device: Network(model.graphs["posture"], Runtime(device=device)) for device in devices}
    print_table(
        ["The CNN on one crop", "Time"],
        ((d, f"{seconds(lambda n=n: n(crop)) * 1e6:.0f} µs") for d, n in networks.items()),
    )

    known = [(picture, truths) for picture, truths, _ in val if truths <= set(model.labels)]
    rows = []
    for name in ("bisl", "default"):
        limited = handcue.Recognizer(name, gestures=model.labels)
        right = [is_right(limited.recognize(picture, "rgb").hands, truths) for picture, truths in known]
        rows.append((name, f"{np.mean(right):.1%}", len(right)))
    print_table(["hagrid-frames val, bisl's six postures", "Photos right", "Of"], rows)


if __name__ == "__main__":
    main()
