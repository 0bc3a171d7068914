"""Warehouses of formats 1 and 2 can be queried, trained on and rebuilt."""

import shutil

import pytest

from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.query import list_saved_queries, run_query
from sepsis_warehouse.warehouse import build, connect

PARAMETERS = {"stay_id": 200001, "table": "mimic.sepsis3"}


@pytest.fixture
def released(real_data):
    return real_data / "released-3406af5"


def fetch_rows(db, query):
    with connect(db) as connection:
        return connection.execute(query).fetchall()


def check_is_readable(db):
    for name, query in list_saved_queries().items():
        run_query(db, name, {key: value for key, value in PARAMETERS.items() if key in query.parameters})
    for source in ("mimic", "physionet"):
        with open_dataset(db, source) as dataset:
            rows = dataset.read_rows("concurrent").head(50)
            assert dataset.read_features("window_statistics", rows)["heart_rate_mean_8h"].notna().any()
    assert fetch_rows(db, "select count(*) from mine.reviewed") == [(12,)]


def test_format_1_is_readable_without_migration(released):
    check_is_readable(released / "warehouse.duckdb")
    assert fetch_rows(released / "warehouse.duckdb", "from mine.late_onsets")
    with open_dataset(released / "warehouse.duckdb", "mimic") as dataset:
        assert dataset.describe(dataset.read_rows("early"))["sepsis3_options"]["cultures"] == "blood"


@pytest.mark.slow
def test_format_1_rebuilds_by_source_and_keeps_user_tables(released, tmp_path):
    db = shutil.copy(released / "warehouse.duckdb", tmp_path)
    kept = [
        "from mimic.sepsis3 order by all",
        "from mine.reviewed order by all",
        "from mine.late_onsets order by all",
    ]
    before = [fetch_rows(db, query) for query in kept]

    build(db, physionet=released / "raw" / "physionet")
    assert [fetch_rows(db, query) for query in kept] == before
    check_is_readable(db)

    build(db, mimic=released / "raw" / "mimic", options={"cultures": "blood"})
    assert [fetch_rows(db, query) for query in kept[1:]] == before[1:]
    check_is_readable(db)
    assert fetch_rows(db, "from duckdb_columns() where schema_name = 'intermediate'") == []
    assert fetch_rows(db, "from meta.warehouse") == [(2,)]


@pytest.mark.slow
def test_format_2_is_readable_and_rebuilds_by_source(real_data, tmp_path):
    raw = real_data / "released-b7f6519" / "raw"
    db = shutil.copy(raw.with_name("warehouse.duckdb"), tmp_path)
    queries = ["from mine.reviewed order by all", "select stay_id from mine.shock order by all"]
    expected = [fetch_rows(db, query) for query in queries]
    check_is_readable(db)

    for sources in ({"physionet": raw / "physionet"}, {"mimic": raw / "mimic", "site": raw / "site"}):
        build(db, options={"cultures": "blood"} if "mimic" in sources else None, **sources)
        assert [fetch_rows(db, query) for query in queries] == expected
    check_is_readable(db)
