"""The data-quality page, for the person who made an export. docs/missing-records.md describes it."""

from sepsis_warehouse.quality.page import write_quality_report

__all__ = ["write_quality_report"]
