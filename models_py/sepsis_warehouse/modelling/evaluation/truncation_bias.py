"""Corrects truncation bias, in which the length of a record reveals its outcome.

The challenge's records without sepsis stop by hour 59, so in that data a long stay means sepsis. Dropping the
elapsed-time features is not enough, because other features reveal the hour. Training instead weights the
negative hours so that the odds of sepsis are equal at every hour, which works for any classifier.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from sepsis_warehouse.modelling.estimators.thresholds import find_best_threshold

CHALLENGE_NOTE = (
    "The challenge's score holds only for the PhysioNet 2019 challenge's data. Its records without sepsis "
    "stop by hour 59, so a long stay there means sepsis, and this score makes use of that."
)

_MAX_BANDS = 60
_MIN_USEFUL_HOURS_PER_BAND = 100


@dataclass(frozen=True)
class HourEffect:
    """For the band of hours from each of `starts`, its log-odds of sepsis minus the average."""

    starts: list[int]
    log_odds: list[float]

    @classmethod
    def from_rows(cls, rows: pd.DataFrame) -> Self:
        """From the early task's rows. The bands are narrow where there are many cases."""
        rows = rows[is_truncated(rows)]
        hour, is_useful = rows["hour"].to_numpy(), _is_useful(rows)
        band_count = int(np.clip(is_useful.sum() // _MIN_USEFUL_HOURS_PER_BAND, 1, _MAX_BANDS))
        starts = np.unique(np.quantile(hour[is_useful], np.arange(band_count) / band_count, method="lower"))
        band = _assign_bands(starts, hour)
        useful, other = (np.bincount(band, mask) + 1 for mask in (is_useful, ~is_useful))
        log_odds = np.log(useful / other)
        return cls(starts.tolist(), (log_odds - log_odds[band].mean()).tolist())

    def get_log_odds(self, hours: ArrayLike) -> np.ndarray:
        return np.array(self.log_odds)[_assign_bands(self.starts, hours)]

    def get_weights(self, rows: pd.DataFrame) -> np.ndarray:
        """Row weights under which every band has the average odds."""
        if not any(self.log_odds):
            return np.ones(len(rows))
        return np.where(_is_useful(rows) | ~is_truncated(rows), 1, np.exp(self.get_log_odds(rows["hour"])))

    def add_to(self, probability: ArrayLike, hours: ArrayLike) -> np.ndarray:
        return expit(logit(np.asarray(probability)) + self.get_log_odds(hours))


NO_HOUR_EFFECT = HourEffect([0], [0.0])


@dataclass(frozen=True)
class ChallengeScore:
    """A model's risk plus the hour effect, and its threshold. Valid only for equally truncated records."""

    effect: HourEffect
    threshold: float

    @classmethod
    def from_rows(cls, effect: HourEffect, rows: pd.DataFrame, probability: ArrayLike) -> Self:
        """From training rows, with their true `weight` if they are a sample, and out-of-fold risks."""
        risk = effect.add_to(probability, rows["hour"])
        return cls(effect, find_best_threshold(risk, rows["label"], rows.get("weight"), rows["alert_gain"]))

    def predict(self, probability: ArrayLike, hours: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the risks, and whether each is an alert."""
        risk = self.effect.add_to(probability, hours)
        return risk, risk >= self.threshold


def is_truncated(rows: pd.DataFrame) -> np.ndarray:
    """False for those pooled rows that come from a source of events."""
    return ~np.asarray(rows.get("has_whole_stays", np.zeros(len(rows), dtype=bool)))


def _is_useful(rows: pd.DataFrame) -> np.ndarray:
    return rows["alert_gain"].to_numpy() > 0


def _assign_bands(starts: ArrayLike, hours: ArrayLike) -> np.ndarray:
    return np.searchsorted(np.asarray(starts)[1:], np.asarray(hours), "right")
