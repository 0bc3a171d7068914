"""Cleaning, labels and matched controls."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.ingest.hourly.reading import CHALLENGE_COLUMNS
from sepsis_warehouse.warehouse import connect

EVENT_INPUTS = ["features.int_event_candidates", "marts.observations_hourly"]


def make_records(stay_id, hours, **columns):
    values = dict.fromkeys(CHALLENGE_COLUMNS, np.nan) | columns | {"ICULOS": np.array(hours, dtype=float)}
    return pd.DataFrame(values).astype(float).assign(stay_id=stay_id, hospital="A")


def test_implausible_values_are_dropped_percentages_converted_and_both_counted(run_model):
    raw = make_records(
        "p1", range(7), FiO2=[-50, 0.1, 0.2, 1, 2, 40, 4000], HR=[0, 10, 80, 300, 301, np.nan, 90]
    )
    cleaned = run_model("physionet.observations_hourly", raw_physionet__records=raw).sort_values("hour")
    np.testing.assert_array_equal(cleaned["fio2"], [np.nan, np.nan, 0.2, 1, np.nan, 0.4, np.nan])
    np.testing.assert_array_equal(cleaned["heart_rate"], [np.nan, 10, 80, 300, np.nan, np.nan, 90])

    quality = run_model("physionet.data_quality", raw_physionet__records=raw)
    assert quality.set_index(["variable", "action"])["value_count"].to_dict() == {
        ("fio2", "converted"): 1,
        ("fio2", "dropped"): 4,
        ("fio2", "kept"): 2,
        ("heart_rate", "dropped"): 2,
        ("heart_rate", "kept"): 4,
    }


def test_onset_follows_the_first_positive_hour_by_six_and_labels_are_not_shifted(run_model):
    raw = pd.concat(
        [
            make_records("a_never", [1, 2, 3], SepsisLabel=0),
            make_records("b_after_a_gap", [3, 4, 9, 10], SepsisLabel=[0, 0, 1, 1]),
            make_records("c_from_the_start", [2, 3], SepsisLabel=1),
            make_records("d_unlabelled", [1, 2]),
        ]
    )
    stays = run_model("physionet.modelling_stays", EVENT_INPUTS, raw_physionet__records=raw).sort_values(
        "stay_id"
    )
    assert stays["is_sepsis"].tolist() == [False, True, True, pd.NA]
    assert stays["onset_hour"].tolist() == [pd.NA, 15, 8, pd.NA]
    assert stays["is_onset_known"].tolist() == [False, True, False, False]

    labels = run_model("physionet.labels_hourly", EVENT_INPUTS, raw_physionet__records=raw).sort_values(
        ["stay_id", "hour"]
    )
    kept = raw[raw["stay_id"] != "c_from_the_start"]
    np.testing.assert_array_equal(labels["label"].astype(float), kept["SepsisLabel"])


@pytest.mark.parametrize(("hours_after_onset", "kept"), [(3, {"early": 9, "late": 19}), (20, {"late": 19})])
def test_record_with_positive_first_hour_is_kept_only_if_its_end_dates_onset(
    run_model, hours_after_onset, kept
):
    hours = np.arange(1, 17 + hours_after_onset)
    raw = pd.concat(
        [
            make_records("early", range(1, 10), SepsisLabel=1),
            make_records("late", hours, SepsisLabel=(hours >= 10) * 1),
        ]
    )
    labels = run_model("physionet.labels_hourly", EVENT_INPUTS, raw_physionet__records=raw)
    assert labels["stay_id"].value_counts().to_dict() == kept


def add_stay_key(rows):
    return rows.assign(stay_key=rows["stay_id"], stay_id=rows["stay_id"].astype(str))


def make_candidates(stays, source="mimic3"):
    return add_stay_key(stays).assign(source=source, is_first_episode_only=False)


def test_mimic_labels_lead_onset_by_six_hours_end_three_after_it_and_skip_sepsis_on_arrival(run_model):
    stays = pd.DataFrame({"stay_id": [1, 2, 3, 4], "is_sepsis": [False, True, True, True]})
    stays["onset_hour"] = pd.array([None, 10, 18, 2], dtype="Int32")
    stays["is_onset_known"] = [False, True, True, False]
    hours = pd.DataFrame(
        [(stay, hour) for stay in range(1, 6) for hour in range(20)], columns=["stay_id", "hour"]
    )
    stays = make_candidates(stays).assign(is_septic_on_arrival=[False, False, False, True])
    inputs = {"features__int_candidates": stays, "features__int_observations": add_stay_key(hours)}
    labels = run_model("mimic.labels_hourly", ["features.int_file_labels"], **inputs)
    assert labels.sort_values("hour").groupby("stay_id")["label"].agg(list).to_dict() == {
        1: [0] * 20,
        2: [0] * 4 + [1] * 10,
        3: [0] * 12 + [1] * 8,
    }


def match_controls(stays, hours, per_case=4):
    rows = []
    for hour, present in hours.merge(stays).groupby("hour"):
        shuffled = sorted(
            present.itertuples(), key=lambda stay: hashlib.md5(f"{stay.stay_id}:{hour}".encode()).hexdigest()
        )
        cases = [stay.stay_id for stay in shuffled if stay.is_onset_known and stay.onset_hour == hour]
        pool = [
            stay.stay_id
            for stay in shuffled
            if not stay.is_sepsis or (stay.is_onset_known and stay.onset_hour - hour > 6)
        ]
        for index, case in enumerate(cases):
            controls = pool[index :: len(cases)][:per_case]
            rows += [
                (stay, hour, rank == 0, case, rank, len(controls))
                for rank, stay in enumerate([case, *controls])
            ]
    return rows


def test_index_hours_equal_brute_force_regardless_of_other_sources(run_model):
    rng = np.random.default_rng(0)
    is_sepsis = rng.random(150) < 0.7
    onset = np.where(is_sepsis, rng.integers(0, 40, 150), np.nan)
    stays = pd.DataFrame({"stay_id": np.arange(150), "is_sepsis": is_sepsis, "onset_hour": onset})
    stays["is_onset_known"] = is_sepsis & (rng.random(150) < 0.9)
    lengths = np.where(is_sepsis, onset + 4, rng.integers(5, 40, 150)).astype(int)
    hours = pd.DataFrame(
        [(stay, hour) for stay, length in enumerate(lengths) for hour in range(length) if rng.random() < 0.9],
        columns=["stay_id", "hour"],
    ).sample(frac=1, random_state=0)

    other_stays, other_hours = (rows.assign(stay_id=rows["stay_id"] + 9 * 10**15) for rows in (stays, hours))
    inputs = {
        "features__int_candidates": pd.concat(
            [make_candidates(stays), make_candidates(other_stays, "physionet")]
        ),
        "features__int_observations": add_stay_key(pd.concat([hours, other_hours]))[["stay_key", "hour"]],
    }
    index = run_model("mimic.index_hours", **inputs)
    assert sorted(index.itertuples(index=False, name=None)) == sorted(match_controls(stays, hours))
    assert {0, 2, 4} <= set(index["controls_found"])
    assert index.loc[~index["is_case"], "stay_id"].isin(index["case_stay_id"]).any()

    spares = set(run_model("mimic.spare_controls", **inputs).itertuples(index=False, name=None))
    assert spares
    assert spares == {row[:2] for row in match_controls(stays, hours, 16)} - {
        row[:2] for row in match_controls(stays, hours)
    }


def test_challenge_data_has_expected_counts(physionet_warehouse):
    with connect(physionet_warehouse) as connection:

        def fetch_row(query):
            return connection.execute(query).fetchone()

        assert fetch_row(
            "select count(*), count_if(hospital = 'A'), count_if(is_sepsis), count_if(is_onset_known) "
            "from physionet.stays"
        ) == (32_269, 16_269, 2_346, 2_346 - 327)
        assert fetch_row("select count(*), sum(label) from physionet.labels_hourly") == (1_241_735, 22_354)
        assert fetch_row("select count(*) from physionet.features_hourly") == (1_241_735,)
        assert fetch_row("select count_if(is_case), min(controls_found) from physionet.index_hours") == (
            2_007,
            4,
        )
        raw, kept = fetch_row(
            "select sum(value_count), sum(value_count) filter (action = 'kept') "
            "from physionet.data_quality where variable = 'heart_rate'"
        )
        assert raw == 1_118_527
        assert fetch_row("select count(heart_rate), avg(heart_rate) from physionet.observations_hourly") == (
            kept,
            pytest.approx(84.614806, abs=1e-3),
        )
