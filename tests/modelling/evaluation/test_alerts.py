import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.explain.summary import find_main_alert, format_summary
from sepsis_warehouse.modelling.evaluation.alerts import (
    SENSITIVITIES,
    HourlyAlerts,
    evaluate_sensitivities,
    select_top_alerts,
)
from sepsis_warehouse.modelling.evaluation.breakdowns import compute_decision_curve

HOURS = np.arange(1, 25)


def create_stay(name, onset, alerted, *, known=True, suspected=np.nan):
    return pd.DataFrame({"stay_id": name, "hour": HOURS, "alert": np.isin(HOURS, alerted)}).assign(
        onset_hour=onset, is_sepsis=not np.isnan(onset), is_onset_known=known, suspected_hour=suspected
    )


@pytest.fixture
def alert_rows():
    stays = [
        create_stay("new alert", 21, [2, 16, 17, 24], suspected=17),
        create_stay("on for long", 21, range(5, 25), suspected=3),
        create_stay("only at onset", 21, [21], suspected=21),
        create_stay("too early", 21, [1, 8], suspected=23),
        create_stay("unknown onset", 7, [3], known=False),
        create_stay("quiet", np.nan, []),
        create_stay("false alarm", np.nan, [5, 6], suspected=9),
    ]
    return pd.concat(stays, ignore_index=True)


def test_hourly_alerts_count_cases_under_each_detection_rule(alert_rows):
    alerts = HourlyAlerts(alert_rows)
    metrics = alerts.compute_metrics(alert_rows["alert"].to_numpy())

    counted = [
        "with_known_onset",
        "caught",
        "alerted_before_onset",
        "newly_alerted",
        "alerted_before_suspicion",
    ]
    assert [metrics[f"cases_{name}"] for name in counted] == [4, 3, 2, 1, 1]
    assert (metrics["alerts"], metrics["alerts_per_patient_day"]) == (9, pytest.approx(9 / 7))
    assert metrics["share_of_other_stays_alerted"] == 0.5
    assert metrics["share_of_alerted_stays_septic"] == pytest.approx(5 / 6)
    assert (
        metrics["median_lead_hours"]
        == alerts.compute_lead_time(alert_rows["alert"].to_numpy())["median"]
        == 5
    )


def test_alert_all_has_no_new_alerts(alert_rows):
    rows = pd.concat([alert_rows, create_stay("early onset", 8, [])], ignore_index=True)
    metrics = HourlyAlerts(rows).compute_metrics(np.ones(len(rows), dtype=bool))
    assert (metrics["share_of_hours_alerted"], metrics["cases_newly_alerted"]) == (1, 0)
    assert metrics["share_of_alerted_stays_septic"] == 6 / 8


def test_evaluate_sensitivities_uses_the_highest_sufficient_threshold():
    rows = pd.concat([create_stay(number, 20, []) for number in range(30)], ignore_index=True)
    score, alerts = np.random.default_rng(0).random(len(rows)), HourlyAlerts(rows)
    for expected, row in zip(SENSITIVITIES, evaluate_sensitivities(alerts, score), strict=True):
        assert row["share_of_cases_caught"] >= expected
        assert alerts.compute_metrics(score > row["threshold"])["share_of_cases_caught"] < expected


def test_select_top_alerts_keeps_the_count_and_breaks_ties_by_stay(alert_rows):
    scores = pd.DataFrame({"constant": 1.0, "clock": alert_rows["hour"]})
    alerts = select_top_alerts(scores, alert_rows["stay_id"], 48, seed=0)
    assert alert_rows.loc[alerts["constant"], "stay_id"].value_counts().tolist() == [24, 24]
    assert alerts["clock"].sum() == 48 and alert_rows.loc[alerts["clock"], "hour"].min() == 18


def test_decision_curve_weights_false_positives_by_threshold_odds():
    rows = pd.DataFrame({"label": [1] + [0] * 19, "probability": [0.9, 0.9] + [0.001] * 18})
    at_a_fifth = compute_decision_curve(rows)[19]
    assert at_a_fifth == pytest.approx(
        {"threshold": 0.2, "stack": (1 - 1 / 4) / 20, "always_on": (1 - 19 / 4) / 20}
    )


@pytest.mark.parametrize(
    ("onset", "alerted", "words"),
    [
        (21, [1, 16, 17, 19], "The alert that caught it came on at hour 16, 5 h before onset."),
        (21, [1, *range(4, 12)], "came on at hour 4, 17 h before onset."),
        (21, range(1, 25), "had been on since the record began at hour 1"),
        (21, [1, 3, 4], "No alert caught it. The longest alert was on from hour 3 to 4."),
        (None, [1, 10, 11, 12], "did not develop sepsis. The longest alert was on from hour 10 to 12."),
        (None, [], "No alert fired."),
    ],
)
def test_format_summary_describes_the_main_alert(onset, alerted, words):
    assert words in format_summary(
        onset is not None, onset, find_main_alert(HOURS, np.isin(HOURS, alerted), onset)
    )
