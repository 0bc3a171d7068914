"""Several sources in one warehouse."""

import shutil

import pytest

from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.warehouse import build, connect

SLOW_VIEWS = ("window_statistics", "window_dictionary")


def hash_marts(db, source):
    """A digest of each mart's rows of one source, without its ids' types."""
    with connect(db) as connection:
        marts = connection.sql("select view_name from duckdb_views() where schema_name = 'icu'").fetchall()
        query = "select count(*), sum(hash(*columns(*))) from icu.{} where source = ?"
        return {
            mart: connection.execute(query.format(mart), [source]).fetchall()
            for (mart,) in marts
            if mart not in SLOW_VIEWS
        }


@pytest.mark.slow
def test_two_releases_share_warehouse_with_unchanged_results(
    real_data, mimic3_warehouse, mimic4_warehouse, tmp_path
):
    db = shutil.copy(mimic3_warehouse, tmp_path)
    directories = [real_data / "mimic3-demo", real_data / "mimic4-demo"]
    assert "mimic: Replaced MIMIC-III with MIMIC-III and MIMIC-IV." in build(db, mimic=directories).notes
    mimic3_digests = hash_marts(mimic3_warehouse, "mimic3")
    assert hash_marts(db, "mimic3") == mimic3_digests
    assert hash_marts(db, "mimic4") == hash_marts(mimic4_warehouse, "mimic4")
    with connect(db) as connection:
        assert connection.sql("select stays_remaining from mimic.attrition where step = 0").fetchall() == [
            (276,)
        ]
    with open_dataset(db, "mimic4") as one, open_dataset(mimic4_warehouse) as alone:
        assert one.describe(one.read_rows("early")) == alone.describe(alone.read_rows("early"))

    build(db, mimic=directories, options={"mimic4.cultures": "blood"})
    assert hash_marts(db, "mimic3") == mimic3_digests
    labels = "from icu.sepsis3 where source = 'mimic4' order by all"
    with connect(db) as changed, connect(mimic4_warehouse) as original:
        assert changed.sql(labels).fetchall() != original.sql(labels).fetchall()
