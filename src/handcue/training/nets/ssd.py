"""SSD (Liu et al. 2016), from torchvision's head, default boxes, matcher and loss."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.ssd import SSD
from torchvision.ops import box_iou

from handcue.training.loop import Trainable
from handcue.training.nets.parts import scaled, standardise
from handcue.training.nets.vgg import vgg_blocks, vgg_layer

# The last of each only sets the size of the sixth map's extra box.
SCALES = {"ssd": (0.07, 0.15, 0.33, 0.51, 0.69, 0.87, 1.05), "he": (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35)}
_RATIOS = [[2], [2, 3], [2, 3], [2, 3], [2], [2]]


class _Maps(nn.Module):
    """Six maps, which at 300 pixels have the sides 38, 19, 10, 5, 3 and 1."""

    def __init__(self, size: int, width: float, pretrained: bool) -> None:
        super().__init__()
        blocks = vgg_blocks(3, width, pretrained)
        self.out_channels = widths = [scaled(published, width) for published in (512, 1024, 512, 256, 256, 256)]
        self.first, self.gains = nn.Sequential(*blocks[:4]), nn.Parameter(torch.full((widths[0],), 20.0))
        dilated = vgg_layer(widths[0], widths[1], width, padding=6, dilation=6)
        stages = [nn.Sequential(blocks[4], nn.MaxPool2d(3, 1, 1), dilated, vgg_layer(widths[1], widths[1], width, 1))]
        side = -(-size // 16)
        for index, (before, after) in enumerate(pairwise(widths[1:])):
            # Below 300 pixels the maps run out, and a single cell has no neighbours to look at.
            kernel, unpadded = (1, True) if side == 1 else (3, index > 1 and side > 2)
            geometry, side = ({"padding": 0}, side - kernel + 1) if unpadded else ({"stride": 2}, -(-side // 2))
            narrow = vgg_layer(before, after // 2, width, 1)
            stages.append(nn.Sequential(narrow, vgg_layer(after // 2, after, width, kernel, **geometry)))
        self.stages = nn.ModuleList(stages)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        levels = [self.first(pixels)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return [nn.functional.normalize(levels[0]) * self.gains[:, None, None], *levels[1:]]


class Ssd(Trainable):
    """Takes squares of ``size`` pixels. Its outputs and batches are those of ``Yolo``."""

    def __init__(
        self,
        classes: int,
        size: int = 300,
        width: float = 1,
        scales: Sequence[float] = SCALES["ssd"],
        pretrained: bool = False,
    ) -> None:
        super().__init__()
        # A map's stride is the same at any size, so its boxes keep the pixels that they have at 300.
        boxes = DefaultBoxGenerator(_RATIOS, scales=[scale * 300 / size for scale in scales])
        maps = _Maps(size, width, pretrained)
        self.ssd = SSD(maps, boxes, (size, size), classes + 1)
        blank = torch.zeros(1, 3, size, size)
        with torch.no_grad():
            self.priors = nn.Buffer(boxes(ImageList(blank, [(size, size)]), maps.eval()(blank))[0], persistent=False)

    def _predict(self, pictures: Tensor) -> dict[str, Tensor]:
        return {name: part.float() for name, part in self.ssd.head(self.ssd.backbone(standardise(pictures))).items()}

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self._predict(pictures)
        boxes = [self.ssd.box_coder.decode_single(offsets, self.priors) for offsets in outputs["bbox_regression"]]
        return torch.stack(boxes), outputs["cls_logits"].softmax(-1)[..., 1:]

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        pictures, targets = batch
        rows = (targets[targets[:, 0] == index] for index in range(len(pictures)))
        truths = [{"boxes": row[:, 2:], "labels": row[:, 1].long() + 1} for row in rows]
        nothing = torch.full((len(self.priors),), -1, device=pictures.device)
        matches = [
            self.ssd.proposal_matcher(box_iou(t["boxes"], self.priors)) if len(t["boxes"]) else nothing for t in truths
        ]
        return self.ssd.compute_loss(truths, self._predict(pictures), [self.priors] * len(truths), matches)
