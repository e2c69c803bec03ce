"""Render the clip that `handcue demo` plays."""

from handcue.cli.demo import DEMO_CLIP
from handcue.datasets.render import POSES, View
from handcue.datasets.render.clips import performance, room, with_hand
from handcue.media.saving import video_writer

SIZE = (640, 480)
PLACES = {"palm": (320, 270), "fist": (300, 280), "peace": (350, 270), "ok": (330, 260), "like": (310, 280)}

keys = [(0.0, POSES["palm"], View(320, 760, 230))]
for index, (name, (x, y)) in enumerate(PLACES.items()):
    keys.append((0.6 + 1.4 * index, POSES[name], View(x, y, 230, yaw=-8, roll=-5)))
    keys.append((1.7 + 1.4 * index, POSES[name], View(x + 14, y - 8, 240, yaw=8, roll=5)))
keys.append((7.9, POSES["like"], View(420, 760, 230)))

background = room(*SIZE)
with video_writer(DEMO_CLIP, SIZE, quality=26) as write:
    for time, pose, view in performance(keys, rate=30):
        write(with_hand(background, pose, view), time)
