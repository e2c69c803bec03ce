"""YOLO's heads, decoding and loss (Bochkovskiy, Wang and Liao 2020), for any backbone and neck."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot
from torchvision.ops import box_iou, complete_box_iou_loss

from handcue.training.loop import Trainable
from handcue.training.nets.parts import MobileBackbone, TopDown, light_block, standardise

# YOLOv4's thresholds: anchors this close in shape learn a box, and predictions this close to one are not punished.
_ANCHOR_IOU = 0.213
_IGNORE_IOU = 0.7


@dataclass(frozen=True)
class Grid:
    """One output level.

    Attributes:
        stride: Pixels to a cell.
        anchors: Width and height of each prior box, in pixels.
        reach: How many cells wide the range of a box's centre is; above 1, neighbouring cells can predict it too.
    """

    stride: int
    anchors: tuple[tuple[float, float], ...]
    reach: float


class Yolo(Trainable):
    """A detector. With no classes it only finds hands.

    Args:
        body: Takes standardised pixels and gives one map for each grid.
        widths: The channels of those maps.
    """

    def __init__(self, body: nn.Module, widths: Sequence[int], grids: Sequence[Grid], classes: int = 0) -> None:
        super().__init__()
        self.body, self.grids, self.classes = body, grids, classes
        heads = [nn.Conv2d(w, len(grid.anchors) * (5 + classes), 1) for w, grid in zip(widths, grids, strict=True)]
        for head in heads:
            assert head.bias is not None
            nn.init.normal_(head.weight, std=0.01)
            # Nearly every cell is empty.
            nn.init.zeros_(head.bias).detach().view(-1, 5 + classes)[:, 4] = -5
        self.heads = nn.ModuleList(heads)

    def _predict(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Boxes ``(B, N, 4)``, logits ``(B, N, 1 + classes)`` and priors ``(N, 5)``: x, y, width, height, reach."""
        # The cells are the last axis until the end: arithmetic along a short axis is several times slower.
        outputs, priors = [], []
        for level, head, grid in zip(self.body(standardise(pictures)), self.heads, self.grids, strict=True):
            outputs += head(level).flatten(2).chunk(len(grid.anchors), 1)
            rows, columns = (torch.arange(count, device=level.device) * float(grid.stride) for count in level.shape[2:])
            axes = torch.eye(5, 2, device=level.device)[:, :, None, None]
            for anchor in grid.anchors:
                fixed = torch.tensor([grid.stride / 2] * 2 + [*anchor, grid.reach * grid.stride], device=level.device)
                priors.append((axes[:, 0] * columns + fixed[:, None, None] + axes[:, 1] * rows[:, None]).flatten(1))
        raw, prior = torch.cat(outputs, 2).float(), torch.cat(priors, 1)
        centres = prior[:2] + (raw[:, :2].sigmoid() - 0.5) * prior[4:]
        halves = prior[2:4] * raw[:, 2:4].clamp(max=4).exp() / 2
        return torch.cat([centres - halves, centres + halves], 1).mT, raw[:, 4:].mT, prior.T

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes in pixels, ``(B, N, 4)``, and their scores, ``(B, N, classes or 1)``."""
        boxes, logits, _ = self._predict(pictures)
        scores = logits.sigmoid()
        return boxes, scores[..., :1] * scores[..., 1:] if self.classes else scores

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        """The batch is pictures, and ``(M, 6)`` targets: picture, class, x1, y1, x2, y2."""
        pictures, targets = batch
        boxes, logits, priors = self._predict(pictures)
        owners, truths = targets[:, 0].long(), targets[:, 2:]
        target, cell = _assign(truths, priors).nonzero(as_tuple=True)
        picture, count = owners[target], max(len(target), 1)

        present = torch.zeros_like(logits[..., 0])
        close = box_iou(boxes.detach()[owners], truths[:, None])[..., 0] > _IGNORE_IOU
        counted = (present.index_add(0, owners, close.float()) == 0).float()
        present[picture, cell] = counted[picture, cell] = 1
        terms = {
            "box": 3 * complete_box_iou_loss(boxes[picture, cell], truths[target], reduction="sum") / count,
            "object": binary_cross_entropy_with_logits(logits[..., 0], present, counted, reduction="sum") / count,
        }
        if self.classes:
            wanted = one_hot(targets[target, 1].long(), self.classes).float()
            terms["class"] = (
                binary_cross_entropy_with_logits(logits[picture, cell, 1:], wanted, reduction="sum") / count
            )
        return terms


def _assign(truths: Tensor, priors: Tensor) -> Tensor:
    """Which priors learn which box, ``(M, N)``: those that can reach its centre and are like it in shape."""
    centres, sides = (truths[:, None, :2] + truths[:, None, 2:]) / 2, truths[:, None, 2:] - truths[:, None, :2]
    reachable = ((centres - priors[:, :2]).abs() <= priors[:, 4:] / 2).all(-1)
    shared = torch.minimum(sides, priors[:, 2:4]).prod(-1)
    likeness = shared / (sides.prod(-1) + priors[:, 2:4].prod(-1) - shared)
    return reachable & ((likeness > _ANCHOR_IOU) | (likeness == likeness.amax(1, keepdim=True)))


def narrow_yolo(pretrained: bool) -> Yolo:
    """The default model's hand detector."""
    backbone = MobileBackbone("tf_mobilenetv3_small_minimal_100.in1k", pretrained, taps=(1, 3, 4))
    widths = (32, 48, 80)
    grids = [Grid(8, ((20, 24),), 2.0), Grid(16, ((54, 66),), 2.0), Grid(32, ((140, 170),), 2.0)]
    return Yolo(nn.Sequential(backbone, TopDown(backbone.channels, widths, light_block)), widths, grids)
