"""The three skin segmentations: IoU on the test masks, and time at 640x480 beside one colour conversion."""

import timeit

import cv2
from common import arguments, print_table

from handcue.evaluation.masks import mean_iou, read_masked
from handcue.skin.segmentation import METHODS


def microseconds(work, pictures):
    return (
        1e6 * min(timeit.repeat(lambda: [work(picture) for picture in pictures], number=1, repeat=15)) / len(pictures)
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    pairs = read_masked(arguments(__doc__).data / "skin-masks" / "test")
    pictures = [cv2.resize(picture, (640, 480)) for picture, _ in pairs[::10]]
    unit = microseconds(lambda picture: cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb).size, pictures)
    times = {name: microseconds(lambda p, method=method: method(p).size, pictures) for name, method in METHODS.items()}
    rows = [(k, f"{mean_iou(METHODS[k], pairs):.3f}", f"{t:.0f}", f"{t / unit:.1f}") for k, t in times.items()]
    print_table(["Method", "IoU", "µs", "Times cv2.cvtColor"], rows)
