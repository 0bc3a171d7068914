"""Datasets, estimators, training and evaluation of the stacked model."""
