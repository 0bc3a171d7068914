"""A descriptive study of any cohort of ICU stays."""

from sepsis_warehouse.cohort.results import CohortStudy
from sepsis_warehouse.cohort.study import describe_cohort

__all__ = ["CohortStudy", "describe_cohort"]
