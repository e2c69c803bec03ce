"""What ``handcue train`` asks of a recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Request:
    """A budget and options. What is None is left to the recipe.

    Attributes:
        checkpoint: Where the run's state is kept, and resumed from.
        size: The side of the network's input.
        width: Scales a network's channels, and ``depth`` its residual blocks; 1 is as published.
        segment: Whether fused skin segmentation is a detector's input stage.
        locator: A model whose locate stage goes in front of a classifier, or that gives two-stream its hand shapes.
        paper: Train as the paper did, not by the better recipe.
    """

    arch: str
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    checkpoint: Path | None = None
    size: int | None = None
    loss: Literal["hinge", "softmax"] = "hinge"
    pyramid: Literal["windows", "bins"] = "windows"
    locator: str | None = None
    paper: bool = False
    width: float | None = None
    depth: float | None = None
    segment: bool | None = None
    scales: Literal["ssd", "he"] = "ssd"
    attention: Literal["frames", "features", "none"] = "features"
    fusion: Literal["3d", "max", "sum"] = "3d"
    bidirectional: bool = False

    def budget(self, steps: int, minutes: float | None = None) -> tuple[int | None, float | None]:
        """The steps and minutes that were asked for, or else the recipe's own."""
        return (steps, minutes) if self.steps is None and self.minutes is None else (self.steps, self.minutes)
