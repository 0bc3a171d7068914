"""Fits the meta-learner and the alert thresholds, with the correction for truncation bias."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.estimators.meta_learner import STACK, MetaLearner
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.evaluation.truncation_bias import (
    NO_HOUR_EFFECT,
    ChallengeScore,
    HourEffect,
    is_truncated,
)

type Calibration = tuple[MetaLearner, ChallengeScore | None]


def check_alert_share(alert_share: float | None, task: str) -> None:
    if alert_share is not None and not 0 < alert_share < 1:
        raise SepsisError(f"alert_share must be between 0 and 1, such as 0.05 for 5%; got {alert_share}.")
    if alert_share is not None and task != "early":
        raise SepsisError(f"alert_share requires task='early'; got task={task!r}.")


@dataclass(frozen=True)
class Calibrator:
    """Without an `alert_rate`, the thresholds are those of `find_best_threshold`."""

    has_events: bool
    can_correct_truncation: bool
    alert_rate: float | None = None

    def has_truncation(self, rows: pd.DataFrame) -> bool:
        """The concurrent task matches controls on the hour, so truncation does not affect it."""
        return "alert_gain" in rows and not self.has_events and bool(is_truncated(rows).any())

    def is_correcting(self, rows: pd.DataFrame) -> bool:
        return self.can_correct_truncation and self.has_truncation(rows)

    def fit_hour_effect(self, rows: pd.DataFrame) -> HourEffect:
        return HourEffect.from_rows(rows) if self.is_correcting(rows) else NO_HOUR_EFFECT

    def fit_thresholds(
        self, meta_learner: MetaLearner, effect: HourEffect, rows: pd.DataFrame, base_scores: pd.DataFrame
    ) -> Calibration:
        """Apply `alert_rate` to `meta_learner`, and fit a challenge score if all rows are truncated."""
        if self.alert_rate:
            meta_learner = meta_learner.with_alert_rate(base_scores, self.alert_rate, rows.get("weight"))
        if not (self.has_truncation(rows) and is_truncated(rows).all()):
            return meta_learner, None
        probability = meta_learner.add_stack_probability(base_scores)[STACK]
        return meta_learner, ChallengeScore.from_rows(effect, rows, probability)

    def fit(
        self, fit_meta_learner: Callable[..., MetaLearner], rows: pd.DataFrame, base_scores: pd.DataFrame
    ) -> Calibration:
        """`fit_meta_learner` has the signature of `MetaLearner.fit`. `base_scores` must be held out."""
        effect = self.fit_hour_effect(rows)
        weight = effect.get_weights(rows)
        fitted = fit_meta_learner(base_scores, rows["label"], weight, rows.get("alert_gain"))
        return self.fit_thresholds(fitted, effect, rows, base_scores)


def cross_fit(
    fit: Callable[[pd.DataFrame, pd.DataFrame], Calibration],
    rows: pd.DataFrame,
    base_scores: pd.DataFrame,
    fold: np.ndarray,
) -> HeldOut:
    """Score each fold with the calibration that `fit` returns for the other folds."""
    return HeldOut.concatenate(
        HeldOut.from_base_models(rows[mask], base_scores[mask], *fit(rows[~mask], base_scores[~mask]))
        for mask in (fold == number for number in np.unique(fold))
    )
