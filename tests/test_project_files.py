import os
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from entrypoints.launch import leaves_run_unnamed
from pointrank.config import COMMANDS
from tools.generate import GENERATED, ROOT


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name](), "run `python -m tools.generate`"


def test_mlproject_offers_every_option_of_every_command():
    entry_points = yaml.safe_load((ROOT / "MLproject").read_text())["entry_points"]
    assert entry_points.pop("main") == entry_points["benchmark"]
    assert {name: set(entry["parameters"]) for name, entry in entry_points.items()} == {
        name: set(options.model_fields) for name, options in COMMANDS.items()
    }
    assert all((ROOT / "entrypoints" / f"{name}.py").is_file() for name in entry_points)


def test_conda_pins_a_version_that_pyproject_admits_of_each_dependency():
    pinned = dict(
        line.split("==") for line in yaml.safe_load((ROOT / "conda.yaml").read_text())["dependencies"][2]["pip"]
    )
    versions = {Requirement(name).name: version for name, version in pinned.items()}
    needed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert all(versions[requirement.name] in requirement.specifier for requirement in needed)


def test_an_entry_point_finds_the_folder_of_its_launcher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "from entrypoints.launch import find_launcher; print(find_launcher().cwd())"
    environment = os.environ | {"MLFLOW_RUN_ID": "abc"}
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.stdout.strip() == str(tmp_path.resolve())


@pytest.mark.parametrize(
    ("line", "unnamed"),
    [("mlflow run . -P seed=1", True), ("mlflow run . --run-name=mine", False), ("python launch.py", False)],
)
def test_only_a_name_that_mlflow_made_up_is_replaced(line, unnamed):
    assert leaves_run_unnamed(line.split()) == unnamed
