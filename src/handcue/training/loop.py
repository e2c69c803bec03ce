"""The one training loop: seeded, resumable, and bounded by steps or by time."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from handcue.errors import ModelError, UsageError
from handcue.files import replacing
from handcue.progress import progress_bar
from handcue.training.distributed import average, join, rank
from handcue.training.optimizers import Optimizers, adamw
from handcue.training.precision import mixed_precision

Batches = Callable[[np.random.Generator], Sequence[np.ndarray]]
History = list[dict[str, float]]
Probe = Callable[[], dict[str, float]]

_SECONDS_BETWEEN_SAVES = 20
_STEPS_PER_RECORD = 50


class Trainable(nn.Module):
    """A network that knows its own loss."""

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        """The named, weighted terms whose sum is minimised."""
        raise NotImplementedError


def cosine(done: float) -> float:
    """A short warm-up, then cosine annealing, as a share of the full rate."""
    return min(1.0, 0.02 + done / 0.03) * (1 + math.cos(math.pi * done)) / 2


@dataclass(frozen=True)
class Plan:
    """How long and how to train. Training ends at whichever budget runs out first.

    Attributes:
        steps: Budget in batches. With this alone, a seed gives the same weights every time, resumed or not.
        minutes: Budget in time, summed over resumed runs.
        rate: The full learning rate.
        schedule: Share of the rate, given the share of the budget that is spent.
        optimizers: Makes the optimisers for a network.
        seed: Fixes the batches.
    """

    steps: int | None = None
    minutes: float | None = None
    rate: float = 1e-3
    schedule: Callable[[float], float] = cosine
    optimizers: Callable[[nn.Module], Optimizers] = adamw
    seed: int = 0

    def __post_init__(self) -> None:
        budgets = [budget for budget in (self.steps, self.minutes) if budget is not None]
        if not budgets or not all(budget > 0 for budget in budgets):
            raise UsageError("training needs a budget above zero, in steps or in minutes")

    def spent(self, steps: int, seconds: float) -> float:
        return max(steps / (self.steps or math.inf), seconds / 60 / (self.minutes or math.inf))


def train(
    network: Trainable, batches: Batches, plan: Plan, checkpoint: Path | None = None, probe: Probe | None = None
) -> History:
    """Train in place, on CUDA where present, going on from the checkpoint if it exists.

    Args:
        probe: Measures the network, in evaluation mode, for each record of the history.

    Returns:
        The mean of each loss term over stretches of steps. The network is left on the CPU, in evaluation mode.
    """
    device = join()
    for layer in network.to(device).train().modules():
        if isinstance(layer, nn.Conv2d):
            layer.to(memory_format=torch.channels_last)
    # torch.manual_seed would queue a call, with its stack trace, for every kind of device at every step.
    generator = torch.cuda.default_generators[device.index or 0] if device.type == "cuda" else torch.default_generator
    optimizers = plan.optimizers(network)
    parts: list[nn.Module | torch.optim.Optimizer] = [network, *optimizers]
    step, seconds, history, recent = 0, 0.0, [], []
    if checkpoint and checkpoint.exists():
        states, step, seconds, history = torch.load(checkpoint, map_location=device, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    started, saved = time.monotonic() - seconds, seconds
    with progress_bar("Training", total=1.0, enabled=not rank()) as show:
        while (done := plan.spent(step, seconds)) < 1:
            rng = np.random.default_rng([plan.seed, step, rank()])
            generator.manual_seed(int(rng.integers(2**62)))
            batch = [torch.from_numpy(array).to(device) for array in batches(rng)]
            recent.append(_step(network, batch, optimizers, plan.rate * plan.schedule(done)))
            # All processes must agree on when the time is up.
            average([clock := torch.tensor([time.monotonic() - started], device=device)])
            step, seconds = step + 1, clock.item()
            finished = plan.spent(step, seconds) >= 1
            if finished or step % _STEPS_PER_RECORD == 0:
                means = {name: float(np.mean([terms[name] for terms in recent])) for name in recent[0]}
                network.eval()
                history.append({"step": step, "seconds": seconds, **means, **(probe() if probe else {})})
                network.train()
                recent = []
            if checkpoint and not rank() and (finished or seconds - saved >= _SECONDS_BETWEEN_SAVES):
                with replacing(checkpoint) as scratch:
                    torch.save(([part.state_dict() for part in parts], step, seconds, history), scratch)
                saved = seconds
            show(done)
    network.cpu().eval()
    return history


def predict(network: nn.Module, inputs: np.ndarray, output: int | None = None) -> np.ndarray:
    """A network's output, or one of its several, for many inputs, wherever the network is."""
    device = next(network.parameters()).device
    with torch.no_grad():
        answers = (network(batch.to(device)) for batch in torch.from_numpy(inputs).split(64))
        return torch.cat([(answer if output is None else answer[output]).cpu() for answer in answers]).numpy()


def _step(network: Trainable, batch: list[Tensor], optimizers: Optimizers, rate: float) -> dict[str, float]:
    with mixed_precision(batch[0].device):
        terms = network.losses(*batch)
    total = torch.stack(list(terms.values())).sum()
    if not total.isfinite():
        raise ModelError("training diverged: the loss is not a number. The last checkpoint is kept")
    network.zero_grad()
    total.backward()
    average([parameter.grad for parameter in network.parameters() if parameter.grad is not None])
    nn.utils.clip_grad_norm_(network.parameters(), 10.0, foreach=True)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()
    return {name: term.item() for name, term in terms.items()}
