"""How a model's score and its labels change when fixed test samples are corrupted.

The probes change what the network sees, after a sample is cut. Whole-cloud prediction would hide some of that: it
puts points in an order of its own, thins them, and scales shapes.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pointrank.console import progress
from pointrank.data import Cloud, Corpus
from pointrank.inference.classifier import Classifier
from pointrank.inference.corruptions import ADDED, STRENGTHS, Scene
from pointrank.inference.metrics import Metrics
from pointrank.inference.voting import batches, cut
from pointrank.sampling import SampleSpec, make_sample, read_around

PROBED_POINTS = 2**18
"""What the samples of all datasets hold together, if each dataset still gets `FEWEST_SAMPLES`."""
FEWEST_SAMPLES = 8


class _Trial(NamedTuple):
    dataset: str
    cloud: Cloud
    scene: Scene


def run_probes(classifier: Classifier, corpus: Corpus, names: Collection[str]) -> dict[str, float]:
    """`probe/clean/miou`, and `probe/<name>/<strength>/{miou,agreement}` for `names`, which may hold "all".

    Agreement is the share of the surviving points that keep the label they had in the clean sample.
    """
    split = "test" if corpus.split("test") else "val"
    trials = list(_trials(classifier.metadata.sample, corpus, split))
    settings = [
        (corrupt, strength)
        for corrupt, strengths in STRENGTHS.items()
        if "all" in names or corrupt.__name__ in names
        for strength in strengths
    ]

    def miou(found: Sequence[np.ndarray]) -> float:
        tally = Metrics(corpus, split)
        for trial, labels in zip(trials, found, strict=True):
            tally.add(trial.dataset, trial.cloud, np.where(labels < 0, -1, trial.scene.points.labels), labels)
        return tally.scores().get(f"{split}/miou", math.nan)

    clean = _labels(classifier, trials, [trial.scene for trial in trials])
    scores = {"probe/clean/miou": miou(clean)}
    with progress("Probing", len(settings)) as advance:
        for corrupt, strength in settings:
            scenes = [corrupt(trial.scene, strength, np.random.default_rng(seed)) for seed, trial in enumerate(trials)]
            found = _labels(classifier, trials, scenes)
            after, before = np.concatenate(found), np.concatenate(clean)
            key = f"probe/{corrupt.__name__}/{strength:g}"
            scores |= {f"{key}/miou": miou(found), f"{key}/agreement": float((after == before)[after >= 0].mean())}
            advance(1)
    return {key: value for key, value in scores.items() if not math.isnan(value)}


def _trials(spec: SampleSpec, corpus: Corpus, split: str) -> Iterator[_Trial]:
    """The same samples for every model with this sampler."""
    datasets, rng = corpus.split(split), np.random.default_rng(0)
    count = max(FEWEST_SAMPLES, PROBED_POINTS // (spec.points * len(datasets)))
    for dataset, clouds in datasets.items():
        if spec.region == "whole":
            chosen = np.sort(rng.permutation(len(clouds))[:count])
        else:
            labelled = np.array([cloud.class_counts.sum() for cloud in clouds])
            chosen = rng.choice(len(clouds), count, p=labelled / labelled.sum())
        for cloud in (clouds[number] for number in chosen):
            centre, (lower, upper) = cloud.pick(rng), (cloud.lower, cloud.upper)
            points = read_around(spec, cloud, centre)
            rows = make_sample(replace(spec, fill="mask"), points, centre, rng, bounds=(lower, upper)).rows
            if not len(rows):
                continue
            points, spacing = points.take(rows), spec.spacing
            if spec.region == "whole":
                centre, spacing = (lower + upper) / 2, spacing * (upper - lower).max() / 2
            points = replace(points, xyz=points.xyz - centre, index=np.arange(len(rows)))
            yield _Trial(dataset, cloud, Scene(points, (lower - centre, upper - centre), spacing))


def _labels(classifier: Classifier, trials: Sequence[_Trial], scenes: Sequence[Scene]) -> list[np.ndarray]:
    """For each trial, the class of each row of its clean sample; -1 for the rows that the scene has lost."""
    spec = classifier.metadata.sample
    found = [np.full(len(trial.scene.points), -1) for trial in trials]
    for batch in batches(range(len(trials)), lambda number: len(scenes[number].points), classifier):
        samples = []
        for number in batch:
            # A shape is scaled by its bounds. Those stay the clean ones, or they would undo a change of scale.
            bounds = (trials[number].scene if spec.region == "whole" else scenes[number]).bounds
            samples.append(cut(spec, scenes[number].points, np.zeros(3), bounds, trials[number].cloud.category))
        for number, sample, probabilities in zip(batch, samples, classifier.run(samples), strict=True):
            index = np.where(sample.rows < 0, ADDED, scenes[number].points.index[sample.rows])
            found[number][index[index != ADDED]] = probabilities.argmax(axis=1)[index != ADDED]
    return found
