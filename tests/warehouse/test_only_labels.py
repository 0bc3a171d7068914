"""`sepsis build --only labels`, on the project's own models."""

import shutil

import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.warehouse import build, connect

pytestmark = pytest.mark.slow

LABELS = [
    *(
        f"mimic.{name}"
        for name in ("sofa_hourly", "suspected_infection", "sepsis3", "cohort", "sepsis3_evidence")
    ),
    *("mimic.data_quality", "physionet.stays", "physionet.observations_hourly"),
]


def fetch_tables(db, relations):
    with connect(db) as connection:
        return [connection.execute(f"from {name} order by all").fetchall() for name in relations]


def test_only_labels_matches_full_build_and_later_build_adds_rest(synthetic, synthetic_warehouse, tmp_path):
    db, sources = tmp_path / "w.duckdb", {"mimic": synthetic.mimic_dir, "physionet": synthetic.physionet_dir}
    built = build(db, only="labels", **sources).built
    assert not [name for name in built if name.endswith(("features_hourly", "sofa2_hourly"))]
    assert fetch_tables(db, LABELS) == fetch_tables(synthetic_warehouse, LABELS)
    with pytest.raises(SepsisError, match="Build it with"), open_dataset(db):
        pass

    assert "marts.sofa_hourly" in build(db, **sources).unchanged
    rest = ["mimic.definition_sensitivity", "mimic.stay_summary"]
    assert fetch_tables(db, rest) == fetch_tables(synthetic_warehouse, rest)


@pytest.mark.parametrize(("labelled", "whole"), [("mimic", "physionet"), ("physionet", "mimic")])
def test_full_build_of_another_source_follows_only_labels(
    synthetic, synthetic_warehouse, tmp_path, labelled, whole
):
    db = tmp_path / "w.duckdb"
    build(db, only="labels", **{labelled: getattr(synthetic, f"{labelled}_dir")})
    build(db, **{whole: getattr(synthetic, f"{whole}_dir")})
    both = [f"{labelled}.stays", f"{whole}.features_hourly"]
    assert fetch_tables(db, both) == fetch_tables(synthetic_warehouse, both)


def test_only_labels_updates_every_existing_mart(synthetic, synthetic_warehouse, tmp_path):
    db = shutil.copy(synthetic_warehouse, tmp_path / "w.duckdb")
    summary = build(db, mimic=synthetic.mimic_dir, only="labels", options={"sofa_baseline": "zero"})
    assert "marts.stay_summary" in summary.built and "more than labels" in summary.notes[-1]
    labels, summarised = fetch_tables(
        db, [f"(select stay_id, is_sepsis from mimic.{name})" for name in ("sepsis3", "stay_summary")]
    )
    assert (
        labels
        == summarised
        != fetch_tables(synthetic_warehouse, ["(select stay_id, is_sepsis from mimic.sepsis3)"])[0]
    )
