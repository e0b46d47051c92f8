"""MLflow's entry point to a model. A copy lies in each model's code/, beside the package as one archive.

As hundreds of files, the package would cost a request each whenever a model is stored on a server or fetched.
"""

import atexit
import shutil
import sys
import tempfile
from pathlib import Path

ARCHIVE = "pointrank.zip"


def _load_pyfunc(path: str) -> object:
    if "pointrank" not in sys.modules:
        folder = tempfile.mkdtemp(prefix="pointrank-code-")  # Numba caches no kernel that is imported from an archive
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        shutil.unpack_archive(Path(path, "code", ARCHIVE), folder)
        sys.path.insert(0, folder)
    from pointrank.tracking.pyfunc import _load_pyfunc as load

    return load(path)
