"""From a model's manifest to running stages."""

from copy import deepcopy
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, Literal

from handcue.errors import ModelError, UsageError, reason
from handcue.models.file import Model
from handcue.runtime import Network, Runtime

Light = Literal["fixed", "wide", "adaptive"]

# Each is called with its settings, and the slot's network and arrays. Named, so that only bisl pays for loading Numba.
_KINDS = {
    "skin": {
        "likelihood": "handcue.skin.likelihood:SkinLikelihood",
        "segmented": "handcue.skin.segmentation:Segmented",
    },
    "locate": {
        "detector": "handcue.locate.detector:Detector",
        "bisl": "handcue.locate.bisl:Bisl",
        "whole-picture": "handcue.locate.whole:WholePicture",
    },
    "posture": {
        "second-look": "handcue.posture.second_look:SecondLook",
        "taught": "handcue.posture.taught:TaughtLook",
        "classifier": "handcue.posture.classifier:Classifier",
    },
    "motion": {
        "swipes": "handcue.motion.swipes:Swipes",
        "taught": "handcue.motion.taught:TaughtMotions",
        "two-stream": "handcue.motion.two_stream:TwoStream",
    },
}
SLOTS = tuple(_KINDS)


def build_stage(model: Model, slot: str, runtime: Runtime) -> Any:
    """The stage that fills a slot, or None where the model leaves it empty."""
    if slot not in model.stages:
        return None
    try:
        settings = dict(model.stages[slot])
        kind = settings.pop("kind")
        if kind not in _KINDS[slot]:
            raise ModelError(f"the model's {slot} stage is a {kind!r}, which this handcue lacks: upgrade handcue")
        if slot in model.graphs:
            settings["network"] = Network(model.graphs[slot], runtime)
        settings |= model.arrays_of(slot)
        return resolve_name(_KINDS[slot][kind])(**settings)
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"the model's {slot} stage is damaged ({reason(error)})") from error


def for_light(model: Model, light: Light) -> Model:
    """A model set for one of Du's remedies for changing light."""
    if light not in ("fixed", "wide", "adaptive"):
        raise UsageError(f'light must be "fixed", "wide" or "adaptive", not {light!r}')
    if light != "fixed" and model.stages.get("skin", {}).get("kind") != "likelihood":
        raise UsageError("light is an option of models that go by skin likelihood, such as bisl")
    if light != "wide":
        return model
    stages = deepcopy(model.stages)
    stages["skin"]["sigma"] *= 1.4
    stages["locate"]["proposals"] *= 2
    return replace(model, stages=stages)
