"""How runs are ranked, and where they come from."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pointrank.config.base import AnyCase, CommaList, Options, Text, UserPath


def _weights(text: str) -> str:
    values = [float(part) for part in text.split(":")]
    if len(values) not in (1, 4) or not all(0 <= value <= 1 for value in values) or sum(values) > 1 + 1e-9:
        raise ValueError("give w between 0 and 1, or a:t:m:r with four non-negative weights that sum to at most 1")
    return text


class RankingOptions(Options):
    """How models are ranked."""

    weights: Annotated[tuple[Annotated[Text, AfterValidator(_weights)], ...], *CommaList] = Field(
        ("0.2", "0.5", "0.9"),
        min_length=1,
        description="F^R weights: values of w, or a:t:m:r for accuracy, time, memory and robustness."
        " If given, they also choose the model to register.",
    )
    alpha: float = Field(0.05, gt=0, lt=1, description="Significance level of the tests.")
    selection: Annotated[Literal["val", "test"], AnyCase] = Field(
        "val", description="The split that chooses each run's epoch; test gives the paper's optimistic tables."
    )


class ReportOptions(RankingOptions):
    """Rank the runs of an experiment, or the children of one run, and write the report."""

    run: str | None = Field(None, description="Report on the children of this benchmark or sweep run.")


class ImportOptions(Options):
    """Turn results from elsewhere into runs that report can rank."""

    source: UserPath = Field(
        description="A folder with runs.csv and robustness.csv, a CSV of per-epoch scores, or Torch-Points3D files."
    )
