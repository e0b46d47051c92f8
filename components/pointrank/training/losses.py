"""Losses: logits [R, C] and labels [R] in, a scalar out, with no host sync. Unlabelled rows count for nothing."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from pointrank.batch import UNLABELLED
from pointrank.factories import call_factory
from pointrank.models.parts import EXCLUDED

Loss = Callable[[Tensor, Tensor], Tensor]


class CrossEntropy(nn.Module):
    """A mean that is weighted by class, and smoothed over the classes that a cloud may have.

    With `focus` it is the focal loss (Lin et al., 2017), which scales a point's loss by (1 - p) to that power.
    """

    capturable = True
    weights: Tensor

    def __init__(self, weights: Tensor, smoothing: float, focus: int = 0, lovasz: bool = False) -> None:
        super().__init__()
        self.register_buffer("weights", weights, persistent=False)
        self.smoothing, self.focus, self.lovasz = smoothing, focus, lovasz

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        known, labelled = labels.clamp(min=0), labels != UNLABELLED
        log_p = logits.where(labelled[:, None], 0).log_softmax(1)
        likelihood = own = log_p.gather(1, known[:, None])[:, 0]
        if self.smoothing:
            allowed = logits != EXCLUDED
            likelihood = own.lerp((log_p * allowed).sum(1) / allowed.sum(1), self.smoothing)
        if self.focus:
            likelihood = likelihood * (1 - own.exp()) ** self.focus
        weights = self.weights[known] * labelled
        loss = -(likelihood * weights).sum() / weights.sum().clamp(min=1e-12)
        return loss + lovasz_softmax(log_p.exp(), labels) if self.lovasz else loss


class PolyFocal(CrossEntropy):
    """PointNeXt's Poly-1 focal loss (Leng et al., 2022): a sigmoid for each class, and no smoothing."""

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        truth = labels[:, None] == torch.arange(logits.shape[1], device=labels.device)
        labelled = labels != UNLABELLED
        log_q = functional.logsigmoid(logits.where(truth, -logits).where(labelled[:, None], 0))
        missed, weights = -log_q.expm1(), self.weights[labels.clamp(min=0)] * labelled
        terms = missed.square() * (missed - (0.75 - 0.5 * truth) * log_q)
        return (terms.mean(1) * weights).sum() / weights.sum().clamp(min=1e-12)


def lovasz_softmax(probabilities: Tensor, labels: Tensor) -> Tensor:
    """A smooth bound on 1 - IoU (Berman et al., 2018), as a mean over the classes that the batch has.

    Unlabelled rows get no error, so they sort last, where they add nothing.
    """
    truth = labels == torch.arange(probabilities.shape[1], device=labels.device)[:, None]
    errors = (truth.float() - probabilities.T.contiguous()).abs() * (labels != UNLABELLED)
    with torch.no_grad():
        order = errors.argsort(dim=1, descending=True, stable=True)
        missed = truth.gather(1, order).cumsum(1)
        size, wrong = missed[:, -1:], torch.arange(1, len(labels) + 1, device=labels.device)
        jaccard = wrong / (size + wrong - missed)
        steps = jaccard.diff(dim=1, prepend=torch.zeros_like(jaccard[:, :1]))
        present = size > 0
        shares = torch.empty_like(errors).scatter_(1, order, steps * present / present.sum().clamp(min=1))
    return (errors * shares).sum()


LOSSES: dict[str, Callable[[Tensor, float], Loss]] = {
    "ce": CrossEntropy,
    "ce+lovasz": partial(CrossEntropy, lovasz=True),
    "focal": partial(CrossEntropy, focus=2),
    "poly1": PolyFocal,
}


def build_loss(name: str, weights: Tensor, smoothing: float) -> Loss:
    """`weights` [C] are those of the classes."""
    if name in LOSSES:
        return LOSSES[name](weights, smoothing)
    return call_factory("--loss", name, Callable, weights, smoothing)
