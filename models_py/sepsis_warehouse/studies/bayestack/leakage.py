"""The AUROC under each choice of rows and each kind of data leakage.

This is the only code that leaks on purpose. It returns scores, never a model.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.dataset import concatenate_batches
from sepsis_warehouse.modelling.data.splits import has_enough_patients, sample_patient_fraction
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.evaluation.bootstrap import bootstrap_metrics
from sepsis_warehouse.modelling.recipes import load_recipe
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.studies.bayestack.ablations import get_resamplers, predict_complete_stack
from sepsis_warehouse.studies.bayestack.experiment import Experiment, SplitData, sample_patients
from sepsis_warehouse.studies.bayestack.protocol import (
    HOURLY,
    LAST_HOUR,
    MATCHED,
    MIN_PATIENTS_PER_OUTCOME,
    TEST_FRACTION,
    WHOLE_STAYS,
)


@dataclass(frozen=True)
class Protocol:
    rows: str
    treatment: str
    has_leakage: bool
    # Returns the test rows' `patient_id`, `label` and `score`.
    score: Callable[[Experiment, SplitData], pd.DataFrame]
    model: str = "XGBoost as published"


def evaluate_protocols(experiment: Experiment) -> pd.DataFrame:
    hourly = experiment.hourly_rows.drop(columns="alert_gain")
    rows = {
        LAST_HOUR: hourly.drop_duplicates("stay_id", keep="last"),
        WHOLE_STAYS: sample_patients(hourly, experiment.budget.hourly_patients, experiment.seed),
    }

    @cache
    def get_split(name: str) -> SplitData:
        if name in rows:
            return experiment.create_split(rows[name])
        return experiment.matched if name == MATCHED else experiment.every_hour

    def evaluate(protocol: Protocol, name: str) -> pd.DataFrame:
        data = get_split(protocol.rows)
        with step(f"Protocol: {name}"):
            scored = protocol.score(experiment, data)
        resampled = bootstrap_metrics(
            scored, {"": (scored["score"], scored["score"] > 0.5)}, seed=experiment.seed
        )
        auroc = resampled.compute_intervals().set_index("metric").loc["auroc"]
        result = {"rows": protocol.rows, "treatment": protocol.treatment, "model": protocol.model}
        result |= {"leaks": "yes" if protocol.has_leakage else "no"}
        return pd.DataFrame([result | {"auroc": auroc["value"], "low": auroc["low"], "high": auroc["high"]}])

    table = []
    for protocol in PROTOCOLS:
        if protocol.rows not in rows or has_enough_patients(rows[protocol.rows], MIN_PATIENTS_PER_OUTCOME):
            name = f"{protocol.rows}, {protocol.treatment}, {protocol.model}"
            table.append(experiment.checkpoints.get_or_compute(name, partial(evaluate, protocol, name)))
    return pd.concat(table, ignore_index=True)


def _score_icu_hours(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    return data.rows[data.is_test].assign(score=data.rows["hour"])


def _score_hourly_stack(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    return experiment.predict_hourly().rename(columns={STACK: "score"})


def _score_stack(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    if data is experiment.matched:
        return predict_complete_stack(experiment).rename(columns={STACK: "score"})
    stack = experiment.create_small_stack()
    return experiment.fit_predict(LAST_HOUR, stack, data).rename(columns={STACK: "score"})


def _score_default_recipe(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    recipe = load_recipe("best", "concurrent", experiment.seed)
    features = experiment.dataset.read_features(recipe.feature_model, data.rows)
    stack = recipe.with_features(list(features.columns)).stack
    scored = experiment.fit_predict("default recipe", stack, data.with_features(features))
    return scored.rename(columns={STACK: "score"})


def _score_xgboost(experiment: Experiment, data: SplitData, **steps: Any) -> pd.DataFrame:
    """Score with XGBoost as the only base model. `steps` replaces the preprocessor or the resampler."""
    stack: Stack = clone(experiment.recipe.stack)
    stack.set_params(members=[("xgboost", stack.get_base_models()["xgboost"])], **steps)
    stack.fit_base_models(experiment.create_training_set(data, ~data.is_test))
    scores = stack.predict_base_models(data.features[data.is_test])
    return data.rows[data.is_test].assign(score=scores["xgboost"].to_numpy())


def _score_256_bins(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    stack = experiment.recipe.stack.with_hyperparameters({"xgboost": {"max_bin": 256}})
    return _score_xgboost(replace(experiment, recipe=replace(experiment.recipe, stack=stack)), data)


def _split_by_row(experiment: Experiment, rows: pd.DataFrame) -> np.ndarray:
    return sample_patient_fraction(np.arange(len(rows)), rows["label"], TEST_FRACTION, experiment.seed)


def _score_row_split(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    return _score_xgboost(
        experiment, replace(data, is_test=_split_by_row(experiment, data.rows)), resampler=None
    )


def _score_selection_leak(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    preprocessor = clone(experiment.recipe.stack.preprocessor)
    features = preprocessor.fit_transform(data.features.to_numpy(), data.rows["label"])
    return _score_xgboost(
        experiment, data.with_features(pd.DataFrame(features, data.rows.index)), preprocessor=None
    )


def _score_resampled(experiment: Experiment, data: SplitData, method: str) -> pd.DataFrame:
    """Synthetic cases then fall on both sides of the split, and ENN has removed the hard test rows."""
    stack = clone(experiment.recipe.stack).set_params(resampler=get_resamplers(experiment)[method])
    _, balanced = stack.fit_preprocessing(
        experiment.create_training_set(data, np.ones(len(data.rows), dtype=bool))
    )
    rows = pd.DataFrame({"patient_id": balanced.patients, "label": balanced.labels})
    mixed = SplitData(rows, pd.DataFrame(balanced.features), _split_by_row(experiment, rows))
    unsampled = replace(experiment, recipe=replace(experiment.recipe, sample=lambda rows, _seed: rows))
    return _score_xgboost(unsampled, mixed, preprocessor=None, resampler=None)


def _score_backward_fill_leak(experiment: Experiment, data: SplitData) -> pd.DataFrame:
    dataset = experiment.dataset
    template = Path(__file__).with_name("backward_fill.sql").read_text(encoding="utf-8")
    sql = template.format(feature_sql=dataset.build_feature_sql(experiment.recipe.feature_model))
    batches = dataset.compute_feature_batches(sql, list(data.features.columns), data.rows, dataset.variables)
    return _score_xgboost(experiment, data.with_features(concatenate_batches(batches, data.rows)))


PROTOCOLS = [
    Protocol(HOURLY, "split by patient", False, _score_icu_hours, "hours in the ICU alone"),
    Protocol(HOURLY, "split by patient", False, _score_hourly_stack, "stack"),
    Protocol(MATCHED, "split by patient", False, _score_icu_hours, "hours in the ICU alone"),
    Protocol(MATCHED, "split by patient", False, _score_stack, "stack"),
    Protocol(MATCHED, "split by patient", False, _score_xgboost),
    Protocol(MATCHED, "split by patient", False, _score_256_bins, "XGBoost with 256 bins"),
    Protocol(MATCHED, "selected and scaled before the split", True, _score_selection_leak),
    Protocol(MATCHED, "filled from later hours", True, _score_backward_fill_leak),
    Protocol(MATCHED, "SMOTE before the split", True, partial(_score_resampled, method="SMOTE")),
    Protocol(MATCHED, "ENN before the split", True, partial(_score_resampled, method="ENN")),
    Protocol(MATCHED, "SMOTE-ENN before the split", True, partial(_score_resampled, method="SMOTE-ENN")),
    Protocol(LAST_HOUR, "split by patient", False, _score_icu_hours, "hours in the ICU alone"),
    Protocol(LAST_HOUR, "split by patient", False, _score_stack, "stack"),
    Protocol(LAST_HOUR, "split by patient", False, _score_default_recipe, "the default recipe, untuned"),
    Protocol(LAST_HOUR, "split by patient", False, _score_xgboost),
    Protocol(LAST_HOUR, "split by patient, no balancing", False, partial(_score_xgboost, resampler=None)),
    Protocol(LAST_HOUR, "SMOTE-ENN before the split", True, partial(_score_resampled, method="SMOTE-ENN")),
    Protocol(WHOLE_STAYS, "split by patient, no balancing", False, partial(_score_xgboost, resampler=None)),
    Protocol(WHOLE_STAYS, "split by row, no balancing", True, _score_row_split),
]
