"""The one place where counts of points become metric keys."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from pointrank.analysis.iou import class_iou, confusion_matrix, mean_iou, shape_iou
from pointrank.data import Cloud, Corpus
from pointrank.workers import Workers


class Metrics:
    """Collects the predictions on one split. Scenes pool one confusion matrix per dataset; shapes are scored singly."""

    def __init__(self, corpus: Corpus, split: str, published: bool = False) -> None:
        """The `published` mean of a scene also has the classes that are only predicted."""
        self._corpus, self._split, self._published = corpus, split, published
        self._parts = list(corpus.categories.values())
        # Both are keyed by (dataset, subset), where subset None stands for the whole dataset.
        self._pooled: dict[tuple[str, str | None], np.ndarray] = defaultdict(self._empty)
        self._shapes: dict[tuple[str, str | None], list[float]] = defaultdict(list)
        self._categories: dict[int, list[float]] = defaultdict(list)

    def add(self, dataset: str, cloud: Cloud, truth: np.ndarray, predicted: np.ndarray) -> None:
        """Count some points of `cloud`, skipping the unlabelled. For shapes, one call is one whole shape."""
        self.add_counts(dataset, cloud, confusion_matrix(truth, predicted, len(self._corpus.classes)))

    def add_counts(self, dataset: str, cloud: Cloud, counts: np.ndarray) -> None:
        """The same, from a confusion matrix."""
        if not counts.any():
            return
        groups = [(dataset, subset) for subset in (None, *cloud.subsets)]
        for group in groups:
            self._pooled[group] += counts
        if self._parts:
            score = shape_iou(counts, self._parts[cloud.category])
            for scores in (self._categories[cloud.category], *(self._shapes[group] for group in groups)):
                scores.append(score)

    def gather(self, workers: Workers) -> None:
        """Add what the other workers have counted."""
        tables: list[dict] = [self._pooled, self._shapes, self._categories]
        gathered = workers.gather([dict(table) for table in tables])
        for theirs in gathered[: workers.rank] + gathered[workers.rank + 1 :]:
            for table, other in zip(tables, theirs, strict=True):
                for key, counted in other.items():
                    table[key] += counted

    def confusion(self) -> np.ndarray:
        """int64 [C, C], over all datasets; rows are the truth."""
        return sum((counts for (_, subset), counts in self._pooled.items() if subset is None), self._empty())

    def scores(self) -> dict[str, float]:
        """Scores as fractions, under `<split>/...` keys. Undefined ones are absent."""
        if not self._pooled:
            return {}
        scores: dict[str, float] = {}
        datasets: dict[str, float] = {}
        classes, accuracies = defaultdict(list), defaultdict(list)
        for (dataset, subset), counts in sorted(self._pooled.items(), key=str):
            pooled = not self._parts
            score = mean_iou(counts, published=self._published) if pooled else fmean(self._shapes[dataset, subset])
            if subset is not None:
                scores[f"{dataset}/subset/{subset}/miou"] = score
                continue
            datasets[dataset] = scores[f"{dataset}/miou"] = score
            hits, truth, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
            for name, value in ("oa", hits.sum() / truth.sum()), ("macc", (hits[truth > 0] / truth[truth > 0]).mean()):
                scores[f"{dataset}/{name}"] = float(value)
                accuracies[name].append(float(value))
            for label, (name, iou) in enumerate(zip(self._corpus.classes, class_iou(counts).tolist(), strict=True)):
                if pooled and predicted[label] and not truth[label]:
                    scores[f"{dataset}/false/{name}"] = int(predicted[label])
                if truth[label] or (predicted[label] and (self._published or not pooled)):
                    scores[f"{dataset}/iou/{name}"] = iou
                    classes[name].append(iou)
        scores |= {name: fmean(values) for name, values in accuracies.items()}
        by_class = {name: fmean(values) for name, values in classes.items()}
        if self._parts:
            names = list(self._corpus.categories)
            blocks = {names[category]: fmean(values) for category, values in sorted(self._categories.items())}
            scores["miou"] = scores["imiou"] = fmean(iou for values in self._categories.values() for iou in values)
            scores["cmiou"] = fmean(blocks.values())
        else:
            blocks = datasets if len(self._corpus.split(self._split)) > 1 else by_class
            scores["miou"] = fmean(datasets.values())
        scores |= {f"iou/{name}": iou for name, iou in by_class.items()}
        scores |= {f"block/{name}": iou for name, iou in blocks.items()}
        return {f"{self._split}/{key}": value for key, value in scores.items()}

    def _empty(self) -> np.ndarray:
        return np.zeros((len(self._corpus.classes),) * 2, np.int64)
