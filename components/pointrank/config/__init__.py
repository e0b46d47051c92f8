"""Every option of every command, declared once. The command line, MLproject and docs/options.md derive from these."""

from pointrank.config.base import MODELS, Options, flag
from pointrank.config.data import PrepareOptions
from pointrank.config.evaluation import EvaluateOptions
from pointrank.config.experiments import BenchmarkOptions, SweepOptions
from pointrank.config.prediction import PredictOptions
from pointrank.config.ranking import ImportOptions, RankingOptions, ReportOptions
from pointrank.config.training import ProtocolOptions, TrainOptions

__all__ = [
    "COMMANDS",
    "MODELS",
    "BenchmarkOptions",
    "EvaluateOptions",
    "ImportOptions",
    "Options",
    "PredictOptions",
    "PrepareOptions",
    "ProtocolOptions",
    "RankingOptions",
    "ReportOptions",
    "SweepOptions",
    "TrainOptions",
    "flag",
]

COMMANDS: dict[str, type[Options]] = {
    "prepare": PrepareOptions,
    "train": TrainOptions,
    "benchmark": BenchmarkOptions,
    "evaluate": EvaluateOptions,
    "sweep": SweepOptions,
    "report": ReportOptions,
    "predict": PredictOptions,
    "import": ImportOptions,
}
