import importlib.util
import sys

import numba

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
