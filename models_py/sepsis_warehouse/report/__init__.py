"""A run's report, the comparison page, and a stay's explanation in the terminal."""

from sepsis_warehouse.report.build import write_report

__all__ = ["write_report"]
