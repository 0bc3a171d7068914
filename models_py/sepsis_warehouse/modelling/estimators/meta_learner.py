"""The stack's meta-learner."""

from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.estimators.thresholds import find_alert_rate_threshold, find_best_threshold

STACK = "stack"
_MIN_PROBABILITY = 1e-4


class MetaLearner(BaseEstimator):
    """A logistic regression on `X`, the base models' out-of-fold probabilities, with alert thresholds.

    It is fitted to real rows at their true weights, so it is calibrated even if the base models are not.
    """

    def __init__(self, *, use_logits: bool = True) -> None:
        self.use_logits = use_logits

    def fit(
        self,
        X: pd.DataFrame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        alert_gain: ArrayLike | None = None,
    ) -> Self:
        self.coef_, self.intercept_ = _fit_logistic_regression(self._transform(X), y, sample_weight)
        return self._fit_thresholds(X, y, sample_weight, alert_gain)

    def recalibrate(
        self, X: pd.DataFrame, y: ArrayLike, sample_weight: ArrayLike | None, alert_gain: ArrayLike | None
    ) -> Self:
        """Return a copy with a new calibration intercept and slope (Cox 1958), and the same ranking."""
        log_odds = self._compute_log_odds(X)[:, np.newaxis]
        (slope,), intercept = _fit_logistic_regression(log_odds, y, sample_weight)
        if slope <= 0:
            raise SepsisError(
                f"Recalibration requires a positive calibration slope; got {slope:.3g}. The model ranks "
                "these patients no better than chance. Check the data's units and labels, or retrain."
            )
        result = copy(self)
        result.coef_, result.intercept_ = slope * self.coef_, float(slope * self.intercept_ + intercept)
        return result._fit_thresholds(X, y, sample_weight, alert_gain)

    def with_alert_rate(self, X: pd.DataFrame, rate: float, sample_weight: ArrayLike | None = None) -> Self:
        """Return a copy whose thresholds alert in the fraction `rate` of these rows."""
        result = copy(self)
        result.thresholds_ = {
            str(name): find_alert_rate_threshold(score, rate, sample_weight)
            for name, score in self.add_stack_probability(X).items()
        }
        return result

    def add_stack_probability(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return `X` with the meta-learner's probability in the column `stack`."""
        return X.assign(**{STACK: expit(self._compute_log_odds(X))})

    def predict_alerts(self, probabilities: pd.DataFrame) -> pd.DataFrame:
        """Compare each column of `add_stack_probability` with its own threshold."""
        return probabilities >= pd.Series(self.thresholds_)[probabilities.columns]

    def _fit_thresholds(self, X: pd.DataFrame, y: ArrayLike, *weights: ArrayLike | None) -> Self:
        scores = self.add_stack_probability(X).items()
        self.thresholds_ = {str(name): find_best_threshold(score, y, *weights) for name, score in scores}
        return self

    def _compute_log_odds(self, X: pd.DataFrame) -> np.ndarray:
        return (self._transform(X) * self.coef_).sum(axis=1) + self.intercept_

    def _transform(self, X: pd.DataFrame) -> np.ndarray:
        values = X.to_numpy(dtype=float)
        return logit(values.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)) if self.use_logits else values


def _fit_logistic_regression(
    X: np.ndarray, y: ArrayLike, weight: ArrayLike | None
) -> tuple[np.ndarray, float]:
    regression = LogisticRegression(tol=1e-8, max_iter=1000).fit(X, y, weight)
    return regression.coef_[0], float(regression.intercept_[0])
