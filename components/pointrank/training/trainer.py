"""One training or evaluation step: forward pass, loss, backward pass and optimiser, with no host sync."""

from typing import Any

import torch
from torch import Tensor, nn

from pointrank.batch import UNLABELLED, Batch, PackedBatch
from pointrank.models.capture import BatchFunction, Replayer, can_capture
from pointrank.models.parts import EXCLUDED
from pointrank.models.runtime import forward_with_penalty
from pointrank.models.spec import ModelSpec

MIN_STEPS_TO_CAPTURE = 10
"""A shorter run does not repay the capture of a CUDA graph."""


class AdamW:
    """torch's fused AdamW kernel, called directly because `torch.optim` spends seconds importing the compiler.

    Matrices decay; biases and the scales of norms do not. The rate is a tensor, so a captured step can follow it.
    """

    def __init__(self, network: nn.Module, weight_decay: float, device: torch.device) -> None:
        self.parameters = {name: value for name, value in network.named_parameters() if value.requires_grad}
        self.weight_decay = weight_decay
        self.rate = torch.zeros((), device=device)
        self.state = {"steps": torch.zeros((), device=device)}
        for name, value in self.parameters.items():
            self.state |= {f"mean.{name}": torch.zeros_like(value), f"square.{name}": torch.zeros_like(value)}

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients."""
        steps = self.state["steps"].add_(1)
        rate: Any = 0.0 if steps.is_meta else self.rate  # the meta device lacks the form that takes a tensor
        gradients = {name: value.grad for name, value in self.parameters.items() if value.grad is not None}
        for decays in (True, False):
            if names := [name for name, gradient in gradients.items() if (gradient.ndim > 1) == decays]:
                torch._fused_adamw_(
                    [self.parameters[name] for name in names],
                    [gradients[name] for name in names],
                    [self.state[f"mean.{name}"] for name in names],
                    [self.state[f"square.{name}"] for name in names],
                    [],
                    [steps] * len(names),
                    lr=rate,
                    beta1=0.9,
                    beta2=0.999,
                    weight_decay=self.weight_decay if decays else 0.0,
                    eps=1e-8,
                    amsgrad=False,
                    maximize=False,
                )

    def drop_gradients(self) -> None:
        for value in self.parameters.values():
            value.grad = None


class Trainer:
    """Trains and evaluates `network`, which it moves to `device`. `steps` is the length of the run.

    On a GPU, the steps of a network whose attribute `capturable` is true are replayed as CUDA graphs.
    """

    def __init__(
        self,
        network: nn.Module,
        spec: ModelSpec,
        device: torch.device,
        *,
        class_weights: Tensor | None,
        smoothing: float,
        weight_decay: float,
        steps: int,
    ) -> None:
        self.device = torch.device(device)
        self.network, self.spec, self.smoothing = network.to(device), spec, smoothing
        self.class_weights = (torch.ones(spec.classes) if class_weights is None else class_weights).float().to(device)
        self.optimiser = AdamW(network, weight_decay, self.device)
        capture = can_capture(network, self.device) and steps >= MIN_STEPS_TO_CAPTURE
        self.replayer = Replayer(self.device) if capture else None

    def train(self, batch: PackedBatch | Batch, rate: float) -> tuple[Tensor, Tensor]:
        """Take one step at this learning rate. Returns the loss and the predicted classes [R], on the device."""
        self._set_mode(training=True)
        self.optimiser.rate.fill_(rate)
        return self._run(self._train, batch)

    @torch.no_grad()
    def evaluate(self, batch: PackedBatch | Batch) -> tuple[Tensor, Tensor]:
        """The loss and the predicted classes [R], on the device."""
        self._set_mode(training=False)
        return self._run(self._evaluate, batch)

    def state(self) -> dict[str, Tensor]:
        """A copy of the network and the optimiser, on the CPU."""
        network = {f"network.{name}": value for name, value in self.network.state_dict().items()}
        optimiser = {f"optimiser.{name}": value for name, value in self.optimiser.state.items()}
        return {name: value.to("cpu", copy=True).contiguous() for name, value in (network | optimiser).items()}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        """Go back to a `state`."""
        self.network.load_state_dict({name: tensors[f"network.{name}"] for name in self.network.state_dict()})
        for name, value in self.optimiser.state.items():
            value.copy_(tensors[f"optimiser.{name}"])

    def _set_mode(self, training: bool) -> None:
        if self.network.training != training:
            self.network.train(training)

    def _run(self, step: BatchFunction, batch: PackedBatch | Batch) -> tuple[Tensor, Tensor]:
        batch = batch.to(self.device)
        if isinstance(batch, Batch):
            loss, predicted = self._run(step, packed := batch.packed())
            return loss, packed.clouds().unpack(predicted)
        loss, predicted = self.replayer(step, batch) if self.replayer else step(batch)
        return loss, predicted

    def _train(self, batch: PackedBatch) -> tuple[Tensor, Tensor]:
        logits, penalty = forward_with_penalty(self.network, batch, self.spec)
        loss = self._loss(logits, batch.labels)
        loss = loss if penalty is None else loss + penalty
        try:
            loss.backward()
            self.optimiser.step()
        finally:  # also after a failed capture, whose gradients were never computed
            self.optimiser.drop_gradients()
        return loss.detach(), logits.detach().max(1).indices

    def _evaluate(self, batch: PackedBatch) -> tuple[Tensor, Tensor]:
        logits, _ = forward_with_penalty(self.network, batch, self.spec)
        return self._loss(logits, batch.labels), logits.max(1).indices

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Cross-entropy, as a weighted mean over labelled points, smoothed over the classes that a cloud may have."""
        labels, labelled = labels.clamp(min=0), labels != UNLABELLED
        log_p = logits.where(labelled[:, None], 0).log_softmax(1)
        likelihood = log_p.gather(1, labels[:, None])[:, 0]
        if self.smoothing:
            allowed = logits != EXCLUDED
            likelihood = likelihood.lerp((log_p * allowed).sum(1) / allowed.sum(1), self.smoothing)
        weights = self.class_weights[labels] * labelled
        return -(likelihood * weights).sum() / weights.sum().clamp(min=1e-12)
