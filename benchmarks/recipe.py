"""Compare recipes on sites that are left out of training.

    python -m benchmarks.recipe --data survey.yaml --unseen sites.yaml --steps 600 '{}' '{loss: ce}' '{model: ppnet}'

Each variant is a mapping of train options. It trains on --data, whose test splits are dropped so that they cannot steer
a choice, and is scored on every labelled point of --unseen.
"""

import argparse
import io
import statistics
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from pointrank.config import TrainOptions
from pointrank.data import load_corpus
from pointrank.inference.classifier import Classifier
from pointrank.inference.scoring import score
from pointrank.textfiles import parse_yaml
from pointrank.training.loop import fit
from pointrank.training.recipe import resolve
from pointrank.workflows.loading import load


def unseen_miou(options: TrainOptions, unseen: str) -> float:
    corpus = load(options)
    corpus = replace(corpus, datasets=tuple(replace(one, splits=one.splits | {"test": []}) for one in corpus.datasets))
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        assert "test/miou" not in fit(corpus, resolve(options, corpus), Path(folder))
        classifier = Classifier.load(Path(folder, "artifacts", "model"), model=options.model)
        sites = load_corpus(unseen, purpose="evaluate", classes=classifier.classes)
        return score(classifier, sites, "test").metrics.scores()["test/miou"]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("variants", nargs="+")
    parser.add_argument("--data", required=True)
    parser.add_argument("--unseen", required=True)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    given = parser.parse_args(arguments)
    for variant in given.variants:
        options = {"data": given.data, "preset": "quick", "epochs": 1, "steps": given.steps} | parse_yaml(
            variant, variant
        )
        scores = [unseen_miou(TrainOptions.parse(options | {"seed": seed}), given.unseen) for seed in given.seeds]
        print(
            f"{variant}: mean {statistics.fmean(scores):.3f} of {', '.join(f'{one:.3f}' for one in scores)}", flush=True
        )


if __name__ == "__main__":
    main()
