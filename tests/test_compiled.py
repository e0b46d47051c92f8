import importlib.util
import os
import sys
import tempfile

import numba
import pytest

SOURCE = "from pointrank.compiled import njit\n\n@njit()\ndef twice(x):\n    return {} * x\n"


def kernel(folder, factor, monkeypatch):
    folder.mkdir()
    (folder / "kernel.py").write_text(SOURCE.format(factor))
    spec = importlib.util.spec_from_file_location("kernel", folder / "kernel.py")
    monkeypatch.setitem(sys.modules, "kernel", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module.twice(1), sum(module.twice.stats.cache_hits.values())


def test_a_copy_of_the_source_reuses_its_kernels_and_an_edit_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "kernels"))
    assert kernel(tmp_path / "checkout", 2, monkeypatch) == (2, 0)
    assert kernel(tmp_path / "clone", 2, monkeypatch) == (2, 1)
    assert kernel(tmp_path / "edited", 3, monkeypatch) == (3, 0)
    assert numba.config.CACHE_LOCATOR_CLASSES == ""


@pytest.mark.skipif(os.name == "nt", reason="Windows always has a user's folder")
def test_without_a_home_folder_kernels_go_to_a_private_temporary_one_or_nowhere(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file" / "home"))
    monkeypatch.delenv("POINTRANK_CACHE")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [kernel(tmp_path / name, 2, monkeypatch) for name in ("first", "second")] == [(2, 0), (2, 1)]
    (tmp_path / f"pointrank-{os.getuid()}").chmod(0o777)
    assert kernel(tmp_path / "third", 2, monkeypatch) == (2, 0)
