"""Groups a model's features by the clinical variable that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

# An event, such as a fever or a blood test, has no value now. One of these statistics represents it.
_UNITS_WITHOUT_LEVEL = {
    "age": "h ago ({hours} means longer or never)",
    "count": "of the last {hours} h",
    "total": "{unit} in {hours} h",
}


@dataclass(frozen=True)
class Variable:
    """Column indices: `columns` of all its features, `levels` of those that shift with its value
    (such as means), and `current` of the feature that represents its current value.
    """

    name: str
    label: str
    unit: str
    columns: np.ndarray
    levels: np.ndarray
    current: int

    def describe(self) -> dict[str, str]:
        return {"variable": self.name, "label": self.label, "unit": self.unit}

    def get_value(self, row: np.ndarray) -> float:
        return widen_float32(row[self.current])


def widen_float32(value: np.floating) -> float:
    """Convert a float32 by its shortest decimal representation: 37.1, not 37.099998."""
    return float(str(value))


def _select_features(dictionary: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
    return dictionary.set_index("feature").loc[list(features)].rename_axis("feature").reset_index()


def group_by_variable(dictionary: pd.DataFrame, features: Sequence[str]) -> list[Variable]:
    """`dictionary` is a run's feature_dictionary, and `features` the stack's input columns."""
    variables = []
    for name, group in _select_features(dictionary, features).groupby("variable", sort=False):
        # If feature selection removed the latest value, the level with the shortest window represents it.
        candidates = group[group["is_level"]] if group["is_level"].any() else group
        ranked = candidates.assign(
            is_latest=candidates["feature"].isin([name, f"{name}_last"]) & candidates["is_level"],
            is_mean=candidates["statistic"] == "mean",
        ).sort_values(["is_latest", "window_hours", "is_mean"], ascending=[False, True, False])
        label, unit = group[["variable_label", "variable_unit"]].astype(object).fillna("").iloc[0]
        levels = group.index[group["is_level"]].to_numpy()
        current = ranked.iloc[0]
        if not len(levels) and current["statistic"] in _UNITS_WITHOUT_LEVEL:
            unit = _UNITS_WITHOUT_LEVEL[current["statistic"]].format(
                unit=unit, hours=int(current["window_hours"])
            )
        variables.append(Variable(str(name), label, unit, group.index.to_numpy(), levels, ranked.index[0]))
    return variables


def group_by_window(dictionary: pd.DataFrame, features: Sequence[str]) -> dict[int, np.ndarray]:
    """Map each window's hours to its features' indices. Latest values and static features are under 0."""
    selected = _select_features(dictionary, features)
    # A latest value has a window only as a limit to how old it may be.
    is_latest = selected["statistic"].isin(["current", "last", "age"])
    hours = selected["window_hours"].mask(is_latest).fillna(0).astype(int)
    return {int(window): np.flatnonzero(hours == window) for window in np.unique(hours)}
