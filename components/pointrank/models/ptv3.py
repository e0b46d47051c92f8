"""Point Transformer V3 (Wu et al., 2024): each block convolves, then attends along a space-filling curve."""

from typing import ClassVar

from pointrank.models.transformer import PointTransformer, Size


class PTv3(PointTransformer):
    sizes: ClassVar = {
        "full": Size((32, 64, 128, 256, 512), (2, 2, 2, 6, 2), (64, 64, 128, 256), 2, head=16),
        "quick": Size((16, 32, 32, 48, 48), (1,) * 5, (32, 32, 32, 48), 1, 16, side=3, patch=32, drop=0, rate_share=1),
    }
