"""features_hourly against a brute-force implementation, and the limits on what a feature may see."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.data.sandbox import run_sandboxed
from sepsis_warehouse.modelling.evaluation.baselines import BASELINES

KEYS = ["stay_id", "hour"]
BEDSIDE_RANGES = {
    "heart_rate": (35, 140),
    "respiratory_rate": (6, 30),
    "temperature": (34, 40),
    "systolic_pressure": (80, 230),
    "mean_arterial_pressure": (50, 100),
    "spo2": (88, 100),
    "fio2": (0.2, 0.7),
    "platelets": (5, 200),
    "bilirubin": (0, 14),
    "creatinine": (0.5, 6),
    "gcs": (13, 16),
}


@pytest.fixture(scope="module", params=["physionet", "mimic"])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def variables(run_sql, source):
    columns = run_sql(f"select * from {source}.observations_hourly limit 0").columns
    return run_sql("select * from dictionary.variables").set_index("variable").reindex(columns.drop(KEYS))


@pytest.fixture(scope="module")
def dictionary(run_sql, source):
    return run_sql(f"select * from {source}.feature_dictionary").set_index("feature")


@pytest.fixture(scope="module")
def observations(variables):
    """Stays with missing values and missing hours, with gaps on both sides of each window's edge."""
    rng = np.random.default_rng(0)
    steps = [rng.choice([1] * 24 + [2, 3, 5, 6, 23, 24, 47, 48, 49], rows) for rows in (1, 15, 40, 60)]
    rows = pd.concat(
        pd.DataFrame({"stay_id": stay, "hour": gaps.cumsum()}) for stay, gaps in enumerate(steps)
    )
    for name in variables.index:
        values = rng.uniform(*BEDSIDE_RANGES.get(name, (1, 50)), len(rows)).round(1)
        rows[name] = np.where(rng.random(len(rows)) < rng.choice([0.1, 0.4, 0.8]), values, np.nan)
    return rows.reset_index(drop=True)


@pytest.fixture(scope="module")
def compute_features(synthetic_warehouse, source):
    with open_dataset(synthetic_warehouse, source) as dataset:
        sql = dataset.build_feature_sql("features_hourly")

    def compute_features(observations):
        table = pa.Table.from_pandas(observations, preserve_index=False)
        features = run_sandboxed(sql, observations=table, moments=table.select(KEYS))
        return features.to_pandas().set_index(KEYS).sort_index()

    return compute_features


@pytest.fixture(scope="module")
def features(compute_features, observations):
    return compute_features(observations.sample(frac=1, random_state=0))


def is_in_window(rows, stay, hour, hours):
    return ((rows["stay_id"] == stay) & (rows["hour"] > hour - hours) & (rows["hour"] <= hour)).to_numpy()


def count_reached(value, *limits):
    return sum((value >= limit).astype(int) for limit in limits)


def count_under(value, *limits):
    return sum((value < limit).astype(int) for limit in limits)


def get_latest_values(rows, lag_hours):
    def get_latest_row(stay, hour):
        known = rows[is_in_window(rows, stay, hour - lag_hours, 24 - lag_hours)]
        return known.ffill().iloc[-1] if len(known) else pd.Series(np.nan, rows.columns)

    return pd.DataFrame([get_latest_row(*key) for key in rows[KEYS].to_numpy()]).reset_index(drop=True)


def score_labs(day):
    return (
        count_under(day["platelets"], 150, 100, 50, 20)
        + count_reached(day["bilirubin"], 1.2, 2, 6, 12)
        + count_reached(day["creatinine"], 1.2, 2, 3.5, 5)
    )


def score_oxygenation(day):
    return count_under(day["spo2"] / day["fio2"], 401, 316, 236, 151)


def flag_or_nan(condition):
    return np.where(condition, 1, np.nan)


def add_derived_variables(rows, variables):
    day, before = get_latest_values(rows, 0), get_latest_values(rows, 1)
    heart_rate, respiratory_rate, temperature, pressure = (day[name] for name in list(BEDSIDE_RANGES)[:4])
    partial_sofa = score_labs(day) + count_under(day["mean_arterial_pressure"], 70)
    sirs = [
        (temperature < 36) | (temperature > 38),
        heart_rate > 90,
        (respiratory_rate > 20) | (day["paco2"] < 32),
        (day["wbc"] < 4) | (day["wbc"] > 12),
    ]
    news = (
        count_reached(heart_rate, 91, 111, 131) + count_under(heart_rate, 51, 41, 41)
        + count_reached(respiratory_rate, 21, 21, 25) + count_under(respiratory_rate, 12, 9, 9)
        + count_reached(temperature, 38.1, 39.1) + count_under(temperature, 36.1, 35.1, 35.1)
        + count_reached(pressure, 220, 220, 220) + count_under(pressure, 111, 101, 91)
        + count_under(day["spo2"], 96, 94, 92) + count_reached(day["fio2"], 0.22, 0.22)
    )  # fmt: skip
    labs = variables.index[variables["kind"] == "lab"].drop("glucose")
    return (
        pd.concat([rows, (rows - before).add_suffix("_difference")], axis=1)
        .copy()
        .assign(
            organ_score=score_labs(day) + score_oxygenation(day),
            lab_points_added=(score_labs(day) - score_labs(before)).where(lambda added: added > 0),
            oxygen_points_added=(score_oxygenation(day) - score_oxygenation(before)).where(
                lambda added: added > 0
            ),
            fever=flag_or_nan(rows["temperature"] > 38),
            oxygen_raised=flag_or_nan(rows["fio2"] > before["fio2"]),
            new_blood_gas=flag_or_nan(rows["ph"].notna() & before["ph"].isna()),
            new_lactate=flag_or_nan(rows["lactate"].notna() & before["lactate"].isna()),
            icu_hours=rows["hour"],
            shock_index=rows["heart_rate"] / rows["systolic_pressure"],
            sofa=rows.get("sofa_as_known", partial_sofa).fillna(partial_sofa),
            qsofa=count_reached(respiratory_rate, 22) + (pressure <= 100) + (day.get("gcs", 15) < 15),
            sirs=np.sum(sirs, axis=0),
            news=news,
            is_unit_known=rows["is_medical_icu"].notna(),
            respiratory_support=flag_or_nan(rows["fio2"].notna() | rows["etco2"].notna()),
            hospital_hours=rows["hour"] - rows["hospital_admission_hour"],
            lab_results=rows[labs].count(axis=1).replace(0, np.nan),
        )
    )


def round_values(rows, variables):
    scale = 10.0 ** variables["decimals"].dropna().astype(float)
    rounded_values = np.floor(rows[scale.index] * scale + 0.5) / scale
    return rows.assign(**rounded_values, age_years=np.floor(rows["age_years"]).clip(upper=90))


def compute_statistic(statistic, values, ages, hours):
    """`values` are a window's, oldest first, and `ages` say how many hours old each is."""
    known = values[~np.isnan(values)]
    if not len(known):
        return {"count": 0, "share": 0, "span": 0, "total": 0, "age": hours}.get(statistic, np.nan)
    return {
        "current": values[-1],
        "last": known[-1],
        "step": known[-1],
        "total": known.sum(),
        "mean": known.mean(),
        "min": known.min(),
        "max": known.max(),
        "change": known[-1] - known.mean(),
        "rise": values[-1] - known.min(),
        "age": ages[~np.isnan(values)][-1],
        "span": ages[~np.isnan(values)][0] + 1,
        "count": len(known),
        "share": len(known) / len(values),
    }[statistic]


def test_every_feature_equals_brute_force(observations, variables, dictionary, features):
    rows = add_derived_variables(round_values(observations, variables), variables)
    hour = rows["hour"].to_numpy()
    for hours, described in dictionary.groupby(dictionary["window_hours"].fillna(1)):
        windows = [is_in_window(rows, *key, hours) for key in rows[KEYS].to_numpy()]
        for name, feature in described.iterrows():
            suffix = "_difference" if feature["statistic"] == "step" else ""
            values = rows[feature["variable"] + suffix].to_numpy(dtype=float)
            expected = [
                compute_statistic(feature["statistic"], values[window], now - hour[window], hours)
                for now, window in zip(hour, windows, strict=True)
            ]
            # Means are taken of values rounded to thousandths.
            np.testing.assert_allclose(features[name], expected, atol=6e-4, err_msg=name)


@pytest.mark.parametrize("hours_kept", [48, 10_000])
def test_no_feature_sees_a_later_hour_or_48_hours_back(observations, compute_features, features, hours_kept):
    keys = observations[KEYS].to_numpy()
    truncated = pd.concat(
        observations[is_in_window(observations, stay, hour, hours_kept)].assign(stay_id=number)
        for number, (stay, hour) in enumerate(keys)
    )
    np.testing.assert_array_equal(compute_features(truncated).loc[list(enumerate(keys[:, 1]))], features)


def test_features_do_not_depend_on_recorded_precision(observations, variables, compute_features):
    rounded = round_values(observations, variables)
    decimals = variables["decimals"].dropna().astype(float)
    unrounded = rounded.assign(
        **(rounded[decimals.index] - 0.3 / 10**decimals), age_years=rounded["age_years"] + 0.7
    )
    np.testing.assert_array_equal(compute_features(unrounded), compute_features(rounded))
    masked = [compute_features(rounded.assign(age_years=age))["age_years"] for age in (90, 91.4, 100)]
    assert pd.concat(masked).unique().tolist() == [90]


def test_feature_dictionary_lists_exactly_the_features(dictionary, features):
    assert sorted(dictionary.index) == sorted(features.columns)
    assert set(BASELINES) <= set(dictionary.index)
    assert dictionary["label"].is_unique
    assert dictionary["window_hours"].max() == 48
    is_site_specific = dictionary["is_local_habit"]
    assert is_site_specific[["chloride_age", "fio2_age"]].all()
    assert not is_site_specific[
        ["chloride_last", "creatinine_age", "respiratory_support_age", *BASELINES]
    ].any()
    levels = dictionary[dictionary["is_level"]]
    assert set(levels["statistic"]) == {"current", "last", "mean", "min", "max"}
    assert levels["unit"].equals(levels["variable_unit"])
