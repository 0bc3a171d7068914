"""Stores a stack without pickle: boosters in XGBoost's own format, everything else with skops."""

import importlib
import shlex
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import skops.io
from sklearn.base import BaseEstimator
from sklearn.tree import BaseDecisionTree
from skops.io.exceptions import UntrustedTypesFoundException
from xgboost import Booster, XGBModel

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.user_code import format_reference, resolve_qualified_name
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.runs.migrations import read_migrated_archive

MODEL_FILE = "stack.skops"

# skops trusts scikit-learn's estimators and NumPy's arrays. These are all that a stack needs beyond them.
_TRUSTED_LIBRARY_TYPES = {
    "imblearn.combine._smote_enn.SMOTEENN",
    "imblearn.over_sampling._smote.base.SMOTE",
    "imblearn.pipeline.Pipeline",
    "imblearn.under_sampling._prototype_selection._edited_nearest_neighbours.EditedNearestNeighbours",
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "xgboost.sklearn.XGBClassifier",
    "xgboost.sklearn.XGBRegressor",
}


def _get_trusted_types(recipe: str) -> set[str]:
    """Return the library types and our estimators. No other function or class of ours may be loaded."""
    importlib.import_module(f"sepsis_warehouse.modelling.recipes.{'paper' if recipe == 'paper' else 'best'}")
    names = (f"{cls.__module__}.{cls.__qualname__}" for cls in _iterate_subclasses(BaseEstimator))
    return _TRUSTED_LIBRARY_TYPES | {name for name in names if name.startswith("sepsis_warehouse.")}


def _iterate_subclasses(cls: type) -> Iterator[type]:
    children: list[type] = cls.__subclasses__()
    for child in children:
        yield child
        yield from _iterate_subclasses(child)


def _iterate_estimators(value: Any) -> Iterator[Any]:
    """Every estimator inside a value, in an order that survives saving."""
    if isinstance(value, BaseEstimator):
        yield value
        value = vars(value)
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _iterate_estimators(item)


def _list_xgboost_models(stack: Stack) -> list[Any]:
    models = _iterate_estimators(stack)
    return [model for model in models if isinstance(model, XGBModel) and "_Booster" in vars(model)]


def save_stack(stack: Stack, directory: Path) -> None:
    detached = [(model, model._Booster) for model in _list_xgboost_models(stack)]
    try:
        for number, (model, booster) in enumerate(detached, start=1):
            (directory / f"xgboost-{number}.ubj").write_bytes(booster.save_raw("ubj"))
            model._Booster = None
        skops.io.dump(stack, directory / MODEL_FILE, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    finally:
        for model, booster in detached:
            model._Booster = booster


def check_storable(stack: Stack) -> None:
    """Raise SepsisError if `stack` could not be saved and loaded, before any time is spent on training."""
    try:
        stored = skops.io.dumps(stack)
        skops.io.loads(stored, trusted=skops.io.get_untrusted_types(data=stored))
    except Exception as error:  # Each kind of object fails in its own way.
        raise SepsisError(
            f"This model could not be saved and loaded again: {error}. Its functions and classes must be "
            "defined by name at the top of a file, so a lambda is not allowed."
        ) from error


def list_untrusted_types(directory: Path, recipe: str) -> list[str]:
    """List the types of a saved stack that need `trust`, in the form that `load_run` takes."""
    untrusted = skops.io.get_untrusted_types(data=read_migrated_archive(directory / MODEL_FILE))
    return sorted(map(format_reference, set(untrusted) - _get_trusted_types(recipe)))


def load_stack(directory: Path, recipe: str, trust: Iterable[str]) -> Stack:
    trusted = set(map(resolve_qualified_name, trust)) | _get_trusted_types(recipe)
    try:
        stack = skops.io.loads(read_migrated_archive(directory / MODEL_FILE), trusted=sorted(trusted))
    except UntrustedTypesFoundException:
        untrusted = list_untrusted_types(directory, recipe)
        raise SepsisError(
            f"Untrusted types in {directory / MODEL_FILE}: loading them runs their code. If you trust them "
            f"and the run's author, add --trust {shlex.quote(','.join(untrusted))} to the command, or set "
            f"SEPSIS_TRUST to the same list. In Python, use load_run(path, trust={untrusted!r})."
        ) from None
    if not isinstance(stack, Stack):
        raise SepsisError(f"{directory / MODEL_FILE} does not hold a stack; got {type(stack).__name__}.")
    for number, model in enumerate(_list_xgboost_models(stack), start=1):
        model._Booster = Booster(model_file=bytearray((directory / f"xgboost-{number}.ubj").read_bytes()))
    for model in _iterate_estimators(stack):
        if isinstance(model, BaseDecisionTree) and hasattr(model, "tree_") and not _has_valid_indices(model):
            raise SepsisError(f"{directory / MODEL_FILE} holds a damaged tree, with an index out of range.")
    return stack


def _has_valid_indices(model: BaseDecisionTree) -> bool:
    """scikit-learn follows a tree's indices unchecked, so a bad one would read stray memory or never end."""
    tree = model.tree_
    if not 0 < tree.node_count <= tree.capacity:
        return False
    branches = np.flatnonzero(tree.children_left != -1)
    children = np.stack([tree.children_left[branches], tree.children_right[branches]])
    feature = tree.feature[branches]
    return bool(
        ((children > branches) & (children < tree.node_count)).all()
        and ((feature >= 0) & (feature < model.n_features_in_)).all()
    )
