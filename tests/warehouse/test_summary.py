"""A build's notes, and its handling of a user's hourly files."""

import os

import duckdb
import pytest
from typer.testing import CliRunner

from sepsis_warehouse.cli.build import app
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.warehouse import build, connect
from sepsis_warehouse.warehouse.loading import load_raw_tables
from sepsis_warehouse.warehouse.summary import Snapshot, build_notes, read_snapshot
from tests.support.raw_files import create_challenge_rows, create_challenge_text, format_csv, write_file
from tests.support.small_project import CHART, MIMIC, STAYS, run_with_project

pytestmark = pytest.mark.slow


def test_rebuild_notes_changed_options_and_release(editable_project, mimic, tmp_path):
    write_file(
        editable_project / "dbt_project/models/outcomes/sepsis3.sql",
        MIMIC + "select icustay_id < {{ hours() }} as is_sepsis from {{ ref('core_stays') }}",
    )
    db = tmp_path / "w.duckdb"
    assert build(db, mimic=mimic, options={"hours_after_suspicion": 2}).notes == []
    assert CliRunner().invoke(app, ["--db", str(db), "--mimic", str(mimic)]).stdout.splitlines()[:-1] == [
        "mimic: The option hours_after_suspicion changed from 2 to 24.",
        "mimic: The number of septic stays changed from 1 to 2.",
    ]
    assert build(db, mimic=mimic).notes == []
    write_file(tmp_path / "4/icustays.csv", STAYS.replace("icustay_id", "stay_id"))
    write_file(tmp_path / "4/chartevents.csv", CHART)
    settings = {"SEPSIS_DB": str(db), "SEPSIS_MIMIC_DIR": str(tmp_path / "4")}
    result = run_with_project(editable_project, "dbt", "run", env=os.environ | settings)
    assert "mimic: Replaced MIMIC-III with MIMIC-IV." in result.stdout


def test_notes_list_undecided_names_first():
    with duckdb.connect() as connection:
        connection.execute(
            """
            create schema mimic;
            create schema dictionary;
            create table dictionary.unknown_reasons as
            select 'undecided_name' as reason, 'a name is undecided' as description, 'Decide it.' as advice;
            create table mimic.sepsis3 as from (values (null), ('undecided_name')) as stays (unknown_reason);
            create table mimic.undecided_names as
            from (values ('drug', 'Common', 900, 50, 0), ('drug', 'R' || chr(27), 3, 2, 1))
                as names (kind, name, record_count, stay_count, unknown_label_count);
            create table mimic.data_quality as
            select 'route' as variable, 'unknown' as action, n as value_count, null as source_table,
                'R' || n || if(n > 1, ': taken to be enteral', ': not read') as reason
            from range(1, 26) as numbers (n)
            """
        )
        notes = [note.removeprefix("mimic: ") for note in build_notes(connection, Snapshot(), ["mimic"])]
    assert notes[:3] == [
        'Undecided drug, in 2 of the stays, with 1 left unlabelled: "R?"',
        'Undecided drug, in 50 of the stays, with 0 left unlabelled: "Common"',
        "is_sepsis is NULL for 1 stay: a name is undecided. Decide it.",
    ]
    assert notes[4] == "Unknown to the dictionary (route, 1 record): R1: not read"
    assert notes[24:] == ["5 more unknown values are in mimic.data_quality, where action = 'unknown'."]


def test_rebuild_notes_omitted_dictionary(project, mimic, tmp_path):
    db = tmp_path / "w.duckdb"
    build(db, mimic=mimic)
    with connect(db, read_only=False) as connection:
        before = read_snapshot(connection)
        before.override_fingerprints["antibiotics.csv"] = "fingerprint"
        [note] = build_notes(connection, before, ["mimic"])
    assert note.startswith("mimic: Your antibiotics.csv is no longer used")


def test_build_rejects_converts_and_counts_units(tmp_path):
    path, db = (
        write_file(tmp_path / "a.psv", create_challenge_text(Creatinine=176.8, HR=0)),
        tmp_path / "w.duckdb",
    )
    with pytest.raises(SepsisError, match="--unit Creatinine=umol/L"):
        build(db, physionet=path)
    result = CliRunner().invoke(
        app, ["--db", str(db), "--physionet", str(path), "--unit", "Creatinine=umol/L"]
    )
    assert "physionet: Dropped 3 implausible values (heart_rate 3)." in result.stdout
    with connect(db) as connection:
        assert connection.sql("select distinct creatinine from physionet.observations_hourly").fetchall() == [
            (2,)
        ]
        assert connection.sql("from physionet.data_quality where variable = 'creatinine'").fetchall() == [
            ("creatinine", "converted", "stated to be in µmol/L", 3)
        ]
    # The files have not changed, but their meaning has.
    with pytest.raises(SepsisError, match="looks like µmol/L"):
        build(db, physionet=path)


def test_dbt_run_reads_units_from_environment_and_rebuild_notes_change(project, tmp_path):
    path, db = (
        write_file(tmp_path / "a.psv", create_challenge_text(Calcium=2, Hgb=104)),
        tmp_path / "w.duckdb",
    )
    settings = {"DB": db, "PHYSIONET_DIR": path, "UNITS": "Calcium=mmol/L, Hgb=g/L"}
    environment = os.environ | {f"SEPSIS_{name}": str(value) for name, value in settings.items()}
    assert run_with_project(project, "dbt", "run", env=environment).returncode == 0
    with connect(db) as connection:
        assert connection.sql("select distinct Calcium, Hgb from raw_physionet.records").fetchall() == [
            (8.016, 10.4)
        ]
    notes = build(db, physionet=path, units={"Hgb": "g/L"}).notes
    assert "physionet: The unit of calcium changed from mmol/L to the challenge's." in notes


@pytest.mark.parametrize(
    ("names", "release"),
    [
        (["p000001.psv", "training_setB/p100001.psv"], "physionet2019"),
        (["p000001.psv", "bed4.psv"], "hourly"),
        (["training_setA/bed4.psv"], "hourly"),
        (["combined.csv"], "hourly"),
    ],
)
def test_only_challenge_files_are_release_physionet2019(project, names, release, tmp_path):
    header, *rows = create_challenge_rows()
    combined = format_csv([[*header, "Patient_ID"], *([*row, 17] for row in rows)])
    for name in names:
        write_file(tmp_path / name, combined if name == "combined.csv" else create_challenge_text())
    with duckdb.connect() as connection:
        for _ in range(2):
            load_raw_tables(connection, physionet=tmp_path)
            assert connection.sql("select release from meta.sources").fetchall() == [(release,)]
