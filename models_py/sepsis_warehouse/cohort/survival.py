"""Kaplan-Meier estimates from ICU admission."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from sepsis_warehouse.cohort.groups import MIN_PATIENT_COUNT, Group

TABULATED_DAYS = (7, 28, 90)
_COLUMNS = ["group", "day", "at_risk", "deaths", "survival", "low", "high"]


def compute_survival_times(stays: pd.DataFrame, last_day: float) -> pd.DataFrame:
    """Return each stay's `days` to death or censoring, and `is_death`, for stays with follow-up."""
    death, end = (stays[name].astype(float) for name in ("days_to_death", "follow_up_days"))
    days = death.fillna(end)
    return pd.DataFrame({"days": days.clip(upper=last_day), "is_death": death <= last_day})[days >= 0]


def estimate_kaplan_meier(groups: Sequence[Group], days: Sequence[int]) -> pd.DataFrame:
    """Return each group's estimate at `days`, TABULATED_DAYS, each death and the end of follow-up."""
    followed = [
        (group.name, compute_survival_times(group.stays, days[-1])) for group in groups if group.is_described
    ]
    curves = [
        _estimate_curve(times, days).assign(group=name)
        for name, times in followed
        if _has_enough_stays(times)
    ]
    return pd.concat(curves, ignore_index=True)[_COLUMNS] if curves else pd.DataFrame(columns=_COLUMNS)


def compute_log_rank_p_value(groups: Sequence[Group], last_day: int) -> float | None:
    """Return the p-value if there are exactly two groups and a death while both are at risk."""
    followed = [compute_survival_times(group.stays, last_day) for group in groups if not group.is_unknown]
    if len(followed) != 2 or not all(map(_has_enough_stays, followed)):
        return None
    with np.errstate(invalid="ignore", divide="ignore"):
        p_value = float(stats.logrank(*map(_to_censored_data, followed)).pvalue)
    return None if np.isnan(p_value) else p_value


def _has_enough_stays(times: pd.DataFrame) -> bool:
    return len(times) >= MIN_PATIENT_COUNT


def _to_censored_data(times: pd.DataFrame) -> stats.CensoredData:
    return stats.CensoredData.right_censored(times["days"], ~times["is_death"])


def _estimate_curve(times: pd.DataFrame, days: Sequence[int]) -> pd.DataFrame:
    estimate = stats.ecdf(_to_censored_data(times)).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        # The interval is undefined, and NaN, while survival is 0 or 1.
        interval = estimate.confidence_interval(method="log-log")
    end_days, deaths = np.sort(times["days"]), np.sort(times.loc[times["is_death"], "days"])
    evaluation_days = np.unique(
        [*days, *(day for day in TABULATED_DAYS if day < days[-1]), *deaths, end_days[-1]]
    )
    curve = pd.DataFrame(
        {
            "day": evaluation_days,
            "at_risk": len(end_days) - np.searchsorted(end_days, evaluation_days),
            "deaths": np.searchsorted(deaths, evaluation_days, side="right"),
            "survival": estimate.evaluate(evaluation_days),
            "low": interval.low.evaluate(evaluation_days),
            "high": interval.high.evaluate(evaluation_days),
        }
    )
    curve.loc[curve["survival"].isin([0, 1]), ["low", "high"]] = np.nan
    # Survival is undefined after the last follow-up, unless it has reached 0.
    curve.loc[(curve["at_risk"] == 0) & (curve["deaths"] < len(end_days)), ["survival", "low", "high"]] = (
        np.nan
    )
    return curve
