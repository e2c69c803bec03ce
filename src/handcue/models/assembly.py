"""From a model's manifest to running stages."""

from collections.abc import Callable
from typing import Any

from handcue.errors import ModelError, reason
from handcue.locate.detector import Detector
from handcue.locate.whole import WholePicture
from handcue.posture.classifier import Classifier
from handcue.models.file import Model
from handcue.posture.second_look import SecondLook
from handcue.runtime import Network, Runtime

# Each is called with the slot's network and arrays, if it has any, and its settings.
_KINDS: dict[str, dict[str, Callable[..., Any]]] = {
    "locate": {"detector": Detector, "whole-picture": WholePicture},
    "posture": {"second-look": SecondLook, "classifier": Classifier},
}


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
        prefix = f"{slot}/"
        settings |= {name.removeprefix(prefix): a for name, a in model.arrays.items() if name.startswith(prefix)}
        return _KINDS[slot][kind](**settings)
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"the model's {slot} stage is damaged ({reason(error)})") from error
