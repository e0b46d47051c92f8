"""The built-in networks. This module imports nothing, so options can list them without torch."""

NETWORKS = {
    "pointnet": "PointNet",
    "pointnet2": "PointNet2",
    "kpconv": "KPConv",
    "ppnet": "PPNet",
    "rsconv": "RSConv",
    "randlanet": "RandLANet",
    "dgcnn": "DGCNN",
    "pointnext": "PointNeXt",
    "spunet": "SpUNet",
    "litept": "LitePT",
    "ptv3": "PTv3",
}
"""The class of each model, in the module of the model's name under `pointrank.models`."""
DEFAULT_NETWORK = "kpconv"
