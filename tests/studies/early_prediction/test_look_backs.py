"""features_at_index. Most tests run the warehouse's own SQL again with some of its inputs swapped."""

from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.studies.early_prediction.protocol import WINDOWS
from tests.support.warehouse_editing import recompute_relation

KEYS = ["stay_id", "index_hour", "look_back_hours", "horizon_hours"]
STATISTICS = ["mean", "min", "max", "std"]
RAW_TIMES = {
    "chartevents": "greatest(charttime, storetime)",
    "labevents": "charttime + interval 1 hour",
    "outputevents": "greatest(charttime, storetime)",
    "procedureevents_mv": "greatest(starttime, storetime)",
    "inputevents_mv": "starttime",
}
MATCHED = "features.int_matched_hours"


@pytest.fixture
def open_source(synthetic_warehouse):
    with ExitStack() as stack:
        yield lambda source, db=synthetic_warehouse: stack.enter_context(open_dataset(db, source))


def run_sql(dataset, sql):
    return dataset.connection.execute(sql).df()


def sort_rows(frame, keys=KEYS):
    return frame.sort_values(keys, ignore_index=True)


@pytest.mark.parametrize("source", ["mimic", "physionet"])
def test_look_back_statistics_match_brute_force(open_source, source):
    dataset = open_source(source)
    hours = dataset.read_table("observations_hourly").sort_values(["stay_id", "hour"])
    hours["shock_index"] = hours["heart_rate"] / hours["systolic_pressure"]
    rows = sort_rows(dataset.read_table("features_at_index"))
    assert not rows.duplicated(KEYS).any()
    assert set(zip(rows["look_back_hours"], rows["horizon_hours"], strict=True)) == {(48, 0), *WINDOWS}
    variables = [name.removesuffix("_std") for name in rows if name.endswith("_std")]
    vitals = variables[:7]
    for row in rows.sample(60, random_state=0).to_dict("records"):
        end = row["index_hour"] - row["horizon_hours"]
        history = hours[(hours["stay_id"] == row["stay_id"]) & (hours["hour"] <= end)]
        in_window = history[history["hour"] > end - row["look_back_hours"]].reindex(columns=variables)
        expected = {
            f"{name}_{rule}": value for rule in STATISTICS for name, value in in_window.agg(rule).items()
        }
        expected["age_x_systolic_min"] = (
            min(history["age_years"].max() // 1, 90) * in_window["systolic_pressure"].min()
        )
        expected["vital_records"] = in_window[vitals].notna().any(axis=1).sum()
        known = [in_window[name].notna().any() for name in variables if name in hours] + [True]
        if source == "mimic":
            expected["weight"] = history["weight"].ffill().iloc[-1]
            known += [pd.notna(expected["weight"]), pd.notna(row["has_oliguria"])]
        expected["missing_share"] = 1 - np.mean(known)
        assert {name: row[name] for name in expected} == pytest.approx(expected, 1e-5, 1e-9, nan_ok=True)


@pytest.mark.parametrize("source", ["mimic", "physionet"])
def test_concurrent_rows_match_training_features(open_source, source):
    dataset = open_source(source)
    rows, names = dataset.read_rows("concurrent"), dataset.list_features("features_hourly")
    mart = sort_rows(dataset.read_table("features_at_index"))
    concurrent = mart[mart["horizon_hours"] == 0]
    np.testing.assert_array_equal(concurrent[names], dataset.read_features("features_hourly", rows))
    assert concurrent["is_case"].tolist() == (rows["label"] == 1).tolist()
    assert concurrent["study_only_elixhauser_index"].isna().all()
    assert mart.loc[mart["horizon_hours"] > 0, "sofa"].isna().all()


def build_truncation_queries(source, hours_before_onset):
    """The cases' raw rows that were known this long before onset."""
    if source == "physionet":
        return {
            "raw_physionet.records": f"""
                select records.* from raw_physionet.records inner join physionet.stays using (stay_id)
                where iculos <= onset_hour - {hours_before_onset}"""
        }
    return {
        f"raw_mimic3.{table}": f"""
            select events.* from raw_mimic3.{table} as events
            inner join mimic.stays on events.subject_id = stays.patient_id
            inner join mimic.sepsis3 using (stay_id)
            where {known_at} < first_episode_onset_at - interval {hours_before_onset} hour"""
        for table, known_at in RAW_TIMES.items()
    }


@pytest.mark.parametrize("horizon", [1, 3])
@pytest.mark.parametrize("source", ["mimic", "physionet"])
def test_features_exclude_data_after_horizon(open_source, source, horizon):
    dataset, mart = open_source(source), f"{source}.features_at_index"
    kept = [MATCHED, "features.int_file_stays", "marts.stays", "marts.features_hourly"]
    built = sort_rows(run_sql(dataset, f"from {mart} where is_case"))
    truncated = recompute_relation(dataset.connection, mart, build_truncation_queries(source, horizon), kept)
    truncated = sort_rows(truncated[truncated["is_case"]])
    is_safe = built["horizon_hours"] >= horizon
    assert is_safe.sum() > 100
    pd.testing.assert_frame_equal(truncated[is_safe], built[is_safe], check_dtype=False)
    # The cut is tight: one hour less of horizon does see the difference.
    is_later = built["horizon_hours"] == horizon - 1
    assert (truncated["vital_records"] < built["vital_records"])[is_later].mean() > 0.5


def test_look_back_ends_before_suspicion_within_hour(open_source):
    dataset = open_source("mimic")
    moved = """
        select * replace (first_episode_onset_at - interval 20 minute as first_episode_onset_at)
        from marts.sepsis3"""
    rows = recompute_relation(
        dataset.connection, MATCHED, {"marts.sepsis3": moved}, ["marts.cohort", "features.int_observations"]
    )
    cases = rows[rows["is_case"] & rows["is_first_episode_only"]].merge(
        run_sql(dataset, "from marts.sepsis3")
    )
    assert set(cases["index_hour"] - cases["first_episode_onset_hour"]) == {-1}


@pytest.mark.slow
def test_grid_uses_first_episode_for_any_episodes_option(open_source):
    """Every third septic stay gets an episode that comes first and does not qualify."""
    dataset, keys = open_source("mimic"), ["stay_key", "index_hour"]
    late = run_sql(dataset, "select stay_id from mimic.index_hours where is_case order by 1")["stay_id"][::3]
    is_late = f"stay_key in ({', '.join(map(str, late))})"
    episodes = f"""
        select * replace (episode_number + ({is_late})::int as episode_number) from clinical.int_episodes
        union all
        select * replace (suspected_at - interval 30 day as suspected_at) from clinical.int_episodes
        where {is_late} and episode_number = 1"""
    results = {}
    for rule in ("any", "first"):
        definitions = f"select * replace ('{rule}' as episodes) from clinical.int_definitions"
        overrides = {"clinical.int_episodes": episodes, "clinical.int_definitions": definitions}
        kept = [
            "features.int_observations",
            "clinical.int_sofa_hours",
            "marts.sofa2_hourly",
            "clinical.int_stay_completeness",
            "clinical.int_stays",
            "clinical.int_sofa_labs",
            "clinical.int_first_measurements",
            "clinical.int_unresolved_scores",
            "clinical.int_unresolved_hours",
            "clinical.int_unresolved_pairs",
            "marts.stays",
        ]
        rows = recompute_relation(dataset.connection, MATCHED, overrides, kept)
        for is_grid, part in rows.groupby("is_first_episode_only"):
            results[rule, is_grid] = sort_rows(part[[*keys, "is_case", "case_stay_key"]], keys)
    grid = results["any", True]
    assert set(late) <= set(results["any", False]["case_stay_key"])
    assert not set(late) & set(grid["case_stay_key"])
    pd.testing.assert_frame_equal(grid, results["first", True])
    pd.testing.assert_frame_equal(grid, results["first", False])


def test_oliguria_requires_six_hours_below_limit(open_source):
    """Stays of 80 kg, so the limit is 40 mL/h. The look-back is hours 18 to 29."""
    dataset = open_source("mimic")

    def create_hourly_volumes(hours, millilitres):
        return dict.fromkeys(hours, millilitres)

    normal_output = create_hourly_volumes(range(40), 100)
    cases = {
        "just under the limit": (create_hourly_volumes(range(40), 39), True),
        "at the limit": (create_hourly_volumes(range(40), 40), False),
        "the first six hours": (normal_output | create_hourly_volumes(range(18, 24), 30), True),
        "six hours, one before the look-back": (
            normal_output | create_hourly_volumes(range(17, 23), 30),
            False,
        ),
        "six hours, one after the look-back": (
            normal_output | create_hourly_volumes(range(25, 31), 30),
            False,
        ),
        "five hours charted": (create_hourly_volumes(range(20, 25), 0), None),
        "nothing charted": ({}, None),
        "irrigated": (create_hourly_volumes(range(40), 0), None),
    }
    urine = pd.DataFrame(
        {"stay_key": name, "hour": hour, "urine_ml": volume, "covered_seconds": 3600}
        for name, (outputs, _) in cases.items()
        for hour, volume in outputs.items()
    )
    dataset.connection.register("urine", urine)
    dataset.connection.register("synthetic_stays", pd.DataFrame({"stay_key": list(cases)}))
    overrides = {
        MATCHED: """
            select
                stay_key, 30 as index_hour, true as is_case, stay_key as case_stay_key, 0 as control_rank,
                true as is_first_episode_only
            from synthetic_stays""",
        "features.int_known_urine_hours": "select *, stay_key = 'irrigated' as is_irrigated from urine",
        "features.int_observations": """
            select stay_key, hour, case when hour = 0 then 80 when hour = 30 then 300 end as weight
            from synthetic_stays, range(40) as hours (hour)
            union all by name select * exclude (stay_key) from features.int_observations where false""",
    }
    rows = recompute_relation(dataset.connection, "features.int_look_backs", overrides)
    actual = {
        row.stay_key: None if pd.isna(row.has_oliguria) else row.has_oliguria
        for row in rows.query("look_back_hours == 12 and horizon_hours == 1").itertuples()
    }
    assert actual == {name: expected for name, (_, expected) in cases.items()}


@pytest.mark.parametrize(
    ("variable", "table", "item"),
    [("heart_rate", "CHARTEVENTS", 220045), ("creatinine", "LABEVENTS", 50912)],
)
def test_mimic3_demo_features_match_raw_rows(real_data, mimic3_warehouse, variable, table, item):
    columns = ["subject_id", "itemid", "charttime", "valuenum", *["storetime"] * (table == "CHARTEVENTS")]
    raw = pd.read_csv(real_data / "mimic3-demo" / f"{table}.csv", usecols=columns, parse_dates=["charttime"])
    raw = raw[(raw["itemid"] == item) & (raw["valuenum"] > 0)]
    raw["known_at"] = raw["charttime"] + pd.Timedelta(hours=1)
    if "storetime" in raw:
        raw["known_at"] = pd.to_datetime(raw["storetime"]).clip(lower=raw["charttime"])
    with open_dataset(mimic3_warehouse) as dataset:
        rows = run_sql(dataset, "from mimic.features_at_index inner join mimic.stays using (stay_id)")
    assert rows[f"{variable}_std"].count() > 10
    for row in rows.to_dict("records"):
        own = raw[raw["subject_id"] == row["patient_id"]].sort_values("charttime")
        hour = (own["known_at"] - row["icu_in_at"]) // pd.Timedelta(hours=1)
        hour = hour.mask(hour.between(-24, 0) & (table == "LABEVENTS"), 0)
        end = row["index_hour"] - row["horizon_hours"]
        is_seen = hour.between(max(end - row["look_back_hours"] + 1, 0), end)
        is_newest = hour == hour.where(hour >= 0)[::-1].cummin()[::-1]
        expected = own["valuenum"][is_seen & is_newest].groupby(hour).last().agg(STATISTICS)
        actual = [row[f"{variable}_{rule}"] for rule in STATISTICS]
        assert actual == pytest.approx(expected.tolist(), 1e-5, 1e-9, nan_ok=True)
