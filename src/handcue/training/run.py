"""From a data set to a model file, by any recipe."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from handcue.datasets.splits import Splits
from handcue.errors import DatasetError, UsageError
from handcue.models.file import LEARNED_FROM, Model, check_destination
from handcue.training.detection.recipe import DETECTORS, train_detector
from handcue.training.distributed import rank
from handcue.training.du.recipe import train_bisl
from handcue.training.feng import train_classifier
from handcue.training.he.recipe import train_on_clips
from handcue.training.nets.lenet import DESIGNS
from handcue.training.request import Request

RECIPES: dict[str, Callable[[Splits, Request], Model]] = {
    **dict.fromkeys(DESIGNS, train_classifier),
    "bisl": train_bisl,
    **dict.fromkeys(DETECTORS, train_detector),
    "two-stream": train_on_clips,
}


def train_model(splits: Splits, request: Request, out: Path, resume: bool = False) -> Model:
    """Train and save a model. Until that is done, the run's state lies in a folder beside ``out``."""
    if request.arch not in RECIPES:
        raise UsageError(f"there is no architecture {request.arch!r}; choose from {', '.join(RECIPES)}")
    check_destination(out)
    if bool(splits.train[0].clip) != (request.arch == "two-stream"):
        raise DatasetError(f"{request.arch} does not learn from {'clips' if splits.train[0].clip else 'photos'}")
    # These never see the validation split, so evaluate may score it.
    learned = splits.train + ([] if request.arch in (*DETECTORS, "two-stream") else splits.val)
    digests = np.array([example.digest for example in learned])
    # A run may be resumed with another budget, but not with other data or options.
    settings = repr((replace(request, minutes=None, steps=None), [example.labels for example in learned]))
    folder = out.with_name(f"{out.name}.checkpoint")
    checkpoint = folder / f"{hashlib.sha256(settings.encode() + digests.tobytes()).hexdigest()[:16]}.pt"
    if any(folder.glob("[!.]*.pt")) and not (resume and checkpoint.exists()):
        cause = "was started with other data or options" if resume else "can go on with --resume"
        raise UsageError(f"the unfinished run in {folder} {cause}; delete that folder to start again")

    model = RECIPES[request.arch](splits, replace(request, checkpoint=checkpoint))
    model.about["description"] = f"{request.arch}, trained on {len(splits.train)} examples"
    model.arrays[LEARNED_FROM] = np.sort(digests)
    if not rank():
        model.save(out)
        shutil.rmtree(folder, ignore_errors=True)
    return model
