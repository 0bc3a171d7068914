import gzip
import os
import shutil
from pathlib import Path

import duckdb
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest import event_tables
from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.dictionary import read_dictionary
from sepsis_warehouse.ingest.readers.files import RawFile
from sepsis_warehouse.ingest.registry import SOURCES
from sepsis_warehouse.warehouse import connect, raw_tables
from sepsis_warehouse.warehouse.loading import load_raw_tables
from tests.support.raw_files import create_challenge_text, write_file
from tests.support.small_project import CHART, STAYS


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        yield connection


def fetch_rows(connection, query):
    return connection.execute(query).fetchall()


def load_fingerprint(directory):
    with duckdb.connect() as connection:
        load_raw_tables(connection, mimic=directory)
        return fetch_rows(connection, "select release, fingerprint from meta.sources")


def test_load_keeps_and_counts_declared_columns_and_items(project, mimic, connection, monkeypatch):
    monkeypatch.setattr(raw_tables, "INSERT_ROWS", 1)
    load_raw_tables(connection, mimic=mimic)
    assert fetch_rows(connection, "from raw_mimic3.chartevents") == [(211, 70, None), (211, 6, None)]
    assert fetch_rows(connection, "from raw_mimic3.diagnoses_icd") == []
    counts = "select rows_read, rows_kept from meta.raw_tables where relation = 'raw_mimic3.chartevents'"
    assert fetch_rows(connection, counts) == [(3, 2)]


def test_load_gives_same_tables_for_every_layout(project, mimic, tmp_path):
    directory = tmp_path / "download" / "mimic-iii-clinical-database-1.4"
    write_file(directory / "icustays.CSV.gz", gzip.compress(STAYS.upper().encode()))
    pq.write_table(pyarrow.csv.read_csv(mimic / "CHARTEVENTS.csv"), directory / "ChartEvents.parquet")
    archive = Path(shutil.make_archive(str(tmp_path / "mimic"), "zip", directory.parent))
    assert load_fingerprint(directory.parent) == load_fingerprint(archive) == load_fingerprint(mimic)


def test_load_detects_mimic4_and_replaces_mimic3(project, mimic, tmp_path, connection):
    load_raw_tables(connection, mimic=mimic)
    write_file(tmp_path / "2.2/icu/icustays.csv", STAYS.replace("icustay_id", "stay_id"))
    write_file(tmp_path / "2.2/icu/chartevents.csv", CHART)
    write_file(tmp_path / "2.2/hosp/diagnoses_icd.csv", "icd9_code\n0389\n")
    load_raw_tables(connection, mimic=tmp_path / "2.2")
    assert fetch_rows(connection, "select release from meta.sources") == [("mimic4",)]
    assert fetch_rows(connection, "from raw_mimic4.chartevents") == [(618, 20, None)]
    assert fetch_rows(connection, "from raw_mimic4.diagnoses_icd") == [("0389",)]
    assert fetch_rows(connection, "from duckdb_tables() where schema_name = 'raw_mimic3'") == []
    with pytest.raises(SepsisError, match="stay_id 1 in mimic: it is in both releases"):
        load_raw_tables(connection, mimic=[mimic, tmp_path / "2.2"])
    with pytest.raises(SepsisError, match=r"(?i)both .*MIMIC-III"):
        load_raw_tables(connection, mimic=[mimic, mimic])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("CHARTEVENTS.csv", None, "has no table chartevents"),
        ("CHARTEVENTS.csv", "itemid,value\n", r"CHARTEVENTS\.csv has no column valuenum"),
        ("CHARTEVENTS.csv", CHART + "211,high\n", r"CHARTEVENTS\.csv, line 5: valuenum 'high'"),
        ("CHARTEVENTS.csv", CHART + ",5\n", r"CHARTEVENTS\.csv, line 5: itemid '' is missing"),
        ("CHARTEVENTS.csv.gz", b"", r"chartevents is in both .*\.csv and .*\.csv\.gz"),
        ("ICUSTAYS.csv", STAYS + "2,,\n", r"ICUSTAYS\.csv has 2 rows for icustay_id 2"),
        (
            "ICUSTAYS.csv",
            STAYS.replace("2130-01-03", "2310-01-03"),
            r"stay 1 runs from 2130.* to 2310.*1,000 days",
        ),
        ("ICUSTAYS.csv", STAYS.partition("\n")[0], r"ICUSTAYS\.csv has a header but no rows"),
        ("ICUSTAYS.csv", STAYS.replace("icustay_id", "id"), "has no column icustay_id .* or stay_id"),
        ("DIAGNOSES_ICD.csv", "icd9_code\n4019\n389\n", r"ICD\.csv is short"),
    ],
)
def test_load_reports_invalid_file_and_rolls_back(project, mimic, connection, name, content, message):
    load_raw_tables(connection, mimic=mimic)
    before = fetch_rows(connection, "from meta.raw_tables order by all")
    write_file(mimic / "ICUSTAYS.csv", STAYS + "3,,\n")
    (mimic / name).unlink() if content is None else write_file(mimic / name, content)
    with pytest.raises(SepsisError, match=message):
        load_raw_tables(connection, mimic=mimic)
    assert fetch_rows(connection, "from meta.raw_tables order by all") == before
    assert fetch_rows(connection, "select count(*) from raw_mimic3.icustays") == [(2,)]


def test_every_release_declares_stays_table():
    for release in (name for source in SOURCES.values() if source.has_events for name in source.releases):
        assert any(
            table.is_stays and table.unique_key for table in read_declared_tables(release, read_dictionary())
        )


def test_load_skips_unchanged_files(project, mimic, tmp_path, connection, monkeypatch):
    sources = {
        "mimic": mimic,
        "physionet": write_file(tmp_path / "a/p000001.psv", create_challenge_text()).parent,
    }
    load_raw_tables(connection, **sources)
    monkeypatch.setattr(RawFile, "read", None)
    monkeypatch.setattr(event_tables, "read_table", lambda *_, **__: pytest.fail("read again"))
    load_raw_tables(connection, **sources)
    assert fetch_rows(connection, "select count(*) from raw_physionet.records") == [(3,)]


def test_load_detects_change_with_same_size_and_mtime(project, mimic, connection):
    load_raw_tables(connection, mimic=mimic)
    before = (mimic / "CHARTEVENTS.csv").stat()
    os.utime(write_file(mimic / "CHARTEVENTS.csv", CHART.replace("70", "80")), ns=(0, before.st_mtime_ns))
    load_raw_tables(connection, mimic=mimic)
    assert fetch_rows(connection, "select max(valuenum) from raw_mimic3.chartevents") == [(80,)]


def test_load_rereads_after_new_item_or_dropped_table(editable_project, mimic, connection):
    load_raw_tables(connection, mimic=mimic)
    connection.execute("drop table raw_mimic3.icustays")
    with (editable_project / "dbt_project/dictionary/items.csv").open("a") as file:
        file.write("mimic3,chartevents,618\n")
    load_raw_tables(connection, mimic=mimic)
    assert len(fetch_rows(connection, "from raw_mimic3.chartevents")) == 3
    assert len(fetch_rows(connection, "from raw_mimic3.icustays")) == 2


def test_load_records_synthetic_sources_without_paths(project, mimic, tmp_path, connection):
    stay = write_file(tmp_path / "made/training_setA/p000001.psv", create_challenge_text())
    write_file(tmp_path / "made/SYNTHETIC.txt", "")
    for path in (stay, stay.parent, stay.parent.parent):
        load_raw_tables(connection, mimic=mimic, physionet=path)
        assert fetch_rows(connection, "select source, is_synthetic from meta.sources order by 1") == [
            ("mimic", False),
            ("physionet", True),
        ]
    assert tmp_path.name not in str(fetch_rows(connection, "from meta.sources, meta.raw_tables"))


@pytest.mark.slow
def test_load_reads_all_challenge_files(physionet_warehouse):
    with connect(physionet_warehouse) as connection:
        query = (
            "select count(distinct stay_id), count(*), count(distinct hospital) from raw_physionet.records"
        )
        assert fetch_rows(connection, query) == [(32_269, 1_241_735, 2)]
