import torch
from torch import nn

from pointrank import ops
from pointrank.models.blocks import PooledStack, Stack
from pointrank.ops.edges import Edges


class EdgeNet(nn.Module):
    """Describes each point by the offsets of its 16 nearest neighbours."""

    capturable = True

    def __init__(self, spec):
        super().__init__()
        self.spacing = spec.spacing
        self.local = PooledStack([3, 16, 32], slope=0.1)
        self.mix = Stack([32 + 3 + spec.features, 64, 64], slope=0.1)
        self.logits = nn.Linear(64, spec.classes)

    def forward(self, batch):
        clouds = ops.Clouds.from_padded(batch.xyz, batch.counts)
        edges = Edges.from_search(clouds, clouds, ops.knn(clouds, clouds, 16), self.spacing)
        local = self.local.pool(edges.xyz, edges)
        x = torch.cat([local, clouds.xyz, clouds.pack(batch.features)], 1)
        return clouds.unpack(self.logits(self.mix(x, clouds.mask)))
