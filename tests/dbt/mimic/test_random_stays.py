from collections import defaultdict

import pytest

from tests.support.brute_force_onset import find_episode_times, find_onset, is_evaluable
from tests.support.brute_force_sofa import compute_hourly_sofa

RULES = (
    "cultures",
    "paired_cultures",
    "culture_to_antibiotic_hours",
    "antibiotic_to_culture_hours",
    "min_antibiotic_days",
    "min_antibiotic_doses",
    "hours_before_suspicion",
    "hours_after_suspicion",
    "sofa_baseline",
    "episodes",
    "onset",
    "admission_grace_hours",
)


def fetch_rows_by_stay(default_warehouse, query):
    rows = defaultdict(list)
    for stay_id, *values in default_warehouse.fetch_rows(query):
        rows[stay_id].append(tuple(values))
    return {name: rows[stay.id] for name, stay in default_warehouse.stays.items()}


def compute_expected_sofa(default_warehouse, record, **overrides):
    options = {
        name: value
        for name, value in default_warehouse.options.items()
        if name in ("carry_last_value", "intubated_gcs")
    }
    return compute_hourly_sofa(record, **options, **overrides)


@pytest.fixture(scope="session")
def sofa(any_warehouse, records):
    return {name: compute_expected_sofa(any_warehouse, record) for name, record in records.items()}


@pytest.fixture(scope="session")
def definitions(any_warehouse):
    rows = any_warehouse.fetch_rows(
        f"select definition_id, {', '.join(RULES)} from clinical.int_definitions where score = 'sofa'"
    )
    return {number: dict(zip(RULES, values, strict=True)) for number, *values in rows}


def test_every_component_equals_brute_force(any_warehouse, sofa):
    actual = fetch_rows_by_stay(
        any_warehouse,
        "select stay_id, respiration, coagulation, liver, cardiovascular, cns, renal"
        " from mimic.sofa_hourly order by hour",
    )
    for name, expected in sofa.items():
        assert actual[name] == expected, name
    for component in zip(*(hour for hours in sofa.values() for hour in hours), strict=True):
        assert set(component) == {0, 1, 2, 3, 4}


def test_sofa_as_known_sees_each_lab_an_hour_late(default_warehouse, records):
    actual = fetch_rows_by_stay(
        default_warehouse, "select stay_id, sofa_as_known from mimic.observations_hourly order by hour"
    )
    for name, record in records.items():
        assert actual[name] == [
            (sum(hour),) for hour in compute_expected_sofa(default_warehouse, record, lab_delay=1)
        ], name


def test_episodes_equal_brute_force(any_warehouse, records, definitions):
    assert all(
        definitions[0][name] == value for name, value in any_warehouse.options.items() if name in RULES
    )
    actual = fetch_rows_by_stay(
        any_warehouse, "select stay_id, suspected_at from mimic.suspected_infection order by episode_number"
    )
    for name, record in records.items():
        stay = any_warehouse.stays[name]
        assert actual[name] == [(stay.at(time),) for time in find_episode_times(record, definitions[0])], name


def test_onset_equals_brute_force_under_every_definition(any_warehouse, records, sofa, definitions):
    columns = "onset_at, onset_hour, is_sepsis, is_septic_on_admission"
    as_built = fetch_rows_by_stay(any_warehouse, f"select stay_id, {columns} from mimic.sepsis3")
    actual = fetch_rows_by_stay(
        any_warehouse,
        f"select stay_id, {columns} from mimic.labels_by_definition"
        " where definition <> 'score=sofa2' order by definition_id",
    )
    cases = 0
    for name, record in records.items():
        expected = []
        for _, rules in sorted(definitions.items()):
            time, hour = find_onset(record, sofa[name], rules) or (None, None)
            is_early = hour is not None and hour < rules["admission_grace_hours"]
            labels = (hour is not None, is_early) if is_evaluable(record) else (None, None)
            expected.append((any_warehouse.stays[name].at(time), hour, *labels))
        assert actual[name] == expected, name
        assert as_built[name] == expected[:1], name
        cases += bool(expected[0][2])
    assert 30 < cases < len(records) - 30
    assert not all(map(is_evaluable, records.values()))


def test_truncating_a_record_changes_no_earlier_observation(default_warehouse, truncation_hours):
    observations = fetch_rows_by_stay(default_warehouse, "from mimic.observations_hourly order by hour")
    for name, hour in truncation_hours.items():
        assert observations[f"{name} truncated"] == observations[name][: hour + 1], name


def test_the_evidence_adds_up_to_every_label(any_warehouse):
    evidence = fetch_rows_by_stay(
        any_warehouse,
        """
        select stay_id, verdict like 'Sepsis%', sum(points_risen), sum(baseline_points) = max(baseline_sofa),
            bool_and(points = 0 or rise_values is not null)
        from mimic.sepsis3_evidence group by stay_id, episode_number, verdict
        """,
    )
    for name, [(is_sepsis,)] in fetch_rows_by_stay(
        any_warehouse, "select stay_id, is_sepsis from mimic.sepsis3"
    ).items():
        assert evidence[name], name
        assert sum(gives_label and rise >= 2 for gives_label, rise, *_ in evidence[name]) == bool(
            is_sepsis
        ), name
        assert all(False not in checks for _, _, *checks in evidence[name]), name


def test_the_sensitivity_table_counts_the_labels(default_warehouse):
    table = {row[0]: row[1:] for row in default_warehouse.fetch_rows(
        "select definition, cases, cases_gained, cases_lost, onsets_moved from mimic.definition_sensitivity"
    )}  # fmt: skip
    [(cases, first_episode_cases)] = default_warehouse.fetch_rows(
        "select count(onset_hour), count(first_episode_onset_hour) from mimic.sepsis3"
    )
    assert table["as built"] == (cases, 0, 0, 0)
    # The stays "hidden first rise" and "spurious first rise" become NULL, which is no lost case.
    assert table["episodes=first"] == (first_episode_cases, 0, cases - first_episode_cases - 2, 0)
    assert table["onset=suspicion"][:3] == (cases, 0, 0)
    assert table["onset=suspicion"][3] > 0
    assert table["sofa_baseline=zero"][0] > cases > table["cultures=blood"][0]
