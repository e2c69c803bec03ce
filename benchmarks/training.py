"""teach, train and evaluate with their defaults, as whole commands. Training runs under Python's profiler."""

import pstats
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments, print_table


def run(*command):
    """The seconds that it takes, and the first share that it prints."""
    started = time.perf_counter()
    printed = subprocess.run([sys.executable, *map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout
    return f"{time.perf_counter() - started:.1f} s", re.search(r"[\d.]+%", printed)[0]


def network_share(profile):
    """Of the whole command's time, the forward pass, the backward pass and the optimiser."""
    stats = pstats.Stats(str(profile))
    steps = [entry[3] for (file, _, name), entry in stats.stats.items() if (Path(file).stem, name) == ("loop", "_step")]
    return f"{sum(steps) / stats.total_tt:.0%}"


def rows(options, folder):
    handcue, profile, out = ("-m", "handcue"), folder / "profile", ("--out", folder / "model.handcue")
    for name in ("digits/train", "home-commands"):
        yield f"teach {name}", *run(*handcue, "teach", options.data / name, "--model", options.model, *out), ""
    evaluated = run(*handcue, "evaluate", options.data / "hagrid-frames", "--model", options.model)
    yield "evaluate hagrid-frames", *evaluated, ""
    trainings = {"nin-spp digits": (), "two-stream isl-signs": ("--group", r"p\d+", "--locator", options.model)}
    for words, extra in trainings.items():
        arch, name = words.split()
        figures = run("-m", "cProfile", "-o", profile, *handcue, "train", arch, options.data / name, *extra, *out)
        yield f"train {words}", *figures, network_share(profile)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Command", "Time", "Right", "The network's share"], rows(arguments(__doc__), Path(folder)))
