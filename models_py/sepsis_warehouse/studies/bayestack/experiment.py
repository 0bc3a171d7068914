"""The patients, split and models that the study's tables share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.splits import sample_patient_fraction
from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.recipes.paper import sample_rows
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.modelling.training.tuning import TuningResult, tune_hyperparameters
from sepsis_warehouse.studies.bayestack.protocol import TEST_FRACTION, Budget


@dataclass(frozen=True)
class SplitData:
    """The rows of a protocol, their features on the same index, and the mask of test rows."""

    rows: pd.DataFrame
    features: pd.DataFrame
    is_test: np.ndarray

    def with_features(self, features: pd.DataFrame) -> Self:
        return replace(self, features=features)


def sample_patients(rows: pd.DataFrame, patient_count: int, seed: int) -> pd.DataFrame:
    """Return the rows of about `patient_count` patients, stratified by outcome."""
    fraction = patient_count / rows["patient_id"].nunique()
    # With the split's seed, the sample and the split would be correlated.
    return rows[sample_patient_fraction(rows["patient_id"], rows["label"], fraction, seed + 2)]


def get_model_outputs(predictions: pd.DataFrame, model: str = STACK) -> tuple[pd.Series, pd.Series]:
    """Return the scores and alerts of `model` from a result of `Experiment.fit_predict`."""
    return predictions[model], predictions[f"{model}_alert"]


@dataclass(frozen=True)
class Experiment:
    """`hourly_rows` and `matched_rows` are the early and the concurrent task of the same patients."""

    dataset: WarehouseDataset
    recipe: Recipe
    hourly_rows: pd.DataFrame
    matched_rows: pd.DataFrame
    budget: Budget
    seed: int
    checkpoints: CheckpointCache

    def _draw_test_mask(self, rows: pd.DataFrame) -> np.ndarray:
        return sample_patient_fraction(rows["patient_id"], rows["label"], TEST_FRACTION, self.seed)

    def create_split(self, rows: pd.DataFrame, is_test: np.ndarray | None = None) -> SplitData:
        """Compute the paper's features of `rows`. By default, split by patient as `train` does."""
        with step(f"Computing window statistics for {len(rows):,} rows"):
            features = self.dataset.read_features(self.recipe.feature_model, rows)
        return SplitData(rows, features, self._draw_test_mask(rows) if is_test is None else is_test)

    @cached_property
    def matched(self) -> SplitData:
        return self.create_split(self.matched_rows)

    @cached_property
    def every_hour(self) -> SplitData:
        """The protocol closest to the paper's text. Features are computed for the sampled rows only."""
        rows = self.hourly_rows.drop(columns="alert_gain")
        is_test = self._draw_test_mask(rows)
        training = sample_rows(rows[~is_test], self.budget.hourly_training_rows, self.seed)
        test = sample_patients(rows[is_test], self.budget.hourly_patients, self.seed)
        sampled = pd.concat([training, test]).sort_index()
        return self.create_split(sampled, sampled.index.isin(test.index))

    @cached_property
    def hourly_stack(self) -> Stack:
        return self._fit("every hour", self.create_small_stack(), self.every_hour)

    def predict_hourly(self) -> pd.DataFrame:
        return self.checkpoints.get_or_compute(
            "every hour", lambda: _predict_test_rows(self.hourly_stack, self.every_hour)
        )

    @cached_property
    def dictionary(self) -> pd.DataFrame:
        return self.dataset.read_table(self.recipe.dictionary_model)

    def create_training_set(self, data: SplitData, mask: np.ndarray) -> TrainingSet:
        sample = self.recipe.sample(data.rows[mask], self.seed)
        return TrainingSet.from_rows(sample, data.features.loc[sample.index])

    @cached_property
    def search(self) -> TuningResult:
        training = self.create_training_set(self.matched, ~self.matched.is_test)
        return tune_hyperparameters(
            self.recipe, training, trials=self.budget.trials, seed=self.seed, checkpoints=self.checkpoints
        )

    def create_tuned_stack(self) -> Stack:
        return self.recipe.stack.with_hyperparameters(self.search.best_hyperparameters)

    def create_small_stack(self) -> Stack:
        """Return the tuned stack with fewer trees, and XGBoost's learning rate raised in proportion."""
        hyperparameters = self.search.best_hyperparameters
        xgboost_parameters = hyperparameters["xgboost"]
        scale = max(1, xgboost_parameters["n_estimators"] / self.budget.trees)
        xgboost_parameters["learning_rate"] = min(1, xgboost_parameters["learning_rate"] * scale)
        for parameters in hyperparameters.values():
            parameters["n_estimators"] = min(parameters["n_estimators"], self.budget.trees)
        return self.recipe.stack.with_hyperparameters(hyperparameters)

    def fit_predict(self, name: str, stack: Stack, data: SplitData) -> pd.DataFrame:
        """Fit to the training rows, and return the test rows with each model's probability and alert."""
        return self.checkpoints.get_or_compute(
            name, lambda: _predict_test_rows(self._fit(name, stack, data), data)
        )

    def _fit(self, name: str, stack: Stack, data: SplitData) -> Stack:
        with step(f"Fitting the stack: {name}"):
            return stack.fit_training_set(self.create_training_set(data, ~data.is_test))


def _predict_test_rows(stack: Stack, data: SplitData) -> pd.DataFrame:
    scores = stack.meta_learner_.add_stack_probability(stack.predict_base_models(data.features[data.is_test]))
    rows = data.rows.loc[data.is_test, ["patient_id", "label"]].reset_index(drop=True)
    return pd.concat([rows, scores, stack.meta_learner_.predict_alerts(scores).add_suffix("_alert")], axis=1)
