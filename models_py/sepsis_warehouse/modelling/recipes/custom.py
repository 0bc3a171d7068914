"""A user's classifier or stack as a recipe, with the default recipe's rows, imputation and weights."""

import inspect
import re
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, cast, get_args

from imblearn.pipeline import Pipeline as ResamplingPipeline
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline, make_pipeline
from skopt.space import Categorical, Dimension, check_dimension

from sepsis_warehouse.common.choices import RecipeName, Task
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.user_code import is_reference, load_reference
from sepsis_warehouse.modelling.estimators.imputer import MedianImputer
from sepsis_warehouse.modelling.evaluation.baselines import ALWAYS_ON, BASELINES
from sepsis_warehouse.modelling.recipes import Recipe, load_recipe
from sepsis_warehouse.modelling.stack import Stack

_FOLD_COUNT = 3
# A base model's name labels a column or a row beside these, in predictions, metrics and explanations.
_RESERVED_NAMES = {
    *(*BASELINES, ALWAYS_ON, "early_hours"),
    *("stay_id", "patient_id", "source", "hour", "label", "alert", "alert_gain", "probability", "fold"),
    *("variable", "value", "unit", "step", "model", "contribution", "reading", "low", "high"),
}


def recipe_of(model: BaseEstimator, search: Mapping[str, Any] | None = None) -> Recipe:
    """Create a recipe that imputes missing values with training medians and then fits `model`.

    Parameters
    ----------
    model : classifier or Stack
        Any scikit-learn classifier or pipeline.
    search : mapping, optional
        For each hyperparameter to tune: a range such as `(0.01, 10.0, "log-uniform")`, a list of choices or a
        scikit-optimize dimension. In a `Stack`, a key is `NAME__PARAMETER`.

    Returns
    -------
    Recipe

    Examples
    --------
    >>> from sklearn.svm import LinearSVC
    >>> list(recipe_of(LinearSVC(), {"C": (0.01, 10.0, "log-uniform")}).search_spaces)
    ['linear_svc']
    """
    if not (isinstance(model, BaseEstimator) and is_classifier(model)):
        raise SepsisError(f"A recipe needs a scikit-learn classifier; got {type(model).__name__}.")
    search = dict(search or {})
    if unknown := search.keys() - model.get_params().keys():
        raise SepsisError(f"{type(model).__name__} has no parameter {min(unknown)!r} to search.")
    if not isinstance(model, Stack):
        name = _get_model_name(model)
        model = Stack([(name, model)], folds=_FOLD_COUNT)
        search = {f"{name}__{key}": values for key, values in search.items()}
    stack, imputer, prefix = clone(model), MedianImputer(), ""
    stack.preprocessor = imputer if stack.preprocessor is None else make_pipeline(stack.preprocessor, imputer)
    if stack.resampler is not None:
        # A stack's resampler drops the truncation weights. A base model's gets rows resampled by them.
        members = [
            (name, ResamplingPipeline([("resample", stack.resampler), ("model", base_model)]))
            for name, base_model in stack.get_base_models().items()
        ]
        stack, prefix = stack.set_params(members=members, resampler=None), "model__"
    spaces: dict[str, list[Dimension]] = {}
    for key, values in search.items():
        base_model, _, parameter = key.partition("__")
        if base_model not in stack.get_base_models() or not parameter:
            raise SepsisError(f"search expects a base model's hyperparameter, NAME__PARAMETER; got {key!r}.")
        spaces.setdefault(base_model, []).append(_create_dimension(prefix + parameter, values))
    return Recipe(stack=stack, search_spaces=spaces)


def _create_dimension(name: str, values: Any) -> Dimension:
    try:
        is_choice = isinstance(values, list)
        dimension = Categorical(values) if is_choice else check_dimension(copy(values))
    except (ValueError, TypeError) as error:
        raise SepsisError(f"{values!r} is not a range to search for {name}: {error}") from error
    dimension.name = name
    return dimension


def _get_model_name(model: Any) -> str:
    """`logistic_regression` for a LogisticRegression, or for a pipeline that ends in one."""
    while isinstance(model, Pipeline):
        model = model[-1]
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type(model).__name__).lower()
    return f"own_{name}" if name in _RESERVED_NAMES else name


def resolve_recipe(value: Any, task: Task, seed: int) -> tuple[str, Recipe]:
    """Return the name that a run records, and the `Recipe`, for the `recipe` argument of `train`."""
    if isinstance(value, str) and value in get_args(RecipeName):
        return value, load_recipe(cast(RecipeName, value), task, seed)
    name = None
    if isinstance(value, str):
        if not is_reference(value):
            choices = ", ".join(get_args(RecipeName))
            raise SepsisError(f"Unknown recipe {value!r}. Choose from: {choices}, or FILE.py:NAME.")
        # The directories may name a person.
        name, value = Path(value).name, load_reference(value)
    if inspect.isclass(value):
        value = value()
    elif inspect.isfunction(value):
        parameters = inspect.signature(value).parameters
        arguments = {"task": task, "seed": seed}
        value = value(**{key: arguments[key] for key in arguments.keys() & parameters})
    recipe = value if isinstance(value, Recipe) else recipe_of(value)
    names = list(recipe.stack.get_base_models())
    if reserved := _RESERVED_NAMES.intersection(names):
        raise SepsisError(f"A base model cannot be called {min(reserved)!r}, which is a reserved name.")
    return name or " + ".join(names), replace(recipe, stack=_set_default_seeds(recipe.stack, seed))


def _set_default_seeds(stack: Stack, seed: int) -> Stack:
    """Return a clone with `seed` as every `random_state` that is None."""
    unset = [key for key, value in stack.get_params().items() if value is None]
    return clone(stack).set_params(**{key: seed for key in unset if key.endswith("__random_state")})
