"""Saved runs: the directory that `train` writes and every later command reads."""

from sepsis_warehouse.runs.run import Run, load_run

__all__ = ["Run", "load_run"]
