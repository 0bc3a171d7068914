"""Scores base models' hyperparameters by cross-validation on a subsample of the training patients."""

from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from sepsis_warehouse.modelling.data.splits import sample_patient_fraction
from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.estimators.base_models import (
    apply_preprocessor,
    fit_base_model,
    predict_base_model,
)
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.threads import parallel_map

# By base model.
Hyperparameters = dict[str, dict[str, Any]]


class TrialFolds:
    """The subsample and the folds that every trial of a search is scored on."""

    def __init__(self, recipe: Recipe, training_set: TrainingSet, seed: int) -> None:
        fraction = recipe.tuning_rows / len(training_set)
        mask = sample_patient_fraction(training_set.patients, training_set.labels, fraction, seed + 1)
        self.recipe, self.sample = recipe, training_set[mask]
        self.fold = self.sample.assign_folds(recipe.tuning_folds, seed)
        self.scored_folds = range(recipe.tuning_folds_scored or recipe.tuning_folds)

    def has_stack_folds(self, training_set: TrainingSet) -> bool:
        """Whether trials predict the same rows, in the same folds, as the stack's own fit does."""
        fold = training_set.assign_folds(self.recipe.stack.folds, self.recipe.stack.random_state)
        return len(self.scored_folds) == self.recipe.tuning_folds and np.array_equal(self.fold, fold)

    @cached_property
    def _preprocessed(self) -> list[tuple[TrainingSet, np.ndarray]]:
        """Each fold's training rows and held-out features. All trials share them."""

        def preprocess(number: int) -> tuple[TrainingSet, np.ndarray]:
            preprocessor, training = self.recipe.stack.fit_preprocessing(self.sample[self.fold != number])
            held_out = self.sample.features[self.fold == number]
            return training, apply_preprocessor(preprocessor, held_out, self.sample.feature_names)

        return list(parallel_map(preprocess, self.scored_folds, self.sample.features.nbytes))

    def predict_out_of_fold(self, hyperparameters: Hyperparameters) -> dict[str, np.ndarray]:
        """Return these base models' out-of-fold probabilities, by row of the sample."""
        models = {name: self._create_model(name, values) for name, values in hyperparameters.items()}
        preprocessed = self._preprocessed if models else []

        out_of_fold = {name: np.full(len(self.sample), np.nan) for name in models}

        def fit_fold(job: tuple[str, int]) -> None:
            name, number = job
            training, held_out = preprocessed[number]
            model = fit_base_model(models[name], training)
            scores = predict_base_model(model, held_out, training.feature_names)
            out_of_fold[name][self.fold == number] = scores

        list(parallel_map(fit_fold, list(product(models, self.scored_folds)), self.sample.features.nbytes))
        return out_of_fold

    def compute_auroc(self, probabilities: np.ndarray) -> float:
        """Return the mean AUROC of the scored folds."""
        aurocs = []
        for mask in (self.fold == number for number in self.scored_folds):
            weight = None if self.sample.weight is None else self.sample.weight[mask]
            aurocs.append(roc_auc_score(self.sample.labels[mask], probabilities[mask], sample_weight=weight))
        return float(np.mean(aurocs))

    def _create_model(self, name: str, hyperparameters: dict[str, Any]) -> Any:
        model = clone(self.recipe.stack.get_base_models()[name]).set_params(**hyperparameters)
        current, overrides = model.get_params(), self.recipe.tuning_overrides.get(name, {})
        values = {key: value(current[key]) if callable(value) else value for key, value in overrides.items()}
        return model.set_params(**values)
