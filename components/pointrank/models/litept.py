"""LitePT-S: convolution on the fine grids, and attention with rotary positions on the coarse."""

from typing import ClassVar

from pointrank.models.transformer import PointTransformer, Size


class LitePT(PointTransformer):
    sizes: ClassVar = {
        "full": Size((36, 72, 144, 252, 504), (2, 2, 2, 6, 2), (72, 72, 144, 252), 0, head=18, convolving=3),
        "quick": Size(
            (48, 48, 48, 72, 96), (1,) * 5, (48, 48, 48, 72), 0, 24, 3, side=3, patch=128, drop=0, rate_share=1
        ),
    }
