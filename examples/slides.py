"""Turn slides with swipes, and play or pause with an OK sign: pip install pynput; python examples/slides.py [VIDEO]"""

import sys

from pynput.keyboard import Controller, Key

import handcue

KEYS = {"swipe_left": Key.right, "swipe_right": Key.left, "ok": Key.media_play_pause}

keyboard = Controller()
for result in handcue.Recognizer(gestures=KEYS).stream(sys.argv[1] if len(sys.argv) > 1 else 0):
    for event in result.events:
        if event.phase == "start" or event.kind == "motion":
            keyboard.tap(KEYS[event.gesture])
