from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from skopt.space import Integer

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.stack import Stack, fit_out_of_fold
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.modelling.training import trials, tuning
from tests.support.own_models import generate_imbalanced_data


def test_interrupted_tuning_resumes_to_the_same_result(tmp_path, monkeypatch):
    features, labels = generate_imbalanced_data(600)
    training_set = TrainingSet(features, labels, np.arange(600))
    recipe = Recipe(
        stack=Stack([("tree", DecisionTreeClassifier(random_state=0))]),
        search_spaces={"tree": [Integer(1, 100, name="min_samples_leaf")]},
        tuning_rows=600,
        tuning_folds_scored=1,
    )
    uninterrupted = tuning.tune_hyperparameters(recipe, training_set, trials=8, seed=0)
    tuning.tune_hyperparameters(recipe, training_set, trials=6, seed=0, checkpoints=CheckpointCache(tmp_path))

    fits, fit_base_model = [], trials.fit_base_model
    monkeypatch.setattr(trials, "fit_base_model", lambda *args: fits.append(1) or fit_base_model(*args))
    resumed = tuning.tune_hyperparameters(
        recipe, training_set, trials=8, seed=0, checkpoints=CheckpointCache(tmp_path)
    )
    pd.testing.assert_frame_equal(resumed.trials, uninterrupted.trials)
    assert len(fits) == 2
    assert resumed.best_hyperparameters["tree"]["min_samples_leaf"] > 3


def test_reused_and_parallel_fits_equal_serial_fits(tmp_path):
    features, labels = generate_imbalanced_data(600)
    training_set = TrainingSet(features, labels, np.arange(600))
    members = [(name, DecisionTreeClassifier(random_state=0)) for name in ("one", "other")]
    recipe = Recipe(
        stack=Stack(members, folds=3),
        search_spaces={name: [Integer(5, 100, name="min_samples_leaf")] for name, _ in members},
        tuning_rows=600,
    )
    with limit_threads(2):
        search = tuning.tune_hyperparameters(
            recipe,
            training_set,
            trials=3,
            seed=0,
            checkpoints=CheckpointCache(tmp_path),
            keep_out_of_fold=True,
        )
        quick = recipe.stack.with_hyperparameters(search.best_hyperparameters)
        fit_out_of_fold(quick, training_set, search.out_of_fold)
    plain = recipe.stack.with_hyperparameters(search.best_hyperparameters).fit_training_set(training_set)
    resumed = tuning.tune_hyperparameters(
        recipe, training_set, trials=3, seed=0, checkpoints=CheckpointCache(tmp_path), keep_out_of_fold=True
    )
    assert list(search.out_of_fold) == ["one", "other"]
    np.testing.assert_equal(resumed.out_of_fold, search.out_of_fold)
    assert list(quick.meta_learner_.coef_) == list(plain.meta_learner_.coef_)
    assert not tuning.tune_hyperparameters(
        replace(recipe, tuning_rows=400), training_set, trials=1, seed=0, keep_out_of_fold=True
    ).out_of_fold
