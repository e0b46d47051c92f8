"""`pointrank prepare`: read the data into the cache, and show what it holds."""

import json
import time
from typing import Any

import numpy as np

from pointrank import tracking
from pointrank.config import PrepareOptions
from pointrank.console import say, show_table
from pointrank.data import Cloud, Corpus, load_corpus
from pointrank.data.corpus import SPLITS
from pointrank.tracking import schema

MOST_CLASS_COLUMNS = 6


def run(options: PrepareOptions) -> tracking.Outcome:
    started = time.perf_counter()
    corpus = load_corpus(options.data, options.labels, options.fold, purpose="prepare")
    seconds = time.perf_counter() - started
    rows = [
        {"dataset": dataset.name, "split": split, **_describe(clouds)}
        for dataset in corpus.datasets
        for split, clouds in dataset.splits.items()
    ]
    _show(corpus, rows)
    with tracking.command_run("prepare", options, f"prepare {corpus.name}") as tracked:
        tracked.log_params(corpus.params())
        points = {f"{split}/points": sum(row["points"] for row in rows if row["split"] == split) for split in SPLITS}
        tracked.log_metrics({**points, "time/prepare_s": seconds})
        record = {"format": schema.FORMAT, "classes": corpus.classes, "splits": rows, "notes": corpus.notes}
        (tracked.artifacts / "data.json").write_text(json.dumps(record, indent=2), encoding="utf-8")
    return tracked.outcome()


def _describe(clouds: list[Cloud]) -> dict[str, Any]:
    points = sum(cloud.size for cloud in clouds)
    return {
        "files": len(clouds),
        "points": points,
        "density": points / sum(cloud.size / cloud.density for cloud in clouds),
        "units": sorted({cloud.block.units for cloud in clouds}),
        "features": sorted({name for cloud in clouds for name in cloud.attributes}),
        "class_counts": np.sum([cloud.class_counts for cloud in clouds], axis=0).tolist(),
    }


def _show(corpus: Corpus, rows: list[dict[str, Any]]) -> None:
    say(f"{corpus.name}: {corpus.scene}, {len(corpus.classes)} classes, {sum(row['points'] for row in rows):,} points")
    inline = corpus.classes if len(corpus.classes) <= MOST_CLASS_COLUMNS else ()
    show_table(
        ["dataset", "split", "files", "points", "per m2", "units", *inline, "unlabelled", "features"],
        [
            [
                *(row["dataset"], row["split"], f"{row['files']:,}", f"{row['points']:,}"),
                "-" if corpus.scene == "shapes" else f"{row['density']:,.1f}",
                "-" if corpus.scene == "shapes" else ", ".join(row["units"]),
                *(f"{count / row['points']:.1%}" for count in row["class_counts"][: len(inline)]),
                f"{1 - sum(row['class_counts']) / row['points']:.1%}",
                ", ".join(row["features"]),
            ]
            for row in rows
        ],
    )
    if not inline:
        splits = [split for split in SPLITS if corpus.split(split)]
        counts = np.array([np.sum([r["class_counts"] for r in rows if r["split"] == s], axis=0) for s in splits])
        shares = zip(corpus.classes, (counts / counts.sum(axis=1, keepdims=True)).T, strict=True)
        show_table(["class", *splits], [[name, *(f"{x:.1%}" for x in share)] for name, share in shares if share.any()])
    for note in corpus.notes:
        say(note)
