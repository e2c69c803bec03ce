"""VGG16's thirteen convolutions (Simonyan and Zisserman 2015), which SSD and He's streams are built on."""

import timm
from torch import nn

from handcue.training.nets.parts import scaled

_BLOCKS = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))


def vgg_layer(inputs: int, outputs: int, width: float, kernel: int = 3, **geometry: int) -> nn.Module:
    """A convolution and ReLU. Narrow networks have no ImageNet weights to start from, and need batch normalisation."""
    layer = nn.Conv2d(inputs, outputs, kernel, bias=width == 1, **{"padding": kernel // 2, **geometry})  # type: ignore[arg-type]
    nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(layer, nn.Identity() if width == 1 else nn.BatchNorm2d(outputs), nn.ReLU())


def vgg_blocks(inputs: int, width: float, pretrained: bool = False) -> list[nn.Module]:
    """The five blocks. Each but the first starts with a pooling layer, so the last one ends at relu5_3."""
    blocks = list[nn.Module]()
    for published, count in _BLOCKS:
        outputs = scaled(published, width)
        layers = [vgg_layer(outputs if index else inputs, outputs, width, padding=1) for index in range(count)]
        blocks.append(nn.Sequential(nn.MaxPool2d(2, ceil_mode=True) if blocks else nn.Identity(), *layers))
        inputs = outputs
    if pretrained and width == 1:
        source = timm.create_model("vgg16.tv_in1k", pretrained=True).features
        ours, theirs = (
            [m for m in net.modules() if isinstance(m, nn.Conv2d)] for net in (nn.ModuleList(blocks), source)
        )
        for layer, trained in zip(ours, theirs, strict=True):
            weight = trained.weight
            if layer.in_channels != trained.in_channels:
                # Every grey or flow channel gets an equal share of the colour filters.
                weight = weight.sum(1, keepdim=True).expand_as(layer.weight) / layer.in_channels
            layer.load_state_dict({"weight": weight, "bias": trained.bias})
    return blocks
