"""The values beyond which a model's risk rises, derived from its partial dependence curves."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sepsis_warehouse.explain.partial_dependence import DependenceCurve
from sepsis_warehouse.modelling.estimators.meta_learner import STACK

# The minimum ratio of the peak risk beyond the threshold to the curve's lowest risk.
PRIORITIES = {"high": 1.5, "medium": 1.25, "low": 1.1}
NONE_FOUND = "none found"
# The weaker arm of a U-shaped curve counts only if it rises by this fraction of the curve's range.
_MIN_ARM_FRACTION = 0.25
# The stack and each compared base model must rise by this fraction of their lowest risk.
_MIN_RELATIVE_RISE = 0.05
_RESAMPLE_COUNT = 400
_NUMERIC_COLUMNS = ["threshold", "low", "high", "risk_ratio"]


def find_thresholds(
    curves: Sequence[DependenceCurve],
    important_variables: Collection[str],
    base_models: Sequence[str],
    *,
    seed: int = 0,
) -> pd.DataFrame:
    """Return one row per threshold, or per variable with the `priority` "none found" and a `reason`.

    A threshold is where the stack's curve, outwards from its minimum, has made half its rise. Each of
    `base_models` must rise too. Only `important_variables`, those with a significant permutation importance,
    are eligible: a curve alone cannot distinguish real steps from noise.
    """
    rows, models = [], [STACK, *base_models]
    numeric_columns = [*_NUMERIC_COLUMNS, *(f"rise_{model}" for model in models)]
    for curve in curves:
        thresholds: list[dict[str, Any]]
        if len(curve.grid) == 2:
            thresholds, reason = [], "it has only two values"
        elif curve.variable.name not in important_variables:
            thresholds, reason = [], "shuffling it does not clearly hurt the model"
        else:
            thresholds, reason = (
                list(_find_curve_thresholds(curve, models, seed)),
                "no clear rise that the models share",
            )
        for row in thresholds or [{"priority": NONE_FOUND, "reason": reason}]:
            rows.append({"variable": curve.variable.name, **row})
    table = pd.DataFrame(rows, columns=["variable", "direction", *numeric_columns, "priority", "reason"])
    table = table.astype(dict.fromkeys(table, "str") | dict.fromkeys(numeric_columns, float))
    return table.sort_values("risk_ratio", ascending=False, kind="stable", ignore_index=True)


def _find_curve_thresholds(curve: DependenceCurve, models: list[str], seed: int) -> Iterator[dict[str, Any]]:
    means = {model: scores.mean(axis=1) for model, scores in curve.probabilities.items()}
    risk, resampled = means[STACK], _bootstrap_curve(curve, seed)
    trough = int(risk.argmin())
    for direction, arm in (("below", np.arange(trough, -1, -1)), ("above", np.arange(trough, len(risk)))):
        peak = arm[risk[arm].argmax()]
        rises = {model: means[model][peak] - means[model][trough] for model in models}
        ratio_ci_lower = np.quantile(resampled[:, peak] / resampled[:, trough], 0.025)
        if (
            ratio_ci_lower < min(PRIORITIES.values())
            or any(rise < _MIN_RELATIVE_RISE * means[model][trough] for model, rise in rises.items())
            or rises[STACK] < _MIN_ARM_FRACTION * np.ptp(risk)
        ):
            continue
        values = curve.grid[arm].astype(float)
        step, half = _find_half_rise(risk[np.newaxis, arm])
        crossing = slice(step[0] - 1, step[0] + 1)
        # The curve is unknown between grid values, so the CI extends to the enclosing ones.
        first, last = np.quantile(_find_half_rise(resampled[:, arm])[0], [0.025, 0.975], method="nearest")
        ci_lower, ci_upper = sorted([values[min(first, step[0]) - 1], values[max(last, step[0])]])
        ratio = risk[peak] / risk[trough]
        yield {
            "direction": direction,
            "threshold": np.interp(half[0], risk[arm][crossing], values[crossing]),
            "low": ci_lower,
            "high": ci_upper,
            "risk_ratio": ratio,
            **{f"rise_{model}": rise for model, rise in rises.items()},
            "priority": next((name for name, minimum in PRIORITIES.items() if ratio >= minimum), "low"),
        }


def _find_half_rise(risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of risks, the first step that ends at or above half the rise, and that risk."""
    half = (risks[:, 0] + risks.max(axis=1)) / 2
    return (risks[:, 1:] >= half[:, np.newaxis]).argmax(axis=1) + 1, half


def _bootstrap_curve(curve: DependenceCurve, seed: int) -> np.ndarray:
    """Compute the stack's curve in a patient-level bootstrap: shape (resamples, grid)."""
    patient_index, patients = pd.factorize(curve.patients)
    uniform = np.full(len(patients), 1 / len(patients))
    weights = np.random.default_rng(seed).multinomial(len(patients), uniform, _RESAMPLE_COUNT)[
        :, patient_index
    ]
    return weights @ curve.probabilities[STACK].T / weights.sum(axis=1, keepdims=True)
