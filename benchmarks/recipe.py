"""Train with one part of the recipe taken out at a time: python -m benchmarks.recipe --data survey.yaml [--holdout X]

Only validation data is scored. The test splits are dropped before training, so they cannot steer a choice.
"""

import argparse
import io
import statistics
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from pointrank.sampling.inputs import input_width

from pointrank.config import TrainOptions
from pointrank.data import Corpus
from pointrank.training.loop import fit
from pointrank.training.recipe import Recipe, resolve
from pointrank.workflows import jobs


def variants(recipe: Recipe) -> dict[str, Recipe]:
    sample, protocol = recipe.sample, recipe.protocol
    samples = {"no-heights": replace(sample, context="none"), "no-surface": replace(sample, surface=False)}
    protocols = {
        "no-thinning": replace(protocol, augmentation=replace(protocol.augmentation, sparse=0.0)),
        "no-cosine": replace(protocol, schedule="exponential"),
        "no-regularisers": replace(protocol, smoothing=0.0, weight_decay=0.0),
    }
    changes: dict[str, dict[str, object]] = {"whole": {}}
    for name, spec in samples.items():
        changes[name] = {"sample": spec, "spec": replace(recipe.spec, features=input_width(spec))}
    changes |= {name: {"protocol": changed} for name, changed in protocols.items()}
    return {name: recipe.model_copy(update=change) for name, change in changes.items()}


def without_test(corpus: Corpus) -> Corpus:
    return replace(corpus, datasets=tuple(replace(one, splits=one.splits | {"test": []}) for one in corpus.datasets))


def validation_miou(corpus: Corpus, recipe: Recipe) -> float:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        return fit(corpus, recipe, Path(folder))["val/miou"]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "holdout", "model", "epochs", "steps"):
        parser.add_argument(f"--{name}", default="")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    given = vars(parser.parse_args(arguments))
    seeds = given.pop("seeds")
    options = TrainOptions.parse(given | {"preset": "quick"})
    corpus = without_test(jobs.load(options))
    for name, recipe in variants(resolve(options, corpus)).items():
        scores = [validation_miou(corpus, recipe.model_copy(update={"seed": seed})) for seed in seeds]
        print(f"{name}: mean {statistics.fmean(scores):.3f} of {', '.join(f'{score:.3f}' for score in scores)}")


if __name__ == "__main__":
    main()
