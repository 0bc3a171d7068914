import statistics

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.data.feature_batches import compute_features

WINDOWS = (1, 2, 4, 8, 24, 48)
# How often each is measured. The rest are never measured.
MEASUREMENT_RATES = {"heart_rate": 0.9, "temperature": 0.3, "wbc": 0.05, "lactate": 0.015}


@pytest.fixture(scope="module", params=["physionet", "mimic"])
def dataset(request, synthetic_warehouse):
    with open_dataset(synthetic_warehouse, request.param) as opened:
        yield opened


def create_sparse_stays(variables, seed):
    """Stays with late starts, missing hours, gaps beyond the span, and repeated values."""
    rng = np.random.default_rng(seed)
    stays = []
    for stay, length in enumerate([1, 2, 3, 30, 60, 110, 260]):
        steps = rng.choice([1, 2, 7, 48, 60], length, p=[0.9, 0.05, 0.03, 0.01, 0.01])
        hours = steps.cumsum() if stay % 2 else np.arange(length) + stay
        values = {
            name: np.where(rng.random(length) < rate, 7.3 + 0.1 * rng.integers(5, size=length), np.nan)
            for name, rate in MEASUREMENT_RATES.items()
        }
        stays.append(pd.DataFrame({"stay_id": f"s{stay}", "hour": hours.astype("int32"), **values}))
    table = pd.concat(stays).reindex(columns=["stay_id", "hour", *variables])
    return table.sample(frac=1, random_state=seed, ignore_index=True)


def compute_expected_statistics(stay, prediction_hour):
    span = stay[stay["hour"].between(prediction_hour - 48, prediction_hour)].sort_values("hour")
    filled = span[list(MEASUREMENT_RATES)].ffill().bfill()
    expected = {}
    for hours in WINDOWS:
        window = filled.to_numpy()[span["hour"].to_numpy() > prediction_hour - hours]
        for name, values in zip(MEASUREMENT_RATES, window.T.tolist(), strict=True):
            if not np.isnan(values[0]):
                expected[f"{name}_mean_{hours}h"] = statistics.fmean(values)
                expected[f"{name}_median_{hours}h"] = statistics.median(values)
                expected[f"{name}_sd_{hours}h"] = np.std(values, ddof=1) if len(values) > 1 else 0
    return expected


def compute_window_features(dataset, observations, prediction_times):
    names = dataset.list_features("window_statistics")
    table = pa.Table.from_pandas(observations, preserve_index=False)
    return compute_features(dataset.build_feature_sql("window_statistics"), names, table, prediction_times)


@pytest.mark.parametrize(("seed", "hour_fraction"), [(0, 1), (1, 1), (2, 0.05)])
def test_window_statistics_match_brute_force_on_sparse_stays(dataset, seed, hour_fraction):
    observations = create_sparse_stays(dataset.variables, seed)
    prediction_times = observations.sample(frac=hour_fraction, random_state=seed)
    stays = dict(list(observations[["stay_id", "hour", *MEASUREMENT_RATES]].groupby("stay_id")))
    actual = compute_window_features(dataset, observations, prediction_times).filter(regex=r"_\d+h$")
    expected = pd.DataFrame(
        [
            compute_expected_statistics(stays[stay], hour)
            for stay, hour in prediction_times[["stay_id", "hour"]].to_numpy()
        ],
        columns=actual.columns,
    )
    assert actual.shape[1] == 34 * 6 * 3
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-9)


def test_measurement_is_visible_for_exactly_48_hours(dataset):
    observations = pd.DataFrame({"stay_id": "s", "hour": np.arange(70, dtype="int32")})
    observations = observations.reindex(columns=["stay_id", "hour", *dataset.variables])
    observations.loc[10, "wbc"] = 4
    observations.loc[[0, 30], "lactate"] = [9, 2]
    features = compute_window_features(dataset, observations, observations)
    assert list(features["wbc_mean_48h"].dropna().index) == list(range(10, 59))
    # At hour 49 the first value has left the span, so the second is filled backwards over it.
    assert features.loc[[48, 49], "lactate_median_48h"].tolist() == [9, 2]
    assert features.loc[49, "lactate_sd_48h"] == 0


def test_categories_are_one_hot_and_unknown_is_all_zero(dataset):
    observations = pd.DataFrame(
        {"stay_id": list("abc"), "hour": np.int32(5), "is_medical_icu": [1, 0, np.nan]}
    )
    observations = observations.reindex(columns=["stay_id", "hour", *dataset.variables])
    features = compute_window_features(dataset, observations, observations)
    columns = ["is_medical_icu_yes", "is_medical_icu_no", "icu_hours"]
    assert features[columns].to_numpy().tolist() == [[1, 0, 5], [0, 1, 5], [0, 0, 5]]


def test_window_dictionary_describes_every_column(dataset):
    dictionary = dataset.read_table("window_dictionary")
    assert sorted(dictionary["feature"]) == sorted(dataset.list_features("window_statistics"))
    assert dictionary["label"].is_unique
    assert list(dictionary.columns) == list(
        dataset.read_table("feature_dictionary").columns.drop("is_local_habit")
    )
