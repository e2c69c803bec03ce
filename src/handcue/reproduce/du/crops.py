"""Du and Tan's experiments on 29x29 crops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from handcue.evaluation.scores import Scores
from handcue.pixels import Window, warp
from handcue.reproduce.du.baselines import BagOfFeatures, sift_descriptors
from handcue.training.crops import Crops, predictions
from handcue.training.du.proposals import REJECTS
from handcue.training.du.recipe import CROPPING, Cascade, fit
from handcue.training.du.samples import Sample, balanced_crops, plain_crops
from handcue.training.request import Request

_TEST_SHARE = 1 / 7


class CropTrials:
    """Each trial gives the true and the given name of every test crop. All rejects have one name, as in the paper."""

    def __init__(self, cascade: Cascade, steps: int) -> None:
        self._cascade, self._steps = cascade, steps

    def _run(self, train: Crops, test: Crops, seed: int) -> dict[str, Any]:
        names = np.array(self._cascade.classes + ["reject"] * len(REJECTS))
        network = fit(train, train.classes.max().item() + 1, Request("bisl", steps=self._steps, seed=seed, paper=True))
        return {"truths": names[test.classes].tolist(), "answers": names[predictions(network, test, CROPPING)].tolist()}

    def _parted(self, rng: np.random.Generator) -> tuple[list[Sample], list[Sample]]:
        scenes = self._cascade.scenes
        tested = {scenes[index].photo for index in rng.permutation(len(scenes))[: round(len(scenes) * _TEST_SHARE)]}
        train, test = (
            [s for s in self._cascade.samples if (s.scene.photo in tested) == side] for side in (False, True)
        )
        return train, test

    def split_after_augmenting(self, seed: int) -> dict[str, Any]:
        rng = np.random.default_rng(seed)
        crops = balanced_crops(self._cascade.samples, len(self._cascade.classes), rng)
        test, train = np.split(rng.permutation(len(crops.classes)), [round(len(crops.classes) * _TEST_SHARE)])
        return self._run(crops.take(train), crops.take(test), seed)

    def split_first(self, seed: int, balanced: bool = True, one_reject: bool = False) -> dict[str, Any]:
        rng, hands = np.random.default_rng(seed), len(self._cascade.classes)
        train, test = self._parted(rng)
        tested = balanced_crops(test, hands, rng)
        crops = balanced_crops(train, hands, rng) if balanced else plain_crops(train)
        return self._run(crops._replace(classes=crops.classes.clip(max=hands)) if one_reject else crops, tested, seed)

    def by_training_size(self, seed: int, sizes: Sequence[int]) -> dict[str, list[float]]:
        """Accuracy on the gestures alone, from so many crops of each, for the network and for bag of features."""
        rng, hands = np.random.default_rng(seed), len(self._cascade.classes)
        train, test = ([sample for sample in part if sample.label < hands] for part in self._parted(rng))
        shuffled = [train[index] for index in rng.permutation(len(train))]
        classes = [[sample for sample in shuffled if sample.label == label][: max(sizes)] for label in range(hands)]
        described = {id(sample): _described(sample) for members in (*classes, test) for sample in members}
        tested, accuracies = plain_crops(test), dict[str, list[float]]({"CNN": [], "bag of features": []})
        for size in sizes:
            few = [sample for members in classes for sample in members[:size]]
            accuracies["CNN"].append(Scores(**self._run(balanced_crops(few, hands, rng), tested, seed)).accuracy)
            bag = BagOfFeatures([described[id(s)] for s in few], np.array([s.label for s in few]))
            accuracies["bag of features"].append(
                (bag([described[id(s)] for s in test]) == tested.classes).mean().item()
            )
        return accuracies


def _described(sample: Sample) -> np.ndarray:
    picture = sample.scene.photo.picture
    box = sample.box * len(picture) / len(sample.scene.likelihood)
    return sift_descriptors(warp(picture, Window.around(box, 1).matrix(), 120))
