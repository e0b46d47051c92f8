"""Write the files that derive from the configs and from pyproject.toml: `python -m tools.generate`."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from pointrank.cli import default_text, help_text
from pointrank.config import COMMANDS, Options, flag

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "Written by `python -m tools.generate` from {}."


def mlproject() -> str:
    lines = [
        f"# {NOTICE.format('components/pointrank/config')}",
    ]
    lines += ["# An empty value leaves an option to the config file, or to the default that its comment shows."]
    lines += ["name: pointrank", "conda_env: conda.yaml", "", "entry_points:"]
    for command, options in COMMANDS.items():
        lines += [f"  {command}:" + " &benchmark" * (command == "benchmark"), "    parameters:"]
        for name, field in options.model_fields.items():
            default = "required" if field.is_required() else default_text(field)
            lines.append(f'      {name}: {{type: string, default: ""}}' + f"  # {default}" * bool(default))
        lines += ["    command: >-", f"      python -m entrypoints.{command}"]
        lines += [f"      {flag(name)}={{{name}}}" for name in options.model_fields] + [""]
    return "\n".join([*lines, "  main: *benchmark", ""])


def conda_environment() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    constraints = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    tested = dict(line.split("==") for line in constraints if not line.startswith("#"))
    lines = [f"# {NOTICE.format('pyproject.toml and constraints.txt')}", "name: pointrank", "channels: [conda-forge]"]
    lines += ["dependencies:", "  - python=3.11", "  - pip", "  - pip:"]
    for requirement in map(Requirement, project["dependencies"]):
        extras = "".join(f"[{extra}]" for extra in requirement.extras)
        lines.append(f"      - {requirement.name}{extras}=={tested[requirement.name]}")
    return "\n".join([*lines, ""])


def option_reference() -> str:
    def table(options: type[Options], names: list[str]) -> list[str]:
        rows = [f"| `{flag(name)}` | {help_text(options.model_fields[name]).replace('<', '&lt;')} |" for name in names]
        return ["| Option | Meaning |", "|---|---|", *rows, ""]

    lines = [f"<!-- {NOTICE.format('components/pointrank/config')} -->", "# Options", ""]
    lines += ["These three do the same. Lists are comma-separated.", "", "```text"]
    lines += ["pointrank train --batch-size 8", "mlflow run . -e train -P batch_size=8"]
    lines += ['pointrank.run("train", batch_size=8)', "```", ""]
    lines += ["A mistake in the input exits 2, another failure 1, and Ctrl-C 130. In Python they are"]
    lines += ["`pointrank.errors.InputError`, `PointrankError` and `KeyboardInterrupt`.", "", "## Every command", ""]
    lines += table(Options, list(Options.model_fields))
    for command, options in COMMANDS.items():
        lines += [f"## {command}", "", str(options.__doc__), ""]
        lines += table(options, [name for name in options.model_fields if name not in Options.model_fields])
    return "\n".join(lines)


GENERATED = {"MLproject": mlproject, "conda.yaml": conda_environment, "docs/options.md": option_reference}

if __name__ == "__main__":
    for name, make in GENERATED.items():
        (ROOT / name).write_text(make(), encoding="utf-8")
