"""Each saved query against what the generator planted, or against the same answer computed in pandas."""

import pandas as pd
import pytest
from scipy.stats import binomtest

from sepsis_warehouse.query import list_saved_queries, run_query
from sepsis_warehouse.query.saved_queries import replace_schema


@pytest.fixture(scope="module")
def query_warehouse(synthetic_warehouse):
    return lambda query, **params: run_query(synthetic_warehouse, query, params)


@pytest.fixture(scope="module")
def truth(synthetic):
    return synthetic.mimic_truth


def test_every_query_asks_a_question_and_has_a_test():
    for name, query in list_saved_queries().items():
        assert query.question.endswith("?")
        assert f"test_{name}" in globals()


def test_replace_schema_changes_only_qualifiers_and_whole_literals():
    template = """-- é mimic.a
        select 'mimic.a', not_mimic.a, a as mimic from {0}.a, {0}.b where source = '{0}' and a = $n"""
    assert replace_schema(template.format("mimic"), "eicu") == template.format("eicu")


def test_table_one(query_warehouse, truth):
    table = query_warehouse("table_one").set_index("variable")
    stays = query_warehouse("from mimic.stays").merge(truth.query("is_included"), on="stay_id")
    for column, group in {"sepsis": stays[stays.is_sepsis], "no_sepsis": stays[~stays.is_sepsis]}.items():
        died = group.died_in_hospital
        assert table[column]["Stays"] == str(len(group))
        assert table[column]["Died in hospital"] == f"{died.sum()} ({died.mean():.1%})"
        assert table[column]["Age, years"] == f"{group.age_years.mean():.1f} ({group.age_years.std():.1f})"


def test_attrition(query_warehouse, truth):
    steps = query_warehouse("attrition")
    assert steps.stays_remaining.iloc[[0, -1]].tolist() == [len(truth), truth.is_included.sum()]


def test_why_septic(query_warehouse, truth):
    case = truth.query("scenario == 'sepsis' and organ == 'renal'").iloc[0]
    lines = query_warehouse("why_septic", stay_id=str(case.stay_id)).set_index("finding").detail
    assert lines["suspected"] == str(case.suspected_at)
    assert lines["rise"].endswith(f"in hour {case.onset_hour}")
    assert lines["renal"].startswith(("+2", "+3")) and "creatinine" in lines["renal"].lower()

    control = truth.query("scenario == 'uneventful'").iloc[0]
    lines = query_warehouse("why_septic", stay_id=str(control.stay_id)).set_index("finding").detail
    assert lines["verdict"] and lines["antibiotic"] == "none" and "rise" not in lines


def test_stay_timeline(query_warehouse, truth):
    case = truth.query("scenario == 'sepsis'").iloc[0]
    hours = query_warehouse("stay_timeline", stay_id=str(case.stay_id), from_hour="2")
    assert hours.hour.tolist() == list(range(2, 2 + len(hours)))
    events = hours.set_index("hour").events.dropna()
    assert events.index[events.str.contains("SEPSIS ONSET")].tolist() == [case.onset_hour]
    assert events.str.contains("culture").sum() == events.str.contains("antibiotic").sum() == 1


def test_sofa_around_onset(query_warehouse, truth):
    hours = query_warehouse("sofa_around_onset", hours="2", step="1").set_index("hours_from_onset")
    assert hours.index.tolist() == [-2, -1, 0, 1, 2]
    assert hours.stays[0] == len(truth.query("is_included and is_sepsis"))
    assert hours.sofa[-1] <= 1 and hours.sofa[0] >= 3


def test_mortality_by_sofa(query_warehouse, truth):
    bands = query_warehouse("mortality_by_sofa", hours="1000").set_index("highest_sofa")
    first_stays = truth.drop_duplicates("patient_id")
    assert bands.stays.sum() == len(first_stays)
    assert bands.stays[["3 to 5"]].sum() >= first_stays.organ.notna().sum() * 0.9
    for band in bands.itertuples():
        interval = binomtest(band.deaths, band.stays).proportion_ci(method="wilson")
        assert [band.lower_percent, band.upper_percent] == pytest.approx(
            [100 * x for x in interval], abs=0.06
        )


def test_antibiotic_timing(query_warehouse, truth):
    bands = query_warehouse("antibiotic_timing").set_index("antibiotic")
    episodes = query_warehouse("from mimic.suspected_infection where qualifies").query("is_administration")
    assert bands.stays.sum() == truth.is_sepsis.sum()
    assert bands.stays["before onset"] == (episodes.antibiotic_at < episodes.onset_at).sum()
    assert bands.stays["not timed: prescription only"] == truth.is_sepsis.sum() - len(episodes)


def test_screening_scores(query_warehouse, truth):
    sirs = query_warehouse("screening_scores", horizon="3").set_index("rule").loc["SIRS >= 2"]
    hours = query_warehouse("from mimic.sofa_hourly").merge(
        truth.query("is_included and is_sepsis"), on="stay_id"
    )
    warned = hours.sirs[(hours.onset_hour - hours.hour).between(1, 3)] >= 2
    assert sirs.positive_hours == len(warned)
    assert sirs.sensitivity_percent == pytest.approx(100 * warned.mean(), abs=0.06)


def test_definition_sensitivity(query_warehouse, truth):
    cases = query_warehouse("definition_sensitivity").set_index("definition").cases
    assert cases["as built"] == truth.is_sepsis.sum()
    assert (
        cases["sofa_baseline=zero"] == truth.is_sepsis.sum() + (truth.scenario == "chronic_dysfunction").sum()
    )


def test_data_quality(query_warehouse, synthetic):
    chart = pd.read_csv(synthetic.mimic_dir / "CHARTEVENTS.csv", usecols=["ITEMID", "VALUENUM"])
    rates = chart.VALUENUM[chart.ITEMID.isin([211, 220045])]
    counts = query_warehouse("data_quality", variable="heart_rate").groupby("action").value_count.sum()
    assert counts.to_dict() == {"dropped": (rates == 0).sum(), "kept": (rates > 0).sum()}
    assert "kept" not in set(query_warehouse("data_quality").action)


def test_challenge_summary(query_warehouse, synthetic):
    septic = synthetic.physionet_truth.groupby("hospital").is_sepsis.sum()
    assert query_warehouse("challenge_summary").set_index("hospital").septic.to_dict() == {
        **septic,
        "all": septic.sum(),
    }


def test_challenge_coverage(query_warehouse):
    fio2 = query_warehouse("challenge_coverage").set_index("variable").loc["fio2"]
    raw = query_warehouse("select fio2 as value from raw_physionet.records").value.dropna()
    assert (fio2.measured, fio2.dropped) == (raw.between(0.2, 1).sum(), raw.isin([-50, 4000]).sum())


def test_tables(query_warehouse):
    marts = query_warehouse("tables").set_index("mart").description
    assert marts["physionet.stays"] == "One row per challenge file."
    assert "mimic.sepsis3_evidence" in marts


def test_columns(query_warehouse):
    columns = query_warehouse("columns", table="mimic.observations_hourly").set_index("column_name")
    assert "beats/min" in columns.description["heart_rate"]
