"""He, Liu and Zu's network: two VGG16 streams, channel attention, 3D fusion and the key frame's hand shapes."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from handcue.motion.film import Sampling
from handcue.pixels import LEVEL_MEAN, LEVEL_SPREAD
from handcue.training.loop import Trainable
from handcue.training.nets.parts import scaled
from handcue.training.nets.vgg import vgg_blocks


@dataclass(frozen=True)
class Design:
    """The defaults are the paper's.

    Attributes:
        attention: ECA on the raw "frames", or on each frame's "features".
        key: Whose hand shapes are used: the frame that "attention" weighs most, the "middle" one, or none.
    """

    width: float = 1
    attention: Literal["frames", "features", "none"] = "frames"
    fusion: Literal["3d", "max", "sum"] = "3d"
    key: Literal["attention", "middle", "none"] = "attention"


def eca_kernel(channels: int, gamma: int = 2, offset: int = 1) -> int:
    """The odd number of neighbours, rounded up as He does."""
    return math.ceil((math.log2(channels) + offset) / gamma) | 1


class Eca(nn.Module):
    """A weight for each channel of ``(N, C, ...)``, from its own mean and its neighbours'."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv1d(1, 1, kernel := eca_kernel(channels), padding=kernel // 2, bias=False)
        # It starts by weighing each channel by its own mean.
        nn.init.dirac_(self.mix.weight)

    def forward(self, stack: Tensor) -> Tensor:
        return self.mix(stack.flatten(2).mean(2)[:, None]).sigmoid()[:, 0]


class TwoStreamNet(Trainable):
    """Each VGG runs on every time step, which keeps the time axis that 3D fusion needs."""

    def __init__(self, classes: int, sampling: Sampling, design: Design, pretrained: bool = False) -> None:
        super().__init__()
        self.design, frames, channels = design, sampling.frames, scaled(512, design.width)
        self.streams = nn.ModuleList(
            nn.Sequential(*vgg_blocks(inputs, design.width, pretrained)) for inputs in (1, 2 * sampling.span)
        )
        counts = {"frames": (frames, 2 * sampling.span * frames), "features": (frames, frames), "none": ()}
        self.attention = nn.ModuleList(Eca(count) for count in counts[design.attention])
        self.fuse = nn.Conv3d(2 * channels, channels, 3, padding=1) if design.fusion == "3d" else None
        features = channels * (frames // 2) * (math.ceil(sampling.size / 16) // 2) ** 2
        hidden, shapes = scaled(1024, design.width**0.5), 2 * sampling.shapes * (design.key != "none")
        self.classify = nn.Sequential(
            nn.Linear(features + shapes, hidden), nn.ReLU(), nn.Dropout(0.3), nn.Linear(hidden, classes)
        )

    def fused(self, greys: Tensor, flows: Tensor) -> tuple[Tensor, Tensor | None]:
        """The pooled map ``(N, C, T / 2, H, W)``, and the weight of each frame."""
        stacks, maps, weights = [(greys.float()[:, :, None] - LEVEL_MEAN) / LEVEL_SPREAD, flows], [], []
        for index, (stack, stream) in enumerate(zip(stacks, self.streams, strict=True)):
            steps = stack.shape[:2]
            if self.design.attention == "frames":
                weights.append(self.attention[index](stack.flatten(1, 2)))
                stack = stack * weights[-1].reshape(*stack.shape[:3], 1, 1)
            level = stream(stack.flatten(0, 1).contiguous(memory_format=torch.channels_last)).unflatten(0, steps)
            if self.design.attention == "features":
                weights.append(self.attention[index](level))
                level = level * weights[-1][:, :, None, None, None]
            maps.append(level.transpose(1, 2))
        if self.fuse:
            both = self.fuse(torch.cat(maps, 1)).relu()
        else:
            both = torch.maximum(*maps) if self.design.fusion == "max" else maps[0] + maps[1]
        return nn.functional.max_pool3d(both.float(), 2), weights[0] if weights else None

    def _logits(self, greys: Tensor, flows: Tensor, hands: Tensor) -> Tensor:
        both, weights = self.fused(greys, flows)
        parts = [both.flatten(1)]
        if self.design.key == "attention" and weights is not None:
            parts.append(hands.gather(1, weights.argmax(1)[:, None, None].expand(-1, 1, hands.shape[2]))[:, 0])
        elif self.design.key != "none":
            parts.append(hands[:, hands.shape[1] // 2])
        return self.classify(torch.cat(parts, 1)).float()

    def forward(self, greys: Tensor, flows: Tensor, hands: Tensor) -> Tensor:
        """Each class's chance, from a batch of what ``Sampling.inputs`` gives."""
        return self._logits(greys, flows, hands).softmax(-1)

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        return {"class": nn.functional.cross_entropy(self._logits(*batch[:3]), batch[3], label_smoothing=0.05)}
