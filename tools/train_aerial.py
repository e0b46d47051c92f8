"""Train the shipped model, `builtin:aerial`: python -m tools.train_aerial --data open.yaml

The collection names the real sites. Synthetic surveys are added, and the checkpoint is written into the package.
With `--leave-out`, those sites are scored instead of trained on, and the package is left as it is.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from pointrank.config import TrainOptions
from pointrank.data.synthetic.surveys import write_surveys
from pointrank.textfiles import read_yaml
from pointrank.training.loop import fit
from pointrank.training.recipe import resolve
from pointrank.workflows.checkpoints import BUILT_IN, FILES
from pointrank.workflows.loading import load

RECIPE = {"model": "kpconv", "preset": "quick", "epochs": 1, "steps": 17000, "holdout": "validation"}
LABELS = {"ground": [2], "building": [6], "vegetation": [5, 4, 3], "other": [1, 17, 26]}
"""17 and, in the Netherlands, 26 are bridges. Water stays unlabelled, as it looks like the ground."""
MIXED_CLASS_1 = ("yvelines", "delft")
"""Sites whose class 1 holds roofs or trees, so that it teaches nothing."""
SYNTHETIC_DATASETS, SCENES = 5, 24


def collection(real: Path, folder: Path, left_out: list[str]) -> Path:
    """The real validation files only calibrate, so that no site gives up a part of its area."""
    datasets: dict[str, Any] = {"validation": {"train": [], "labels": LABELS}}
    for name, splits in read_yaml(real)["datasets"].items():
        paths = {
            split: [str(real.parent / path) for path in _listed(splits.get(split, []))] for split in ("train", "val")
        }
        labels = LABELS | {"other": LABELS["other"][name in MIXED_CLASS_1 :]}
        datasets[name] = {"test" if name in left_out else "train": paths["train"], "labels": labels}
        datasets["validation"]["train"] += paths["val"]
    scenes = list(map(str, write_surveys(folder / "synthetic", SYNTHETIC_DATASETS * SCENES + 2)))
    for number in range(SYNTHETIC_DATASETS):
        datasets[f"synthetic {number + 1}"] = {"train": scenes[number * SCENES :][:SCENES], "labels": LABELS}
    datasets["synthetic test"] = {"test": scenes[-2:], "labels": LABELS}
    (path := folder / "aerial.json").write_text(json.dumps({"classes": list(LABELS), "datasets": datasets}))
    return path


def _listed(paths: str | list[str]) -> list[str]:
    return [paths] if isinstance(paths, str) else paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="SITE")
    parser.add_argument("--steps", type=int, default=RECIPE["steps"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = collection(given.data.absolute(), folder, given.leave_out)
        options = TrainOptions.parse(RECIPE | {"data": data, "steps": given.steps})
        corpus = load(options)
        summary = fit(corpus, resolve(options, corpus), folder)
        for site in corpus.split("test"):
            print(f"{site}: mIoU {summary[f'test/{site}/miou']:.1%}")
        for file in () if given.leave_out else FILES:
            shutil.copyfile(folder / "artifacts" / "model" / file, BUILT_IN["builtin:aerial"] / file)


if __name__ == "__main__":
    main()
