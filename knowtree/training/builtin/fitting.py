"""The training loop of the small networks, which take minutes on a CPU."""

import logging
import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from knowtree.training.runs import SEED

B = TypeVar("B")
log = logging.getLogger(__name__)


def fit(
    network: torch.nn.Module, batches: Sequence[B], loss: Callable[[B], torch.Tensor], rate: float, steps: int
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    shuffler, waiting, recent = random.Random(SEED), list[B](), list[float]()
    network.train()
    for step in range(1, steps + 1):
        waiting = waiting or shuffler.sample(batches, len(batches))
        optimiser.zero_grad()
        value = loss(waiting.pop())
        torch.autograd.backward(value)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        recent.append(value.item())
        if step % max(1, steps // 10) == 0:
            log.info("step %d of %d: loss %.3f", step, steps, sum(recent) / len(recent))
            recent.clear()
    network.eval()
