"""No feature is computed from anything that is known only afterwards."""

import re

import pytest

from sepsis_warehouse.lineage import ColumnGraph, build_column_graph

pytestmark = pytest.mark.slow

FEATURE_TABLES = ["marts.features_hourly", "marts.features_at_index", "marts.window_statistics"]
# The label, what the label's infection is made of, and what is written at death or discharge.
OUTCOME = r"sepsislabel|microbiology|prescriptions|\.emar|\.dod|expire|diagnos|^marts\.stays\.(?!stay_key)"
END_OF_STAY = r"outtime|dischtime|deathtime|\.los$|last_careunit"
MATCHING = r"matched_hours\.(is_case|case_stay_key|control)"
OUTCOME_MARTS = ["stay_summary", "septic_shock", "sofa2_hourly", "organ_support_hourly"]
NOT_FEATURES = r"is_case|case_stay_key|study_only_.*"


@pytest.fixture(scope="module")
def graph(synthetic_warehouse):
    return build_column_graph(synthetic_warehouse)


def find_leaks(graph, table):
    """The raw columns of hindsight that a table's features read. Choosing the stay and index hour may."""
    chosen = {name: graph.get_columns(name) for name in graph.models if name.endswith("matched_hours")}
    if table == "marts.features_at_index":
        # It joins this mart for the study-only column. Any other use of it counts as an outcome.
        chosen["marts.stays"] = graph.get_columns("marts.stays")
    models = {name: sql for name, sql in graph.models.items() if name not in chosen}
    graph = ColumnGraph(models, {**graph.raw_tables, **chosen})
    features = [column for column in graph.get_columns(table) if not re.fullmatch(NOT_FEATURES, column)]
    assert len(features) > 100
    values = {name for column in features for name in graph.trace_value(table, column).raw}
    # A join can carry a label that no expression names. Rows may stop at the end of the stay, though.
    return filter_names(f"{OUTCOME}|{END_OF_STAY}|{MATCHING}", values) | filter_names(
        OUTCOME, graph.trace_rows(table).raw
    )


def filter_names(pattern, names):
    return {name for name in names if re.search(pattern, name, re.IGNORECASE)}


@pytest.mark.parametrize("table", FEATURE_TABLES)
def test_no_feature_derives_from_a_label_discharge_or_death(graph, table):
    assert find_leaks(graph, table) == set()


@pytest.mark.parametrize(
    ("table", "column", "raw"),
    [
        ("modelling_stays", "is_sepsis", "raw_physionet.records.SepsisLabel"),
        ("sepsis3", "is_sepsis", "raw_mimic3.microbiologyevents.charttime"),
        ("stays", "died_in_hospital", "raw_mimic3.admissions.hospital_expire_flag"),
        ("stays", "icu_days > 2", "raw_mimic3.icustays.outtime"),
        ("stays", "died_at is null", "raw_mimic3.admissions.deathtime"),
        ("stay_summary", "is_dead_by_day_90", "raw_mimic3.patients.dod"),
        ("septic_shock", "is_septic_shock", "raw_mimic3.microbiologyevents.charttime"),
        ("stays", "has_lymphoma", "raw_mimic3.diagnoses_icd.icd9_code"),
    ],
)
def test_find_leaks_detects_upstream_leak(graph, table, column, raw):
    # The marts of outcomes read observations_hourly, so the leak goes into a copy that only features read.
    spaced = graph.models["features.int_spaced_hours"].replace('"int_observations"', '"leaky"')
    leaky = f"""
        select observed.* replace (case when outcome.{column} then observed.lactate end as lactate)
        from features.int_observations as observed join marts.{table} as outcome using (stay_key)
    """
    models = {**graph.models, "features.leaky": leaky, "features.int_spaced_hours": spaced}
    found = find_leaks(ColumnGraph(models, graph.raw_tables), "marts.features_hourly")
    assert raw in found


def test_only_study_only_column_uses_outcome(graph, monkeypatch):
    monkeypatch.setitem(globals(), "NOT_FEATURES", "is_case|case_stay_key")
    assert find_leaks(graph, "marts.features_at_index") == {"marts.stays.elixhauser_score"}


def find_outcome_marts(graph, table):
    """Cuts the graph at each mart of outcomes, so that any use of one shows as a raw column."""
    cut = {f"marts.{name}": graph.get_columns(f"marts.{name}") for name in OUTCOME_MARTS}
    # Which stay and hour to describe is chosen by the label.
    cut |= {name: graph.get_columns(name) for name in graph.models if name.endswith("matched_hours")}
    models = {name: sql for name, sql in graph.models.items() if name not in cut}
    graph = ColumnGraph(models, {**graph.raw_tables, **cut})
    read = {name for column in graph.get_columns(table) for name in graph.trace_value(table, column).raw}
    return {name.split(".")[1] for name in read | set(graph.trace_rows(table).raw)} & set(OUTCOME_MARTS)


@pytest.mark.parametrize("table", [*FEATURE_TABLES, "marts.observations_hourly"])
def test_no_feature_reads_a_mart_of_outcomes(graph, table):
    assert find_outcome_marts(graph, table) == set()


def test_find_outcome_marts_detects_use(graph):
    assert find_outcome_marts(graph, "marts.shock_labels_hourly") >= {"septic_shock"}
