"""Train, track, tune and rank point-cloud segmentation models."""

__version__ = "0.1.0"
