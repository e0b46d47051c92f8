"""What `mlflow run` starts. Importing this puts the checkout's library before any installed one."""

import os
import sys
from pathlib import Path

COMPONENTS = str(Path(__file__).resolve().parents[1] / "components")

sys.path.insert(0, COMPONENTS)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [COMPONENTS, os.environ.get("PYTHONPATH")]))
