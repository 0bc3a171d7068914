import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from sepsis_warehouse.modelling.data.utility_score import compute_alert_utility
from sepsis_warehouse.modelling.estimators.thresholds import find_best_threshold
from sepsis_warehouse.modelling.evaluation.bootstrap import bootstrap_metrics
from sepsis_warehouse.modelling.metrics import measure
from sepsis_warehouse.warehouse import connect


def compute_gain_from_labels(rows):
    first_positive = rows["hour"].where(rows["label"] == 1).groupby(rows["stay_id"]).transform("min")
    return compute_alert_utility(rows["hour"], first_positive + 6)


def brute_force_same_hour_auroc(rows, score):
    hour, label, fractions = rows["hour"].to_numpy(), rows["label"].to_numpy(), []
    for row in np.flatnonzero(label):
        if len(others := score[(hour == hour[row]) & (label == 0)]):
            fractions.append(np.mean((score[row] > others) + (score[row] == others) / 2))
    return np.mean(fractions)


def generate_rows(seed, stays=40):
    random = np.random.default_rng(seed)
    frames = []
    for stay in range(stays):
        hour = np.arange(1, random.integers(3, 40))
        first_positive = random.choice(hour) if stay % 3 == 0 else np.inf
        frames.append(pd.DataFrame({"stay_id": stay, "hour": hour, "label": (hour >= first_positive) * 1}))
    rows = pd.concat(frames, ignore_index=True)
    rows = rows.assign(patient_id=rows["stay_id"] // 2, alert_gain=compute_gain_from_labels(rows))
    return rows, (random.random(len(rows)) + 0.3 * rows["label"]).round(1).to_numpy()


def brute_force_utility(rows, alerts):
    def points(d, alert):
        if d is None:
            return -0.05 * alert
        if d <= -6:
            return max((d + 12) / 6, -0.05) * alert
        if d <= 3:
            return (3 - d) / 9 if alert else -2 * (d + 6) / 9
        return 0

    onset = rows[rows["label"] == 1].groupby("stay_id")["hour"].min() + 6
    offsets = [row.hour - onset[row.stay_id] if row.stay_id in onset else None for row in rows.itertuples()]
    silent = sum(points(d, False) for d in offsets)
    best = sum(points(d, d is not None and -12 <= d <= 3) for d in offsets)
    return (sum(map(points, offsets, alerts, strict=True)) - silent) / (best - silent)


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_brute_force_on_tied_scores(seed):
    rows, score = generate_rows(seed)
    label, alert = rows["label"], score > 0.7
    assert measure(rows, score, alert) == pytest.approx(
        {
            "auroc": reference.roc_auc_score(label, score),
            "auprc": reference.average_precision_score(label, score),
            "sensitivity": reference.recall_score(label, alert),
            "specificity": reference.recall_score(label, alert, pos_label=0),
            "precision": reference.precision_score(label, alert),
            "accuracy": reference.accuracy_score(label, alert),
            "f_measure": reference.f1_score(label, alert),
            "same_hour_auroc": brute_force_same_hour_auroc(rows, score),
            "utility": brute_force_utility(rows, alert),
        },
        abs=1e-12,
    )


def test_metrics_equal_the_official_scorer(physionet_warehouse):
    with connect(physionet_warehouse) as connection:
        rows = connection.execute(
            "select stay_id, ICULOS as hour, SepsisLabel as label, coalesce(HR, 0) as heart_rate "
            "from raw_physionet.records"
        ).df()
    rows["alert_gain"] = compute_gain_from_labels(rows)
    metrics = measure(rows, rows["heart_rate"] / 300, rows["heart_rate"] > 100, as_challenge_scorer=True)
    official = {
        "utility": 0.0225300371,
        "auroc": 0.5846722418,
        "auprc": 0.0254006432,
        "accuracy": 0.8349382115,
        "f_measure": 0.0553873381,
    }
    assert {name: metrics[name] for name in official} == pytest.approx(official, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_find_best_threshold_is_optimal(seed):
    rows, score = generate_rows(seed)

    def at(cutoff):
        metrics = measure(rows, score, score >= cutoff)
        return metrics["utility"], metrics["sensitivity"] + metrics["specificity"]

    best_utility, best_balance = np.max([at(cutoff) for cutoff in np.unique(score)], axis=0)
    for_utility = find_best_threshold(score, rows["label"], alert_gain=rows["alert_gain"])
    assert at(for_utility)[0] == pytest.approx(best_utility)
    assert at(find_best_threshold(score, rows["label"]))[1] == pytest.approx(best_balance)


def test_bootstrap_interval_ignores_repeated_rows():
    rows, score = generate_rows(0)
    repeated, scores = pd.concat([rows] * 5), np.tile(score, 5)
    once = bootstrap_metrics(rows, {"model": (score, score > 0.7)}, resamples=100).compute_intervals()
    five_times = bootstrap_metrics(
        repeated, {"model": (scores, scores > 0.7)}, resamples=100
    ).compute_intervals()
    pd.testing.assert_frame_equal(once, five_times)
    assert (once["low"] < once["value"]).all()
    assert (once["value"] < once["high"]).all()


def test_paired_test_separates_better_from_equal_models():
    rows, score = generate_rows(1, stays=150)
    noise = np.random.default_rng(0).random(len(rows))
    models = {"good": (score, score > 0.7), "same": (score, score > 0.7), "noise": (noise, noise > 0.7)}
    tests = bootstrap_metrics(rows, models, resamples=200).compute_paired_tests("good")
    p_value = tests[tests["metric"] == "auroc"].set_index("against")["p_value"]
    assert p_value["same"] == 1
    assert p_value["noise"] < 0.02


def test_same_hour_auroc_of_elapsed_time_and_alert_all_is_chance():
    rows, _ = generate_rows(0)
    for score in (rows["hour"], -rows["hour"], np.ones(len(rows))):
        assert measure(rows, score, score > 0)["same_hour_auroc"] == pytest.approx(0.5)
    assert measure(rows, rows["hour"], rows["hour"] > 0)["auroc"] > 0.55
