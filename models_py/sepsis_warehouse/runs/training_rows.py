"""Finds training rows inside a fitted stack, as nearest neighbours and support vector machines keep them."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from sepsis_warehouse.modelling.stack import Stack

# Classes whose arrays are parameters. In any other class, a large array counts as training rows.
_PARAMETRIC_CLASSES = (
    "sepsis_warehouse.",
    "lightgbm.",
    "xgboost.",
    "sklearn.calibration.",
    "sklearn.decomposition._pca.",
    "sklearn.decomposition._truncated_svd.",
    "sklearn.discriminant_analysis.",
    "sklearn.ensemble.",
    "sklearn.isotonic.",
    "sklearn.linear_model.",
    "sklearn.naive_bayes.",
    "sklearn.neural_network.",
    "sklearn.preprocessing._polynomial.",
    "sklearn.tree.",
    "scipy.interpolate.",
    "numpy.random.",
)
# What scikit-learn keeps for each training row, and does not predict with.
_ROW_ATTRIBUTES = ("_sample_weight", "oob_decision_function_", "oob_prediction_", "cv_results_")


def find_training_rows(stack: Stack) -> list[str]:
    """`Class.attribute` for each table of numbers in the stack that may hold training rows."""
    found = set()
    for owner, state in _walk_objects(stack, {}):
        cls = type(owner)
        if not f"{cls.__module__}.{cls.__name__}".startswith(_PARAMETRIC_CLASSES):
            width = max(stack.n_features_in_, getattr(owner, "n_features_in_", 0))
            found |= {f"{cls.__name__}.{name}" for name, value in state.items() if _is_table(value, width)}
    return sorted(found)


def remove_training_rows(stack: Stack) -> Stack:
    """A copy that predicts the same, without the rows that samplers and ensembles keep from their fit."""
    stack = deepcopy(stack)
    for owner, _ in list(_walk_objects(stack, {})):
        if isinstance(owner, Pipeline):
            owner.steps = [
                (name, clone(step) if hasattr(step, "fit_resample") else step) for name, step in owner.steps
            ]
        if isinstance(owner, BaseEstimator) and type(owner).__module__.startswith("sklearn."):
            vars(owner).update({name: None for name in _ROW_ATTRIBUTES if name in vars(owner)})
    return stack


def _walk_objects(value: Any, visited: dict[int, Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each object that can be reached from `value`, with its attributes."""
    if id(value) in visited or isinstance(value, type | FunctionType | ModuleType | pd.DataFrame | pd.Series):
        return
    visited[id(value)] = value
    children = _get_items(value)
    if not children and not sparse.issparse(value):
        # An extension type, such as a k-d tree, has no __dict__.
        state = vars(value) if hasattr(value, "__dict__") else value.__getstate__()
        if state:
            yield value, state if isinstance(state, dict) else {"state": state}
            children = [state]
    for child in children:
        yield from _walk_objects(child, visited)


def _get_items(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, np.ndarray):
        return list(value.flat) if value.dtype == object else []
    return list(value) if isinstance(value, list | tuple | set) else []


def _is_table(value: Any, width: int) -> bool:
    """Whether it has more numbers than two statistics of each of `width` features."""
    return _count_numbers(value) > 2 * max(width, 8)


def _count_numbers(value: Any) -> int:
    if isinstance(value, pd.DataFrame | pd.Series) or sparse.issparse(value):
        return int(np.prod(value.shape))
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiuV":
        return value.size
    return 1 if isinstance(value, float | np.floating) else sum(map(_count_numbers, _get_items(value)))
