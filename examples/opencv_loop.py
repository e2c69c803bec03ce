"""Your own OpenCV loop: python examples/opencv_loop.py [VIDEO]"""

import sys

import cv2

import handcue

capture = cv2.VideoCapture(sys.argv[1] if len(sys.argv) > 1 else 0)
tracker = handcue.Recognizer().tracker()
while (read := capture.read())[0]:
    # A camera's frames are timed by the clock, and a file's by the file.
    time = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if len(sys.argv) > 1 else None
    for event in tracker.update(read[1], time=time, color="bgr").events:
        print(event.phase, event.gesture)
for event in tracker.finish():
    print(event.phase, event.gesture)
