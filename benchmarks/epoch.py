"""Time whole epochs through `mlflow run` against their bare training steps and evaluation passes.

    python -m benchmarks.epoch [--data demo --model randlanet --preset quick --steps 100]

A whole epoch is the time between two epochs' entries in MLflow, so it holds sampling, scoring, saving and logging.
The bare side runs the same batches, made beforehand.
"""

import argparse
import statistics
import time

import numpy as np
import torch

from benchmarks.commands import seconds, workspace
from pointrank.config import TrainOptions
from pointrank.models import build_model
from pointrank.models.runtime import pick_device
from pointrank.tracking import store
from pointrank.training.epochs import Epochs
from pointrank.training.loop import make_trainer
from pointrank.training.recipe import resolve
from pointrank.workflows import jobs

EPOCHS = 4


def whole_epoch(options: dict[str, object]) -> float:
    seconds("mlflow run", "train", options | {"experiment": "epoch"})
    (run,) = store.search(store.experiment_id("epoch", create=False), "")
    logged = sorted(metric.timestamp for metric in store.client().get_metric_history(run.info.run_id, "train/loss"))
    return float(np.median(np.diff(logged))) / 1000


def bare_epoch(options: TrainOptions) -> float:
    corpus, device = jobs.load(options), pick_device()
    recipe = resolve(options, corpus)
    trainer = make_trainer(build_model(recipe.model, recipe.spec), corpus, recipe, device)
    epochs, times = Epochs(corpus, recipe, trainer, device), []
    epochs.warm_up()
    scored = [batch.to(device) for split in ("val", "test") for batch, _ in epochs.fixed_batches(split)]
    for epoch in range(2, EPOCHS + 1):
        trained = [batch.to(device) for batch, _ in epochs.training_batches(epoch, recipe.steps)]
        start = time.perf_counter()
        for batch in trained:
            trainer.train(batch, 1e-3)
        for batch in scored:
            trainer.evaluate(batch)
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=jobs.portable, default="demo")
    for name in ("model", "preset", "steps"):
        parser.add_argument(f"--{name}", default="")
    options = vars(parser.parse_args()) | {"epochs": EPOCHS}
    with workspace():
        whole, bare = whole_epoch(options), bare_epoch(TrainOptions.parse(options))
    print(f"Whole epoch {whole:.2f} s, bare {bare:.2f} s: {whole / bare:.2f}x")


if __name__ == "__main__":
    main()
