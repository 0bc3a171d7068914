"""Replicates Camacho-Cogollo et al. (2022), "Machine Learning Models for Early Prediction of Sepsis on Large
Healthcare Datasets". docs/replications/early-prediction.md discusses the results.
"""

from sepsis_warehouse.studies.early_prediction.protocol import Effort
from sepsis_warehouse.studies.early_prediction.results import EarlyPredictionStudy
from sepsis_warehouse.studies.early_prediction.study import run_study

__all__ = ["EarlyPredictionStudy", "Effort", "run_study"]
