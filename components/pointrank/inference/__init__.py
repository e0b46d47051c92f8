"""Whole-cloud prediction, scores at full resolution, and robustness probes."""
