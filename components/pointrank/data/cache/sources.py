"""The files that a cloud is read from."""

from typing import NamedTuple

from pointrank.data.io.chunk import ReadSettings


class SourceFile(NamedTuple):
    """A file of points."""

    path: str
    code: int | None = None
    """The label of all its points, where a dataset keeps each class in files of its own."""
    label_file: str | None = None
    """A text file with a label for each of its lines."""
    label_offset: int = 0
    """Added to the labels of `label_file`."""


class Source(NamedTuple):
    """The files of one cloud."""

    name: str
    path: str
    """The file or folder that messages name."""
    files: tuple[SourceFile, ...]
    settings: ReadSettings = ReadSettings()
    category: int = 0
    subsets: tuple[str, ...] = ()
    known_damaged: bool = False
    """Its publisher ships it broken, so it is passed over if it cannot be read."""

    @classmethod
    def of_file(cls, name: str, path: str) -> "Source":
        return cls(name, path, (SourceFile(path),))
