"""A user's own parts of a recipe, and some mistakes."""

from torch import nn

calls = set()


def network(spec, hidden=8):
    class Network(nn.Sequential):
        def forward(self, batch):
            return super().forward(batch.features)

    return Network(nn.Linear(spec.features, hidden), nn.ReLU(), nn.Linear(hidden, spec.classes))


def loss(weights, smoothing):
    calls.add("loss")
    return nn.CrossEntropyLoss(weights, ignore_index=-1, label_smoothing=smoothing)


def schedule(steps):
    return lambda step: 1 - step / steps


def augment():
    def squash(points, sample):
        if len(sample) > 8:
            calls.add("augment")
        return {"xyz": points["xyz"] * (0.9 + 0.2 * points["xyz"].new_empty(()).uniform_())}

    return squash


def counts_unlabelled(weights, smoothing):
    return nn.CrossEntropyLoss()


def backwards(steps):
    return lambda step: -1


def returns_rows():
    return lambda points, sample: points["xyz"]
