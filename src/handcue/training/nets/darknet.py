"""YOLOv3 (Redmon and Farhadi 2018) and YOLOv4 (Bochkovskiy, Wang and Liao 2020), scalable in width and depth."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from handcue.training.nets.parts import Activation, TopDown, conv, scaled
from handcue.training.nets.yolo import Grid, Yolo

Anchors = Sequence[tuple[float, float]]
COCO_ANCHORS = ((12, 16), (19, 36), (40, 28), (36, 75), (76, 55), (72, 146), (142, 110), (192, 243), (459, 401))
_REPEATS = (1, 2, 8, 8, 4)
_leaky = partial(nn.LeakyReLU, 0.1)


class _MishFunction(torch.autograd.Function):
    """x * tanh(softplus(x)), written with one sigmoid."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        sigmoid = values.float().sigmoid()
        tanh = 2 / ((1 - sigmoid).square_() + 1) - 1
        context.save_for_backward(torch.addcmul(tanh, values * sigmoid, 1 - tanh * tanh).to(values.dtype))
        return (values * tanh).to(values.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return gradients[0] * context.saved_tensors[0]


class Mish(nn.Mish):
    """On a CPU, torch's own would take half of a training step."""

    def forward(self, input: Tensor) -> Tensor:
        return _MishFunction.apply(input) if self.training and input.is_cpu else super().forward(input)


class _Residual(nn.Sequential):
    def __init__(self, width: int, hidden: int, activation: Activation) -> None:
        super().__init__(conv(width, hidden, 1, 1, activation), conv(hidden, width, 3, 1, activation))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class _CrossStage(nn.Module):
    """Half of the channels go through the residual blocks, and half go round them. The first stage halves nothing."""

    def __init__(self, width: int, repeats: int, first: bool) -> None:
        super().__init__()
        part, mish = width if first else width // 2, partial(conv, activation=Mish)
        blocks = (_Residual(part, width // 2, Mish) for _ in range(repeats))
        self.through = nn.Sequential(mish(width, part), *blocks, mish(part, part))
        self.round, self.join = mish(width, part), mish(2 * part, width)

    def forward(self, level: Tensor) -> Tensor:
        return self.join(torch.cat([self.through(level), self.round(level)], 1))


class Darknet(nn.Module):
    """Darknet-53, or with ``cross_stage`` CSPDarknet-53. Gives its maps at strides 8, 16 and 32."""

    def __init__(self, width: float, depth: float, cross_stage: bool) -> None:
        super().__init__()
        widths = [scaled(32 << index, width) for index in range(6)]
        activation: Activation = Mish if cross_stage else _leaky
        self.stem, self.stages, self.channels = conv(3, widths[0], 3, 1, activation), nn.ModuleList(), widths[3:]
        for index, (before, after, published) in enumerate(zip(widths, widths[1:], _REPEATS, strict=False)):
            repeats = max(round(published * depth), 1)
            blocks = (
                [_CrossStage(after, repeats, first=index == 0)]
                if cross_stage
                else [_Residual(after, after // 2, activation) for _ in range(repeats)]
            )
            self.stages.append(nn.Sequential(conv(before, after, 3, 2, activation), *blocks))

    def forward(self, pixels: Tensor) -> list[Tensor]:
        levels = [self.stem(pixels)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[3:]


def _alternating(inputs: int, width: int, pairs: int = 2) -> nn.Module:
    """A 1x1 layer, then pairs of a 3x3 that doubles the width and a 1x1 that halves it."""
    layers = [conv(inputs, width, 1, 1, _leaky)]
    for _ in range(pairs):
        layers += [conv(width, 2 * width, 3, 1, _leaky), conv(2 * width, width, 1, 1, _leaky)]
    return nn.Sequential(*layers)


class _PoolPyramid(nn.Module):
    """Max pools of 13, 9 and 5 beside their input. Pooling by 5 again gives the next size, at less cost."""

    def forward(self, level: Tensor) -> Tensor:
        pools = [level]
        for _ in range(3):
            pools.insert(0, nn.functional.max_pool2d(pools[0], 5, 1, 2))
        return torch.cat(pools, 1)


class _BottomUp(nn.Module):
    """PANet's second path: each level joined with the shrunken level below it."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.up = nn.ModuleList(conv(finer, width, 3, 2, _leaky) for finer, width in pairwise(widths))
        self.blocks = nn.ModuleList(_alternating(2 * width, width) for width in widths[1:])

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        merged = [levels[0]]
        for level, up, block in zip(levels[1:], self.up, self.blocks, strict=True):
            merged.append(block(torch.cat([up(merged[-1]), level], 1)))
        return merged


class _Widen(nn.ModuleList):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__(conv(width, 2 * width, 3, 1, _leaky) for width in widths)

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        return [layer(level) for layer, level in zip(self, levels, strict=True)]


def _yolo(body: list[nn.Module], widths: list[int], anchors: Anchors, reaches: Sequence[float], classes: int) -> Yolo:
    grids = [Grid(8 << index, tuple(anchors[3 * index : 3 * index + 3]), reach) for index, reach in enumerate(reaches)]
    return Yolo(nn.Sequential(*body, _Widen(widths)), [2 * width for width in widths], grids, classes)


def yolov3(classes: int, width: float = 1, depth: float = 1, anchors: Anchors = COCO_ANCHORS) -> Yolo:
    backbone = Darknet(width, depth, cross_stage=False)
    widths = [channels // 2 for channels in backbone.channels]
    neck = TopDown(backbone.channels, widths, _alternating, _leaky, narrow=False)
    return _yolo([backbone, neck], widths, anchors, (1, 1, 1), classes)


def yolov4(classes: int, width: float = 1, depth: float = 1, anchors: Anchors = COCO_ANCHORS) -> Yolo:
    backbone = Darknet(width, depth, cross_stage=True)
    widths = [channels // 2 for channels in backbone.channels]
    top = nn.Sequential(
        _alternating(backbone.channels[-1], widths[-1], 1), _PoolPyramid(), _alternating(4 * widths[-1], widths[-1], 1)
    )
    neck = TopDown(backbone.channels, widths, _alternating, _leaky, top)
    return _yolo([backbone, neck, _BottomUp(widths)], widths, anchors, (1.2, 1.1, 1.05), classes)
