"""Scores perturbed rows with the MLP, recomputing only the perturbed columns' hidden-layer terms."""

from copy import copy

import numpy as np
from scipy.special import expit

from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier


class MLPRescorer:
    """Caches the hidden layer's pre-activations for `rows`."""

    def __init__(self, network: DropoutMLPClassifier, rows: np.ndarray) -> None:
        self.network, self.rows = network, rows
        self.preactivations = _compute_hidden_input(network, rows) + network.hidden_bias_

    def predict(self, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Predict (variants, rows), with `values` of shape (variants, rows, columns) in `columns`."""
        subnetwork = _select_columns(self.network, columns)
        unchanged = self.preactivations[rows] - _compute_hidden_input(
            subnetwork, self.rows[np.ix_(rows, columns)]
        )
        logits = [
            np.maximum(unchanged + _compute_hidden_input(subnetwork, variant), 0) @ subnetwork.output_
            for variant in values
        ]
        return expit(np.hstack(logits).T + subnetwork.output_bias_)


def _compute_hidden_input(network: DropoutMLPClassifier, rows: np.ndarray) -> np.ndarray:
    return network._encode(rows) @ network.hidden_


def _select_columns(network: DropoutMLPClassifier, columns: np.ndarray) -> DropoutMLPClassifier:
    """Copy `network` with only the inputs that derive from `columns`."""
    subnetwork = copy(network)
    for name in ("lower_", "centre_", "upper_", "spread_"):
        setattr(subnetwork, name, getattr(network, name)[columns])
    steps, subnetwork.step_columns_ = np.nonzero(network.step_columns_[:, np.newaxis] == columns)
    for name in ("step_thresholds_", "step_heights_", "step_means_"):
        setattr(subnetwork, name, getattr(network, name)[steps])
    subnetwork.hidden_ = network.hidden_[np.concatenate([columns, len(network.centre_) + steps])]
    return subnetwork
