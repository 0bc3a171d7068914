"""Features see a value from when it was stored until it is superseded. Labels see last revisions only."""

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse import warehouse
from tests.support.storage_times import (
    KEY,
    assert_equal_until_cutoff,
    compute_model,
    compute_observations,
    create_cutoffs,
    select_stored_by_cutoff,
)

# Variables that the random stays lack, or have too few of to arrive out of order.
EXTRA_VALUES = {
    "heart_rate": [60, 95, 140],
    "weight": [40, 80, 160],
    "gcs": [3, 9, 14],
    "paco2": [30, 50],
    "intubated": ["yes", "no"],
    "ventilated": ["yes", "no"],
}
DELAY_MINUTES = [0, 0, 0, 0, 20, 60, 90, 200, 600, 1800]
# With these, a dose depends on the charted weight.
INFUSIONS = "select * replace (rate * 80 as rate, 'mcg/min' as rate_unit) from core.infusions"


@pytest.fixture
def connection(default_warehouse):
    with warehouse.connect(default_warehouse.db) as opened:
        yield opened


def create_events(connection, rng, *, is_delayed):
    """Registers random events, each stored after a random delay, of which some correct an earlier version."""
    stays = connection.sql("select patient_key, icu_in_at from clinical.int_stays order by stay_key").df()
    extras = pd.DataFrame(
        {
            "source": "mimic3",
            "code": code,
            "patient_key": stay.patient_key,
            "measured_at": stay.icu_in_at + pd.Timedelta(minutes=30 * half_hours),
            "charted_text" if isinstance(values[0], str) else "charted_number": rng.choice(values).item(),
            "is_void": False,
        }
        for stay in stays.itertuples()
        for code, values in EXTRA_VALUES.items()
        for half_hours in rng.integers(-10, 100, rng.integers(0, 6))
    )
    connection.register("extras", extras)
    events = connection.sql("from (from core.events union all by name from extras) order by all").df()
    events["known_at"] = events["measured_at"]
    if is_delayed:

        def draw_delays(count):
            return pd.to_timedelta(rng.choice(DELAY_MINUTES, count), unit="min")

        events["known_at"] += draw_delays(len(events))
        corrected = events.sample(frac=0.15, random_state=rng)
        corrected["charted_number"] *= rng.choice([0.25, 2], len(corrected))
        corrected["superseded_at"] = corrected["known_at"] + draw_delays(len(corrected))
        events.loc[corrected.index, "known_at"] = corrected["superseded_at"]
        events = pd.concat([events, corrected])
    connection.register("random_events", events)
    return "from (from core.events where false union all by name from random_events)"


@pytest.mark.parametrize("seed", range(3))
def test_deleting_what_was_stored_later_changes_no_observation(connection, seed):
    rng = np.random.default_rng(seed)
    events, cutoff_hours = create_events(connection, rng, is_delayed=True), create_cutoffs(connection, rng)
    complete, truncated = (
        compute_observations(connection, {"core.events": sql, "core.infusions": INFUSIONS})
        for sql in (events, select_stored_by_cutoff(events))
    )
    assert_equal_until_cutoff(complete, truncated, cutoff_hours)


def compute_label_sofa(connection, events):
    swapped = {"core.events": events, "core.infusions": INFUSIONS}
    rows = compute_model(connection, "clinical.int_sofa_hours", swapped)
    return rows.set_index(KEY).sort_index()


def test_delays_and_superseded_versions_change_no_label_score(connection):
    immediate, delayed = (
        compute_label_sofa(connection, create_events(connection, np.random.default_rng(0), is_delayed=flag))
        for flag in (False, True)
    )
    pd.testing.assert_frame_equal(delayed, immediate)


def test_without_delays_features_have_the_sofa_of_the_labels(connection):
    events = create_events(connection, np.random.default_rng(0), is_delayed=False)
    observed = compute_observations(connection, {"core.events": events, "core.infusions": INFUSIONS})
    assert observed["sofa_as_known"].tolist() == compute_label_sofa(connection, events)["sofa"].tolist()


def test_each_gas_ends_with_the_points_of_the_labels(connection):
    # A value that is stored after its stay has ended never reaches a feature.
    events = f"""
        select * from ({create_events(connection, np.random.default_rng(0), is_delayed=True)}) as events
        semi join clinical.int_stays as stays
            on events.patient_key = stays.patient_key and coalesce(superseded_at, known_at) <= ended_at
        where patient_key in (select patient_key from clinical.int_stays group by 1 having count(*) = 1)
    """
    known, gases = (
        compute_model(connection, relation, {"core.events": events})
        for relation in ("features.int_known_gases", "clinical.int_blood_gases")
    )
    versions = known[known["variable"] == "respiration_points"]
    assert versions["superseded_hour"].count() > 50
    actual = versions[versions["superseded_hour"].isna()].set_index(["stay_key", "measured_at"])["value"]
    expected = {
        (gas.stay_key, gas.measured_at): sum(
            gas.pao2_fio2_ratio < limit for limit in (400, 300, 200, 100)[: 4 if gas.is_ventilated else 2]
        )
        for gas in gases.dropna(subset="pao2_fio2_ratio").itertuples()
    }
    assert actual.to_dict() == expected


def expand_runs(*runs):
    return [value for value, count in runs for _ in range(count)]


def create_gcs_events(hour, eye, verbal, motor, stored):
    parts = {"gcs_eye": eye, "gcs_verbal": verbal, "gcs_motor": motor}
    return [(code, value, hour, stored) for code, value in parts.items() if value is not None]


# Events are (variable, value, hour measured, hour stored[, hour superseded]). Each case expects SOFA as known
# in the first hours, and a column's values by hour.
CASES = {
    "late pressure": (
        [("mean_arterial_pressure", 50, 1, 5), ("mean_arterial_pressure", 80, 3, 3)],
        expand_runs((0, 5), (1, 24), (0, 2)),
        {"mean_arterial_pressure": {3: 80}},
    ),
    "late lab": (
        [("creatinine", 1, 1, 9), ("creatinine", 4, 3, 4)],
        expand_runs((0, 4), (3, 36)),
        {"creatinine": {4: 4}},
    ),
    "lab two days late": (
        [("creatinine", 4, -20, 30), ("creatinine", 1, 3, 4)],
        expand_runs((0, 40)),
        {"creatinine": {4: 1}},
    ),
    "corrected lab": (
        [("platelets", 22, 1, 2, 6), ("platelets", 224, 1, 6)],
        expand_runs((0, 2), (3, 4), (0, 34)),
        {"platelets": {2: 22, 6: 224}},
    ),
    "lab corrected within the hour": (
        [("platelets", 224, 1, 2, 2.5), ("platelets", 22, 1, 2.5)],
        expand_runs((0, 2), (3, 38)),
        {"platelets": {2: 22}},
    ),
    "withdrawn lab": (
        [("platelets", 120, 0, 0), ("platelets", 22, 1, 2, 30), ("platelets", "clotted", 1, 30)],
        expand_runs((1, 2), (3, 28), (1, 10)),
        {},
    ),
    "late GCS": (
        [*create_gcs_events(1, 1, 1, 1, stored=5), *create_gcs_events(3, 4, 5, 6, stored=3)],
        expand_runs((0, 5), (4, 24), (0, 10)),
        {"gcs": {3: 15}},
    ),
    "GCS from before intubation stored after it": (
        [
            *create_gcs_events(1, 3, 4, 6, stored=5),
            *create_gcs_events(3, 1, "No Response-ETT", 1, stored=3),
            *create_gcs_events(8, 1, "No Response-ETT", 1, stored=8),
        ],
        expand_runs((0, 5), (1, 35)),
        {"gcs": {3: 15, 8: 13}},
    ),
    "tube stored after the other parts": (
        [
            *create_gcs_events(1, 1, None, 1, stored=1),
            *create_gcs_events(1, None, "No Response-ETT", None, stored=3),
        ],
        expand_runs((0, 1), (3, 2), (0, 37)),
        {"gcs": {1: 7, 3: 15}},
    ),
    "late FiO2, then late ventilation": (
        [("fio2", 0.21, 0, 0), ("fio2", 1, 1, 4), ("ventilator_setting", 5, 1, 6), ("pao2", 80, 2, 2)],
        expand_runs((0, 2), (1, 2), (2, 2), (4, 24), (0, 2)),
        {"pao2": {2: 80}},
    ),
    "late specimen type": (
        [("gas_fio2", 1, 1, 1), ("pao2", 60, 1, 1), ("specimen_type", "arterial", 1, 3)],
        expand_runs((0, 3), (2, 24), (0, 2)),
        {"pao2": {3: 60}},
    ),
    "late urine": (
        [("urine_output", 10, 0, 0), ("urine_output", 20, 12, 12), ("urine_output", 30, 24, 27)],
        expand_runs((0, 27), (4, 10)),
        {"urine_output": {0: 10, 12: 20, 27: 30}},
    ),
    "urine out of order": (
        [("urine_output", 10, 0, 0), ("urine_output", 20, 1, 4), ("urine_output", 30, 2, 2)],
        expand_runs((0, 40)),
        {"urine_output": {0: 10, 2: 30, 4: 20}},
    ),
    # Norepinephrine runs at 16 µg/min from hour 1 to hour 9.
    "late weight": (
        [("weight", 80, 0, 5)],
        expand_runs((0, 2), (3, 3), (4, 27), (0, 2)),
        {"weight": {5: 80}},
    ),
}


@pytest.fixture(scope="module")
def cases(default_warehouse):
    """Each case's observations and label scores. Its events replace those of a stay of 40 hours or more."""
    with warehouse.connect(default_warehouse.db) as connection:
        stays = connection.sql("""
            select patient_key, stay_key, icu_in_at from clinical.int_stays
            qualify count(*) over (partition by patient_key) = 1 and last_hour >= 40 order by stay_key
        """).fetchall()
        stays = dict(zip(CASES, stays, strict=False))
        rows = [
            {
                "source": "mimic3",
                "code": code,
                "patient_key": stays[name][0],
                "charted_text" if isinstance(value, str) else "charted_number": value,
                "is_void": False,
            }
            | {
                column: stays[name][2] + pd.Timedelta(hours=hour)
                for column, hour in zip(("measured_at", "known_at", "superseded_at"), hours, strict=False)
            }
            for name, (events, _, _) in CASES.items()
            for code, value, *hours in events
        ]
        connection.register("case_events", pd.DataFrame(rows))
        swapped = {
            "core.events": "from core.events where false union all by name from case_events",
            "core.infusions": f"""
                from core.infusions where false union all by name
                select 'mimic3' as source, '221906' as code, patient_key, 16.0 as rate,
                    icu_in_at + interval 1 hour as started_at, icu_in_at + interval 9 hour as ended_at,
                    'mcg/min' as rate_unit, false as is_void
                from clinical.int_stays where stay_key = {stays["late weight"][1]}""",
        }
        observed = compute_observations(connection, swapped)
        scores = compute_model(connection, "clinical.int_sofa_hours", swapped).set_index(KEY)
        labs = compute_model(connection, "clinical.int_sofa_labs", swapped).groupby("patient_key")["value"]
        return {
            name: (observed.join(scores["sofa"]).loc[stay_key], labs.agg(list).get(patient_key))
            for name, (patient_key, stay_key, _) in stays.items()
        }


@pytest.mark.parametrize("name", CASES)
def test_features_follow_storage_times(cases, name):
    (observed, _), (_, expected_sofa, expected_values) = cases[name], CASES[name]
    assert observed["sofa_as_known"].tolist()[: len(expected_sofa)] == expected_sofa
    assert {column: observed[column].dropna().to_dict() for column in expected_values} == expected_values


def test_labels_and_prior_labs_never_see_a_corrected_value(cases):
    observed, labs = cases["corrected lab"]
    assert set(observed["sofa"]) == {0}
    assert labs == [224]
