"""Layers, backbones and the neck that the networks share."""

from collections.abc import Callable, Sequence
from typing import Self

import timm
import torch
from torch import Tensor, nn

from handcue.pixels import LEVEL_MEAN, LEVEL_SPREAD
from handcue.training.precision import avoid_slow_kernels

Activation = Callable[[], nn.Module]
Block = Callable[[int, int], nn.Module]


def standardise(pictures: Tensor) -> Tensor:
    """uint8 ``(N, H, W, C)`` to floats around zero, ``(N, C, H, W)``."""
    return (pictures.permute(0, 3, 1, 2).float() - LEVEL_MEAN) * (1 / LEVEL_SPREAD)


def scaled(channels: int, width: float) -> int:
    """In eights, which the CPU's kernels work in."""
    return max(8 * round(channels * width / 8), 8)


def conv(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, activation: Activation = nn.ReLU) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), activation())


def light_block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(conv(inputs, outputs), conv(outputs, outputs, 3))


class MobileBackbone(nn.Module):
    """A timm MobileNet that gives its maps at strides 8, 16 and 32, without its wide last layer.

    Pretrained layers up to stride 4 are frozen: they see edges and colours, and cost a third of the training time.
    """

    def __init__(self, name: str, pretrained: bool, taps: Sequence[int]) -> None:
        super().__init__()
        source = timm.create_model(name, pretrained=pretrained, pad_type="")
        avoid_slow_kernels(source)
        self.stem = nn.Sequential(source.conv_stem, source.bn1, source.blocks[0]).requires_grad_(not pretrained)
        self.stages = nn.ModuleList(source.blocks[a + 1 : b + 1] for a, b in zip([0, *taps], taps, strict=False))
        self._frozen = pretrained
        with torch.no_grad():
            self.channels = [level.shape[1] for level in self.eval()(torch.zeros(1, 3, 32, 32))]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.stem.train(mode and not self._frozen)
        return self

    def forward(self, pixels: Tensor) -> list[Tensor]:
        levels = [self.stem(pixels)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[1:]


class TopDown(nn.Module):
    """YOLO's neck: each level, finest first, joined with the enlarged level above it and passed through a block.

    Args:
        top: Takes the place of the coarsest level's block.
        narrow: Whether a level is narrowed before it is joined, as in YOLOv4 and not in YOLOv3.
    """

    def __init__(
        self,
        channels: Sequence[int],
        widths: Sequence[int],
        block: Block,
        activation: Activation = nn.ReLU,
        top: nn.Module | None = None,
        narrow: bool = True,
    ) -> None:
        super().__init__()
        finer = widths[:-1]
        pairs = list(zip(channels, finer, strict=False))
        self.top = top or block(channels[-1], widths[-1])
        self.across = nn.ModuleList(conv(c, w, activation=activation) if narrow else nn.Identity() for c, w in pairs)
        self.down = nn.ModuleList(conv(c, w, activation=activation) for c, w in zip(widths[1:], finer, strict=True))
        self.blocks = nn.ModuleList(block(w + (w if narrow else c), w) for c, w in pairs)

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        merged = [self.top(levels[-1])]
        for index in reversed(range(len(self.blocks))):
            above = nn.functional.interpolate(self.down[index](merged[0]), scale_factor=2.0)
            merged.insert(0, self.blocks[index](torch.cat([self.across[index](levels[index]), above], 1)))
        return merged
