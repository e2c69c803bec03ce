"""Clips as films, cached on disk, and the random views of them that a batch is made of."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import affine_grid, grid_sample

from handcue.datasets.clips import ClipReader
from handcue.datasets.example import Example
from handcue.files import replacing
from handcue.models.file import Model
from handcue.motion.episodes import main_episode
from handcue.motion.film import Camera, Sampling, moment_of
from handcue.motion.watcher import Recorder
from handcue.progress import progress_bar
from handcue.recognizer import Recognizer
from handcue.tracking.tracker import Tracker

_BATCH = 16
_REST_SHARE = 0.1
# The cutter's distances are scaled so that a usual clip gets this far from its first frame.
_USUAL_REACH = 2.0


def shoot(examples: Sequence[Example], sampling: Sampling, base: Model, cache: Path) -> list[Path]:
    """Each clip's film, with the hand scores of the base model. Those already in the cache are not made again."""
    pipeline, reader, paths = Recognizer(base).pipeline, ClipReader(), []
    folder = cache / hashlib.sha256(repr(sampling).encode() + b"".join(base.graphs.values())).hexdigest()[:16]
    with progress_bar("Decoding", len(examples)) as show:
        for done, example in enumerate(examples):
            show(done)
            paths.append(folder / f"{example.digest}.npy")
            if not paths[-1].exists():
                tracker = Tracker(replace(pipeline, motion=(recorder := Recorder(Camera(sampling).shoot))))
                for frame in reader.frames(example):
                    tracker.step(frame)
                with replacing(paths[-1]) as scratch:
                    np.save(scratch, np.concatenate(recorder.taken))
    return paths


class FilmBatches:
    """Parts of clips, as a stream's cutter might give them. The class after the last is rest: a clip's end, frozen."""

    def __init__(self, films: Sequence[Path], classes: Sequence[int], rest: int, sampling: Sampling) -> None:
        self._films, self._classes, self._rest, self._sampling = films, classes, rest, sampling
        moments = [[moment_of(still, 1.0) for still in np.load(path, "r")] for path in films]
        reaches = np.array([max(moment.change_from(clip[0]) for moment in clip) for clip in moments])
        self.gain = float(_USUAL_REACH / max(np.median(reaches), 1))
        # A gesture that is a held posture has no rest to learn from.
        self._moving = np.flatnonzero(reaches * self.gain > _USUAL_REACH / 2)
        self._episodes = []
        for clip in moments:
            main = main_episode([moment._replace(shape=moment.shape * self.gain) for moment in clip]).moments
            self._episodes.append(np.searchsorted([moment.time for moment in clip], [main[0].time, main[-1].time]))

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        films, classes = zip(*(self._draw(rng) for _ in range(_BATCH)), strict=True)
        greys, flows, hands = map(np.stack, zip(*map(self._sampling.inputs, films), strict=True))
        return *_moved(greys, flows, rng), hands, np.array(classes)

    def _draw(self, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        if len(self._moving) and rng.random() < _REST_SHARE:
            film = np.load(self._films[int(rng.choice(self._moving))], "r")
            frozen = np.repeat(film[[-int(rng.integers(2))]], 8)
            frozen["flows"] = film["flows"][np.abs(film["flows"][:, 0, ::4, ::4]).mean(axis=(1, 2, 3)).argmin()]
            return frozen, self._rest
        index = int(rng.integers(len(self._films)))
        film = np.load(self._films[index], "r")
        first, last = self._episodes[index] if rng.random() < 0.5 else (0, len(film) - 1)
        trims = (rng.uniform(0, 0.15, 2) * (last - first)).round().astype(int)
        return film[first + trims[0] : last + 1 - trims[1]], self._classes[index]


def _moved(greys: np.ndarray, flows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each clip zoomed, shifted, slightly turned, relit and sped up. Not mirrored, since a class may be a direction."""
    count, frames = greys.shape[:2]
    views = np.eye(2, 3) * math.exp(-0.05) + rng.normal(0, [0.08, 0.08, 0.14], (count, 2, 3))
    views[:, :, :2] *= np.exp(rng.normal(0, 0.15, (count, 1, 1)))
    grid = affine_grid(torch.from_numpy(views).float(), [count, 1, *greys.shape[2:]], align_corners=False)
    pictures, motions = (
        grid_sample(torch.from_numpy(stack).float(), grid, padding_mode="border", align_corners=False).numpy()
        for stack in (greys, flows.reshape(count, -1, *flows.shape[3:]))
    )
    pictures = 255 * (pictures / 255) ** np.exp(rng.normal(0, 0.25, (count, 1, 1, 1)))
    motions *= np.exp(rng.normal(0, 0.25, (count, 1, 1, 1)))
    return pictures.astype(np.uint8), motions.reshape(count, frames, *flows.shape[2:])
