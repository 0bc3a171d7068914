"""Evaluates held-out predictions overall, by subgroup and by period of the stay, for metrics.json."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.evaluation.alerts import (
    Alerts,
    HourlyAlerts,
    MatchedAlerts,
    evaluate_alert_rates,
    evaluate_sensitivities,
    select_top_alerts,
)
from sepsis_warehouse.modelling.evaluation.baselines import ALWAYS_ON
from sepsis_warehouse.modelling.evaluation.bootstrap import bootstrap_metrics
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.evaluation.truncation_bias import CHALLENGE_NOTE

AGE_BANDS = {"under 50": 0, "50 to 64": 50, "65 to 79": 65, "80 and over": 80}
STAY_PERIODS = {
    "up to hour 12": 12,
    "from hour 13 to 24": 24,
    "from hour 25 to 60": 60,
    "after hour 60": np.inf,
}
CALIBRATION_BINS = 10
MIN_CASE_COUNT = 30


def evaluate_predictions(
    models: HeldOut, baselines: HeldOut, stays: pd.DataFrame, seed: int
) -> dict[str, Any]:
    """Return the stack's metrics at the top level, and every breakdown. `stays` is modelling_stays."""
    stay_columns = stays.set_index("stay_id").drop(columns="patient_id")
    rows = models.rows.join(stay_columns, on="stay_id")
    rows = rows.assign(probability=models.scores[STACK], alert=models.alerts[STACK])
    probability, alert = rows["probability"].to_numpy(), rows["alert"].to_numpy()
    alerts: Alerts = HourlyAlerts(rows) if "alert_gain" in rows else MatchedAlerts(rows)
    resampled = bootstrap_metrics(rows, models.get_outputs() | baselines.get_outputs(), seed=seed)
    result = {
        **resampled.values[STACK],
        "counts": count_outcomes(rows),
        "caution": format_sample_size_warning(count_outcomes(rows)["positive_stays"]),
        "alerts": alerts.compute_metrics(alert),
        "always_on": alerts.compute_metrics(np.ones(len(rows), dtype=bool)),
        "same_share": compare_at_equal_alert_rate(alerts, rows, baselines.scores, seed),
        "by_cases_caught": evaluate_sensitivities(alerts, probability),
        "trade_off": evaluate_alert_rates(alerts, probability),
        "models": {name: resampled.values[name] for name in models.get_outputs()},
        "baselines": {name: resampled.values[name] for name in baselines.get_outputs()},
        "intervals": resampled.compute_intervals().to_dict("records"),
        "paired_tests": resampled.compute_paired_tests(STACK).to_dict("records"),
        "calibration": compute_calibration(rows),
        "decision_curve": compute_decision_curve(rows),
        "subgroups": evaluate_subgroups(rows, seed),
    }
    if isinstance(alerts, HourlyAlerts):
        result |= {
            "lead_time_hours": alerts.compute_lead_time(alert),
            "stretches": evaluate_stay_periods(rows, seed),
        }
    if "challenge_probability" in rows:
        scored = rows.assign(probability=rows["challenge_probability"], alert=rows["challenge_alert"])
        result["challenge"] = {"note": CHALLENGE_NOTE, **_measure_with_intervals(scored, seed)}
    return result


def count_outcomes(rows: pd.DataFrame) -> dict[str, int]:
    """Rows without labels have no count of positives."""
    sizes = {"patients": rows["patient_id"].nunique(), "stays": rows["stay_id"].nunique(), "rows": len(rows)}
    if "label" not in rows:
        return sizes
    positive = rows.loc[rows["label"] == 1, "stay_id"]
    return sizes | {"positive_stays": positive.nunique(), "positive_rows": len(positive)}


def format_sample_size_warning(case_count: int) -> str | None:
    if case_count >= MIN_CASE_COUNT:
        return None
    return (
        f"These metrics are based on only {case_count} case{'s' * (case_count != 1)}. With fewer than "
        f"{MIN_CASE_COUNT}, they could be very different in another sample."
    )


def compare_at_equal_alert_rate(
    alerts: Alerts, rows: pd.DataFrame, scores: pd.DataFrame, seed: int
) -> list[dict[str, Any]]:
    """Evaluate each baseline at the stack's alert rate, best first. Alert-all gets a random set of stays."""
    top_alerts = select_top_alerts(scores, rows["stay_id"], int(rows["alert"].sum()), seed)
    results = [{"baseline": name, **alerts.compute_metrics(alert)} for name, alert in top_alerts.items()]
    metric = alerts.ranking_metric
    return sorted(results, key=lambda row: (-np.nan_to_num(row[metric]), row["baseline"] != ALWAYS_ON))


def compute_calibration(rows: pd.DataFrame) -> dict[str, Any]:
    """Return the Brier score, the calibration slope, and observed risk by decile of predicted risk."""
    probability, label = rows["probability"], rows["label"]
    log_odds = logit(probability.clip(1e-9, 1 - 1e-9)).to_frame()
    decile = (probability.rank(method="first") - 1) * CALIBRATION_BINS // len(rows)
    bins = rows.groupby(decile).agg(
        predicted=("probability", "mean"), observed=("label", "mean"), rows=("label", "size")
    )
    return {
        "brier": ((probability - label) ** 2).mean(),
        "slope": LogisticRegression(C=np.inf).fit(log_odds, label).coef_.item(),
        "predicted": probability.mean(),
        "observed": label.mean(),
        "bins": bins.to_dict("records"),
    }


def compute_decision_curve(rows: pd.DataFrame) -> list[dict[str, float]]:
    """Return the net benefit per row (Vickers and Elkin 2006), at thresholds around the prevalence."""
    probability, label = rows["probability"].to_numpy(), rows["label"].to_numpy()
    curve = []
    for threshold in np.linspace(0, min(8 * label.mean(), 0.8), 41)[1:]:
        benefit = np.where(label == 1, 1, -threshold / (1 - threshold)) / len(rows)
        alerted = benefit[probability >= threshold].sum()
        curve.append({"threshold": threshold, STACK: alerted, ALWAYS_ON: benefit.sum()})
    return curve


def evaluate_subgroups(rows: pd.DataFrame, seed: int) -> list[dict[str, Any]]:
    age = rows["age_years"].astype(float)
    factors = {
        **({"source": rows["source"]} if "source" in rows else {}),
        "hospital": rows["hospital"],
        "sex": rows["is_male"].astype(float).map({1: "male", 0: "female"}),
        "age": pd.cut(age, [*AGE_BANDS.values(), np.inf], labels=list(AGE_BANDS), right=False),
    }
    return [
        {"factor": factor, "group": group, **count_outcomes(part), **_measure_with_intervals(part, seed)}
        for factor, groups in factors.items()
        for group, part in rows.groupby(groups, observed=True)
    ]


def evaluate_stay_periods(rows: pd.DataFrame, seed: int) -> list[dict[str, Any]]:
    """Evaluate each of STAY_PERIODS. A model with truncation bias alerts in everyone's late hours."""
    period = pd.cut(rows["hour"], [-np.inf, *STAY_PERIODS.values()], labels=list(STAY_PERIODS))
    return [
        {
            "stretch": name,
            **count_outcomes(part),
            "predicted": part["probability"].mean(),
            "observed": part["label"].mean(),
            "share_of_other_hours_alerted": part.loc[~part["is_sepsis"].astype(bool), "alert"].mean(),
            **_measure_with_intervals(part, seed),
        }
        for name, part in rows.groupby(period, observed=True)
    ]


def _measure_with_intervals(rows: pd.DataFrame, seed: int) -> dict[str, float]:
    """Each METRIC, with its 95% CI as METRIC_low and METRIC_high."""
    resampled = bootstrap_metrics(rows, {STACK: (rows["probability"], rows["alert"])}, seed=seed)
    return {
        f"{row['metric']}{suffix}": row[end]
        for row in resampled.compute_intervals().to_dict("records")
        for end, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
    }
