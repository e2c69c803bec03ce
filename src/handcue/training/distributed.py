"""Training in several processes, as ``torchrun`` starts them. Each draws its own batches, and they share gradients."""

import atexit
import os
from collections.abc import Sequence

import torch
from torch import Tensor, distributed


def rank() -> int:
    """This process's number. Only the first writes files."""
    return int(os.environ.get("RANK", 0)) if distributed.is_torchelastic_launched() else 0


def join() -> torch.device:
    """Meet the other processes, if there are any, and give this one's device."""
    cuda = torch.cuda.is_available()
    if not distributed.is_torchelastic_launched():
        return torch.device("cuda" if cuda else "cpu")
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if cuda else "gloo")
        atexit.register(distributed.destroy_process_group)
    return torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if cuda else "cpu")


def average(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor with its mean over the processes."""
    if distributed.is_initialized():
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, part in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(part.view_as(tensor) / distributed.get_world_size())
