"""`pointrank evaluate`: a trained model's scores on labelled data, as a tracked run."""

import time

from pointrank import tracking
from pointrank.config import EvaluateOptions
from pointrank.console import say, show_table
from pointrank.data import Corpus, load_corpus, trained_on
from pointrank.data.datasets.notes import listed
from pointrank.errors import InputError
from pointrank.files import write_json
from pointrank.inference.classifier import Classifier
from pointrank.inference.metadata import Metadata
from pointrank.inference.probes import run_probes
from pointrank.inference.scoring import score
from pointrank.tracking import schema
from pointrank.workflows import checkpoints, jobs

EVALUATES = "pointrank.evaluates"
TRAINED_ON_DATA = "pointrank.trained_on_data"


def run(options: EvaluateOptions) -> tracking.Outcome:
    with checkpoints.located(options.checkpoint) as checkpoint:
        classifier = Classifier.load(checkpoint.folder, options.device, options.model)
    metadata = classifier.metadata
    corpus = load_corpus(options.data, options.labels, options.fold, purpose="evaluate", classes=metadata.classes)
    _check(corpus, metadata, options.data)
    clouds = [cloud for clouds in corpus.split("test").values() for cloud in clouds]
    seen = [cloud.name for cloud in trained_on(metadata.trained_on, clouds)]
    for note in corpus.notes:
        say(note)
    for name in metadata.sample.features:
        if lacking := [cloud.name for cloud in clouds if name not in cloud.attributes]:
            say(f"{listed(lacking)}: no {name}, which the model was trained with")

    tags = {EVALUATES: checkpoint.run_id, TRAINED_ON_DATA: listed(seen, 20) or None}
    with tracking.command_run("evaluate", options, f"evaluate {metadata.model} on {corpus.name}", tags=tags) as tracked:
        _describe(tracked, options, metadata, corpus)
        started = time.perf_counter()
        scored = score(classifier, corpus, "test")
        summary = {"format": schema.FORMAT, **scored.metrics.scores(), "time/final_s": time.perf_counter() - started}
        summary |= {"parameters": sum(weights.numel() for weights in classifier.network.parameters())}
        summary |= {"points": int(scored.metrics.confusion().sum()), "trained_on_files": len(seen)}
        if options.probes:
            summary |= run_probes(classifier, corpus, options.probes)
        write_json(tracked.artifacts / "summary.json", summary)
        scored.save(tracked.folder / "evidence.npz")
        jobs.illustrate(tracked, corpus)
        tracked.log_summary(summary)

    _show(summary, corpus)
    if seen:
        say(f"The model was trained on points of {listed(seen)}, so these scores are optimistic.")
    say(f"Results:  {tracked.outcome().artifacts}")
    tracking.links.show(tracked.experiment_id, tracked.id)
    return tracked.outcome()


def _check(corpus: Corpus, metadata: Metadata, data: str) -> None:
    """A plain folder does not say whether it is aerial or indoor, so only shapes and scenes are told apart."""
    if not corpus.split("test"):
        raise InputError(f"--data {data} has no test split. Give one of its datasets one, or name a file or a folder.")
    if bool(corpus.categories) != bool(metadata.categories):
        kinds = ("shapes", "scenes") if corpus.categories else ("scenes", "shapes")
        raise InputError(f"--data {data} holds {kinds[0]}, but the model was trained on {kinds[1]}. Use another model.")
    if tuple(corpus.categories.values()) != metadata.spec.parts:
        raise InputError(
            f"--data {data} has other categories or parts than the model: {listed(list(metadata.categories))}."
        )


def _describe(run: tracking.Run, options: EvaluateOptions, metadata: Metadata, corpus: Corpus) -> None:
    params = {"model.name": metadata.model, "model.size": metadata.spec.size, "model.checkpoint": options.checkpoint}
    params |= corpus.params() | {"code.version": tracking.code_version()}
    given = options.model_dump(mode="json", exclude={"out", "experiment"})
    record = {
        "format": schema.FORMAT,
        "kind": "evaluate",
        "params": params,
        "options": given,
        "classes": metadata.classes,
    }
    write_json(run.artifacts / "run.json", record)
    run.log_params(params)
    run.log_dataset(corpus.name, corpus.digest, jobs.portable(options.data), "evaluation")


def _show(summary: dict[str, float], corpus: Corpus) -> None:
    def cell(key: str) -> str:
        return f"{summary[key]:.3f}" if key in summary else "-"

    names = [] if corpus.categories else corpus.classes
    rows = [
        [name, cell(f"test/{name}/miou"), *(cell(f"test/{name}/iou/{one}") for one in names)]
        for name in corpus.split("test")
    ]
    show_table(["dataset", "mIoU", *names], rows)
    probed = [key.removesuffix("/agreement") for key in summary if key.endswith("/agreement")]
    if probed:
        rows = [[*key.split("/")[1:], cell(f"{key}/miou"), cell(f"{key}/agreement")] for key in probed]
        show_table(["probe", "strength", "mIoU", "same label"], [["clean", "", cell("probe/clean/miou"), ""], *rows])
    shapes = f", CmIoU {cell('test/cmiou')}" if corpus.categories else ""
    say(f"Over all {summary['points']:,} labelled points: test mIoU {cell('test/miou')}{shapes}.")
