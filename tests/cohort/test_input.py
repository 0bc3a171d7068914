"""The arguments `where`, `by` and `source`."""

import shutil

import duckdb
import pytest

from sepsis_warehouse import SepsisError, describe_cohort
from sepsis_warehouse.cohort.characteristics import CHARACTERISTICS
from sepsis_warehouse.cohort.conditions import get_condition_label
from sepsis_warehouse.cohort.study import compute_study


def compute_cohort(db, source=(), where=(), by=None):
    return compute_study(db, db.with_name("unwritten.html"), source, where, by)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "age_years >="}, "not one SQL condition"),
        ({"where": ""}, "not one SQL condition"),
        ({"where": "true) or (true"}, "not one SQL condition"),
        ({"where": "true; drop table icu.stay_summary"}, "more than one statement"),
        ({"where": "copy (select 1) to 'written.csv'"}, "not one SQL condition"),
        ({"where": "exists (from read_csv('ids.csv'))"}, "no other file"),
        ({"where": "age >= 18"}, "no column age. Did you mean age_years"),
        ({"where": "is_spesis"}, "Did you mean is_sepsis"),
        ({"where": 'source = "eicu"'}, "single quotes"),
        ({"where": "age_years"}, "must be BOOLEAN.*got DOUBLE"),
        ({"where": "columns('is_.*')"}, "several columns"),
        ({"where": "unnest([true, true])"}, "one value per stay; got 600 for 300"),
        ({"where": "age_years > avg(age_years)"}, "failed"),
        ({"where": "age_years > 'old'"}, "failed.*old"),
        (
            {"where": ["is_male", "age_years < 0"]},
            r'No stay is left after where="age_years < 0".*unknown for \d',
        ),
        ({"by": "PATIENT_ID"}, "single patients"),
        ({"by": "hospital"}, "at most 10 categories; hospital has 40"),
        ({"by": "age_years", "where": "stay_id = '3'"}, "measurements"),
        ({"by": "stay_id || ''"}, "must be BOOLEAN.*got VARCHAR"),
        ({"by": "is_mael"}, "Did you mean is_male"),
        ({"source": "mimic3"}, "one of eicu, mimic, mimic4 in this warehouse; got 'mimic3'"),
    ],
)
def test_describe_cohort_rejects_invalid_argument_and_writes_nothing(
    db, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ids.csv").write_text("stay_id\n1\n")
    with pytest.raises(SepsisError, match=message):
        describe_cohort("studies/new", db, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["ids.csv"]


def test_describe_cohort_does_not_overwrite_output(db, study):
    with pytest.raises(SepsisError, match="already exists"):
        describe_cohort(study.page.parent, db)


def test_describe_cohort_requires_stay_summary(db, tmp_path):
    old = shutil.copy(db, tmp_path)
    with duckdb.connect(old) as connection:
        connection.execute(
            "drop view eicu.stay_summary; drop view mimic.stay_summary; drop schema icu cascade"
        )
    with pytest.raises(SepsisError, match="Rebuild it with `sepsis build --eicu DIR`"):
        describe_cohort(tmp_path / "study", old)


def test_table_one_omits_columns_missing_from_older_warehouse(db, tmp_path):
    old = shutil.copy(db, tmp_path)
    optional_columns = {item.column for item in CHARACTERISTICS if not item.is_required}
    with duckdb.connect(old) as connection:
        for column in optional_columns:
            connection.execute(f"alter table icu.stay_summary drop column {column}")
    study = describe_cohort(tmp_path / "study", old)
    assert set(study.table_one["column"]) == {item.column for item in CHARACTERISTICS} - optional_columns
    assert "chronic dialysis" not in (tmp_path / "study" / "methods.txt").read_text(encoding="utf-8")


def test_single_schema_keeps_id_types_for_subqueries(db):
    study = compute_cohort(
        db, ["mimic"], ["stay_id in (select stay_id from mimic.stay_summary where stay_id < 12)"]
    )
    assert study.flow["stays"].tolist() == [200, 12]
    assert study.stays["stay_id"].tolist() == list(range(12))
    assert study.survival["day"].max() == 90
    assert not any("eICU" in caution for caution in study.cautions)


def test_where_sees_only_remaining_stays(db, stays):
    first = "row_number() over (partition by source, patient_id order by stay_id) = 1"
    study = compute_cohort(db, where=["is_sepsis", first])
    assert len(study.stays) == len(stays[stays["is_sepsis"]].groupby(["source", "patient_id"]))
    assert not any("several stays" in caution for caution in study.cautions)


def test_by_condition_gives_false_true_and_unknown_groups(db, stays):
    groups = compute_cohort(db, by="age_years >= 65").groups
    assert [group.name.removeprefix("age_years >= 65: ") for group in groups] == ["no", "yes", "unknown"]
    young, old, unknown = (group.stays["age_years"] for group in groups)
    assert young.max() < 65 <= old.min() and unknown.isna().all()
    assert len(young) + len(old) == stays["age_years"].count()


def test_condition_label_is_trailing_comment():
    assert get_condition_label("is_first_stay -- Patient's first stay") == "Patient's first stay"
    for unnamed in ("is_male", "is_male --", "care_unit = 'a -- b'", "is_male -- men\nand is_sepsis"):
        assert get_condition_label(unnamed) == unnamed


def test_table_one_counts_missing_onset_only_in_septic_stays(db, stays):
    [row] = compute_cohort(db).table_one.query("column == 'sepsis_onset_hour'").itertuples()
    assert row.known + row.missing == stays["is_sepsis"].sum()


def test_small_group_is_counted_but_not_described(db):
    study = compute_cohort(db, ["mimic"], by="stay_id < 4")
    for numbers in (study.table_one, study.survival, study.sofa):
        assert set(numbers["group"]) - {"All"} == {"stay_id < 4: no"}
    assert "“stay_id < 4: yes” (n=4)" in study.cautions[-1]
