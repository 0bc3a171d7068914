"""Replicates the tables of the BayeStack paper. docs/replications/bayestack.md discusses the results."""

from sepsis_warehouse.studies.bayestack.results import BayeStackStudy
from sepsis_warehouse.studies.bayestack.study import run_study

__all__ = ["BayeStackStudy", "run_study"]
