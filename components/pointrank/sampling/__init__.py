"""From clouds to batches: crops, thinning, inputs, augmentation and the mixing of datasets."""

from pointrank.sampling.augment import Augmentation
from pointrank.sampling.crops import crop, read_around, thin
from pointrank.sampling.samples import Sample, collate, make_sample
from pointrank.sampling.spec import SampleSpec

__all__ = ["Augmentation", "Sample", "SampleSpec", "collate", "crop", "make_sample", "read_around", "thin"]
