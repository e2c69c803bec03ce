"""Resident memory over 100,000 tracked frames, in which hands keep coming and going. Linux only."""

from common import arguments, megabytes, print_table

import handcue
from handcue.media import open_source

FRAMES = 100_000


def rows(options):
    tracker, count = handcue.Recognizer(options.model).tracker(), 0
    clips = sorted(options.data.glob("home-commands/*/*.mp4"))
    while True:
        for frame in (frame for clip in clips for frame in open_source(clip).frames):
            count += 1
            tracker.update(frame.pixels, time=count / 30, color="rgb")
            if count in (1000, 20_000, 50_000, FRAMES):
                yield count, f"{megabytes('VmRSS')} MB", f"{megabytes('VmHWM')} MB"
            if count == FRAMES:
                return


if __name__ == "__main__":
    print_table(["Frames", "Resident", "Peak"], rows(arguments(__doc__)))
