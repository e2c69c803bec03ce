"""The network that looks closely at one proposed hand."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from handcue.training.loop import Trainable
from handcue.training.nets.parts import MobileBackbone, TopDown, conv, light_block, standardise

_JOINTS = 21
_SMOOTHING = 0.02


class SecondLookNet(Trainable):
    """Names a crop's shape or rejects it, and gives its landmarks, handedness and an embedding."""

    def __init__(self, shapes: int, size: int, pretrained: bool) -> None:
        super().__init__()
        self.backbone = MobileBackbone("mobilenetv4_conv_small.e2400_r224_in1k", pretrained, taps=(1, 2, 3))
        self.neck = TopDown(self.backbone.channels, (48, 64, 96), light_block)
        self.votes = nn.Conv2d(48, 4 * _JOINTS, 1)
        self.embed = nn.Sequential(conv(self.backbone.channels[-1], 512), nn.AdaptiveAvgPool2d(1), conv(512, 192))
        self.classify = nn.Conv2d(192, shapes + 1, 1)
        nn.init.normal_(self.votes.weight, std=0.01)
        self.cells = size // 8
        steps = (torch.arange(self.cells) + 0.5) / self.cells
        y, x = torch.meshgrid(steps, steps, indexing="ij")
        self.places = nn.Buffer(torch.stack([x, y, 0 * x]).flatten(1), persistent=False)

    def _predict(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        levels = self.backbone(standardise(crops))
        embedding = self.embed(levels[-1])
        # Every cell votes for each landmark's place, with a weight. Offsets let a vote fall outside the crop.
        votes = self.votes(self.neck(levels)[0]).float().reshape(crops.shape[0], _JOINTS, 4, -1)
        heat = votes[:, :, :1]
        landmarks = (heat.softmax(-1) * (self.places + votes[:, :, 1:] * 0.1)).sum(-1)
        return self.classify(embedding).flatten(1).float(), landmarks, embedding.flatten(1), heat

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Shape probabilities, landmarks in the crop's unit square, the chance of a right hand, and the embedding."""
        logits, landmarks, embedding, _ = self._predict(crops)
        return logits[:, :-1].softmax(-1), landmarks, logits[:, -1].sigmoid(), embedding

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        """The batch is crops, a mask of each one's possible shapes, landmarks and handedness (NaN where unknown)."""
        crops, possible, truths, right = batch
        logits, landmarks, _, heat = self._predict(crops)
        shapes = logits[:, :-1].log_softmax(-1)
        known = ~right.isnan()
        count, truths = known.sum().clamp(min=1), truths[known]
        errors = landmarks[known] - truths
        distances = (truths[..., :2, None] - self.places[:2]).square().sum(-2)
        wanted_heat = (-distances * self.cells**2).softmax(-1)
        return {
            # A label may leave several shapes open: their summed probability is what counts.
            "shape": -shapes.masked_fill(~possible, -1e4).logsumexp(-1).mean() - _SMOOTHING * shapes.mean(),
            "place": 25 * (errors[..., :2].square().sum(-1) + 1e-6).sqrt().mean(-1).sum() / count,
            "depth": 8 * errors[..., 2].abs().mean(-1).sum() / count,
            "heat": -0.2 * (wanted_heat * heat[known, :, 0].log_softmax(-1)).sum(-1).mean(-1).sum() / count,
            "side": 0.4 * binary_cross_entropy_with_logits(logits[known, -1], right[known], reduction="sum") / count,
        }
