"""Recipes: the features, row sampling, models and search space of a training run."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from skopt.space import Dimension

from sepsis_warehouse.common.choices import RecipeName, Task
from sepsis_warehouse.modelling.data.splits import downsample_by_priority
from sepsis_warehouse.modelling.stack import Stack

# More negative hours than this add training time and do not improve the model.
NEGATIVES_PER_POSITIVE = 3


def downsample_negative_hours(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Keep the early task's hours of positive `alert_gain` and a sample of the rest, or all matched rows."""
    if "alert_gain" not in rows:
        return rows
    is_useful = rows["alert_gain"] > 0
    return downsample_by_priority(rows, is_useful, NEGATIVES_PER_POSITIVE * int(is_useful.sum()), seed)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """An unfitted stack and how to train it. `recipe_of` creates one from any classifier.

    Parameters
    ----------
    stack : Stack
        Used exactly as given, with no imputation added.
    feature_model, dictionary_model : str
        The marts of the features, by stay and hour, and of their descriptions.
    sample : callable
        Takes the training rows, with their sampling `priority`, and a seed. Returns the rows to fit to, with
        a `weight` if their distribution changes.
    search_spaces : dict
        scikit-optimize dimensions by base model. The other base models are not tuned.
    trials : int
        Bayesian optimisation trials per base model, unless `train` is given a number. 0 skips tuning.
    tuning_rows, tuning_folds, tuning_folds_scored : int
        Trials use whole patients up to about this many rows, in this many folds, and score this many folds
        (by default all).
    tuning_overrides : dict
        Cheaper hyperparameters for trials, by base model: a value, or a function of the usual value.
    ignores_record_length : bool
        Whether to correct truncation bias in hourly files.
    uses_spare_controls : bool
        Whether the concurrent task also trains on the mart spare_controls.
    feature_weights : dict
        By feature, for base models that take `feature_weights`. The default weight is 1.
    """

    stack: Stack
    feature_model: str = "features_hourly"
    dictionary_model: str = "feature_dictionary"
    sample: Callable[[pd.DataFrame, int], pd.DataFrame] = downsample_negative_hours
    search_spaces: dict[str, list[Dimension]] = field(default_factory=dict)
    trials: int = 15
    tuning_rows: int = 60_000
    tuning_folds: int = 3
    tuning_folds_scored: int | None = None
    tuning_overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    ignores_record_length: bool = True
    uses_spare_controls: bool = True
    feature_weights: dict[str, float] = field(default_factory=dict)

    def with_features(self, names: list[str]) -> Self:
        """Return a copy whose base models have the `feature_weights` of the columns `names`."""
        if not self.feature_weights:
            return self
        weights = {"feature_weights": np.array([self.feature_weights.get(name, 1.0) for name in names])}
        models = self.stack.get_base_models()
        hyperparameters = {name: weights for name in models if hasattr(models[name], "feature_weights")}
        return replace(self, stack=self.stack.with_hyperparameters(hyperparameters))


def load_recipe(name: RecipeName, task: Task, seed: int) -> Recipe:
    return importlib.import_module(f"{__name__}.{name}").create_recipe(task, seed)
