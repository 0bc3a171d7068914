"""Selects the score at which to alert."""

import numpy as np
from numpy.typing import ArrayLike


def find_best_threshold(
    score: ArrayLike, labels: ArrayLike, weight: ArrayLike | None = None, alert_gain: ArrayLike | None = None
) -> float:
    """Find the threshold that maximises utility or, without `alert_gain`, sensitivity plus specificity."""
    positive = np.asarray(labels) == 1
    weights = np.ones(len(positive)) if weight is None else np.asarray(weight, dtype=float)
    if alert_gain is None:
        alert_gain = np.where(positive, 1 / weights[positive].sum(), -1 / weights[~positive].sum())
    levels, level = np.unique(np.asarray(score, dtype=float), return_inverse=True)
    gain_from_level = np.bincount(level, weights=weights * np.asarray(alert_gain))[::-1].cumsum()[::-1]
    best = int(gain_from_level.argmax())
    # Halfway to the next score down, so that rounding cannot move a row across the threshold.
    return float(levels[max(best - 1, 0) : best + 1].mean())


def find_alert_rate_threshold(score: ArrayLike, rate: float, weight: ArrayLike | None = None) -> float:
    """Find the lowest threshold that alerts in at most the fraction `rate` of the rows."""
    levels, level = np.unique(np.asarray(score, dtype=float), return_inverse=True)
    from_level = np.bincount(level, None if weight is None else np.asarray(weight))[::-1].cumsum()[::-1]
    index = int((from_level > rate * from_level[0]).sum())
    # Halfway to the next score down, as above. If the top score alone exceeds the rate, just over it.
    return float(levels[index - 1 : index + 1].mean() if index < len(levels) else levels[-1] + 1e-9)
