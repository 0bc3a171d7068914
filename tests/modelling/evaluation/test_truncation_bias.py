"""A model must not learn where records were truncated."""

import numpy as np
import pandas as pd
import pytest
from imblearn.under_sampling import RandomUnderSampler
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.tree import DecisionTreeClassifier

from sepsis_warehouse import Stack, adapt
from sepsis_warehouse.cli._summary import print_summary
from sepsis_warehouse.ingest.hourly.reading import CHALLENGE_COLUMNS
from sepsis_warehouse.modelling.evaluation.truncation_bias import HourEffect
from sepsis_warehouse.modelling.metrics import measure
from sepsis_warehouse.predict import predict
from sepsis_warehouse.train import train
from sepsis_warehouse.warehouse import build

pytestmark = pytest.mark.slow

TRUNCATION_HOUR, WHOLE_HOURS = 40, 120


def generate_stays(count, seed, *, prevalence, get_control_hours):
    """Sepsis is equally likely at every hour, and shows in the pulse and temperature some hours ahead."""
    random, stays = np.random.default_rng(seed), []
    for number in range(count):
        onset = random.integers(12, WHOLE_HOURS) if random.random() < prevalence else np.inf
        hour = np.arange(1, (onset + 3 if onset < np.inf else get_control_hours(random)) + 1)
        illness = np.clip(1 + (hour - onset) / 12, 0, 1)
        columns = {
            "Patient_ID": f"s{seed}-{number}",
            "HR": 80 + random.normal(0, 6) + 12 * illness + random.normal(0, 6, len(hour)),
            "Temp": np.where(hour % 4 == 0, 37 + 0.6 * illness + random.normal(0, 0.4, len(hour)), np.nan),
            # Drawn on admission only, so that its age tells the hour without any clock.
            "Lactate": np.where(hour == 1, 1.5, np.nan),
            "Age": random.integers(20, 89),
            "HospAdmTime": -random.integers(0, 20),
            "ICULOS": hour,
            "SepsisLabel": (hour >= onset - 6) * 1,
        }
        stays.append(pd.DataFrame(dict.fromkeys(CHALLENGE_COLUMNS, np.nan) | columns))
    return pd.concat(stays, ignore_index=True)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cut")
    truncated = generate_stays(
        900, 0, prevalence=0.2, get_control_hours=lambda random: random.integers(20, TRUNCATION_HOUR)
    )
    truncated.to_csv(directory / "cut.csv", index=False)
    healthy = generate_stays(100, 1, prevalence=0, get_control_hours=lambda _: WHOLE_HOURS)
    healthy.to_csv(directory / "healthy.csv", index=False)
    build(directory / "cut.duckdb", physionet=directory / "cut.csv")
    return directory


@pytest.fixture(scope="module")
def run(directory):
    return train(directory / "run", directory / "cut.duckdb", trials=1)


def compute_early_and_late_alert_rates(run, directory, **options):
    scored = predict(run.path, directory / "healthy.csv", **options)
    return scored.groupby(scored["hour"] > TRUNCATION_HOUR)["alert"].mean().tolist()


def test_alert_rate_of_controls_does_not_rise_after_truncation_hour(run, directory):
    early, late = compute_early_and_late_alert_rates(run, directory)
    assert late <= 1.5 * early and late < 0.25
    assert run.metrics["same_hour_auroc"] > 0.8
    assert run.truncation_warning is None


def test_challenge_score_restores_the_hour_effect(run, directory):
    early, late = compute_early_and_late_alert_rates(run, directory, challenge=True)
    assert late > 3 * early

    keys, metrics = ["stay_id", "hour"], run.metrics["challenge"]
    scored = run.predictions.drop(columns="alert").merge(
        predict(run, directory / "cut.csv", challenge=True), on=keys
    )
    measured = measure(scored, scored["probability"], scored["alert"], as_challenge_scorer=True)
    assert measured == pytest.approx({name: metrics[name] for name in measured}, abs=1e-6)
    assert metrics["utility"] > run.metrics["utility"] and "holds only for" in metrics["note"]


def test_paper_recipe_warns_of_truncation_bias(directory, capsys):
    paper = train(directory / "paper", directory / "cut.duckdb", recipe="paper", trials=1, test_share=0.7)
    print_summary(paper)
    assert "has learnt record length" in capsys.readouterr().out
    early, late = compute_early_and_late_alert_rates(paper, directory)
    assert late > 3 * early


@pytest.mark.parametrize(
    "model",
    [
        LinearDiscriminantAnalysis(),
        Stack([("tree", DecisionTreeClassifier(max_depth=5))], resampler=RandomUnderSampler()),
    ],
    ids=["takes no weights", "resampled"],
)
def test_own_model_is_corrected_for_truncation_bias(directory, tmp_path, model):
    features = ["heart_rate_last", "new_lactate_age", "recorded_hours", "icu_hours"]
    own = train(tmp_path / "run", directory / "cut.duckdb", recipe=model, features=features)
    scored = predict(own, directory / "healthy.csv")
    early, late = scored.groupby(scored["hour"] > TRUNCATION_HOUR)["alert"].mean()
    assert late <= 1.5 * early and own.truncation_warning is None


def test_adapt_corrects_truncation_bias(run, directory, tmp_path):
    adapted = adapt(run, tmp_path / "adapted", directory / "cut.duckdb")
    early, late = compute_early_and_late_alert_rates(adapted, directory)
    assert late <= 1.5 * early and late < 0.25
    rows = adapted.predictions
    weight = HourEffect.from_rows(rows).get_weights(rows)
    risk = adapted.stack.meta_learner_.add_stack_probability(rows[list(run.stack.named_estimators_)])["stack"]
    assert np.average(risk, weights=weight) == pytest.approx(
        np.average(rows["label"], weights=weight), rel=0.01
    )
    assert adapted.challenge.effect == HourEffect.from_rows(rows)


def test_hour_effect_weights_equalize_the_odds():
    random = np.random.default_rng(0)
    hour = random.integers(1, 100, 200_000)
    rows = pd.DataFrame(
        {"hour": hour, "alert_gain": random.random(len(hour)) - np.where(hour > 60, 0.8, 0.98)}
    )
    weight, is_useful = HourEffect.from_rows(rows).get_weights(rows), rows["alert_gain"].to_numpy() > 0
    early, late = (
        weight[part & is_useful].sum() / weight[part & ~is_useful].sum() for part in (hour < 55, hour > 65)
    )
    assert late == pytest.approx(early, rel=0.05)
