"""A network's input channels. Each subclass of `Feature` in this folder is in the table, as `name@version`."""

from pointrank.sampling.features.base import FEATURES, Feature, compute_features, input_width, newest
from pointrank.sampling.tables import import_members

__all__ = ["FEATURES", "Feature", "compute_features", "input_width", "newest"]

import_members(__name__)
