"""Time whole epochs against their bare training steps and evaluation passes.

    python -m benchmarks.epoch [--data demo --model randlanet --preset quick --steps 100]

A whole epoch is the time from the end of one to the end of the next, so it holds sampling, scoring and saving. The bare
side runs the same batches, made beforehand.
"""

import argparse
import io
import statistics
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from pointrank.config import TrainOptions
from pointrank.data import Corpus
from pointrank.models import build_model
from pointrank.models.runtime import pick_device
from pointrank.training.epochs import Epochs
from pointrank.training.loop import fit, make_trainer
from pointrank.training.recipe import Recipe, resolve
from pointrank.workflows.loading import load

EPOCHS = 4


class Timing(NamedTuple):
    whole_s: float
    bare_s: float
    real_rows: float
    """Their share in the training steps."""

    def __str__(self) -> str:
        ratio = self.whole_s / self.bare_s
        return f"whole {self.whole_s:.2f} s, bare {self.bare_s:.2f} s: {ratio:.2f}x; {self.real_rows:.0%} real rows"


def time_epoch(**given: object) -> Timing:
    options = TrainOptions.parse(given | {"epochs": EPOCHS})
    corpus = load(options)
    recipe = resolve(options, corpus)
    return Timing(_whole(corpus, recipe), *_bare(corpus, recipe))


def _whole(corpus: Corpus, recipe: Recipe) -> float:
    ends: list[float] = []
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        fit(corpus, recipe, Path(folder), on_epoch=lambda row: ends.append(time.perf_counter()))
    return float(np.median(np.diff(ends)))


def _bare(corpus: Corpus, recipe: Recipe) -> tuple[float, float]:
    device = pick_device()
    trainer = make_trainer(build_model(recipe.model, recipe.spec), corpus, recipe, device)
    epochs, times, real, rows = Epochs(corpus, recipe, trainer, device), [], 0, 0
    epochs.warm_up()
    scored = [batch for split in ("val", "test") for one in epochs.fixed_groups(split) for batch in one.batches.batches]
    for epoch in range(2, EPOCHS + 1):
        trained = [batch for group in epochs.training_groups(epoch, recipe.steps) for batch in group.batches.batches]
        real += sum(int(batch.counts.sum()) for batch in trained)
        rows += sum(len(batch.xyz) for batch in trained)
        start = time.perf_counter()
        for batch in trained:
            trainer.train(batch, 1e-3)
        for batch in scored:
            trainer.evaluate(batch)
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times), real / rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "model", "preset", "steps"):
        parser.add_argument(f"--{name}", default="")
    print(time_epoch(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
