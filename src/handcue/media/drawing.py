"""Results drawn on their picture."""

import cv2
import numpy as np

from handcue.results import UNKNOWN, Result
from handcue.skeleton import BONES

_COLOURS = ((0, 200, 130), (255, 170, 0), (70, 160, 255), (255, 100, 160), (180, 130, 255))
_IDLE, _WHITE, _INK = (170, 170, 170), (255, 255, 255), (20, 20, 20)


def annotate(picture: np.ndarray, result: Result) -> np.ndarray:
    """A copy of an RGB picture with each hand's box, skeleton and name."""
    canvas = picture.copy()
    unit = max(max(canvas.shape) / 640, 0.7)
    line = max(round(1.6 * unit), 1)
    for hand in reversed(result.hands):
        colour = _IDLE if hand.gesture == UNKNOWN else _COLOURS[(hand.id - 1) % len(_COLOURS)]
        x1, y1, x2, y2 = hand.box
        cv2.rectangle(canvas, (x1, y1), (x2, y2), colour, line)
        if hand.landmarks is not None:
            points = hand.landmarks[:, :2].astype(np.int32)
            cv2.polylines(canvas, list(points[np.array(BONES)]), False, _WHITE, max(line // 2, 1), cv2.LINE_AA)
            for point in points.tolist():
                cv2.circle(canvas, point, line + 1, colour, cv2.FILLED, cv2.LINE_AA)
        text = UNKNOWN if hand.gesture == UNKNOWN else f"{hand.gesture} {hand.score:.2f}"
        (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55 * unit, 1)
        width, height = width + 4 * line, height + below + 2 * line
        left, top = max(min(x1, canvas.shape[1] - width), 0), max(y1 - height, 0)
        cv2.rectangle(canvas, (left, top), (left + width, top + height), colour, cv2.FILLED)
        origin = (left + 2 * line, top + height - below - line)
        cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.55 * unit, _INK, 1, cv2.LINE_AA)
    return canvas
