"""Selects features by the glob patterns `features` and `without`."""

from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.recipes import Recipe


def select_features(
    dataset: WarehouseDataset, recipe: Recipe, features: Sequence[str], without: Sequence[str]
) -> list[str]:
    """Return the names that match one of `features`, or all if it is empty, and none of `without`."""
    names = dataset.list_features(recipe.feature_model)
    selected = _match_patterns(names, features or ["*"], "features")
    selected -= _match_patterns(names, without, "without")
    if dataset.is_pooled:
        # A variable that one source never measures would only identify the source.
        unmeasured = set(dataset.variables) - set(dataset.measured_variables)
        dictionary = dataset.read_table(recipe.dictionary_model)
        selected -= set(dictionary["feature"][dictionary["variable"].isin(unmeasured)])
    if not selected:
        raise SepsisError(f"features={features} and without={without} leave no feature to train on.")
    return [name for name in names if name in selected]


def _match_patterns(names: list[str], patterns: Sequence[str], parameter: str) -> set[str]:
    matched = set()
    for pattern in patterns:
        if not (found := {name for name in names if fnmatchcase(name, pattern)}):
            nearest = ", ".join(get_close_matches(pattern, names, cutoff=0))
            raise SepsisError(
                f"{parameter}={pattern!r} matches no feature. The nearest are {nearest}. Use * for any text."
            )
        matched |= found
    return matched
