"""The table column of each key of metrics.json. metrics.csv has their labels and formats."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sepsis_warehouse.rendering.formats import FORMATS
from sepsis_warehouse.rendering.tables import Column

METRIC_COLUMNS = {
    key: Column(key, label, FORMATS[format_name])
    for key, label, format_name in pd.read_csv(Path(__file__).with_name("metrics.csv")).to_numpy()
}
# A run has only those of its own task.
ALERT_METRICS = [
    "share_of_hours_alerted",
    "share_of_warning_hours_alerted",
    "share_of_rows_alerted",
    "share_of_cases_alerted_before_onset",
    "share_of_cases_newly_alerted",
    "share_of_cases_alerted_before_suspicion",
    "share_of_alerted_stays_septic",
]
_ROW_RATES = ("sensitivity", "specificity", "precision")


def list_alert_metrics(is_early: bool) -> list[str]:
    return ALERT_METRICS if is_early else [*ALERT_METRICS, "share_of_cases_caught", "precision"]


def build_metric_columns(frame: pd.DataFrame, keys: Iterable[str], is_early: bool = False) -> list[Column]:
    """Build a column for each of `keys` in `frame`, with the CI in KEY_low and KEY_high if it has one.

    With `is_early`, a rate's heading says that it counts hours, not patients.
    """
    return [
        replace(
            METRIC_COLUMNS[key],
            heading=METRIC_COLUMNS[key].heading + (" (hours)" if is_early and key in _ROW_RATES else ""),
            interval=(f"{key}_low", f"{key}_high") if f"{key}_low" in frame else None,
        )
        for key in keys
        if key in frame
    ]


def pivot_metrics(estimates: pd.DataFrame, index: str) -> pd.DataFrame:
    """Pivot rows of `metric`, `value`, `low` and `high` to the columns KEY, KEY_low and KEY_high."""
    wide = estimates.pivot(index=index, columns="metric", values=["value", "low", "high"]).astype(float)
    return wide.set_axis([f"{key}_{part}".removesuffix("_value") for part, key in wide.columns], axis=1)
