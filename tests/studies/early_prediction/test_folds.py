"""Sampling, folds and stacks, on a synthetic grid that needs no warehouse."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.studies.early_prediction import Effort
from sepsis_warehouse.studies.early_prediction import grid as grid_module
from sepsis_warehouse.studies.early_prediction.classifiers import CLASSIFIERS, MODELS, create_classifier
from sepsis_warehouse.studies.early_prediction.fold import Fold, undersample
from sepsis_warehouse.studies.early_prediction.grid import GridRunner
from sepsis_warehouse.studies.early_prediction.protocol import MAIN_WINDOW, WINDOWS
from sepsis_warehouse.studies.early_prediction.samples import Sample, draw_samples

SMALL = Effort(folds=2, stack_folds=2, model_size=0.03)


def create_grid(cases=60):
    """Each case has four controls; some stays are controls twice, and some cases are controls too."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"stay_id": stay, "index_hour": 10 + case, "case_stay_id": case, "label": int(stay == case)}
        for case in range(cases)
        for stay in [case, *rng.choice(np.arange(case + 1, cases * 6), 4, replace=False)]
    ).merge(pd.DataFrame(WINDOWS), how="cross")
    signal = rows["label"] * 3 + rng.normal(size=len(rows))
    return rows.assign(
        patient_id=rows["stay_id"],
        is_case=rows["label"] == 1,
        last_hour=rows["index_hour"] - rows["horizon_hours"],
        vital_records=3,
        missing_share=0.6,
        signal=signal,
        patchy=signal.where(rng.random(len(rows)) < 0.7),
        noise=rng.normal(size=len(rows)),
        rare=signal.where(rng.random(len(rows)) < 0.2),
        constant=1.0,
    )


@pytest.fixture(scope="module")
def sample():
    return draw_samples(create_grid(), 1000, seed=0)[MAIN_WINDOW]


def predict_test_rows(sample, directory, thread_count=1):
    with limit_threads(thread_count):
        return GridRunner(CheckpointCache(directory), SMALL, seed=0).predict_test_rows({MAIN_WINDOW: sample})[
            MAIN_WINDOW
        ]


def test_draw_samples_gives_every_window_the_same_rows():
    samples = draw_samples(create_grid(600), Effort().max_rows, seed=0)
    rows = samples[MAIN_WINDOW].rows
    assert Counter(rows["label"]) == {1: 537, 0: 1840}
    assert set(rows.groupby("case_stay_id").size()) == {4, 5}
    assert rows.groupby("patient_id")["is_test"].nunique().max() == 1
    assert rows["is_test"].mean() == pytest.approx(0.25, abs=0.03)
    key_columns = ["case_stay_id", "stay_id", "is_test"]
    for sample in samples.values():
        assert sample.rows[key_columns].to_numpy().tolist() == rows[key_columns].to_numpy().tolist()
        assert list(sample.features) == ["signal", "patchy", "noise", "rare", "constant"]


def test_draw_samples_excludes_sparse_rows_and_controls_of_excluded_cases():
    grid = create_grid()
    is_entry = (grid["look_back_hours"] == 24) & (grid["horizon_hours"] == 3)
    grid.loc[is_entry & grid["is_case"] & (grid["stay_id"] == 0), "vital_records"] = 2
    grid.loc[is_entry & ~grid["is_case"] & (grid["case_stay_id"] == 1), "missing_share"] = 0.61
    grid.loc[~is_entry, "vital_records"] = 0
    for sample in draw_samples(grid, 1000, seed=0).values():
        assert Counter(sample.rows["label"]) == {1: 59, 0: 232}


@pytest.mark.parametrize("cases", [0, 24])
def test_draw_samples_rejects_too_few_cases(cases):
    with pytest.raises(SepsisError, match=f"found {cases} cases.*needs 25 cases"):
        draw_samples(create_grid().query(f"case_stay_id < {cases}"), 1000, seed=0)


def test_undersample_keeps_cases_at_paper_ratio():
    labels = np.repeat([1, 0], [537, 9000])
    assert Counter(labels[undersample(labels, seed=0)]) == {1: 537, 0: 1840}
    assert len(undersample(labels[:1000], seed=0)) == 1000


def test_fold_filters_features_by_training_missing_rate(sample):
    held_out = sample.features.assign(rare=1.0, signal=np.nan)
    fold = Fold.prepare(sample.features, sample.rows["label"], held_out, seed=0)
    assert list(fold.held_out) == ["signal", "patchy", "noise"]
    assert len(fold.held_out) == len(held_out)
    assert fold.held_out.notna().all(axis=None)


def test_test_rows_do_not_affect_training(sample, tmp_path):
    """Scrambling the test labels, and half of the test rows, moves no prediction for the other half."""
    before = predict_test_rows(sample, tmp_path / "before")
    rows, features = sample.rows.copy(), sample.features.copy()
    rows.loc[rows["is_test"], "label"] = 1 - rows["label"]
    features.loc[before.index[::2]] = 1e6
    after = predict_test_rows(Sample(rows, features, {}), tmp_path / "after")
    pd.testing.assert_frame_equal(before[1::2], after[1::2])
    assert list(before) == MODELS
    is_case = sample.rows.loc[before.index, "label"] == 1
    assert (before[is_case].mean() > before[~is_case].mean()).all()


def test_folds_separate_patients_and_share_base_model_fits(sample, tmp_path, monkeypatch):
    calls, fit = [], grid_module.predict_held_out

    def record_call(training, labels, held_out, *settings):
        calls.append([set(sample.rows.loc[part.index, "patient_id"]) for part in (training, held_out)])
        return fit(training, labels, held_out, *settings)

    monkeypatch.setattr(grid_module, "predict_held_out", record_call)
    with limit_threads(1):
        out_of_fold = GridRunner(CheckpointCache(tmp_path), SMALL, seed=0).cross_validate(sample)
    test_patients = set(sample.rows.query("is_test")["patient_id"])
    assert len(calls) == SMALL.folds * (1 + SMALL.stack_folds)
    for training, held_out in calls:
        assert not training & held_out
        assert not (training | held_out) & test_patients
    assert list(out_of_fold.xs("Relief").index) == list(sample.rows.query("not is_test").index)


def test_grid_resumes_after_interrupt(sample, tmp_path, monkeypatch):
    expected = predict_test_rows(sample, tmp_path / "whole")
    calls, fit = [], grid_module.predict_held_out

    def interrupt_third_call(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(grid_module, "predict_held_out", interrupt_third_call)
    with pytest.raises(KeyboardInterrupt):
        predict_test_rows(sample, tmp_path / "resumed")
    pd.testing.assert_frame_equal(predict_test_rows(sample, tmp_path / "resumed"), expected)
    assert len(calls) == 4


@pytest.mark.slow
def test_grid_is_independent_of_thread_count(sample, tmp_path):
    one, two = (
        predict_test_rows(sample, tmp_path / str(thread_count), thread_count) for thread_count in (1, 2)
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_effort_rejects_one_fold():
    with pytest.raises(SepsisError, match="2 folds"):
        Effort(stack_folds=1)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_create_classifier_sets_seed_and_paper_hyperparameters(name):
    settings = create_classifier(name, model_size=1, seed=3).get_params()
    assert CLASSIFIERS[name][1].items() <= settings.items()
    assert settings.get("random_state", 3) == (5 if name == "AdaBoost" else 3)
