"""The shape of the surface around each point, from the covariance of its nearest neighbours."""

import torch
from torch import Tensor

from pointrank import ops
from pointrank.ops.neighbourhoods import neighbour_moments
from pointrank.sampling.features.base import Feature
from pointrank.sampling.samplers import Sampler
from pointrank.sampling.samples import Samples

NEIGHBOURS = 10


class Surface(Feature):
    """Roughness, flatness to the horizon, the neighbourhood's size, and the offset from the plane that fits it."""

    name, width = "surface", 4

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        clouds = ops.Clouds.from_packed(samples.xyz / sampler.spacing, samples.counts.int(), sampler.spec.points)
        roughness, upward, size, offset = fit_planes(clouds.xyz, ops.knn(clouds, clouds, NEIGHBOURS))
        channels = [(25 * roughness).log1p() - 1.3, 2 * upward - 1, (2.5 * size).log1p() - 1.2, (3.5 * offset).tanh()]
        return torch.stack(channels, 1)


def fit_planes(xyz: Tensor, neighbours: Tensor) -> tuple[Tensor, ...]:
    """The least standard deviation, |z| of its direction, the greatest one, and the point's offset along the first."""
    mx, my, mz, xx, xy, xz, yy, yz, zz = neighbour_moments(xyz, neighbours)
    for product, first, second in (xx, mx, mx), (xy, mx, my), (xz, mx, mz), (yy, my, my), (yz, my, mz), (zz, mz, mz):
        product.addcmul_(first, second, value=-1)
    xy2, xz2, yz2 = xy * xy, xz * xz, yz * yz

    # The eigenvalues of a symmetric 3 x 3 matrix are the roots of a cubic, which has a trigonometric solution.
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = ((a * a + b * b + c * c) / 6 + (xy2 + xz2 + yz2) / 3).sqrt_() + 1e-30
    determinant = a * (b * c - yz2) - b * xz2 - c * xy2 + 2 * xy * yz * xz
    angle = (determinant / (2 * spread**3)).clamp_(-1, 1).acos_() / 3
    least, most = (mean.addcmul(spread, (angle + turn).cos_(), value=2) for turn in (2 * torch.pi / 3, 0))

    # The adjugate of (covariance - least) is a multiple of normal x normal: its last column is nz * normal.
    a, b, c = xx - least, yy - least, zz - least
    nx, ny, nz = xy * yz - xz * b, xy * xz - a * yz, a * b - xy2
    trace = nz + (a + b) * c - yz2 - xz2 + 1e-12
    offset = -(mx * nx + my * ny + mz * nz) / trace  # fades out on walls, which have no upper side
    least, upward, most = (value.float().clamp_(min=0).sqrt_() for value in (least, (nz / trace).clamp_(max=1), most))
    return least, upward, most, offset.float()
