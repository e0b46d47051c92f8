"""Which data a command reads, and how."""

from typing import Annotated, Any

from pydantic import Field

from pointrank.config.base import Options, Text

Data = Annotated[
    Text, Field(description="A point-cloud file, a folder, a collection file, or demo, demo-shapes or demo-rooms.")
]
Labels = Annotated[
    str | dict[str, Any] | None,
    Field(description="Label map of a plain file or folder: a built-in name, or '{ground: 2, tree: [4, 5]}'."
                      " Default: asprs, a public dataset's own, or the checkpoint's."),
]  # fmt: skip
Fold = Annotated[
    Text | None, Field(description="The fold to test on: 5 for S3DIS Area 5, or a spatial one, such as 2of5.")
]


class ReadingOptions(Options):
    """What a point-cloud file cannot say for itself."""

    units: Text | None = Field(
        None, description="The files' unit, such as m or ft, or horizontal/vertical. Default: that of their CRS."
    )
    columns: Text | None = Field(None, description="The columns of text without a header row, such as x,y,z,label.")


class PrepareOptions(ReadingOptions):
    """Read and cache the data, and print its files, points, density, units and class shares."""

    data: Data = "demo"
    labels: Labels = None
    fold: Fold = None
