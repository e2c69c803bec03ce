"""The proposal SVM, and the four kinds of reject that it proposes."""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.svm import LinearSVC

from handcue.boxes import areas, centres, intersections, iou, long_sides
from handcue.datasets.hands import Photo
from handcue.locate.bisl import PAPER_SHARES, Bisl
from handcue.locate.bits import SIDE, cell_means
from handcue.skin.likelihood import SkinLikelihood

REJECTS = ("hand centre", "hand edge", "distractor", "weak distractor")
# A window holds a hand with a little of its surroundings.
WINDOW_MARGIN = 1.15
_NEGATIVES_A_PICTURE = 30
_WEAK = 60


class Scene(NamedTuple):
    """A photo's likelihood map, and the window that fits each of its hands there."""

    photo: Photo
    likelihood: np.ndarray
    windows: np.ndarray

    @classmethod
    def of(cls, photo: Photo, skin: SkinLikelihood) -> Scene:
        likelihood = skin(photo.picture)
        boxes = photo.boxes * len(likelihood) / len(photo.picture)
        return cls(photo, likelihood, squares(centres(boxes), WINDOW_MARGIN * long_sides(boxes)))


def squares(middles: np.ndarray, sides: np.ndarray) -> np.ndarray:
    return np.hstack([middles - sides[:, None] / 2, middles + sides[:, None] / 2])


def window_shares(scenes: Sequence[Scene]) -> list[float]:
    """The paper's four sizes, and more in the same steps where the hands are larger or smaller."""
    seen = np.concatenate([long_sides(scene.windows) / min(scene.likelihood.shape) for scene in scenes])
    least, most = np.percentile(seen, [10, 90])
    shares = list(PAPER_SHARES)
    # Users will come closer than the training pictures did.
    while shares[-1] < min(1.5 * most, 1.2):
        shares.append(round(shares[-1] * 1.22, 3))
    while shares[0] > max(1.2 * least, 0.1):
        shares.insert(0, round(shares[0] / 1.3, 3))
    return shares


def fit_svm(scenes: Sequence[Scene], shares: Sequence[float], rng: np.random.Generator, paper: bool) -> np.ndarray:
    """Hands against random windows. BING's settings give ragged weights; stronger, L2 shrinking gives smooth ones."""
    features, wanted = list[np.ndarray](), list[bool]()

    def add(scene: Scene, boxes: np.ndarray, hand: bool) -> None:
        integral = cv2.integral(scene.likelihood)
        if not hand:
            boxes = boxes[(iou(boxes, scene.windows) < 0.5).all(axis=1)]
        features.extend(cell_means(integral, x1, y1, (x2 - x1) / SIDE, SIDE, SIDE).ravel() for x1, y1, x2, _ in boxes)
        wanted.extend([hand] * len(boxes))

    for scene in scenes:
        size = np.array(scene.likelihood.shape[::-1])
        sides = np.maximum(rng.choice(shares, _NEGATIVES_A_PICTURE) * size.min(), SIDE)
        add(scene, scene.windows, hand=True)
        if not paper:
            # A grid never fits a hand exactly.
            hands = np.tile(scene.windows, (4, 1))
            loose = long_sides(hands) * np.exp(rng.normal(0, 0.1, len(hands)))
            add(
                scene, squares(centres(hands) + rng.normal(0, 0.06, (len(hands), 2)) * loose[:, None], loose), hand=True
            )
        add(
            scene,
            squares(sides[:, None] / 2 + rng.random((len(sides), 2)) * (size - sides[:, None]), sides),
            hand=False,
        )
    penalty, cost = ("l1", 10) if paper else ("l2", 0.001)
    svm = LinearSVC(penalty=penalty, C=cost, tol=1e-2, class_weight="balanced", max_iter=200, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return svm.fit(np.array(features) / 255, wanted).coef_.reshape(SIDE, SIDE)


def mine_rejects(scene: Scene, locator: Bisl) -> Iterator[tuple[np.ndarray, int]]:
    """The proposals that fit no hand, each with its kind. Those that nearly fit are neither hand nor reject."""
    boxes = locator.boxes(scene.likelihood)
    fits, shared = iou(boxes, scene.windows), intersections(boxes, scene.windows)
    for box, fit, inside in zip(boxes, fits, shared / areas(boxes)[:, None], strict=True):
        if (fit > 0.4).any():
            continue
        if (inside > 0.1).any():
            hand = scene.windows[inside.argmax()]
            yield box, 0 if math.dist(centres(box), centres(hand)) < 0.2 * long_sides(hand) else 1
        else:
            x1, y1, x2, _ = box
            mean = cell_means(cv2.integral(scene.likelihood), x1, y1, x2 - x1, 1, 1).item()
            yield box, 2 if mean > _WEAK else 3
