"""LeNet-5 with Feng, Wu, Si and Ji's additions: network-in-network, Inception, pyramid pooling and hinge loss."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, cross_entropy, max_pool2d, one_hot

from handcue.training.loop import Trainable
from handcue.training.nets.parts import standardise

Pyramid = Literal["windows", "bins"]
Loss = Literal["hinge", "softmax"]


@dataclass(frozen=True)
class Design:
    """Which parts a network has.

    Attributes:
        nested: Perceptron convolutions, and the Inception module after them.
        pyramid: The paper's fixed windows, or fixed bins, which take any input size.
        normalised: Batch normalisation and dropout, which the paper lacks.
    """

    nested: bool
    pyramid: Pyramid | None
    loss: Loss = "hinge"
    normalised: bool = True


DESIGNS = {
    "lenet": Design(nested=False, pyramid=None),
    "lenet-spp": Design(nested=False, pyramid="windows"),
    "lenet-nin": Design(nested=True, pyramid=None),
    "nin-spp": Design(nested=True, pyramid="windows"),
}


def hinge_loss(margins: Tensor, classes: Tensor) -> Tensor:
    """One against the rest, as in Caffe. torch's multi-margin loss is another function."""
    signs = 2 * one_hot(classes, margins.shape[1]) - 1
    return (1 - signs * margins).relu().sum(1).mean()


def _unit(inputs: int, outputs: int, kernel: int, normalised: bool, padding: int = 0) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, padding=padding, bias=not normalised)
    nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(layer, *[nn.BatchNorm2d(outputs)] * normalised, nn.ReLU(inplace=True))


class Inception(nn.Module):
    """GoogLeNet's first module at a quarter of its width, with a true 5x5 branch."""

    def __init__(self, inputs: int, normalised: bool) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            [
                _unit(inputs, 16, 1, normalised),
                nn.Sequential(_unit(inputs, 24, 1, normalised), _unit(24, 32, 3, normalised, padding=1)),
                nn.Sequential(_unit(inputs, 4, 1, normalised), _unit(4, 8, 5, normalised, padding=2)),
                nn.Sequential(nn.MaxPool2d(3, 1, 1), _unit(inputs, 8, 1, normalised)),
            ]
        )

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([branch(maps) for branch in self.branches], 1)


class WindowPyramid(nn.Module):
    """The paper's three poolings. Their output grows with the input."""

    def forward(self, maps: Tensor) -> Tensor:
        pooled = [max_pool2d(maps, side, ceil_mode=True) for side in (2, 3)]
        return torch.cat([level.flatten(1) for level in (*pooled, avg_pool2d(maps, 5, 4, ceil_mode=True))], 1)


class BinPyramid(nn.Module):
    """The maximum in each of 6x6, 3x3 and 1x1 bins: adaptive pooling, in a form that ONNX can run at any size."""

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([self._pool(self._pool(maps, bins), bins).flatten(1) for bins in (6, 3, 1)], 1)

    @staticmethod
    def _pool(maps: Tensor, bins: int) -> Tensor:
        """Pool the last axis, and swap it with the one before."""
        length = maps.shape[-1]
        edges = torch.arange(bins + 1, device=maps.device)[:, None] * length
        starts = torch.arange(length, device=maps.device) * bins
        outside = (starts + bins <= edges[:-1]) | (starts >= edges[1:])
        # The maps are not negative, so a zero leaves a maximum alone.
        return maps[..., None, :].masked_fill(outside, 0).amax(-1).transpose(-1, -2)


class LeNet(Trainable):
    """Classifies grey pictures. Its output is calibrated by ``temperature``."""

    def __init__(self, design: Design, classes: int, shape: tuple[int, ...]) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs in ((1, 20), (20, 50)):
            layers.append(_unit(inputs, outputs, 5, design.normalised))
            layers += [_unit(outputs, outputs, 1, design.normalised) for _ in range(2 * design.nested)]
            layers.append(nn.MaxPool2d(2))
        if design.nested:
            layers.append(Inception(50, design.normalised))
        if design.pyramid:
            layers.append(WindowPyramid() if design.pyramid == "windows" else BinPyramid())
        else:
            layers += [*[nn.MaxPool2d(2, ceil_mode=True)] * design.nested, nn.Flatten()]
        self.features = nn.Sequential(*layers)
        with torch.no_grad():
            width = self.features.eval()(torch.zeros(1, 1, *shape)).shape[1]
        steadying = [nn.BatchNorm1d(500), nn.Dropout(0.2)] * design.normalised
        self.head = nn.Sequential(nn.Linear(width, 500), *steadying, nn.ReLU(), nn.Linear(500, classes))
        self.temperature = nn.Buffer(torch.ones(()))
        self._loss = hinge_loss if design.loss == "hinge" else cross_entropy

    def margins(self, pictures: Tensor) -> Tensor:
        return self.head(self.features(standardise(pictures))).float()

    def forward(self, pictures: Tensor) -> Tensor:
        return (self.margins(pictures) / self.temperature).softmax(1)

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        pictures, classes = batch
        return {"loss": self._loss(self.margins(pictures), classes)}

    @torch.no_grad()
    def calibrate(self, pictures: Tensor, classes: Tensor) -> None:
        """Pick the temperature that best predicts held-out pictures."""
        margins = torch.cat([self.margins(batch) for batch in pictures.split(64)])
        candidates = torch.logspace(-2, 1, 90)
        # Without Platt's smoothing, a faultless validation set would drive the temperature to zero.
        costs = [cross_entropy(margins / t, classes, label_smoothing=1 / (len(classes) + 2)) for t in candidates]
        self.temperature.copy_(candidates[torch.stack(costs).argmin()])
