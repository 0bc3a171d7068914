"""Fits and scores one base model of a stack, on an array or a DataFrame as it requires."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBModel

from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.estimators.interrupts import propagate_interrupts


def fit_base_model(model: Any, training_set: TrainingSet) -> Any:
    """Fit a clone of `model`. If it takes no `sample_weight`, rows are resampled by their weights."""
    keyword = _get_weight_keyword(model)
    if training_set.weight is not None and keyword is None:
        training_set = _resample_by_weight(training_set, training_set.weight)
    weights = {keyword: training_set.weight} if keyword and training_set.weight is not None else {}
    # pandas returns read-only arrays, which forests reject if they contain NaN.
    writable = np.require(training_set.features, requirements="W")
    features = format_input(model, writable, training_set.feature_names)
    with propagate_interrupts():
        return clone(model).fit(features, training_set.labels, **weights)


def predict_base_model(model: Any, features: np.ndarray, names: pd.Index | None) -> np.ndarray:
    """A model without `predict_proba` gives the sigmoid of its margin, which the meta-learner calibrates."""
    inputs = format_input(model, features, names)
    has_probability = hasattr(model, "predict_proba")
    score = model.predict_proba(inputs)[:, 1] if has_probability else expit(model.decision_function(inputs))
    # A forest adds its trees in whatever order its threads finish; float32 drops that noise.
    return score.astype(np.float32).astype(float)


def format_input(estimator: Any, features: np.ndarray, names: pd.Index | None) -> np.ndarray | pd.DataFrame:
    """Return a DataFrame, for selection by column name, or an array for the built-in estimators' speed."""
    first = estimator[0] if isinstance(estimator, Pipeline) else estimator
    is_built_in = type(first).__module__.startswith("sepsis_warehouse.modelling.")
    if (
        names is None
        or is_built_in
        or isinstance(estimator, SimpleImputer | RandomForestClassifier | XGBModel)
    ):
        return features
    return pd.DataFrame(features, columns=names, copy=False)


def apply_preprocessor(preprocessor: Any, features: np.ndarray, names: pd.Index | None) -> np.ndarray:
    if preprocessor is None:
        return features
    return np.asarray(preprocessor.transform(format_input(preprocessor, features, names)))


def get_output_names(preprocessor: Any, names: pd.Index | None) -> pd.Index | None:
    """Return a fitted transformer's output names, or None if it does not provide them."""
    if preprocessor is None or names is None:
        return names
    try:
        return pd.Index(preprocessor.get_feature_names_out(names), dtype=object)
    except AttributeError:
        return None


def _get_weight_keyword(model: Any) -> str | None:
    if not isinstance(model, Pipeline):
        return "sample_weight" if has_fit_parameter(model, "sample_weight") else None
    # After a sampler, the weights no longer align with the rows.
    if any(hasattr(step, "fit_resample") for _, step in model.steps):
        return None
    name, last = model.steps[-1]
    keyword = _get_weight_keyword(last)
    return keyword and f"{name}__{keyword}"


def _resample_by_weight(training_set: TrainingSet, weight: np.ndarray) -> TrainingSet:
    """Systematic resampling, which keeps the row count and leaves equally weighted rows unchanged."""
    quantiles = (np.arange(len(weight)) + 0.5) * weight.mean()
    return replace(training_set[np.searchsorted(weight.cumsum(), quantiles)], weight=None)
