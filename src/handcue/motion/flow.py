"""Dense optical flow, and its stacking along trajectories (Simonyan and Zisserman 2014)."""

from collections.abc import Iterable

import cv2
import numpy as np


class Flow:
    """OpenCV's DIS. It keeps buffers, so each video needs its own."""

    def __init__(self) -> None:
        self._solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        # The preset stops at a quarter of the size, which on a small frame would lose the fingers.
        self._solver.setFinestScale(1)

    def __call__(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """How far each pixel of one grey picture has moved in the next, ``(H, W, 2)`` as x and y."""
        return self._solver.calc(before, after, None)  # type: ignore[call-overload]


def along_trajectories(flows: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Each flow, read where the flows before it have carried each pixel of the first frame."""
    steps: list[np.ndarray] = []
    for flow in flows:
        if not steps:
            places = np.indices(flow.shape[:2], np.float32)[::-1].transpose(1, 2, 0).copy()
        steps.append(cv2.remap(flow, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        places += steps[-1]
    return steps
