"""One warehouse holds the worked cases and the random stays."""

from collections import defaultdict
from datetime import timedelta

import pytest
from filelock import FileLock

from sepsis_warehouse import warehouse
from tests.support import brute_force_onset, outcome_cases
from tests.support import brute_force_outcomes as brute_force
from tests.support.synthetic_mimic3 import Hospital

pytestmark = pytest.mark.slow

RECORDS = {f"random {seed}": brute_force.generate_record(seed) for seed in range(200)}


@pytest.fixture(scope="module")
def hospital():
    hospital = Hospital()
    outcome_cases.admit_cases(hospital)
    for name, record in RECORDS.items():
        brute_force.admit_record(hospital, name, record)
    return hospital


@pytest.fixture(scope="module")
def connection(hospital, shared_dir):
    db = shared_dir / "outcomes.duckdb"
    with FileLock(db.with_suffix(".once")):
        if not db.exists():
            warehouse.build(db, mimic=hospital.write(shared_dir / "outcomes"))
    with warehouse.connect(db) as connection:
        yield connection


@pytest.fixture(scope="module")
def read_by_stay(hospital, connection):
    def read_rows(columns, from_clause):
        rows = defaultdict(list)
        for stay_id, *values in connection.sql(
            f"select stay_id, {columns} from mimic.{from_clause}"
        ).fetchall():
            rows[stay_id].append(values[0] if len(values) == 1 else tuple(values))
        return {name: rows[hospital.stays[name].id] for name in RECORDS}

    return read_rows


@pytest.fixture(scope="module")
def expected_sofa2():
    return {name: list(brute_force.compute_hourly_sofa2(record)) for name, record in RECORDS.items()}


@pytest.mark.parametrize("name", outcome_cases.CASES)
def test_worked_case_has_expected_outcome(hospital, connection, name):
    table, columns, hour, expected, *_ = outcome_cases.CASES[name]
    query = f"select {columns} from mimic.{table} where stay_id = {hospital.stays[name].id}"
    [row] = connection.sql(query if hour is None else f"{query} and hour = {hour}").fetchall()
    assert row == (expected if isinstance(expected, tuple) else (expected,))


def test_kdigo_equals_brute_force(read_by_stay):
    actual = read_by_stay("kdigo_stage", "organ_support_hourly order by hour")
    for name, record in RECORDS.items():
        assert actual[name] == list(brute_force.compute_hourly_kdigo(record)), name
    assert {stage for stages in actual.values() for stage in stages} == {None, 0, 1, 2, 3}


def test_norepinephrine_equivalents_equal_brute_force(read_by_stay):
    actual = read_by_stay("norepinephrine_equivalent", "organ_support_hourly order by hour")
    for name, record in RECORDS.items():
        assert actual[name] == pytest.approx(brute_force.compute_hourly_equivalents(record)), name


def test_sofa2_equals_brute_force(read_by_stay, expected_sofa2):
    actual = read_by_stay(
        "brain, respiration, cardiovascular, liver, kidney, hemostasis", "sofa2_hourly order by hour"
    )
    for name, expected in expected_sofa2.items():
        assert actual[name] == expected, name
    for organ in zip(*(hour for hours in expected_sofa2.values() for hour in hours), strict=True):
        assert set(organ) == {0, 1, 2, 3, 4}


def get_treatment_hour(connection, stay, suspected_at):
    """The hour at which an antibiotic is first running, from `suspected_at` on."""
    records = connection.execute(
        "select started_at, ended_at from clinical.int_antibiotic_records"
        " where patient_key = ? and dropped_because is null",
        [stay.patient],
    ).fetchall()
    starts = [max(start, suspected_at) for start, end in records if end >= suspected_at]
    return (min(starts, default=suspected_at) - stay.start) / timedelta(hours=1)


def test_shock_equals_brute_force(hospital, connection, read_by_stay):
    sepsis = read_by_stay("is_sepsis, onset_hour, suspected_at", "sepsis3")
    actual = read_by_stay("is_septic_shock, onset_at", "septic_shock")
    for name, record in RECORDS.items():
        [(is_sepsis, hour, suspected_at)] = sepsis[name]
        is_shock, onset = is_sepsis, None
        if is_sepsis:
            treated_at = get_treatment_hour(connection, hospital.stays[name], suspected_at)
            is_shock, onset = brute_force.compute_shock(record, hour + 1, treated_at)
        assert actual[name] == [(is_shock, hospital.stays[name].at(onset))], name
    assert sum(bool(row[0]) for [row] in actual.values()) > 10


def test_sofa2_labels_equal_brute_force(connection, read_by_stay, expected_sofa2, monkeypatch):
    [rules] = connection.sql("from clinical.int_definitions where score = 'sofa2'").df().to_dict("records")
    monkeypatch.setattr(brute_force_onset, "score_lab", brute_force.score_lab)
    monkeypatch.setattr(
        brute_force_onset, "LAB_COMPONENTS", {"bilirubin": 3, "creatinine": 4, "platelets": 5}
    )
    actual = read_by_stay("onset_hour", "labels_by_definition where definition = 'score=sofa2'")
    for name, record in RECORDS.items():
        _, hour = brute_force_onset.find_onset(record, expected_sofa2[name], rules) or (None, None)
        assert actual[name] == [hour], name
    assert actual != read_by_stay("onset_hour", "sepsis3")
