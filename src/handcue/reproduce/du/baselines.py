"""What Du and Tan compare with: sliding windows, templates, and SIFT in a bag of features."""

from collections.abc import Sequence

import cv2
import numpy as np
from skimage import data, feature
from sklearn.cluster import MiniBatchKMeans
from sklearn.svm import SVC

from handcue.boxes import suppress
from handcue.locate.bits import SIDE

_WORDS = 750
_SIFT_SIZE = 120


def sliding_window(likelihood: np.ndarray, weights: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Crop, resize and score each of the windows that BISL scores. Gives their boxes and scores."""
    boxes, scores, flat = [], [], weights.ravel()
    for side in map(round, sides):
        tops, lefts = (
            np.arange(0, length - side + 1e-6, side / SIDE).astype(int).tolist() for length in likelihood.shape
        )
        for y in tops:
            for x in lefts:
                cells = cv2.resize(likelihood[y : y + side, x : x + side], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
                boxes.append((x, y, x + side, y + side))
                scores.append(cells.ravel() @ flat)
    return np.array(boxes, float).reshape(-1, 4), np.array(scores)


class TemplateMatcher:
    """Blanks out faces, then correlates each gesture's mean map with the picture at each size."""

    def __init__(self, templates: Sequence[np.ndarray]) -> None:
        self._templates = templates
        self._faces = feature.Cascade(data.lbp_frontal_face_cascade_filename())

    def without_faces(self, picture: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
        grey = cv2.resize(
            cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), likelihood.shape[::-1], interpolation=cv2.INTER_AREA
        )
        likelihood = likelihood.copy()
        for face in self._faces.detect_multi_scale(grey, 1.2, 1, (24, 24), grey.shape):
            likelihood[face["r"] : face["r"] + face["height"], face["c"] : face["c"] + face["width"]] = 0
        return likelihood

    def __call__(self, picture: np.ndarray, likelihood: np.ndarray, sides: np.ndarray, count: int) -> np.ndarray:
        likelihood, found = self.without_faces(picture, likelihood), []
        for side in (round(side) for side in sides if side <= min(likelihood.shape)):
            for template in self._templates:
                matches = cv2.matchTemplate(likelihood, cv2.resize(template, (side, side)), cv2.TM_CCOEFF_NORMED)
                _, score, _, (x, y) = cv2.minMaxLoc(matches)
                found.append((x, y, x + side, y + side, score))
        rows = np.reshape(found, (-1, 5))
        return rows[suppress(rows[:, :4], rows[:, 4], 0.5, count), :4]


def sift_descriptors(crop: np.ndarray) -> np.ndarray:
    """``(N, 128)`` for an RGB crop of a hand."""
    grey = cv2.cvtColor(cv2.resize(crop, (_SIFT_SIZE, _SIFT_SIZE)), cv2.COLOR_RGB2GRAY)
    _, descriptors = cv2.SIFT.create(contrastThreshold=0.02).detectAndCompute(grey, None)
    return np.zeros((1, 128), np.float32) if descriptors is None else descriptors


class BagOfFeatures:
    """Dardas and Georganas's classifier: a k-means vocabulary of SIFT descriptors, histograms, and an SVM."""

    def __init__(self, descriptors: Sequence[np.ndarray], classes: np.ndarray) -> None:
        pooled = np.concatenate(descriptors)
        self._words = max(min(_WORDS, len(pooled) // 4), 1)
        self._vocabulary = MiniBatchKMeans(self._words, init="random", n_init=1, random_state=0).fit(pooled)
        self._svm = SVC(C=10).fit(self._histograms(descriptors), classes)

    def _histograms(self, descriptors: Sequence[np.ndarray]) -> np.ndarray:
        counts = np.array([np.bincount(self._vocabulary.predict(d), minlength=self._words) for d in descriptors])
        return np.sqrt(counts / counts.sum(axis=1, keepdims=True))

    def __call__(self, descriptors: Sequence[np.ndarray]) -> np.ndarray:
        return self._svm.predict(self._histograms(descriptors))
