"""Random views of the training pictures, which batches are made of."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from handcue.datasets.augment import blend
from handcue.datasets.hands import Photo
from handcue.pixels import Window, warp
from handcue.skeleton import MIDDLE_BASE, WRIST, moved, palm_size


class Mixture:
    """Draws pictures from sets in given shares. Within a set, rare labels come up more often than their count."""

    def __init__(self, sets: Mapping[str, Sequence[Photo]], shares: Mapping[str, float]) -> None:
        self._photos = [photo for name in shares for photo in sets[name]]
        weights = np.concatenate([share * _balanced(sets[name]) for name, share in shares.items()])
        self._cumulative = weights.cumsum() / weights.sum()

    def draw(self, rng: np.random.Generator) -> Photo:
        return self._photos[self._cumulative[:-1].searchsorted(rng.random())]


def _balanced(photos: Sequence[Photo]) -> np.ndarray:
    labels = [() if photo.rendered or not photo.hands else photo.hands[0].shapes for photo in photos]
    counts = Counter(labels)
    weights = np.array([max(len(label), 1) ** 0.8 * counts[label] ** -0.55 for label in labels])
    return weights / weights.sum()


def random_tilt(rng: np.random.Generator) -> float:
    """Mostly near upright, sometimes any way up."""
    return rng.uniform(-math.pi, math.pi) if rng.random() < 0.25 else rng.normal(0, 0.35)


def distorted(window: Window, rng: np.random.Generator, mirror: bool = True) -> np.ndarray:
    """The window's matrix, slightly stretched and sheared, and mirrored half of the time."""
    matrix = window.matrix()
    matrix[:, :2] = matrix[:, :2] @ (
        (np.eye(2) + rng.normal(0, 0.045, (2, 2))) * [rng.integers(2) * 2 - 1 if mirror else 1, 1]
    )
    matrix[:, 2] = (window.x, window.y) - matrix[:, :2].sum(axis=1) / 2
    return matrix


def into_view(matrix: np.ndarray, size: int = 1) -> np.ndarray:
    """The map from a picture to the view that ``warp`` takes of it."""
    return cv2.invertAffineTransform(matrix) * size


def paste_tight(
    photo: Photo, matrix: np.ndarray, background: np.ndarray, rng: np.random.Generator, cut_out: float = 0.6
) -> np.ndarray:
    """Lay a view of a hand on a square background and a painted forearm: cut out, by that chance, or as a rectangle."""
    size, picture, silhouette = len(background), photo.picture, photo.silhouette
    if not photo.rendered:
        if cut_out < 1 and rng.random() < 0.7:
            background = colour_matched(background, cv2.mean(picture[:2])[:3], rng)
        if (landmarks := photo.hands[0].landmarks) is not None and rng.random() < 0.85:
            x, y = ((landmarks[WRIST, :2] * 3 + landmarks[MIDDLE_BASE, :2]) / 4).astype(int).tolist()
            skin = picture[np.clip(y, 0, picture.shape[0] - 1), np.clip(x, 0, picture.shape[1] - 1)]
            background = with_forearm(background, moved(landmarks, into_view(matrix, size)), skin, rng)
    if silhouette is not None and (photo.rendered or rng.random() < cut_out):
        alpha = warp(silhouette, matrix, size, cv2.BORDER_CONSTANT)
    else:
        alpha = feathered(warp(np.full(picture.shape[:2], 255, np.uint8), matrix, size, cv2.BORDER_CONSTANT), rng)
    return blend(background, warp(picture, matrix, size), alpha)


def feathered(alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask that fades outwards from its edge."""
    width = 1 + 2 * int(rng.uniform(0.01, 0.06) * len(alpha))
    return cv2.convertScaleAbs(cv2.blur(alpha, (width, width)), alpha=1.7)


def colour_matched(background: np.ndarray, colour: Sequence[float], rng: np.random.Generator) -> np.ndarray:
    gains = ((np.array(colour) + 8) / (np.array(cv2.mean(background)[:3]) + 8)) ** rng.uniform(0.4, 1)
    return cv2.transform(background, np.diag(gains))


def with_forearm(picture: np.ndarray, landmarks: np.ndarray, skin: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    wrist, palm = landmarks[WRIST, :2], palm_size(landmarks)
    away = wrist - landmarks[MIDDLE_BASE, :2] + rng.normal(0, 0.22 * palm, 2)
    away *= palm / (np.linalg.norm(away) + 1e-6)
    start, cuff, end = ((wrist + reach * away).astype(int).tolist() for reach in (0, rng.uniform(0.4, 2.5), 3))
    arm = cv2.line(picture.copy(), start, end, (skin * rng.uniform(0.8, 1.05)).tolist(), max(1, int(0.62 * palm)))
    cv2.line(arm, cuff, end, (rng.uniform(10, 200) * rng.uniform(0.7, 1.25, 3)).tolist(), max(1, int(0.8 * palm)))
    return cv2.addWeighted(cv2.blur(arm, (3, 3)), 0.88, picture, 0.12, 0) if rng.random() < 0.5 else arm
