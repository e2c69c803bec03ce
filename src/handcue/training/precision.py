"""Training in bfloat16 where the hardware has it."""

import torch
from torch import Tensor, nn


def mixed_precision(device: torch.device) -> torch.autocast:
    native = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


class _FullPrecisionConv(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float()).to(input.dtype)


def avoid_slow_kernels(network: nn.Module) -> None:
    """Keep wide and strided depthwise layers in float32: on a CPU their bfloat16 gradients are ten times slower."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer.groups > 1 and (layer.kernel_size[0] > 3 or layer.stride[0] > 1):
            layer.__class__ = _FullPrecisionConv
