"""Export and import on a small project, with DuckDB writing what Spark would."""

import json

import duckdb
import pytest

from sepsis_warehouse import spark, warehouse
from sepsis_warehouse.common import resources
from sepsis_warehouse.common.errors import SepsisError
from tests.support.small_project import PATHS, write_mimic, write_project

pytestmark = pytest.mark.slow

MODELS = {
    "mimic.stays": "select 7 as icustay_id",
    "mimic.total": "select 5.5 as total, null as error_check",
    "mimic.twice": "select 11 as twice",
}


@pytest.fixture(scope="module", autouse=True)
def _small_project(tmp_path_factory):
    root = write_project(tmp_path_factory.mktemp("project"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(root / "cache"))
        for name, path in PATHS.items():
            patch.setattr(resources, name, root / path)
        yield


@pytest.fixture
def directory(tmp_path):
    spark.export_raw(tmp_path / "Zoë's parquet", mimic=write_mimic(tmp_path / "mimic"))
    return tmp_path / "Zoë's parquet"


def write_parquet(directory, relation, query):
    path = directory.joinpath(*relation.split("."))
    path.mkdir(parents=True, exist_ok=True)
    duckdb.sql(query).write_parquet(str(path / "part.parquet"))


def finish_run(directory, built):
    for relation, query in MODELS.items():
        write_parquet(directory, relation, query)
    record = json.dumps({"options": {"mimic3.cultures": "blood"}, "built": built})
    write_parquet(directory, "meta.spark_run", f"select '{record}'")


def test_import_models_stores_rows_and_options(directory, tmp_path):
    finish_run(directory, list(MODELS))
    spark.import_models(directory, tmp_path / "w.duckdb")
    with warehouse.connect(tmp_path / "w.duckdb") as connection:
        assert connection.sql("from mimic.stays").fetchall() == [(7,)]
        assert connection.sql("from core.stays").fetchall() == [(1,), (2,)]
        assert ("cultures", "blood") in connection.sql("from meta.options").fetchall()


def test_import_models_rejects_incomplete_run(directory, tmp_path):
    finish_run(directory, ["mimic.stays"])
    with pytest.raises(SepsisError, match=r"did not build mimic\.total"):
        spark.import_models(directory, tmp_path / "w.duckdb")
    assert not (tmp_path / "w.duckdb").exists()


def test_export_and_import_reject_invalid_directories(directory, tmp_path):
    with pytest.raises(SepsisError, match="not a directory that `sepsis spark export` wrote"):
        spark.import_models(tmp_path, tmp_path / "w.duckdb")
    with pytest.raises(SepsisError, match="Nothing has been built"):
        spark.import_models(directory, tmp_path / "w.duckdb")
    with pytest.raises(SepsisError, match="is not empty"):
        spark.export_raw(directory, mimic=tmp_path / "mimic")
    with pytest.raises(SepsisError, match="as a glob pattern"):
        spark.export_raw(tmp_path / "run[1]", mimic=tmp_path / "mimic")
