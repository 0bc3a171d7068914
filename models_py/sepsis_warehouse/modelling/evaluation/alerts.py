"""Alert rate, patient-level sensitivity, positive predictive value and lead time of a set of alerts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsis_warehouse.modelling.data.utility_score import EARLIEST_USEFUL_HOUR, LATEST_USEFUL_HOUR

# The operating points at which metrics are tabulated.
ALERT_RATES = (0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
SENSITIVITIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def _divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan


def is_timely(hours: ArrayLike, onset_hour: ArrayLike) -> np.ndarray:
    """Whether each hour is within the challenge's reward window around `onset_hour`."""
    since_onset = np.asarray(hours) - np.asarray(onset_hour, dtype=float)
    return (since_onset >= EARLIEST_USEFUL_HOUR) & (since_onset <= LATEST_USEFUL_HOUR)


class HourlyAlerts:
    """The early task's rows, in stay and hour order, each with its stay's columns of modelling_stays.

    An alert is a sequence of consecutive alerted hours. Only stays with a known onset count as cases.
    """

    # Ranks the baselines. Patient-level sensitivity would favour a score that often crosses its threshold.
    ranking_metric = "share_of_warning_hours_alerted"

    def __init__(self, rows: pd.DataFrame) -> None:
        hour = rows["hour"].to_numpy()
        onset = rows["onset_hour"].astype(float).where(rows["is_onset_known"].fillna(False)).to_numpy()
        self.is_first_row = (rows["stay_id"] != rows["stay_id"].shift()).to_numpy()
        self.stay = self.is_first_row.cumsum()
        self.is_septic = rows["is_sepsis"].to_numpy(dtype=bool)
        self.lead = onset - hour
        self.is_timely = is_timely(hour, onset)
        self.is_warning = self.is_timely & (self.lead > 0)
        self.case_count = self._count_stays(self.is_timely)
        self.is_before_suspicion = None
        if "suspected_hour" in rows and rows["suspected_hour"].notna().any():
            suspicion = rows["suspected_hour"].astype(float).to_numpy()
            window_start = np.minimum(onset, suspicion) + EARLIEST_USEFUL_HOUR
            self.is_before_suspicion = (hour >= window_start) & (hour < suspicion)

    def _count_stays(self, mask: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.stay[mask])))

    def _find_first_timely_alerts(self, alert: np.ndarray) -> np.ndarray:
        """Return the index of each detected case's first timely alerted row."""
        rows = np.flatnonzero(alert & self.is_timely)
        return rows[np.unique(self.stay[rows], return_index=True)[1]]

    def compute_metrics(self, alert: np.ndarray) -> dict[str, float]:
        is_alert_start = alert & ~self.is_first_row & ~np.roll(alert, 1)
        alerts = int((is_alert_start | (alert & self.is_first_row)).sum())
        detections = self._find_first_timely_alerts(alert)
        warning = detections[self.is_warning[detections]]
        cases = {
            "cases_caught": len(detections),
            "cases_alerted_before_onset": len(warning),
            "cases_newly_alerted": int(is_alert_start[warning].sum()),
        }
        if self.is_before_suspicion is not None:
            cases["cases_alerted_before_suspicion"] = self._count_stays(alert & self.is_before_suspicion)
        alerted_stays, alerted_septic = self._count_stays(alert), self._count_stays(alert & self.is_septic)
        control_stays = self._count_stays(~self.is_septic)
        return {
            "share_of_hours_alerted": float(alert.mean()),
            "share_of_warning_hours_alerted": _divide(alert[self.is_warning].sum(), self.is_warning.sum()),
            "cases_with_known_onset": self.case_count,
            **cases,
            **{f"share_of_{name}": _divide(count, self.case_count) for name, count in cases.items()},
            "median_lead_hours": pd.Series(self.lead[detections]).median(),
            "share_of_alerted_stays_septic": _divide(alerted_septic, alerted_stays),
            "share_of_other_stays_alerted": _divide(alerted_stays - alerted_septic, control_stays),
            "alerts": alerts,
            "alerts_per_patient_day": alerts / (len(alert) / 24),
            "alerts_per_case_caught": _divide(alerts, len(detections)),
        }

    def compute_lead_time(self, alert: np.ndarray) -> dict[str, float]:
        """Hours from a detected case's first timely alerted hour to its onset, so at most 12."""
        lead = pd.Series(self.lead[self._find_first_timely_alerts(alert)])
        return {
            "median": lead.median(),
            "lower_quartile": lead.quantile(0.25),
            "upper_quartile": lead.quantile(0.75),
            "share_before_onset": (lead > 0).mean(),
        }

    def get_case_scores(self, score: np.ndarray) -> np.ndarray:
        """Return, for each case, the highest threshold that detects it."""
        return pd.Series(score[self.is_timely]).groupby(self.stay[self.is_timely]).max().to_numpy()


class MatchedAlerts:
    """The same for the concurrent task, where each row is a case or a control."""

    ranking_metric = "share_of_cases_caught"

    def __init__(self, rows: pd.DataFrame) -> None:
        self.is_case = rows["label"].to_numpy() == 1

    def compute_metrics(self, alert: np.ndarray) -> dict[str, float]:
        true_positives = (alert & self.is_case).sum()
        return {
            "share_of_rows_alerted": float(alert.mean()),
            "share_of_cases_caught": _divide(true_positives, self.is_case.sum()),
            "share_of_controls_alerted": _divide(alert.sum() - true_positives, (~self.is_case).sum()),
            "precision": _divide(true_positives, alert.sum()),
        }

    def get_case_scores(self, score: np.ndarray) -> np.ndarray:
        return score[self.is_case]


Alerts = HourlyAlerts | MatchedAlerts


def _evaluate_thresholds(
    alerts: Alerts, score: np.ndarray, thresholds: Iterable[float]
) -> list[dict[str, Any]]:
    return [{"threshold": value, **alerts.compute_metrics(score >= value)} for value in thresholds]


def evaluate_alert_rates(alerts: Alerts, score: np.ndarray) -> list[dict[str, Any]]:
    return _evaluate_thresholds(alerts, score, np.quantile(score, 1 - np.array(ALERT_RATES)))


def evaluate_sensitivities(alerts: Alerts, score: np.ndarray) -> list[dict[str, Any]]:
    """Evaluate the highest thresholds that reach each of SENSITIVITIES."""
    descending = np.sort(alerts.get_case_scores(score))[::-1]
    case_counts = np.ceil(np.round(np.array(SENSITIVITIES) * len(descending), 6)).astype(int)
    return _evaluate_thresholds(alerts, score, descending[case_counts - 1] if len(descending) else ())


def select_top_alerts(
    scores: pd.DataFrame, stay_ids: pd.Series, count: int, seed: int
) -> dict[str, np.ndarray]:
    """For each column of `scores`, alert in the `count` highest rows.

    Ties are broken by whole stays at random. Breaking them by row would put some alert in every case.
    """
    stay, unique_ids = pd.factorize(stay_ids)
    shuffled = np.argsort(np.random.default_rng(seed).permutation(len(unique_ids))[stay], kind="stable")
    alerts = {}
    for name, score in scores.items():
        top_indices = shuffled[np.argsort(-score.to_numpy()[shuffled], kind="stable")[:count]]
        alerts[str(name)] = np.bincount(top_indices, minlength=len(scores)) > 0
    return alerts
