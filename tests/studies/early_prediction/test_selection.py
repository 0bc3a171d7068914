import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from sepsis_warehouse.studies.early_prediction import selection
from sepsis_warehouse.studies.early_prediction.selection import (
    SELECTORS,
    compute_gini_gain,
    compute_information_gain,
    compute_relief_scores,
)


def create_dataset(seed, rows=80):
    """Columns: a signal, noise, a few tied levels, a mostly-true flag and a constant."""
    rng = np.random.default_rng(seed)
    labels = (rng.random(rows) < 0.3).astype(int)
    columns = [
        labels * 2 + rng.normal(size=rows),
        rng.normal(size=rows) * 100,
        rng.integers(3, size=rows),
        rng.random(rows) < 0.9 - 0.3 * labels,
        np.full(rows, 7),
    ]
    return np.column_stack(columns).astype(float), labels


def assign_expected_bins(column):
    cuts = np.quantile(column, [0.25, 0.5, 0.75])
    return np.array([sum(value > cut or value == cut == column.max() for cut in cuts) for value in column])


def compute_expected_relief(features, labels, neighbours):
    spread = np.array([np.ptp(column) or 1 for column in features.T])
    score = np.zeros(features.shape[1])
    for row, label in enumerate(labels):
        differences = {
            other: np.abs(features[row] - features[other]) / spread
            for other in range(len(labels))
            if other != row
        }
        by_distance = sorted(differences, key=lambda other: differences[other].sum())
        for sign, target_label in ((-1, label), (1, 1 - label)):
            nearest = [other for other in by_distance if labels[other] == target_label][:neighbours]
            score += sign * sum(differences[other] / len(nearest) for other in nearest)
    return score / len(labels)


@pytest.mark.parametrize("seed", range(4))
def test_information_gain_matches_mutual_information(seed):
    features, labels = create_dataset(seed)
    expected = [mutual_info_score(labels, assign_expected_bins(column)) / np.log(2) for column in features.T]
    assert compute_information_gain(features, labels) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_gini_gain_matches_brute_force(seed):
    def compute_gini(labels):
        return 1 - labels.mean() ** 2 - (1 - labels.mean()) ** 2

    features, labels = create_dataset(seed)
    expected = [
        compute_gini(labels) - sum((bins == q).mean() * compute_gini(labels[bins == q]) for q in set(bins))
        for bins in map(assign_expected_bins, features.T)
    ]
    assert compute_gini_gain(features, labels) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("seed", "rows", "neighbours"), [(0, 80, 10), (1, 80, 1), (2, 12, 10), (3, 45, 4)])
def test_relief_matches_brute_force(seed, rows, neighbours, monkeypatch):
    monkeypatch.setattr(selection, "_RELIEF_BATCH_SIZE", 32)
    features, labels = create_dataset(seed, rows)
    assert compute_relief_scores(features, labels, neighbours) == pytest.approx(
        compute_expected_relief(features, labels, neighbours)
    )


@pytest.mark.parametrize("name", SELECTORS)
def test_selector_ranks_signal_above_noise(name):
    signal, noise, _, flag, constant = SELECTORS[name](*create_dataset(0, rows=600))
    assert signal > 3 * abs(noise)
    assert flag > 0 or name == "Relief"
    assert constant == pytest.approx(0)


def test_only_relief_detects_interaction():
    features = np.random.default_rng(0).random((600, 4))
    labels = ((features[:, 0] > 0.5) ^ (features[:, 1] > 0.5)).astype(int)
    assert (
        compute_relief_scores(features, labels)[:2].min()
        > 0.05
        > compute_information_gain(features, labels).max()
    )
