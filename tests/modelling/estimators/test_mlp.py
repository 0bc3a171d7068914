import numpy as np
import pytest
from sklearn.base import clone

from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier


@pytest.fixture(scope="module")
def fever_dataset():
    """Risk is 2%, or 30% above 38 degrees. Negative rows are downsampled to a fifth, with a weight of 5."""
    rng = np.random.default_rng(0)
    row_count = 30_000
    features = np.column_stack(
        [rng.normal(37, 0.8, row_count), rng.normal(size=row_count), np.ones(row_count)]
    )
    labels = (rng.random(row_count) < np.where(features[:, 0] > 38, 0.3, 0.02)).astype(int)
    is_kept = (labels == 1) | (rng.random(row_count) < 0.2)
    return features[is_kept].astype(np.float32), labels[is_kept], np.where(labels[is_kept] == 1, 1.0, 5.0)


@pytest.fixture(scope="module")
def classifier(fever_dataset):
    return DropoutMLPClassifier(hidden_units=16, steps=20).fit(*fever_dataset)


def test_mlp_learns_calibrated_step_function(classifier):
    afebrile_risk, febrile_risk = classifier.predict_proba(
        np.array([[37.5, 0, 1], [38.5, 0, 1]], dtype=np.float32)
    )[:, 1]
    assert afebrile_risk == pytest.approx(0.02, abs=0.015)
    assert febrile_risk == pytest.approx(0.3, abs=0.1)


def test_mlp_is_deterministic_for_a_seed(classifier, fever_dataset):
    refitted = clone(classifier).fit(*fever_dataset)
    np.testing.assert_array_equal(
        refitted.predict_proba(fever_dataset[0]), classifier.predict_proba(fever_dataset[0])
    )


def test_mlp_prediction_does_not_depend_on_batch(classifier, fever_dataset):
    batch_probabilities = classifier.predict_proba(fever_dataset[0])
    np.testing.assert_allclose(
        classifier.predict_proba(fever_dataset[0][-1:]), batch_probabilities[-1:], rtol=1e-12
    )
