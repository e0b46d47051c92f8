"""`pointrank predict`: classify a file, or a folder of them.

Worker processes decode parts of files into buffers (`decoding`). The command's process gathers regions from those, has
them classified and puts the labels back (`regions`), and the workers encode each part once it has all its labels
(`encoding`). `pipeline` overlaps the three. The workers import this package, so it imports nothing itself.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pointrank.config import PredictOptions
    from pointrank.tracking import Outcome


def run(options: "PredictOptions") -> "Outcome":
    from pointrank import tracking

    with tracking.Background() as background:  # first, so that MLflow is imported there while torch is here
        from pointrank.workflows.predict import command

        return command.run(options, background)
