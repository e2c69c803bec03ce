"""Motions taught from home-commands, leaving one person out at a time: on trimmed clips, and on joined streams."""

import time
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
from common import arguments, mediapipe, print_table, use_one_core
from speed import clip_turns, compare

import handcue
from handcue.datasets.readers import read_dataset
from handcue.evaluation.evaluate import motions_in
from handcue.media import open_source
from handcue.models.file import load_model
from handcue.teaching import motions

RATE, HELD_FRAMES = 15, 30


def joined(examples, rng):
    """Each clip between its first and last frame, held for two seconds under sensor noise. Gives frames and spans."""
    pictures, spans = [], []
    for example in rng.permutation(examples):
        frames = [frame.pixels for frame in open_source(example.path).frames]
        noise = rng.integers(-3, 4, (5, *frames[0].shape), np.int8)
        before, after = ([cv2.add(end, grain, dtype=cv2.CV_8U) for grain in noise] for end in (frames[0], frames[-1]))
        start = len(pictures) + HELD_FRAMES
        pictures += before * (HELD_FRAMES // 5) + frames + after * (HELD_FRAMES // 5)
        spans.append((example.labels[0], start / RATE, (start + len(frames)) / RATE))
    return pictures, spans


def score_stream(recognizer, pictures, spans, counts, delays):
    tracker, unmatched = recognizer.tracker(), list(spans)
    for index, picture in enumerate(pictures):
        started = time.perf_counter()
        events = [event for event in tracker.update(picture, index / RATE, "rgb").events if event.kind == "motion"]
        for event in events:
            touched = [span for span in spans if event.start < span[2] and event.end > span[1]]
            counts.update(events=1, idle=not touched)
            if hits := [span for span in touched if span[0] == event.gesture and span in unmatched]:
                unmatched.remove(hits[0])
                counts.update(hits=1)
                delays.append((index / RATE - hits[0][2], time.perf_counter() - started))


def main():
    options = arguments(__doc__)
    use_one_core()
    model, examples = load_model(options.model), read_dataset(options.data / "home-commands")
    examples = [replace(example, person=example.path.name[:3]) for example in examples]
    pipeline, started = handcue.Recognizer(model).pipeline, time.perf_counter()
    recorded = [(example.person, keepsake) for example in examples for keepsake in motions.record(pipeline, example)]
    seconds, counts, delays = time.perf_counter() - started, Counter(), []
    for person in sorted({example.person for example in examples}):
        motions.learn(model, [keepsake for owner, keepsake in recorded if owner != person])
        recognizer, own = handcue.Recognizer(model), [example for example in examples if example.person == person]
        for example in own:
            names = tuple(event.gesture for event in motions_in(recognizer, open_source(example.path).frames).events)
            counts.update(right=names == example.labels, none=not names, several=len(names) > 1)
        score_stream(recognizer, *joined(own, np.random.default_rng(0)), counts, delays)

    shares = (f"{counts[outcome] / len(examples):.1%}" for outcome in ("right", "none", "several"))
    header = ["Clips", "One event, right", "No event", "Several", "Following the hands in all clips"]
    print_table(header, [(len(examples), *shares, f"{seconds:.0f} s")])
    f1 = 2 * counts["hits"] / (counts["events"] + len(examples))
    idle = counts["idle"] / (2 * HELD_FRAMES / RATE * len(examples) / 60)
    (late, _), (later, computing) = 1000 * np.percentile(delays, [50, 95], axis=0)
    header = ["Event F1", "False events an idle minute", "After the clip's end: median", "p95", "Computing, p95"]
    print_table(header, [(f"{f1:.2f}", f"{idle:.2f}", f"{late:.0f} ms", f"{later:.0f} ms", f"{computing:.1f} ms")])
    with mediapipe(options.peer) as peer:
        row = compare(recognizer, peer, clip_turns([example.path for example in examples[::20]]))
    print_table(["Frames", "With taught motions", "MediaPipe", "Ratio"], [row[:4]])


if __name__ == "__main__":
    main()
