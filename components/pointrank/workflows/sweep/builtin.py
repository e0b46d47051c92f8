"""The built-in spaces: a search around the preset's sampling, and the sampling paper's four experiments."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pointrank.config import SweepOptions
from pointrank.data import Corpus
from pointrank.errors import InputError
from pointrank.reporting.sweep_record import OBJECTIVES, Setting
from pointrank.sampling.samplers import sampler_for
from pointrank.sampling.samplers.radius import PAPER_RADIUS
from pointrank.sampling.spec import SampleSpec
from pointrank.textfiles import read_yaml
from pointrank.training.presets import Preset
from pointrank.workflows.sweep.space import Dimension, Range, Space, parse_space, read_space

PAPER_POINTS = 65_536
NAIVE: Setting = {"sampler": "knn", "points": PAPER_POINTS}
SAMPLING_GRIDS: dict[str, tuple[Setting, ...]] = {
    "constant_radius": tuple(
        {"sampler": "radius", "radius": radius, "points": PAPER_POINTS}
        for radius in (30.0, 40.0, 50.0, 70.0, 100.0, 145.0)
    ),
    "constant_density": tuple(
        {"sampler": "density", "radius": PAPER_RADIUS, "density": density}
        for density in (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
    ),
    "radius_and_density": tuple(
        {"sampler": "radius", "radius": radius, "points": 2**power}
        for power, radius in enumerate((36.0, 51.0, 72.0, 102.0, 145.0), start=12)
    ),
}
NAMES = ("default", "pareto", "training_set", *SAMPLING_GRIDS)

RADII = {"aerial": Range(10.0, 145.0, log=True), "indoor": Range(0.5, 3.0, log=True)}
DENSITIES = Range(0.25, 32.0, log=True)
RATES = Range(0.0005, 0.02, log=True)
SIZE_RATIO = 16  # of a search's largest sample to its smallest


def find_space(options: SweepOptions, corpus: Corpus, preset: Preset) -> Space:
    """The built-in space that `options.space` names, or else the one in that file."""
    if isinstance(options.space, dict):
        return parse_space(options.space, "own", "--space")
    if (name := _spelled(options.space)) not in NAMES:
        path = Path(options.space).expanduser().absolute()
        if not path.is_file():
            raise InputError(f"--space {options.space}: there is no file {path}. Built in are {', '.join(NAMES)}.")
        return read_space(path)
    if name == "default":
        return _default(options, corpus, preset)
    if name == "pareto":
        return _pareto(_default(options, corpus, preset), preset)
    if corpus.scene != "aerial":
        raise InputError(f"--space {name} needs aerial data, and {corpus.name} is {corpus.scene}. Use --space default.")
    if name == "training_set":
        return _training_sets(corpus)
    return Space(name, cells=SAMPLING_GRIDS[name], reference=NAIVE)


def written_out(space: str | dict[Any, Any]) -> str | dict[Any, Any]:
    """The option `space`, with a file's contents in place of its name."""
    return space if isinstance(space, dict) or _spelled(space) in NAMES else read_yaml(Path(space).expanduser())


def _spelled(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def _default(options: SweepOptions, corpus: Corpus, preset: Preset) -> Space:
    """Radius and density; for other samplers, what they have in their place. It starts at the preset's values."""
    largest = options.points or min(preset.points * preset.protocol.batch_size, PAPER_POINTS)
    smallest = max(1, largest // SIZE_RATIO)
    sizes = Range(smallest, largest, log=True)
    search: dict[str, Dimension]
    start: Setting
    if corpus.scene == "shapes" or options.sampler == "knn":
        search, start = {"points": sizes, "rate": RATES}, {"points": preset.points, "rate": preset.protocol.rate}
    elif corpus.scene == "indoor" or options.sampler == "radius":
        search = {"radius": RADII[corpus.scene], "points": sizes}
        start = {"radius": preset.radius, "points": preset.points}
    else:
        density = sampler_for(SampleSpec(corpus.scene, "density", preset.radius, preset.points)).density
        search = {"sampler": ("density",), "radius": RADII["aerial"], "density": DENSITIES}
        start = {"sampler": "density", "radius": preset.radius, "density": round(density, 2)}
    return Space("default", search, start=start, min_points=smallest, max_points=largest, prune=True)


def _pareto(default: Space, preset: Preset) -> Space:
    """The default search with a fixed batch size, so that smaller samples do save time and memory."""
    size = preset.protocol.batch_size
    search, start = default.search | {"batch_size": (size,)}, default.start and default.start | {"batch_size": size}
    return replace(default, name="pareto", search=search, start=start, objectives=tuple(OBJECTIVES), prune=False)


def _training_sets(corpus: Corpus) -> Space:
    """Each training dataset alone, and all of them together, which is the naive reference."""
    names = sorted(corpus.split("train"))
    if len(names) < 2:
        raise InputError(f"--space training_set needs two or more training datasets, and {corpus.name} has one.")
    cells = tuple({**NAIVE, "train_on": chosen} for chosen in (*names, ",".join(names)))
    return Space("training_set", cells=cells, reference=cells[-1])
