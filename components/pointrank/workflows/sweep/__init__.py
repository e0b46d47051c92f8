"""`pointrank sweep`: an Optuna study over train options, with a child run for each trial."""

from pointrank.workflows.sweep.command import rewrite_report, run

__all__ = ["rewrite_report", "run"]
