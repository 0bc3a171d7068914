"""A run's headline results, shared by the terminal summary and the report."""

from typing import Any

import pandas as pd

from sepsis_warehouse.rendering.formats import format_decimal, format_list, format_percent
from sepsis_warehouse.rendering.names import get_model_name
from sepsis_warehouse.report.metrics import METRIC_COLUMNS, list_alert_metrics
from sepsis_warehouse.runs import Run

COMPARED_METRICS = {
    key: METRIC_COLUMNS[key].heading
    for key in ("same_hour_auroc", "auroc", "auprc", "sensitivity", "specificity", "utility")
}
_NON_CLINICAL_BASELINES = ("icu_hours", "early_hours", "always_on")


def compare_alerts(metrics: dict[str, Any]) -> pd.DataFrame:
    """Tabulate the alert metrics of the model, the best baselines at its alert rate, and alerting all."""
    best = metrics["same_share"][0]
    columns = {"Model": metrics["alerts"], f"Best baseline: {format_baseline_name(best['baseline'])}": best}
    if (score := get_best_clinical_score(metrics)) is not best:
        columns[f"Best clinical score: {get_model_name(score['baseline'])}"] = score
    columns["Alert all"] = metrics["always_on"]
    keys = [key for key in list_alert_metrics("utility" in metrics) if key in metrics["alerts"]]
    return pd.DataFrame(columns).loc[keys].rename(lambda key: METRIC_COLUMNS[key].heading).astype(float)


def get_best_clinical_score(metrics: dict[str, Any]) -> dict[str, Any]:
    """Return the best baseline at the model's alert rate among those that use measurements."""
    return next(row for row in metrics["same_share"] if row["baseline"] not in _NON_CLINICAL_BASELINES)


def format_baseline_name(baseline: str) -> str:
    """Name a baseline at the model's alert rate, where a constant score alerts at random."""
    return "Random alerts" if baseline == "always_on" else get_model_name(baseline)


def format_truncation_warning(run: Run, metrics: dict[str, Any]) -> str | None:
    """Extend the run's truncation-bias warning, if it has one, with the metrics that show the bias."""
    if not run.truncation_warning:
        return None
    rates = {row["stretch"]: row["share_of_other_hours_alerted"] for row in metrics["stretches"]}
    phrases = [f"{format_percent(rate, 0)} {period}" for period, rate in rates.items() if rate is not None]
    return (
        f"{run.truncation_warning} Here, the alert rate in stays without sepsis is "
        f"{format_list(phrases)}. The same-hour AUROC is {format_decimal(metrics['same_hour_auroc'], 2)}, "
        f"against {format_decimal(metrics['auroc'], 2)} over all hours."
    )


def summarize_recalibration(metrics: dict[str, Any]) -> pd.DataFrame:
    """Format each `metric` that `adapt` can change, `unadapted` and `adapted`, on the same patients."""
    keys = ("share_alerted", "predicted", "observed", "sensitivity", "specificity", "utility")
    rows = [
        (column.heading, *(column.format(metrics[stage][column.key]) for stage in ("unadapted", "adapted")))
        for column in (METRIC_COLUMNS[key] for key in keys if key in metrics["adapted"])
    ]
    return pd.DataFrame(rows, columns=["metric", "unadapted", "adapted"])
