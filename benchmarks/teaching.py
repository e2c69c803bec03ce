"""Teach from 20 photos a class, drawn at random, and measure on people or pictures that teaching never saw."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from common import arguments, hagrid_val, print_table

import handcue
from handcue.datasets.readers import read_dataset
from handcue.evaluation.photos import is_right, named_postures

EACH, DRAWS = 20, 3
# The built-in postures that have the same fingers raised as a taught class.
RESEMBLING = {
    "digits": {"one", "mute", "peace", "peace_inverted", "two_up", "three", "three2", "four", "palm", "stop", "ok"},
    "marcel": {"fist", "stop", "stop_inverted", "palm", "four", "one", "mute", "peace", "peace_inverted", "two_up"},
}


def taught(examples, labels, model, seed):
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        for label in labels:
            Path(folder, label).mkdir()
            paths = [example.path for example in examples if example.split == "train" and example.labels == (label,)]
            for path in rng.choice(paths, EACH, replace=False):
                shutil.copy(path, Path(folder, label))
        started = time.perf_counter()
        lesson = handcue.teach(folder, Path(folder, "taught.handcue"), model)
        return handcue.Recognizer(lesson.model), time.perf_counter() - started


def accuracy(recognizer, photos):
    return np.mean([is_right(recognizer.recognize(picture, "rgb").hands, truths) for picture, truths in photos])


def row(name, options, val):
    examples = read_dataset(options.data / name)
    labels = sorted({example.labels[0] for example in examples})
    test = [(example.picture(), set(example.labels)) for example in examples if example.split == "test"]
    others = [(picture, truths) for picture, truths, _ in val if not truths & RESEMBLING[name]]
    before, draws = accuracy(handcue.Recognizer(options.model), others), []
    for seed in range(DRAWS):
        recognizer, seconds = taught(examples, labels, options.model, seed)
        half, _ = taught(examples, labels[::2], options.model, seed)
        untaught = [half.recognize(picture, "rgb").hands for picture, truths in test if truths < set(labels[1::2])]
        strays = np.mean([bool(named_postures(hands) & set(labels)) for hands in untaught])
        draws.append((accuracy(recognizer, test), seconds, before - accuracy(recognizer, others), strays))
    right, seconds, lost, strays = np.mean(draws, axis=0)
    worst = min(draw[0] for draw in draws)
    return name, len(test), f"{right:.1%}", f"{worst:.1%}", f"{seconds:.1f} s", f"{100 * lost:.1f}", f"{strays:.1%}"


if __name__ == "__main__":
    options = arguments(__doc__)
    val = hagrid_val(options.data)
    header = [
        "Set",
        "Test photos",
        "Right",
        "Worst draw",
        "Teaching",
        "Points that built-ins lose",
        "Untaught classes named",
    ]
    print_table(header, (row(name, options, val) for name in RESEMBLING))
