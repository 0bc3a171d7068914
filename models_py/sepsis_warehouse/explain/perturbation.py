"""Scores many perturbed variants of the same rows with every model of a stack in one pass."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.impute import SimpleImputer

from sepsis_warehouse.explain.activations import MLPRescorer
from sepsis_warehouse.explain.trees import MAX_VARIANT_COUNT, create_tree_rescorer
from sepsis_warehouse.modelling.estimators.base_models import predict_base_model
from sepsis_warehouse.modelling.estimators.imputer import MedianImputer
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier
from sepsis_warehouse.modelling.stack import Stack


class PerturbationScorer:
    """A fitted stack and the rows to perturb. `features` has the stack's column order."""

    def __init__(self, stack: Stack, features: ArrayLike) -> None:
        self.stack = stack
        self.features = np.ascontiguousarray(features, dtype=np.float32)
        self.models = [*stack.named_estimators_, STACK]
        self.preprocessed = np.ascontiguousarray(stack.preprocess(self.features))
        self.unperturbed = stack.meta_learner_.add_stack_probability(stack.predict_base_models(self.features))
        # A rescorer recomputes only what a perturbation changes. Other base models predict whole rows.
        self._rescorers = {
            name: MLPRescorer(estimator, self.preprocessed)
            if type(estimator) is DropoutMLPClassifier
            else create_tree_rescorer(estimator, self.preprocessed)
            for name, estimator in stack.named_estimators_.items()
        }

    def score(self, columns: np.ndarray, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Predict probabilities of shape (models, variants, rows).

        `values`, of shape (variants, rows, columns), replaces `columns` in `rows`, by default in all rows.
        """
        rows = np.arange(len(self.features)) if rows is None else rows
        if len(values) > MAX_VARIANT_COUNT:
            batches = np.split(values, range(MAX_VARIANT_COUNT, len(values), MAX_VARIANT_COUNT))
            return np.concatenate([self.score(columns, batch, rows) for batch in batches], axis=1)
        if self.stack.preprocessor_ is not None:
            columns, values = self._preprocess(columns, values, rows)
        base = {name: self._score_base_model(name, columns, values, rows).ravel() for name in self._rescorers}
        scores = self.stack.meta_learner_.add_stack_probability(pd.DataFrame(base))
        return scores.to_numpy().T.reshape(len(self.models), len(values), len(rows))

    def _preprocess(
        self, columns: np.ndarray, values: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Express the perturbation in the preprocessor's output columns."""
        imputer = self.stack.preprocessor_
        is_plain = type(imputer) in (MedianImputer, SimpleImputer)
        if is_plain and imputer.keep_empty_features and not imputer.add_indicator:
            # This imputer is column-wise, so it does not need whole rows.
            return columns, np.where(
                np.isnan(values), imputer.statistics_[columns].astype(np.float32), values
            )
        perturbed, original, variants = self.features[rows], self.preprocessed[rows], []
        for variant in values:
            perturbed[:, columns] = variant
            variants.append(self.stack.preprocess(perturbed.copy()))
        changed = np.flatnonzero(
            np.any([_is_different(variant, original).any(axis=0) for variant in variants], axis=0)
        )
        return changed, np.stack([variant[:, changed] for variant in variants])

    def _score_base_model(
        self, name: str, columns: np.ndarray, values: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        if rescorer := self._rescorers[name]:
            return rescorer.predict(rows, columns, values)
        probabilities = np.tile(self.unperturbed[name].to_numpy()[rows], (len(values), 1))
        variant, row_index = np.nonzero(
            _is_different(values, self.preprocessed[np.ix_(rows, columns)]).any(axis=2)
        )
        if len(row_index):
            perturbed = self.preprocessed[rows[row_index]]
            perturbed[:, columns] = values[variant, row_index]
            probabilities[variant, row_index] = predict_base_model(
                self.stack.named_estimators_[name], perturbed, self.stack.preprocessed_names
            )
        return probabilities


def _is_different(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left != right) & ~(np.isnan(left) & np.isnan(right))
