"""Optimisers for a network. The loop sets their learning rate."""

from collections.abc import Iterator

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
    return [_adamw(list(network.parameters()))]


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
        kernels, rate = [kernel for kernel in group["params"] if kernel.grad is not None], group["lr"]
        if not kernels:
            return
        for kernel in kernels:
            if not self.state[kernel]:
                self.state[kernel]["momentum"] = torch.zeros_like(kernel)
        gradients, momenta = [kernel.grad for kernel in kernels], [self.state[k]["momentum"] for k in kernels]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        matrices = [ahead.flatten(1) for ahead in torch._foreach_lerp(gradients, momenta, _MOMENTUM)]
        torch._foreach_mul_(kernels, 1 - rate * _DECAY)
        for kernel, update in zip(kernels, orthogonal(matrices), strict=True):
            kernel.sub_(update.reshape(kernel.shape), alpha=0.2 * rate * max(update.shape) ** 0.5)


def orthogonal(matrices: list[Tensor]) -> list[Tensor]:
    """The matrices with their singular values brought near 1, by five Newton-Schulz steps."""
    # The steps are gathered on the small side, so the long one is multiplied only twice, and like sizes go together.
    wide = [matrix if len(matrix) <= matrix.shape[1] else matrix.T for matrix in matrices]
    products: dict[int, Iterator[Tensor]] = {}
    for size in {len(matrix) for matrix in wide}:
        grams = torch.stack([matrix @ matrix.T for matrix in wide if len(matrix) == size])
        squared_norms = grams.diagonal(0, 1, 2).sum(1).clamp(min=1e-14)[:, None, None]
        grams /= squared_norms
        product = factor = _newton_schulz(grams)
        for _ in range(4):
            grams = factor @ grams @ factor
            factor = _newton_schulz(grams)
            product = factor @ product
        products[size] = iter(product * squared_norms.rsqrt())
    return [
        next(products[len(turned)]) @ matrix if turned is matrix else matrix @ next(products[len(turned)]).T
        for matrix, turned in zip(matrices, wide, strict=True)
    ]


def _newton_schulz(grams: Tensor) -> Tensor:
    factors = torch.baddbmm(grams, grams, grams, beta=-4.775, alpha=2.0315)
    factors.diagonal(0, 1, 2).add_(3.4445)
    return factors


def muon(network: nn.Module) -> Optimizers:
    """Muon for the hidden dense layers (those without a bias) and AdamW for the rest."""
    hidden: list[Tensor] = [
        layer.weight
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.groups == 1 and layer.bias is None
    ]
    taken = set(hidden)
    return [Muon(hidden), _adamw([p for p in network.parameters() if p not in taken])]
