from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.estimators.feature_selection import ForestSelector
from sepsis_warehouse.modelling.recipes import paper
from sepsis_warehouse.predict import predict
from sepsis_warehouse.runs import load_run
from sepsis_warehouse.train import train

SMALL = {"forest": {"n_estimators": 15}, "xgboost": {"n_estimators": 15, "min_child_weight": 1}}


def create_training_set(rows, positive_rate, seed=0):
    """Two of eight columns carry the signal; one is empty and one constant."""
    rng = np.random.default_rng(seed)
    labels = (rng.random(rows) < positive_rate).astype(int)
    features = rng.normal(50, 10, (rows, 8)).astype(np.float32)
    features[:, :2] += 12 * labels[:, None]
    features[rng.random(features.shape) < 0.1] = np.nan
    features[:, 6], features[:, 7] = np.nan, 1
    return TrainingSet(features, labels, np.arange(rows))


@pytest.mark.parametrize(("keep", "expected"), [(2, [0, 1]), (8, [0, 1, 2, 3, 4, 5])])
def test_forest_selector_keeps_signal_and_drops_empty_or_constant_columns(keep, expected):
    training_set = create_training_set(600, 0.3)
    assert (
        ForestSelector(keep).fit(training_set.features, training_set.labels).get_support(True).tolist()
        == expected
    )


def test_prepare_standardizes_imputes_and_balances():
    training_set = create_training_set(800, 0.1)
    preprocessor, prepared = paper.create_recipe("early", 0).stack.fit_preprocessing(training_set)
    scaled = preprocessor.transform(training_set.features)
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(scaled.std(axis=0), 0.9**0.5, atol=0.03)
    assert 0.4 < prepared.labels.mean() < 0.7
    assert list(preprocessor.get_feature_names_out(list("abcdefgh"))) == list("abcdef")


def test_resampler_never_removes_a_class():
    rng = np.random.default_rng(0)
    labels = np.arange(60) < 20
    # Controls lie far from each other, so each has only cases for neighbours.
    features = rng.normal(size=(60, 200)) * np.where(labels, 0.01, 1)[:, None]
    _, balanced = paper.create_recipe("early", 0).stack.resampler.fit_resample(features, labels.astype(int))
    assert np.bincount(balanced).tolist() == [40, 40]


def test_stack_is_calibrated_after_sampling_and_balancing(monkeypatch):
    monkeypatch.setattr(paper, "MAX_ROWS", 2000)
    population, recipe = create_training_set(30_000, 0.03), paper.create_recipe("early", 0)
    sample = recipe.sample(pd.DataFrame({"label": population.labels}), 0)
    assert sample["label"].value_counts().to_dict() == {0: 1600, 1: 400}
    assert sample.groupby("label")["weight"].sum().tolist() == pytest.approx(np.bincount(population.labels))

    training_set = replace(population[sample.index.to_numpy()], weight=sample["weight"].to_numpy())
    stack = recipe.stack.with_hyperparameters(SMALL).fit_training_set(training_set)
    test_set = create_training_set(10_000, 0.03, seed=1)
    predicted = stack.predict_all_models(test_set.features).mean()
    assert predicted["forest"] > 0.15
    assert predicted["stack"] == pytest.approx(0.03, abs=0.006)


def test_stack_is_deterministic_for_a_seed():
    training_set = create_training_set(300, 0.2)

    def fit_predict(seed):
        stack = paper.create_recipe("concurrent", seed).stack.with_hyperparameters(SMALL)
        return stack.fit_training_set(training_set).predict_all_models(training_set.features)

    first = fit_predict(0)
    assert first.equals(fit_predict(0))
    assert not first.equals(fit_predict(1))


@pytest.mark.parametrize("task", ["early", "concurrent"])
def test_saved_run_reproduces_training_predictions(
    task, synthetic, synthetic_warehouse, tmp_path, monkeypatch
):
    monkeypatch.setattr(paper, "MAX_ROWS", 1000)
    options = {"task": task, "recipe": "paper", "trials": 1, "across_hospitals": False}
    run = train(tmp_path / "run", synthetic_warehouse, **options)
    assert run.metrics["auroc"] > 0.6

    stay = run.predictions["stay_id"].iloc[0]
    predicted = predict(load_run(run.path), next(synthetic.physionet_dir.rglob(f"{stay}.psv")))
    both = run.predictions.merge(predicted, on=["stay_id", "hour"])
    assert len(both) > 0
    np.testing.assert_allclose(both["probability"], both["stack"], atol=1e-6)
