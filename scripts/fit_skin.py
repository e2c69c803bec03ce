"""Fit each skin segmentation's ranges to the training masks, and print them: python scripts/fit_skin.py DATA"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import differential_evolution

from handcue.datasets.augment import saturated
from handcue.evaluation.masks import mean_iou, read_masked
from handcue.skin.segmentation import ByEllipse, ByHsv, Fused

ELLIPSE = [(100, 128), (140, 170), (10, 40), (0.6, 2.5), (0, 90)]
HUES = [(-60, 0), (25, 65)]
BOUNDS = {
    ByHsv: [*HUES, (0, 0.4), (0.5, 1), (0, 0.4)],
    ByEllipse: ELLIPSE,
    Fused: [*ELLIPSE, *HUES, (33, 100), (0, 0.8), (0, 1)],
}


def relit(picture, rng):
    """The set has twelve people, all in studio light. Ranges that are fitted to just that fail elsewhere."""
    gains = np.exp(rng.normal(0, 0.04, (3, 1)) + rng.normal(0.15, 0.25))
    return cv2.transform(picture, saturated(rng.uniform(0.55, 1.2)) * gains)


def on_warm_wall(picture, mask, rng):
    colour = rng.uniform(70, 220) * (1 + rng.normal([0.1, 0, -0.15], [0.1, 0.03, 0.13]))
    wall = cv2.resize(rng.normal(1, 0.15, (3, 3, 1)) * rng.normal(1, 0.02, (3, 3, 3)) * colour, mask.shape[::-1])
    wall = (wall + rng.normal(0, 2, wall.shape)).clip(0, 255).astype(np.uint8)
    return cv2.copyTo(relit(picture, rng), mask, wall)


def miss(ranges, method, pairs):
    return 1 - mean_iou(method(*ranges.round(2).tolist()), pairs)


def main(data):
    rng, pairs = np.random.default_rng(0), read_masked(data / "skin-masks" / "train")
    pairs = [[cv2.resize(part, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_NEAREST) for part in p] for p in pairs]
    walled = [(on_warm_wall(picture, mask, rng), mask) for picture, mask in pairs[::2]]
    pairs = pairs[::2] + walled + [(relit(picture, rng), mask) for picture, mask in pairs[1::2]]
    for method, bounds in BOUNDS.items():
        search = {"popsize": 4, "maxiter": 6 * len(bounds), "tol": 0, "seed": 0, "polish": False}
        best = differential_evolution(miss, bounds, (method, pairs), **search)
        print(method(*best.x.round(2).tolist()), f"IoU on train: {1 - best.fun:.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
