"""Motions taught from home-commands, leaving one person out at a time."""

import time

import numpy as np
from common import arguments, print_table

import handcue
from handcue.datasets.example import Example
from handcue.models.file import load_model
from handcue.teaching import motions

if __name__ == "__main__":
    options = arguments(__doc__)
    model, paths = load_model(options.model), sorted(options.data.glob("home-commands/*/*.mp4"))
    pipeline, started = handcue.Recognizer(model).pipeline, time.perf_counter()
    recorded = [
        (path, keepsake) for path in paths for keepsake in motions.record(pipeline, Example(path, (path.parent.name,)))
    ]
    seconds, given = time.perf_counter() - started, []
    for person in sorted({path.name[:3] for path in paths}):
        motions.learn(model, [keepsake for path, keepsake in recorded if not path.name.startswith(person)])
        recognizer = handcue.Recognizer(model)
        for path in (path for path in paths if path.name.startswith(person)):
            events = (event for result in recognizer.stream(path) for event in result.events)
            given.append((path.parent.name, [event.gesture for event in events if event.kind == "motion"]))
    shares = np.mean([(names == [truth], not names, len(names) > 1) for truth, names in given], axis=0)
    row = len(given), *(f"{share:.1%}" for share in shares), f"{seconds:.0f} s"
    print_table(["Clips", "One event, right", "No event", "Several", "Following the hands in all clips"], [row])
