"""The paper's three feature selection filters. Each scores the columns of a matrix against 0/1 labels."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr

BIN_COUNT = 4
_RELIEF_BATCH_SIZE = 500


def compute_quartiles(features: np.ndarray) -> np.ndarray:
    """Return three thresholds per column. One that equals the maximum is lowered, to give it a bin."""
    thresholds = np.quantile(features, np.arange(1, BIN_COUNT) / BIN_COUNT, axis=0)
    return np.minimum(thresholds, np.nextafter(features.max(axis=0), -np.inf))


def assign_bins(features: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return (features > thresholds[:, None]).sum(axis=0)


def compute_information_gain(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the mutual information, in bits, of the label and each quartile-binned feature, as in Orange."""
    return _compute_impurity_decrease(
        features, labels, lambda rate: (entr(rate) + entr(1 - rate)) / np.log(2)
    )


def compute_gini_gain(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return _compute_impurity_decrease(features, labels, lambda rate: 2 * rate * (1 - rate))


def _compute_impurity_decrease(
    features: np.ndarray, labels: np.ndarray, impurity: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    is_in_bin = assign_bins(features, compute_quartiles(features)) == np.arange(BIN_COUNT)[:, None, None]
    rows, cases = is_in_bin.sum(axis=1), is_in_bin[:, labels == 1].sum(axis=1)
    remaining = (rows * impurity(cases / np.maximum(rows, 1))).sum(axis=0) / len(labels)
    return impurity(labels.mean()) - remaining


def compute_relief_scores(features: np.ndarray, labels: np.ndarray, neighbours: int = 10) -> np.ndarray:
    """Return ReliefF scores (Kononenko 1994), computed over every row.

    A score is the feature's range-normalised distance to the nearest misses minus that to the nearest hits.
    """
    ranges = np.ptp(features, axis=0)
    scaled = features / np.where(ranges > 0, ranges, 1)
    score = np.zeros(features.shape[1])
    for start in range(0, len(scaled), _RELIEF_BATCH_SIZE):
        rows = np.arange(start, min(start + _RELIEF_BATCH_SIZE, len(scaled)))
        distance = cdist(scaled[rows], scaled, "cityblock")
        distance[np.arange(len(rows)), rows] = np.inf
        is_same_class = labels[rows, None] == labels
        for sign, is_candidate in ((-1, is_same_class), (1, ~is_same_class)):
            candidates = np.where(is_candidate, distance, np.inf)
            nearest = np.argsort(candidates, axis=1, kind="stable")[:, :neighbours]
            exists = np.isfinite(np.take_along_axis(candidates, nearest, axis=1))
            weight = exists / np.maximum(exists.sum(axis=1, keepdims=True), 1)
            score += sign * np.einsum("rn,rnf->f", weight, np.abs(scaled[nearest] - scaled[rows, None]))
    return score / len(scaled)


SELECTORS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "Information gain": compute_information_gain,
    "Gini": compute_gini_gain,
    "Relief": compute_relief_scores,
}
