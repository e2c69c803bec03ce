"""Optimisers for a network. The loop sets their learning rate."""

import torch
from torch import Tensor, nn

Optimizers = list[torch.optim.Optimizer]
_DECAY = 0.03


def _adamw(parameters: list[Tensor]) -> torch.optim.Optimizer:
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": _DECAY},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def adamw(network: nn.Module) -> Optimizers:
    return [_adamw([p for p in network.parameters() if p.requires_grad])]


def sgd(network: nn.Module) -> Optimizers:
    """Caffe's usual momentum and decay."""
    return [torch.optim.SGD(network.parameters(), momentum=0.9, weight_decay=5e-4, fused=True)]


def muon(network: nn.Module) -> Optimizers:
    """Muon for the hidden dense layers (those without a bias) and AdamW for the rest."""
    hidden: list[Tensor] = [
        layer.weight
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.groups == 1 and layer.bias is None and layer.weight.requires_grad
    ]

    def as_matrix(kernel: Tensor) -> Tensor:
        # torch's Muon takes only matrices. In channels-last memory this is a view, so it updates the kernel.
        return kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1)

    def pass_gradients(*_: object) -> None:
        for matrix, kernel in zip(matrices, hidden, strict=True):
            matrix.grad = None if kernel.grad is None else as_matrix(kernel.grad)

    matrices = [as_matrix(kernel) for kernel in hidden]
    optimizer = torch.optim.Muon(matrices, weight_decay=_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    optimizer.register_step_pre_hook(pass_gradients)
    taken = set(hidden)
    return [optimizer, _adamw([p for p in network.parameters() if p.requires_grad and p not in taken])]
