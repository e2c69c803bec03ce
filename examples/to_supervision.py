"""Hands as supervision's Detections: pip install supervision; python examples/to_supervision.py PHOTO"""

import sys

import numpy as np
import supervision as sv

import handcue

recognizer = handcue.Recognizer()
names = ["unknown", *recognizer.gestures]
hands = recognizer.recognize(sys.argv[1]).hands
detections = sv.Detections(
    xyxy=np.array([hand.box for hand in hands], float).reshape(-1, 4),
    confidence=np.array([hand.score for hand in hands]),
    class_id=np.array([names.index(hand.gesture) for hand in hands], int),
    data={"class_name": np.array([hand.gesture for hand in hands])},
)
for name, area in zip(detections["class_name"], detections.box_area, strict=True):
    print(name, round(area))
