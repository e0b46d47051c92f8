"""`pointrank evaluate`: the scores of a model, or of classified files, on labelled data."""

from pointrank.workflows.evaluate.command import run

__all__ = ["run"]
