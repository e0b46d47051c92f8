"""Matrix products over rows, and their fusions with a maximum and with statistics."""

from torch import Tensor
from torch.nn import functional

from pointrank.ops.clouds import Clouds
from pointrank.ops.pooling import cloud_max


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, slope: float = 1.0) -> Tensor:
    """[R, O]: `x` [R, I] times the transpose of `weight` [O, I], plus `bias`, through a leaky ReLU of this slope."""
    y = functional.linear(x, weight, bias)
    return y if slope == 1 else functional.leaky_relu(y, slope)


def linear_max(x: Tensor, weight: Tensor, groups: Clouds) -> Tensor:
    """[G, O]: each channel's maximum of `linear` over each group of rows."""
    return cloud_max(linear(x, weight), groups)


def covariance(x: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    """The mean [C] and the biased covariance [C, C] of the real rows of `x`, in float32."""
    real = x.new_ones(len(x), 1) if mask is None else mask[:, None].float()
    mean = (x * real).sum(0) / real.sum()
    centred = (x - mean) * real
    return mean, centred.T @ centred / real.sum()
