"""From clips to a model whose motion stage is the two-stream network."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from handcue.datasets.clips import ClipReader
from handcue.datasets.example import Example
from handcue.datasets.splits import Splits
from handcue.errors import DatasetError
from handcue.models.file import Model, load_model
from handcue.motion.film import Sampling
from handcue.recognizer import DEFAULT_MODEL
from handcue.results import UNKNOWN
from handcue.training.export import export
from handcue.training.he.films import FilmBatches, shoot
from handcue.training.loop import Plan, train
from handcue.training.nets.two_stream import Design, TwoStreamNet
from handcue.training.optimizers import muon, sgd
from handcue.training.request import Request

LIGHT_WIDTH = 0.125
_PAPER_STEPS, _STEPS_A_CLIP = 20_000, 3
_FRAMES = 5


def sampling_for(example: Example, base: Model, request: Request) -> Sampling:
    """The paper's size, or the light one. Neither takes stills faster than the clips have frames."""
    times = [frame.time for frame in ClipReader().frames(example)]
    size, span, most = (224, 10, 20) if request.paper else (64, 4, 8)
    rate = min(round((len(times) - 1) / (times[-1] - times[0]), 1), most) if len(times) > 1 else most
    return Sampling(request.size or size, rate, _FRAMES, span, request.bidirectional, len(base.labels))


def train_two_stream(examples: Sequence[Example], request: Request, design: Design, cache: Path) -> Model:
    classes = [*sorted({example.labels[0] for example in examples} - {UNKNOWN}), UNKNOWN]
    if len(classes) < 3:
        raise DatasetError("two-stream needs clips of two gestures or more")
    model = load_model(request.locator or DEFAULT_MODEL).part("skin", "locate", "posture")
    sampling = sampling_for(examples[0], model, request)
    wanted = [classes.index(example.labels[0]) for example in examples]
    films = shoot(examples, sampling, model, cache)
    batches = FilmBatches(films, wanted, len(classes) - 1, sampling)

    torch.manual_seed(request.seed)
    network = TwoStreamNet(len(classes), sampling, design, pretrained=True)
    if request.paper:
        plan = Plan(*request.budget(_PAPER_STEPS), 1e-3, optimizers=sgd, seed=request.seed)
    else:
        plan = Plan(*request.budget(default_steps(examples), 15), 3e-3, optimizers=muon, seed=request.seed)
    train(network, batches, plan, request.checkpoint)
    sample = tuple(part[None] for part in sampling.inputs(np.load(films[0])))
    model.graphs["motion"] = export(network, [sample], ["chances"], ["frames", "flows", "hands"])
    stage = {"classes": classes, "sampling": asdict(sampling), "gain": batches.gain}
    model.stages["motion"] = {"kind": "two-stream", **stage}
    return model


def default_steps(examples: Sequence[Example]) -> int:
    return max(_STEPS_A_CLIP * len(examples), 300)


def train_on_clips(splits: Splits, request: Request) -> Model:
    assert request.checkpoint
    design = Design(request.width or (1 if request.paper else LIGHT_WIDTH), request.attention, request.fusion)
    return train_two_stream(splits.train, request, design, request.checkpoint.parent)
