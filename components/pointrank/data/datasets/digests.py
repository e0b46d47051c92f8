"""Short names for a corpus's contents and splits, which are the same on every machine and under every path."""

from pointrank.data.datasets.corpus import Dataset, Scene, by_name
from pointrank.data.labels.classes import Classes
from pointrank.files import fingerprint


def of_contents(datasets: list[Dataset], scene: Scene, classes: Classes) -> str:
    described = {
        dataset.name: [
            dataset.sensor,
            sorted(
                (cloud.block.checksum, cloud.block.contents, cloud.classes, cloud.category, cloud.subsets)
                for cloud in dataset.clouds
            ),
        ]
        for dataset in datasets
    }
    return fingerprint([scene, classes.names, classes.codes, by_name(described)])


def of_splits(datasets: list[Dataset]) -> str:
    described = {
        dataset.name: {split: sorted(cloud.fingerprint for cloud in clouds) for split, clouds in dataset.splits.items()}
        for dataset in datasets
    }
    return fingerprint(by_name(described))


def of_format_1(read: list[Dataset], used: list[Dataset], scene: Scene, classes: Classes) -> tuple[str, ...]:
    """Both digests as format 1 defines them. It has no way to say that a cloud owns only a selection of its points."""
    if any(cloud.selection for dataset in used for cloud in dataset.clouds):
        return ()
    contents = []
    for clouds in (dataset.clouds for dataset in read):
        labels = {pair for cloud in clouds for pair in zip(cloud.block.codes, cloud.classes, strict=True)}
        contents.append((sorted(cloud.block.checksum + cloud.block.contents for cloud in clouds), sorted(labels)))
    members = [
        sorted(
            f"{split} {cloud.block.checksum} {cloud.span}" for split, clouds in one.splits.items() for cloud in clouds
        )
        for one in used
    ]
    return fingerprint([scene, classes.names, sorted(contents)]), fingerprint([sorted(members)])
