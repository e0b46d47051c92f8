"""`pointrank predict`: classify a file, or a folder of them."""

from pointrank.workflows.predict.command import run

__all__ = ["run"]
