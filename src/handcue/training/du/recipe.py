"""From marked hands to the whole cascade."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from handcue.datasets.example import Example
from handcue.datasets.hands import Marks, Photo
from handcue.datasets.splits import Splits
from handcue.errors import DatasetError, NeedsColourError
from handcue.evaluation.evaluate import IDLE_LABELS
from handcue.locate.bisl import Bisl
from handcue.models.file import Model
from handcue.posture.classifier import Cropping
from handcue.recognizer import Recognizer
from handcue.results import UNKNOWN
from handcue.skin.ellipse import Ellipse
from handcue.skin.likelihood import SkinLikelihood
from handcue.training.crops import Crops
from handcue.training.du.proposals import REJECTS, Scene, fit_svm, mine_rejects, window_shares
from handcue.training.du.samples import CROP_MARGIN, Sample, balanced_crops, varied_crops
from handcue.training.export import export
from handcue.training.loop import Plan, train
from handcue.training.nets.du import SIZE, DuNet
from handcue.training.request import Request

COMMON_ELLIPSE = Ellipse(cb=113)
CROPPING = Cropping(SIZE, CROP_MARGIN, levelled=False)
STEPS, PAPER_STEPS = 10_000, 4000
_BATCH = 128
_MOST_SVM_SCENES = 2500


def marked_photos(examples: Sequence[Example]) -> list[Photo]:
    """Photos with their boxes. Where there are none, the default model's best hand is taken: a model's label."""
    recognizer, photos = Recognizer(max_hands=1), []
    for example in examples:
        photo = Photo(example.picture)
        if example.boxes is not None:
            names = [UNKNOWN if label in IDLE_LABELS else label for label in example.labels]
            photo.hands = [Marks((name,), box) for name, box in zip(names, example.boxes, strict=True)]
        elif hands := recognizer.recognize(photo.picture, "rgb").hands:
            photo.hands = [Marks(example.labels, np.zeros(4), hands[0].landmarks)]
        else:
            continue
        photos.append(photo)
    return photos


@dataclass
class Cascade:
    """A cascade in training. Each step is worked out when it is first needed."""

    photos: Sequence[Photo]
    ellipse: Ellipse
    paper: bool = False
    seed: int = 0

    @cached_property
    def scenes(self) -> list[Scene]:
        """Of the photos in colour."""
        skin, scenes = SkinLikelihood(**asdict(self.ellipse)), []
        for photo in self.photos:
            with suppress(NeedsColourError):
                scenes.append(Scene.of(photo, skin))
        if not any(scene.photo.hands for scene in scenes):
            raise DatasetError("bisl needs colour pictures that show hands, and none was found")
        return scenes

    @cached_property
    def classes(self) -> list[str]:
        """Gestures, then "unknown" if there are such hands. The rejects follow these."""
        names = {hand.shapes[0] for scene in self.scenes for hand in scene.photo.hands}
        return sorted(names - {UNKNOWN}) + [UNKNOWN] * (UNKNOWN in names)

    @cached_property
    def locator_settings(self) -> dict[str, Any]:
        rng, whole = np.random.default_rng(self.seed), [scene for scene in self.scenes if not scene.photo.tight]
        scenes = [whole[index] for index in rng.permutation(len(whole))[:_MOST_SVM_SCENES]]
        shares = window_shares(scenes)
        weights = fit_svm(scenes, shares, rng, self.paper)
        search = (
            {"proposals": 4, "terms": 2, "overlap": 0.5}
            if self.paper
            else {"proposals": 12, "terms": 4, "overlap": 0.65}
        )
        return {"weights": weights, "shares": shares, "border": 1, **search}

    def locator(self, **changes: Any) -> Bisl:
        return Bisl(**self.locator_settings | changes)

    @cached_property
    def samples(self) -> list[Sample]:
        locator, samples = self.locator(proposals=8, overlap=0.5), []
        for scene in self.scenes:
            marked = zip(scene.photo.hands, scene.windows, strict=True)
            samples += [Sample(scene, box, self.classes.index(hand.shapes[0])) for hand, box in marked]
            if not scene.photo.tight:
                samples += [Sample(scene, box, len(self.classes) + kind) for box, kind in mine_rejects(scene, locator)]
        return samples

    def model(self, request: Request, mirror: bool = False) -> Model:
        """``mirror`` adds flipped hands, which suits only gestures that mean the same with either hand."""
        rng, hands = np.random.default_rng(request.seed), len(self.classes)
        if self.paper:
            crops = balanced_crops(self.samples, hands, rng)
        else:
            count = min(20 * len(self.samples), 15 * (request.steps or STEPS), 300_000)
            crops = varied_crops(self.samples, hands, self.ellipse, max(count, 1000), mirror, rng)
        network = fit(crops, hands + len(REJECTS), replace(request, paper=self.paper))

        labels = [name for name in self.classes if name != UNKNOWN]
        settings = dict(self.locator_settings)
        arrays = {"locate/weights": settings.pop("weights")}
        posture = {
            "kind": "classifier",
            "cropping": asdict(CROPPING),
            "count": len(labels),
            "unknowns": hands - len(labels),
        }
        stages = {
            "skin": {"kind": "likelihood", **asdict(self.ellipse)},
            "locate": {"kind": "bisl", **settings},
            "posture": posture,
        }
        graph = export(network, [CROPPING.batch(crops.pixels[:count]) for count in (4, 3)], ["chances"])
        return Model(labels, stages, {}, {"posture": graph}, arrays)


def fit(crops: Crops, classes: int, request: Request) -> DuNet:
    torch.manual_seed(request.seed)
    network, inputs = DuNet(classes, request.paper), CROPPING.batch(crops.pixels)

    def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        chosen = rng.integers(len(inputs), size=_BATCH)
        return inputs[chosen], crops.classes[chosen]

    plan = Plan(*request.budget(PAPER_STEPS if request.paper else STEPS), rate=4e-3, seed=request.seed)
    train(network, draw, plan, request.checkpoint)
    return network


def train_bisl(splits: Splits, request: Request) -> Model:
    # Nothing is chosen on validation pictures here, so they are learned from too.
    examples = splits.train + splits.val
    cascade = Cascade(
        marked_photos(examples), Ellipse() if request.paper else COMMON_ELLIPSE, request.paper, request.seed
    )
    if lost := {label for example in examples for label in example.labels} - IDLE_LABELS - set(cascade.classes):
        raise DatasetError(f"no hand was found in a colour picture of {', '.join(sorted(lost))}")
    model = cascade.model(request)
    if any(example.boxes is None for example in examples):
        model.about["boxes"] = "model-labelled by the default model"
    return model
