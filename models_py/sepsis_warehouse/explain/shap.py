"""Exact SHAP values and split importance, for the base models that support them."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from sepsis_warehouse.explain.variables import Variable
from sepsis_warehouse.modelling.estimators.base_models import (
    apply_preprocessor,
    format_input,
    get_output_names,
)
from sepsis_warehouse.modelling.stack import Stack


def compute_tree_shap(model: xgboost.XGBModel, features: ArrayLike) -> np.ndarray:
    """Compute TreeSHAP (Lundberg et al. 2020) in log-odds: shape (rows, features), without the bias."""
    booster = model.get_booster()
    matrix = xgboost.DMatrix(np.asarray(features), feature_names=booster.feature_names)
    return booster.predict(matrix, pred_contribs=True)[:, :-1]


@dataclass(frozen=True)
class _UnwrappedModel:
    """A base model's final estimator, and the `transformers` before it, each with its input names.

    `columns` are the estimator's inputs, and `origins` the index of the feature that each derives from.
    """

    name: str
    model: Any
    transformers: list[tuple[Any, pd.Index | None]]
    columns: pd.Index
    origins: np.ndarray

    @property
    def has_tree_shap(self) -> bool:
        # LightGBM computes it with predict(pred_contrib=True).
        predict = getattr(self.model, "predict", None)
        has_option = predict is not None and "pred_contrib" in inspect.signature(predict).parameters
        return has_option or isinstance(self.model, xgboost.XGBModel)

    def compute_shap(self, features: np.ndarray) -> np.ndarray:
        for transformer, names in self.transformers:
            features = apply_preprocessor(transformer, features, names)
        if isinstance(self.model, xgboost.XGBModel):
            return compute_tree_shap(self.model, features)
        if self.has_tree_shap:
            has_names = hasattr(self.model, "feature_names_in_")
            inputs = format_input(self.model, features, self.columns) if has_names else features
            return self.model.predict(inputs, pred_contrib=True)[:, :-1]
        return (features - features.mean(axis=0)) * np.ravel(self.model.coef_)

    def get_split_importance(self) -> np.ndarray:
        """Use total gain for boosted trees, whose default importance type is another."""
        if isinstance(self.model, xgboost.XGBModel):
            booster = self.model.get_booster()
            gains = booster.get_score(importance_type="total_gain")
            names = booster.feature_names or [f"f{index}" for index in range(len(self.columns))]
            return np.array([gains.get(name, 0.0) for name in names])
        if hasattr(self.model, "booster_"):
            return self.model.booster_.feature_importance("gain")
        return self.model.feature_importances_

    def sum_by_variable(self, by_column: np.ndarray, variables: Sequence[Variable]) -> pd.DataFrame:
        return pd.DataFrame(
            {item.name: by_column[:, np.isin(self.origins, item.columns)].sum(axis=1) for item in variables}
        )


def _unwrap_base_models(stack: Stack) -> Iterator[_UnwrappedModel]:
    """Yield the base models whose every input derives from one feature, which excludes a PCA."""
    for name, model in stack.named_estimators_.items():
        steps = [stack.preprocessor_]
        while isinstance(model, Pipeline):
            *leading_steps, model = (step for _, step in model.steps)
            steps += [step for step in leading_steps if hasattr(step, "transform")]
        transformers, columns = [], stack.input_names
        for step in steps:
            transformers.append((step, columns))
            columns = get_output_names(step, columns)
        if (
            columns is not None
            and (origins := _find_origins(columns, list(stack.feature_names_in_))) is not None
        ):
            yield _UnwrappedModel(name, model, transformers, columns, origins)


def _find_origins(columns: pd.Index, features: list[str]) -> np.ndarray | None:
    """Match by substring, since one-hot encoding adds affixes. A product of features has a space."""
    indices = {name: index for index, name in enumerate(features)}
    matches = [
        column
        if column in indices
        else max((name for name in features if name in column), key=len, default="")
        for column in columns
    ]
    is_traced = all(matches) and not any(" " in column for column in columns)
    return np.array([indices[name] for name in matches]) if is_traced else None


def compute_variable_shap(
    stack: Stack, features: pd.DataFrame, variables: Sequence[Variable]
) -> tuple[str | None, pd.DataFrame]:
    """Return a base model's name and its SHAP values for each row, summed by variable.

    It is the first boosted-tree model, else the first linear one. With neither, there are no columns.
    """
    base_models = list(_unwrap_base_models(stack))
    boosted = [base for base in base_models if base.has_tree_shap]
    candidates = boosted or [base for base in base_models if hasattr(base.model, "coef_")]
    if not candidates:
        return None, pd.DataFrame(index=features.index)
    by_column = candidates[0].compute_shap(features.to_numpy(dtype=np.float32))
    return candidates[0].name, candidates[0].sum_by_variable(by_column, variables).set_axis(features.index)


def compute_split_importance(stack: Stack, variables: Sequence[Variable]) -> pd.DataFrame:
    """For each tree-based model: `variable`, `model` and its `share` of impurity decrease or gain."""
    rows = []
    for base_model in _unwrap_base_models(stack):
        if hasattr(base_model.model, "feature_importances_"):
            totals = base_model.sum_by_variable(
                base_model.get_split_importance()[np.newaxis], variables
            ).iloc[0]
            rows += [(name, base_model.name, total / (totals.sum() or 1)) for name, total in totals.items()]
    table = pd.DataFrame(rows, columns=["variable", "model", "share"])
    return table.astype({"variable": "str", "model": "str", "share": float})
