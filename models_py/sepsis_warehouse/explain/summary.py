"""Selects a stay's main alert, and summarises the stay in two sentences."""

from dataclasses import dataclass

import numpy as np

from sepsis_warehouse.modelling.evaluation.alerts import is_timely


@dataclass(frozen=True)
class Alert:
    """Consecutive alerted rows of a stay, from the row at `row_index`."""

    row_index: int
    first_hour: int
    last_hour: int
    is_true_positive: bool


def find_main_alert(hours: np.ndarray, is_alerted: np.ndarray, onset_hour: int | None) -> Alert | None:
    """Find the first true-positive alert or, if there is none, the longest."""
    edges = np.flatnonzero(np.diff(is_alerted, prepend=False, append=False)).reshape(-1, 2)
    is_in_window = is_timely(hours, np.nan if onset_hour is None else onset_hour)
    alerts = [
        Alert(int(start), int(hours[start]), int(hours[end - 1]), bool(is_in_window[start:end].any()))
        for start, end in edges
    ]
    longest = max(alerts, key=lambda alert: alert.last_hour - alert.first_hour, default=None)
    return next((alert for alert in alerts if alert.is_true_positive), longest)


def format_summary(
    is_sepsis: bool | None, onset_hour: int | None, alert: Alert | None, outcome: str = "sepsis"
) -> str:
    if is_sepsis is None:
        return _format_alert(onset_hour, alert)
    onset = "an unknown hour" if onset_hour is None else f"hour {onset_hour}"
    result = (
        f"{outcome.capitalize()} began at {onset}" if is_sepsis else f"This patient did not develop {outcome}"
    )
    return f"{result}. {_format_alert(onset_hour, alert)}"


def _format_alert(onset_hour: int | None, alert: Alert | None) -> str:
    if alert is None:
        return "No alert fired."
    if onset_hour is not None and alert.is_true_positive:
        lead_hours = onset_hour - alert.first_hour
        timing = (
            f"{abs(lead_hours)} h {'before' if lead_hours > 0 else 'after'} onset"
            if lead_hours
            else "in the hour of onset"
        )
        verb = "had been on since the record began" if alert.row_index == 0 else "came on"
        return f"The alert that caught it {verb} at hour {alert.first_hour}, {timing}."
    prefix = "" if onset_hour is None else "No alert caught it. "
    if alert.first_hour == alert.last_hour:
        return f"{prefix}No alert lasted longer than the one at hour {alert.first_hour}."
    return f"{prefix}The longest alert was on from hour {alert.first_hour} to {alert.last_hour}."
