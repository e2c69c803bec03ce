"""A hand as one vector, in which distance means a difference of posture."""

import math

import numpy as np

from handcue.skeleton import INDEX_BASE, LITTLE_BASE, MIDDLE_BASE, WRIST, palm_size

_JOINTS = np.array([0, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20])
_FIRST, _SECOND = _JOINTS[np.array(np.triu_indices(len(_JOINTS), 1))]
_SHAPE_WEIGHT = 0.4
# Enough to tell left from right, and too little for a tilt to matter.
_DIRECTION_WEIGHT = 0.2


def features(embedding: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The network's embedding, the distances between joints, and the way that the palm points."""
    palm = palm_size(landmarks)
    bones = landmarks[_FIRST] - landmarks[_SECOND]
    gaps = np.sqrt(np.einsum("ij,ij->i", bones, bones))
    # The palm alone is a shaky measure of size when the hand is seen from its edge.
    size = (palm + math.sqrt(gaps @ gaps / len(gaps))) / 2
    axes = (landmarks[(MIDDLE_BASE, INDEX_BASE), :2] - landmarks[(WRIST, LITTLE_BASE), :2]).ravel()
    parts = (
        embedding / (math.sqrt(embedding @ embedding) + 1e-6),
        gaps * (_SHAPE_WEIGHT / size),
        axes * (_DIRECTION_WEIGHT / palm),
    )
    return np.concatenate(parts, dtype=np.float32)


def between_joints(length: int) -> np.ndarray:
    """Which of so many features are distances between joints."""
    return np.arange(length - 4 - len(_FIRST), length - 4)


def pointing(vectors: np.ndarray) -> np.ndarray:
    """The direction from wrist to knuckles in features, as unit vectors."""
    return vectors[..., -4:-2] / (np.linalg.norm(vectors[..., -4:-2], axis=-1, keepdims=True) + 1e-9)
