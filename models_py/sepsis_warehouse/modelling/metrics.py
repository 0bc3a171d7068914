"""AUROC, AUPRC, the rates at a threshold and utility, for any weighting of the patients.

`rows` has `patient_id` and `label`, `hour` for the same-hour AUROC, and `alert_gain` for utility.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse


def _count_by_level(level: np.ndarray, patient: np.ndarray, positive: np.ndarray) -> list[sparse.csr_array]:
    """How many positive rows, and how many negative, each patient has at each level."""
    shape = (level.max() + 1, patient.max() + 1)
    return [
        sparse.csr_array((np.ones(mask.sum(), np.float32), (level[mask], patient[mask])), shape=shape)
        for mask in (positive, ~positive)
    ]


def _assign_levels(score: np.ndarray, positive_scores: np.ndarray) -> np.ndarray:
    """Only the order against the positives' scores matters, which leaves few levels. Level 0 is the top."""
    return (
        2 * len(positive_scores)
        - np.searchsorted(positive_scores, score, "left")
        - np.searchsorted(positive_scores, score, "right")
    )


def _count_below(counts: np.ndarray, cumulative: np.ndarray) -> np.ndarray:
    """How many rows each level outranks, from their counts and cumulative sums. A tie counts as half."""
    return cumulative[-1] - cumulative + counts / 2


def compute_auroc_influence(score: np.ndarray, positive: np.ndarray) -> tuple[float, np.ndarray]:
    """The AUROC, and each row's influence on it, from which DeLong's interval follows."""
    # Rounding keeps tied rows tied, whichever order their trees were added in.
    level = np.unique(-score.astype(np.float32), return_inverse=True)[1]
    cases, controls = (np.bincount(level, weights=mask) / mask.sum() for mask in (positive, ~positive))
    controls_below = _count_below(controls, controls.cumsum())
    cases_above = 1 - _count_below(cases, cases.cumsum())
    auroc = float((cases * controls_below).sum())
    return auroc, np.where(
        positive,
        (controls_below[level] - auroc) / positive.sum(),
        (cases_above[level] - auroc) / (~positive).sum(),
    )


class _SameHourCounts:
    """The AUROC of each positive row against the negative rows of its own hour, averaged over positives."""

    def __init__(
        self, hours: ArrayLike, score: np.ndarray, patient: np.ndarray, positive: np.ndarray
    ) -> None:
        # One order for all rows: by hour, and within an hour from the top score down.
        hour = np.unique(np.asarray(hours), return_inverse=True)[1]
        key = np.unique(score, return_inverse=True)[1] - hour * len(score)
        used, level = np.unique(_assign_levels(key, np.unique(key[positive])) + hour, return_inverse=True)
        self.positives, self.negatives = _count_by_level(level, patient, positive)
        self.hour = np.empty(len(used), dtype=int)
        self.hour[level] = hour
        self.last_levels = np.flatnonzero(np.diff(self.hour, append=-1))

    def compute_auroc(self, weights: np.ndarray) -> np.ndarray:
        positives, negatives = self.positives @ weights, self.negatives @ weights
        cumulative = negatives.cumsum(axis=0)
        by_end = cumulative[self.last_levels]
        in_hour = np.diff(by_end, axis=0, prepend=np.float32(0))[self.hour]
        outranked = by_end[self.hour] - cumulative + negatives / 2
        positives *= in_hour > 0
        return (positives * outranked / np.maximum(in_hour, 1)).sum(axis=0) / positives.sum(axis=0)


class ConfusionCounts:
    """One model's results summed by patient, so that a resample is a weighting of patients."""

    def __init__(self, rows: pd.DataFrame, patient: np.ndarray, score: ArrayLike, alert: ArrayLike) -> None:
        score, alert = np.asarray(score, dtype=float), np.asarray(alert, dtype=bool)
        positive = rows["label"].to_numpy() == 1
        positive_scores = np.unique(score[positive])
        self.zero_level = 2 * len(positive_scores) - 1 - 2 * np.flatnonzero(positive_scores == 0)
        level = _assign_levels(score, positive_scores)
        self.positives, self.negatives = _count_by_level(level, patient, positive)
        self.same_hour = _SameHourCounts(rows["hour"], score, patient, positive) if "hour" in rows else None
        sums = {"true_positives": alert & positive, "false_positives": alert & ~positive}
        if "alert_gain" in rows:
            gain = rows["alert_gain"].to_numpy()
            sums |= {"gain": gain * alert, "best_gain": np.maximum(gain, 0)}
        self.sums = {name: np.bincount(patient, weights=values) for name, values in sums.items()}

    @np.errstate(invalid="ignore", divide="ignore")
    def compute_weighted(self, weights: np.ndarray, *, skip_zero: bool = False) -> pd.DataFrame:
        """One row of metrics for each column of patient weights."""
        weights = np.ascontiguousarray(weights)
        positives, negatives = self.positives @ weights, self.negatives @ weights
        positives_above, negatives_above = positives.cumsum(axis=0), negatives.cumsum(axis=0)
        all_positives, all_negatives = positives_above[-1], negatives_above[-1]
        if skip_zero:
            positives[self.zero_level] = 0
        outranked, rows_above = _count_below(negatives, negatives_above), positives_above + negatives_above
        sums = {name: values @ weights for name, values in self.sums.items()}
        true_positives, false_positives = sums["true_positives"], sums["false_positives"]
        metrics = {
            "auroc": (positives * outranked).sum(axis=0) / (all_positives * all_negatives),
            "auprc": (positives * positives_above / np.maximum(rows_above, 1)).sum(axis=0) / all_positives,
            "sensitivity": true_positives / all_positives,
            "specificity": 1 - false_positives / all_negatives,
            "precision": true_positives / (true_positives + false_positives),
            "accuracy": (true_positives + all_negatives - false_positives) / (all_positives + all_negatives),
            "f_measure": 2 * true_positives / (true_positives + false_positives + all_positives),
        }
        if self.same_hour:
            metrics["same_hour_auroc"] = self.same_hour.compute_auroc(weights)
        if "gain" in sums:
            metrics["utility"] = sums["gain"] / np.where(sums["best_gain"] > 0, sums["best_gain"], np.nan)
        return pd.DataFrame(metrics)

    def compute_point_estimates(self, *, skip_zero: bool = False) -> dict[str, float]:
        metrics = self.compute_weighted(np.ones((self.positives.shape[1], 1)), skip_zero=skip_zero).iloc[0]
        return {str(name): float(value) for name, value in metrics.items()}


def measure(
    rows: pd.DataFrame, score: ArrayLike, alert: ArrayLike, *, as_challenge_scorer: bool = False
) -> dict[str, float]:
    """AUROC, AUPRC, the rates at the alert threshold and utility. What the rows cannot define is NaN.

    The challenge's scorer ends its curves before the rows that score exactly 0, which understates a score
    such as SIRS. `as_challenge_scorer` does the same. A stack never gives 0, so for it the two agree.
    """
    confusion = ConfusionCounts(rows, np.zeros(len(rows), dtype=int), score, alert)
    return confusion.compute_point_estimates(skip_zero=as_challenge_scorer)
