"""Partial dependence (Friedman 2001), and the agreement between the first two base models' curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import norm, spearmanr

from sepsis_warehouse.common.progress import track
from sepsis_warehouse.explain.perturbation import PerturbationScorer
from sepsis_warehouse.explain.variables import Variable, widen_float32
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.threads import parallel_map

_GRID_SIZE = 25
MIN_PATIENT_COUNT = 20
# A smaller range is floating-point noise.
_FLAT_TOLERANCE = 1e-7


@dataclass(frozen=True)
class DependenceCurve:
    """`probabilities` has, by model, each row's prediction at each `grid` value: shape (grid, rows)."""

    variable: Variable
    grid: np.ndarray
    patients: np.ndarray
    probabilities: dict[str, np.ndarray]


def shift_variable(
    features: np.ndarray, variable: Variable, rows: np.ndarray, grid: np.ndarray
) -> np.ndarray:
    """Shift all of the variable's levels until its value is each of `grid`: shape (grid, rows, levels).

    Trends and spreads are unchanged. Levels are clipped to the range observed in `features`.
    """
    levels = features[:, variable.levels]
    offsets = levels[rows] - features[rows, variable.current, np.newaxis]
    minimum, maximum = min(np.nanmin(levels), grid.min()), max(np.nanmax(levels), grid.max())
    return (grid[:, np.newaxis, np.newaxis] + offsets).clip(minimum, maximum).astype(np.float32)


def compute_dependence_curves(
    scorer: PerturbationScorer,
    variables: Sequence[Variable],
    *,
    patients: ArrayLike | None = None,
    row_indices: np.ndarray | None = None,
    max_row_count: int = 1000,
) -> list[DependenceCurve]:
    """Compute each non-flat curve, on the first `max_row_count` of `row_indices` that have the variable.

    Rows in which it is missing are excluded, because a value would contradict their missingness features.
    The grid runs from the 1st to the 99th percentile.
    """
    row_indices = np.arange(len(scorer.features)) if row_indices is None else row_indices
    patient_ids = np.arange(len(scorer.features)) if patients is None else np.asarray(patients)

    def compute_curve(variable: Variable) -> DependenceCurve | None:
        values = scorer.features[:, variable.current]
        measured = row_indices[~np.isnan(values[row_indices])]
        rows = measured[:max_row_count]
        if variable.current not in variable.levels or len(set(patient_ids[rows])) < MIN_PATIENT_COUNT:
            return None
        grid = build_grid(values[measured])
        scores = scorer.score(variable.levels, shift_variable(scorer.features, variable, rows, grid), rows)
        if np.ptp(scores.mean(axis=2), axis=1).max() <= _FLAT_TOLERANCE:
            return None
        return DependenceCurve(
            variable, grid, patient_ids[rows], dict(zip(scorer.models, scores, strict=True))
        )

    curves = track(parallel_map(compute_curve, variables), "Partial dependence", len(variables))
    return [curve for curve in curves if curve]


def build_grid(values: np.ndarray) -> np.ndarray:
    # Evenly spaced z-scores, because clinical thresholds lie in the tails.
    probabilities = norm.cdf(np.linspace(norm.ppf(0.01), norm.ppf(0.99), _GRID_SIZE))
    return np.unique(np.quantile(values, probabilities, method="nearest"))


def tabulate_dependence(curves: Sequence[DependenceCurve]) -> pd.DataFrame:
    """`variable`, `model`, `value`, the mean `probability` there, and the `rows` behind it."""
    rows = [
        (curve.variable.name, model, widen_float32(value), probability, scores.shape[1])
        for curve in curves
        for model, scores in curve.probabilities.items()
        for value, probability in zip(curve.grid, scores.mean(axis=1), strict=True)
    ]
    return pd.DataFrame(rows, columns=["variable", "model", "value", "probability", "rows"])


def compute_profiles(dependence: pd.DataFrame) -> pd.DataFrame:
    """Each curve's `range`, `minimum`, `maximum` and `mean`, with the variable's `agreement`.

    Agreement is Pearson's r between the first two base models' curves. It is NaN for a flat curve.
    """
    curves = dependence.groupby(["variable", "model"], sort=False)["probability"]
    table = curves.agg(minimum="min", maximum="max", mean="mean").reset_index()
    table.insert(2, "range", table["maximum"] - table["minimum"])
    pair = _get_compared_pair(table)
    agreement = {
        name: _correlate_curves([curves.get_group((name, model)).to_numpy() for model in pair])
        for name in table["variable"].unique()
    }
    return table.assign(agreement=table["variable"].map(agreement).astype(float))


def _get_compared_pair(table: pd.DataFrame) -> list[str]:
    return [model for model in table["model"].unique() if model != STACK][:2]


def _correlate_curves(pair: list[np.ndarray]) -> float:
    return np.corrcoef(pair)[0, 1] if len(pair) == 2 and min(map(np.ptp, pair)) > _FLAT_TOLERANCE else np.nan


def summarize_profiles(profiles: pd.DataFrame) -> pd.DataFrame:
    """By model, the spread of the curves' ranges.

    Every row repeats `mean_agreement` and Spearman's `rho` between the first two base models' ranges.
    """
    ranges = profiles.groupby("model", sort=False)["range"]
    summary = ranges.agg(mean_range="mean", sd_range="std", largest_range="max", smallest_range="min")
    pair = [ranges.get_group(model).round(7) for model in _get_compared_pair(profiles)]
    is_defined = len(pair) == 2 and min(map(pd.Series.nunique, pair)) > 1
    rho, p_value = spearmanr(*pair) if is_defined else (np.nan, np.nan)
    return summary.assign(mean_agreement=profiles["agreement"].mean(), rho=rho, p_value=p_value).reset_index()
