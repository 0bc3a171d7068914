"""Fits a recipe to a dataset: hyperparameter tuning, stacking, calibration and thresholds."""
