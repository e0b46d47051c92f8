"""What the command tells and logs at its end."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pointrank import tracking
from pointrank.config import PredictOptions
from pointrank.console import say
from pointrank.data.datasets.notes import listed
from pointrank.data.io.chunk import NOISE
from pointrank.errors import InputError, PointrankError
from pointrank.files import write_json
from pointrank.inference.metadata import Metadata
from pointrank.reporting.review.page import ARTIFACTS, write_review
from pointrank.reporting.review.tiles import Model, Tile
from pointrank.tracking import schema
from pointrank.workflows.predict.planning import Flight
from pointrank.workflows.predict.rules import OVERLAP
from pointrank.workflows.predict.work import File, Work

MOST_NAMED = 20


def conclude(
    run: "tracking.Run | tracking.BackgroundRun",
    options: PredictOptions,
    work: Work,
    metadata: Metadata,
    files: Sequence[File],
    flight: Flight,
    skipped: list[str],
    seconds: float,
) -> None:
    """Log and print the result. Files that failed make the command fail, now that the others are done."""
    base, names = options.input if options.input.is_dir() else options.input.parent, _names(work)
    place = {file: at for at, file in enumerate(flight.files)}
    tiles = [_tile(file, base, names, work, flight, place.get(file)) for file in files]
    failures = [file.failure for file in files if file.failure]
    fresh = [file for file in files if file.written and not file.reused]
    points = sum(sum(file.written.counts.values()) for file in fresh if file.written)
    counts = Counter[str]()
    for tile in tiles:
        counts.update(tile.counts)
    counts = +counts
    model = Model(options.checkpoint, metadata.classes, metadata.densities, metadata.shares, work.aerial, work.cell)
    around = [flight.neighbours[place[file]] if file in place else [] for file in files]
    neighbours = [[flight.numbers[at] for at in others] for others in around]
    warnings = write_review(run.artifacts, options.input.name, model, tiles, neighbours)

    summary = {"format": schema.FORMAT, "points": points, "time/total_s": seconds, "points_per_s": points / seconds}
    summary |= {"files/classified": len(fresh), "files/reused": sum(file.reused for file in files)}
    summary |= {"files/failed": len(failures), "files/left_alone": sum(bool(file.protected) for file in files)}
    summary |= {f"share/{name}": count / counts.total() for name, count in counts.items()}
    listing = [
        {"input": str(file.source), "output": str(file.target), "status": tile.status, "classes": tile.counts}
        | {"kept": tile.kept, "error": file.failure and file.failure.reason}
        for file, tile in zip(files, tiles, strict=True)
    ]
    write_json(run.artifacts / "summary.json", summary)
    write_json(run.artifacts / "files.json", listing)
    for name in ("summary.json", "files.json", *ARTIFACTS):
        run.upload(name)
    run.log_metrics(summary)

    for line in (*_notices(work, files, tiles, skipped), *warnings):
        say(line)
    if fresh and counts:
        shares = listed([f"{name} {count / counts.total():.1%}" for name, count in counts.most_common()], 8)
        where = f" of {len(fresh):,} files" if len(fresh) > 1 else ""
        say(f"Classified {points:,} points{where} in {seconds:.1f} s, {points / seconds:,.0f} a second: {shares}.")
        if kept := sum(tile.kept for tile in tiles):
            say(f"{kept:,} of these points keep the class that they had.")
    if counts:
        say(f"Output:  {options.output if options.input.is_dir() else files[0].target}")
    if failures and len(files) == 1:
        raise failures[0].error()
    if failures:
        raise (InputError if all(failure.bad_input for failure in failures) else PointrankError)(
            f"{len(failures):,} of {len(files):,} files were not classified. The same command tries only those again.\n"
            + "\n".join(failure.reason for failure in failures[:10])
        )


def _names(work: Work) -> dict[int, str]:
    """Of the codes in an output."""
    written = defaultdict(list)
    for name, code in work.edit.codes.items():
        written[code].append(name)
    known = dict.fromkeys(work.settings.noise, "noise") | ({OVERLAP: "overlap"} if work.rules.keep_overlap else {})
    return known | {code: " or ".join(names) for code, names in written.items()}


def _tile(file: File, base: Path, names: dict[int, str], work: Work, flight: Flight, at: int | None) -> Tile:
    status = "failed" if file.failure else "left alone" if file.protected else "reused" if file.reused else "classified"
    name = str(file.source).removeprefix(str(base)).lstrip("/\\").replace("\\", "/")
    if not (file.scan and file.written) or at is None:
        return Tile(name, status, file.failure.reason if file.failure else f"Its output {file.protected}")
    counts = Counter({name: 0 for code, name in names.items() if code in work.edit.codes.values()})
    for code, count in file.written.counts.items():
        counts[names.get(code, f"class {code}")] += count
    return Tile(
        name=name,
        status=status if file.scan.points else "empty",
        counts=dict(counts),
        kept=file.written.kept,
        noise=sum(file.written.counts.get(code, 0) for code in NOISE if names.get(code) == "noise"),
        grid=file.written.grid,
        places=file.places,
        survey=int(flight.surveys[at]),
        box=file.scan.box,
        frame=file.scan.frame,
        crs=file.scan.crs,
    )


def _notices(work: Work, files: Sequence[File], tiles: Sequence[Tile], skipped: list[str]) -> Iterator[str]:
    """What the user may have to act on, the gravest first. `prepare` tells the rest."""
    protected, found = defaultdict(list), defaultdict(list)
    with_returns = {
        tile.survey for file, tile in zip(files, tiles, strict=True) if file.scan and "returns" in file.scan.attributes
    }
    for file, tile in zip(files, tiles, strict=True):
        if file.protected:
            protected[file.protected].append(str(file.target))
        if (scan := file.scan) and not scan.points:
            found["no points, so it is copied as it is"].append(tile.name)
        elif scan:
            known = scan.attributes + ["returns"] * (tile.survey in with_returns)  # bare ground has only "1 of 1"
            lacking = [name for name in work.settings.attributes or () if name not in known]
            notes = [*scan.notes, *(f"no {name}, which the model was trained with" for name in lacking)]
            if work.aerial and scan.units.endswith("(assumed)"):
                notes.append("no CRS, so metres are assumed; --units names another unit")
            for note in notes:
                found[note].append(tile.name)
    for reason, names in protected.items():
        yield f"Left alone, as each {reason} (--overwrite replaces them): {listed(names, MOST_NAMED)}"
    yield from skipped
    yield from (f"{listed(names)}: {note}" for note, names in found.items())
