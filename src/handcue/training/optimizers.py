"""Optimisers for a network. The loop sets their learning rate."""

import torch
from torch import Tensor, nn

Optimizers = list[torch.optim.Optimizer]
_DECAY, _MOMENTUM = 0.03, 0.9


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


class Muon(torch.optim.Optimizer):
    """Momentum made orthogonal (Jordan et al. 2024), with steps of AdamW's size.

    torch's own always computes in bfloat16, which a CPU without it emulates tens of times more slowly.
    """

    def __init__(self, kernels: list[Tensor]) -> None:
        super().__init__(kernels, {"lr": 1e-3})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for kernel in (kernel for kernel in group["params"] if kernel.grad is not None):
            state = self.state[kernel]
            if not state:
                state["momentum"] = torch.zeros_like(kernel)
            state["momentum"].lerp_(kernel.grad, 1 - _MOMENTUM)
            matrix = kernel.grad.lerp(state["momentum"], _MOMENTUM).flatten(1)
            update = orthogonal(matrix).reshape(kernel.shape)
            kernel.mul_(1 - group["lr"] * _DECAY).sub_(update, alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1, by five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    # The steps are gathered on the small side, so the long one is multiplied only twice.
    gram = matrix @ matrix.T
    product = factor = _newton_schulz(gram)
    for _ in range(4):
        gram = factor @ gram @ factor
        factor = _newton_schulz(gram)
        product = factor @ product
    return product @ matrix


def _newton_schulz(gram: Tensor) -> Tensor:
    factor = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
    factor.diagonal().add_(3.4445)
    return factor


def muon(network: nn.Module) -> Optimizers:
    """Muon for the hidden dense layers (those without a bias) and AdamW for the rest."""
    hidden: list[Tensor] = [
        layer.weight
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.groups == 1 and layer.bias is None and layer.weight.requires_grad
    ]
    taken = set(hidden)
    return [Muon(hidden), _adamw([p for p in network.parameters() if p.requires_grad and p not in taken])]
