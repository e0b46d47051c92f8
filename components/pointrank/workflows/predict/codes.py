"""From `--codes`, `--only`, `--keep` and `--min-confidence` to the rules for writing."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pointrank.config import PredictOptions
from pointrank.data.io.chunk import NOISE
from pointrank.data.labels.maps import BUILT_IN, choose, name_key
from pointrank.errors import InputError
from pointrank.inference.metadata import Metadata
from pointrank.textfiles import parse_yaml, read_yaml
from pointrank.workflows.predict.rules import LEAVE, LOW_NOISE, OVERLAP, Levels, Rules

LEVELS = {"low": 0.0, "medium": 0.5, "high": 1.5}
"""Metres over the ground from which vegetation is of each kind, as in IGN's Lidar HD."""
NEVER_CLASSIFIED, UNCLASSIFIED, VEGETATION = 0, 1, (3, 4, 5)
EXAMPLE = "as in '{building: 6, vegetation: [3, 4, 5]}'"


class Coding(NamedTuple):
    rules: Rules
    written: dict[str, int]
    """Each code that may be written, by name."""
    noise: tuple[int, ...]
    """The existing codes that mark noise."""


def coding(options: PredictOptions, metadata: Metadata) -> Coding:
    own: dict[str, Levels] = {name: ((0.0, code),) for name, code in zip(metadata.classes, metadata.codes, strict=True)}
    levels = own | _parse(options.codes, metadata)
    named = {label: code for name in levels for label, code in _named(name, levels[name]).items()}
    taken = {code for name, code in named.items() if not re.search("noise|other|unclassified", name_key(name))}
    if list(named.values()).count(UNCLASSIFIED) > 1:  # it is then the code for everything else
        taken.discard(UNCLASSIFIED)
    unclassified = next(code for code in (UNCLASSIFIED, *range(len(taken) + 1)) if code not in taken)
    marks = metadata.sample.scene == "aerial" and "none" not in options.keep
    noise = unclassified if LOW_NOISE in taken else LOW_NOISE

    finds_noise = ["noise"] * (metadata.needs_terrain and metadata.noise_code is not None and "noise" not in levels)
    known = [*levels, *finds_noise]
    only = [choose(name, known, "--only: the model has no class") for name in options.only] or known
    written = {label: code for name in only for label, code in _named(name, levels.get(name, ((0, noise),))).items()}
    replaceable = None
    if options.only:
        listed = {*written.values(), *(own[name][0][1] for name in only if name in own)}
        listed |= set(VEGETATION if VEGETATION[-1] in listed and "vegetation" in map(name_key, only) else ())
        others = {code for name in levels.keys() - only for _, code in levels[name] if code in taken}
        replaceable = tuple(sorted({NEVER_CLASSIFIED, unclassified, *listed} - (others - set(written.values()))))
    if options.min_confidence and unclassified not in written.values():
        written["unclassified"] = unclassified
    rules = Rules(
        levels=tuple(levels[name] if name in only else ((0.0, LEAVE),) for name in levels),
        noise=noise if "noise" in only or not options.only else LEAVE,
        min_confidence=options.min_confidence,
        unclassified=unclassified,
        keep=tuple(sorted(code for code in options.keep if isinstance(code, int))),
        keep_overlap=marks and OVERLAP not in taken,
        replaceable=replaceable,
    )
    return Coding(rules, written, tuple(code for code in NOISE if marks and code not in taken))


def _named(name: str, levels: Levels) -> dict[str, int]:
    if len(levels) == 1:
        return {name: levels[0][1]}
    if len(levels) == len(LEVELS):
        return {f"{word} {name}": code for word, (_, code) in zip(LEVELS, levels, strict=True)}
    return {f"{name} from {height:g} m": code for height, code in levels}


def _parse(given: Any, metadata: Metadata) -> dict[str, Levels]:
    """From a mapping, its YAML text or file, or the name of a built-in label map."""
    if isinstance(given, str) and given.lower().endswith((".yaml", ".yml")):
        given = read_yaml(Path(given).expanduser())
    elif isinstance(given, str) and re.search("[:=]", given):
        text = re.sub("[:=]", ": ", given.strip())
        given = parse_yaml(text if text.startswith("{") else f"{{{text}}}", "--codes")
    elif isinstance(given, str):
        given = _of_label_map(given, metadata)
    if not isinstance(given, Mapping | None):
        raise InputError(f"--codes: give each class's code, {EXAMPLE}.")
    merged: dict[str, Any] = {}
    for key, value in (given or {}).items():
        word, _, rest = name_key(str(key)).partition(" ")
        if word in LEVELS and name_key(str(key)) not in map(name_key, metadata.classes):
            name = choose(rest, metadata.classes, "--codes: the model has no class")
            own = metadata.codes[metadata.classes.index(name)]
            if not isinstance(merged.setdefault(name, dict.fromkeys(LEVELS.values(), own)), dict):
                merged[name] = dict.fromkeys(LEVELS.values(), merged[name])
            merged[name][LEVELS[word]] = value
        else:
            merged[choose(str(key), metadata.classes, "--codes: the model has no class")] = value
    parsed = {name: _levels(name, value) for name, value in merged.items()}
    if metadata.sample.scene != "aerial" and any(len(levels) > 1 for levels in parsed.values()):
        raise InputError("--codes: only a model of aerial scenes knows heights over the ground. Give one code a class.")
    return parsed


def _of_label_map(name: str, metadata: Metadata) -> dict[str, Any]:
    """The map's code for each class that it shares with the model, or its three for vegetation.

    The other classes get its code for everything else, if it has one.
    """
    label_map = BUILT_IN[choose(name, BUILT_IN, f"--codes takes each class's code, {EXAMPLE}. It has no label map")]
    codes = {name_key(name): codes[0] for name, codes in label_map.codes.items()}
    wanted = [name_key(f"{word} {own}") for own in metadata.classes for word in ("", *LEVELS)]
    found = {key: codes[key] for key in wanted if key in codes}
    kinds = set(map(_without_level, codes))
    rest = [own for own in metadata.classes if _without_level(name_key(own)) not in kinds]
    return found | (dict.fromkeys(rest, codes[label_map.rest]) if label_map.rest else {})


def _without_level(key: str) -> str:
    return re.sub(f"^({'|'.join(LEVELS)}) ", "", key)


def _levels(name: str, value: Any) -> Levels:
    """From a code, three of them for low, medium and high, or height -> code."""
    if isinstance(value, str) and (span := re.fullmatch(r"(\d{1,9})\s*-\s*(\d{1,9})", value.strip())):
        value = range(int(span[1]), int(span[2]) + 1)
    if isinstance(value, list | tuple | range) and len(value) in (1, len(LEVELS)):
        value = dict(zip(LEVELS.values(), value, strict=False))
    try:
        pairs = value.items() if isinstance(value, Mapping) else [(0, value)]
        levels = tuple(sorted((float(height), int(str(code))) for height, code in pairs))
    except (TypeError, ValueError):
        levels = ()
    if not levels or not all(0 <= code < 2**31 and abs(height) < 1e6 for height, code in levels):
        raise InputError(
            f"--codes: {name} is given {value}. Give a whole number, three for low, medium and high as in [3, 4, 5], "
            "or the height from which each holds, as in {0: 3, 0.3: 4, 2: 5}."
        )
    return levels
