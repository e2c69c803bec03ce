"""Time handcue beside MediaPipe Hands, on the same decoded frames and the same single core."""

import time

from common import arguments, hagrid_val, linto, mediapipe, print_table, use_one_core

import handcue
from handcue.cli.demo import DEMO_CLIP
from handcue.media import open_source

PHOTOS_PER_TURN = 100


def photo_turns(photos):
    pictures = [picture for picture, _, _ in photos]
    return [(pictures[i : i + PHOTOS_PER_TURN], None) for i in range(0, len(pictures), PHOTOS_PER_TURN)]


def clip_turns(paths):
    for path in paths:
        frames = list(open_source(path).frames)
        yield [frame.original() for frame in frames], [frame.time for frame in frames]


def ours(recognizer, frames, times):
    tracker, started = recognizer.tracker(), time.perf_counter()
    if times is None:
        results = [recognizer.recognize(frame, color="rgb") for frame in frames]
    else:
        results = [tracker.update(frame, time=at, color="rgb") for frame, at in zip(frames, times, strict=True)]
    return time.perf_counter() - started, [result.hands for result in results]


def compare(recognizer, peer, turns):
    """Take turns, so that a busy moment of the machine falls on all three alike."""
    seconds, hands, count = [0, 0, 0], [0, 0, 0], 0
    for frames, times in turns:
        runs = [ours(recognizer, frames, times), *(peer(frames, times is None, s) for s in ("default", "fastest"))]
        count += len(frames)
        for index, (taken, found) in enumerate(runs):
            seconds[index] += taken
            hands[index] += sum(map(len, found))
    cells = [f"{1000 * taken / count:.2f} ms" for taken in seconds]
    ratios = [f"{taken / seconds[0]:.1f}x" for taken in seconds[1:]]
    return count, cells[0], cells[1], ratios[0], cells[2], ratios[1], " / ".join(f"{n / count:.2f}" for n in hands)


def main():
    options = arguments(__doc__)
    use_one_core()
    recognizer = handcue.Recognizer(options.model, threads=1)
    inputs = {
        "photos: hagrid-frames val": photo_turns(hagrid_val(options.data)),
        "photos: linto": photo_turns(linto(options.data)),
        "video: home-commands, 15 fps": clip_turns(sorted(options.data.glob("home-commands/*/*.mp4"))[::5]),
        "video: the rendered demo, 30 fps": clip_turns([DEMO_CLIP]),
    }
    with mediapipe(options.peer) as peer:
        rows = [(name, *compare(recognizer, peer, turns)) for name, turns in inputs.items()]
    print_table(["Input", "Frames", "handcue", "MediaPipe", "Ratio", "Lite, one hand", "Ratio", "Hands a frame"], rows)


if __name__ == "__main__":
    main()
