"""Lines that tell the user what was found in their data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pointrank.data.datasets.corpus import Dataset, Scene
from pointrank.data.labels.classes import Classes


def listed(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def about_files(datasets: list[Dataset], scene: Scene) -> Iterator[str]:
    """A line for each finding, with the files that share it."""
    for dataset in datasets:
        files = defaultdict(list)
        for clouds in dataset.splits.values():
            for cloud in clouds:
                for note in cloud.block.notes:
                    files[note].append(cloud.name)
                if scene == "aerial" and cloud.block.units.endswith("(assumed)"):
                    files["no CRS, so metres are assumed"].append(cloud.name)
        yield from (f"{listed(names)}: {note}" for note, names in files.items())
        duplicates = {cloud.name: cloud.block.duplicates for clouds in dataset.splits.values() for cloud in clouds}
        if names := [name for name, count in duplicates.items() if count]:
            yield f"{listed(names)}: {sum(duplicates.values()):,} duplicate points are kept"


def about_classes(datasets: list[Dataset], classes: Classes) -> Iterator[str]:
    training = [clouds for dataset in datasets if (clouds := dataset.splits.get("train"))]
    seen: set[int] = set()
    for clouds in training:
        codes = {
            code for cloud in clouds for code, count in zip(cloud.block.codes, cloud.code_counts, strict=True) if count
        }
        seen.update(clouds[0].class_of_code[list(codes)].tolist())
    present = {cloud.category for dataset in datasets for clouds in dataset.splits.values() for cloud in clouds}
    seen.update(
        part for number, parts in enumerate(classes.categories.values()) if number not in present for part in parts
    )
    if training and (unseen := [name for number, name in enumerate(classes.names) if number not in seen]):
        yield f"No training points, so the model cannot learn: {listed(unseen, 8)}"
