"""The paper's recipe on the concurrent task, against the usual scikit-learn assembly of the same parts."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from imblearn.pipeline import Pipeline
from joblib import cpu_count
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit
from skopt import BayesSearchCV
from skopt.space import Integer

from benchmarks.inputs import Inputs, make_warehouse
from benchmarks.measuring import Job, Measurement, create_python_side, measure_command
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.data.splits import assign_patient_folds, sample_patient_fraction
from sepsis_warehouse.modelling.recipes import load_recipe
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.modelling.training.tuning import RANDOM_STARTS

OPTIONS = ["--recipe", "paper", "--task", "concurrent", "--no-across-hospitals"]
# Like ours, the baseline searches with a fifth of the forest's trees.
FEWER_TREES = 5


def measure_train(options: list[str], inputs: Inputs) -> Measurement:
    """The result is the run's metrics."""
    out = inputs.clear_path("timed-run")
    measured = measure_command("train", "--db", inputs.warehouse, "--out", out, *options)
    return replace(measured, result=json.loads((out / "metrics.json").read_bytes()))


def prepare_scikit_learn(inputs: Inputs) -> Callable[[], Any]:
    recipe = load_recipe("paper", "concurrent", seed=0)
    steps = [*recipe.stack.preprocessor.steps, ("resample", recipe.stack.resampler)]
    spaces = {
        name: {f"model__{axis.name}": axis for axis in axes} for name, axes in recipe.search_spaces.items()
    }
    trees = spaces["forest"]["model__n_estimators"]
    spaces["forest"]["model__n_estimators"] = Integer(trees.low // FEWER_TREES, trees.high // FEWER_TREES)
    cache = str(inputs.clear_path("pipeline-cache"))

    def work() -> float:
        with open_dataset(inputs.warehouse) as marts:
            rows = marts.read_rows("concurrent")
            features = np.array(marts.read_features(recipe.feature_model, rows))
        labels, patients = rows["label"].to_numpy(), rows["patient_id"].to_numpy()
        is_test = sample_patient_fraction(patients, labels, 0.2, seed=0)
        training = features[~is_test], labels[~is_test]
        folds = PredefinedSplit(
            assign_patient_folds(patients[~is_test], training[1], recipe.tuning_folds, seed=0)
        )
        tuned = []
        with limit_threads(cpu_count()):
            for name, member in recipe.stack.get_base_models().items():
                pipeline = Pipeline([*steps, ("model", member)], memory=cache)
                search = BayesSearchCV(
                    pipeline,
                    spaces[name],
                    n_iter=recipe.trials,
                    optimizer_kwargs={"acq_func": "EI", "n_initial_points": RANDOM_STARTS},
                    scoring="roc_auc",
                    cv=folds,
                    n_jobs=1,
                    refit=False,
                    random_state=0,
                )
                best = dict(search.fit(*training).best_params_)
                best["model__n_estimators"] *= FEWER_TREES if name == "forest" else 1
                tuned.append((name, clone(pipeline).set_params(**best)))
            stack = StackingClassifier(tuned, LogisticRegression(), cv=folds, n_jobs=1).fit(*training)
            return roc_auc_score(labels[is_test], stack.predict_proba(features[is_test])[:, 1])

    return work


def compare_auroc(ours: dict, theirs: float) -> str:
    assert ours["auroc"] >= theirs - 0.01, (ours["auroc"], theirs)
    return f"Test AUROC is {ours['auroc']:.4f} for ours and {theirs:.4f} for the baseline."


JOBS = {
    "train-paper": Job(
        {"train": partial(measure_train, OPTIONS), "scikit-learn": create_python_side(prepare_scikit_learn)},
        compare_auroc,
        make_warehouse,
    )
}
