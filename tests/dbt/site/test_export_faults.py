"""No export fault flips a label or a shock flag: each is unchanged or NULL, or the build stops."""

import io

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.synthetic.extract import write_extract
from tests.conftest import build_once
from tests.support.export_faults import FAULTS, Extract
from tests.support.mimic_extract import write_mimic_extract
from tests.support.pages import read_code_blocks
from tests.support.rerunning import rerun_models

pytestmark = pytest.mark.slow

LABELS = """
    select stay_id, is_sepsis, is_septic_shock, unknown_reason
    from site.sepsis3 inner join site.septic_shock using (stay_id)
"""
# These are resolved, and must cost no label.
LOSSLESS = {"transfers", "repeated_rows", "flagged_values", "reformatted_ids", "cumulative_urine"}


def read_synthetic_year(directory):
    write_extract(directory, stays=480)
    tables = {path.stem: pd.read_csv(path, sep=";", dtype=str) for path in directory.glob("*.csv")}
    for table in tables.values():
        for column in table:
            if column.endswith("_at"):
                table[column] = table[column].str[:19]
            elif column in ("value", "rate"):
                table[column] = table[column].str.replace(",", ".")
    rng = np.random.default_rng(0)
    tables["stays"]["unit"] = rng.choice(["ITS 1", "ITS 2", "ITS 3"], len(tables["stays"]))
    tables["cultures"]["is_positive"] = (rng.random(len(tables["cultures"])) < 0.3).astype(str)
    tables["medications"]["is_antibiotic"] = tables["medications"]["drug"].eq("Tazobac").astype(str)
    [codes] = [text for language, text in read_code_blocks("own-extract.md") if language == "csv"]
    return Extract(**tables, codes=pd.read_csv(io.StringIO(codes), dtype=str))


def read_mimic_demo(db, directory):
    tables = {
        path.stem: pd.read_csv(path, dtype=str) for path in write_mimic_extract(db, directory).glob("*.csv")
    }
    medications = tables["medications"]
    medications["is_antibiotic"] = (medications["ended_at"].notna() & medications["rate_unit"].isna()).astype(
        str
    )
    return Extract(**tables)


@pytest.fixture(scope="module", params=["synthetic", "mimic"])
def clean_extract(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    if request.param == "synthetic":
        return read_synthetic_year(directory)
    return read_mimic_demo(request.getfixturevalue("mimic4_warehouse"), directory)


@pytest.fixture(scope="module")
def label_extract(clean_extract, shared_dir, tmp_path_factory):
    clean_directory = clean_extract.write(tmp_path_factory.mktemp("clean") / "files")
    template = clean_directory.with_name("template.duckdb")
    first_build = build_once(shared_dir / "extract.duckdb", site=clean_directory)
    rerun_models(first_build, clean_directory, template).close()

    def label_extract(extract):
        directory = tmp_path_factory.mktemp("damaged")
        with rerun_models(template, extract.write(directory / "files"), directory / "w.duckdb") as connection:
            counted = connection.sql(
                "select source_table, sum(value_count) from site.data_quality"
                " where source_table is not null group by 1"
            ).fetchall()
            labels = connection.sql(LABELS).df().set_index("stay_id").sort_index()
        (directory / "w.duckdb").unlink()
        assert dict(counted) == {name: len(table) for name, table in vars(extract).items() if name != "codes"}
        return labels.astype({"is_sepsis": "boolean", "is_septic_shock": "boolean"})

    return label_extract


@pytest.fixture(scope="module")
def clean_labels(clean_extract, label_extract):
    return label_extract(clean_extract)


def apply_faults(extract, names, seed):
    damaged, rng = extract.copy(), np.random.default_rng(seed)
    for name, apply_fault in FAULTS.items():
        if name in names:
            apply_fault(damaged, rng)
    return damaged


def assert_no_flip(labels, clean_labels, fault_names):
    if "dated_discharges" in fault_names:
        # A transfer whose time is lost remains two stays, so there may be more stays, but never fewer.
        labels = labels[labels.index.isin(clean_labels.index)]
    assert labels.index.tolist() == clean_labels.index.tolist()
    assert labels["is_sepsis"].isna().equals(labels["unknown_reason"].notna())
    flips = {
        column: labels.index[(labels[column] != clean_labels[column]).fillna(False)].tolist()
        for column in ("is_sepsis", "is_septic_shock")
    }
    assert flips == {"is_sepsis": [], "is_septic_shock": []}


def test_a_clean_extract_has_every_label(clean_labels):
    assert clean_labels["unknown_reason"].dropna().to_dict() == {}
    assert clean_labels["is_sepsis"].sum() > 50
    assert clean_labels["is_septic_shock"].sum() > 5


@pytest.mark.parametrize("name", FAULTS)
def test_one_fault_flips_nothing(clean_extract, clean_labels, label_extract, name):
    labels = label_extract(apply_faults(clean_extract, [name], seed=list(FAULTS).index(name)))
    assert_no_flip(labels, clean_labels, [name])
    if name in LOSSLESS:
        assert labels["is_sepsis"].notna().all()
    elif not name.endswith(("_all", "_results")):
        assert labels["is_sepsis"].notna().mean() > 0.2


def test_transfers_with_dated_discharges_flip_nothing(clean_extract, clean_labels, label_extract):
    names = ["transfers", "dated_discharges"]
    labels = label_extract(apply_faults(clean_extract, names, seed=0))
    assert_no_flip(labels, clean_labels, names)
    assert len(labels) > len(clean_labels)


@pytest.mark.parametrize("seed", range(6))
def test_combined_faults_flip_nothing(clean_extract, clean_labels, label_extract, seed):
    rng = np.random.default_rng(seed)
    gaps = [name for name in FAULTS if name.startswith("no_") and name.endswith(("_start", "_end", "_unit"))]
    others = [name for name in FAULTS if not name.startswith(("no_", "partly_"))]
    names = [rng.choice(gaps), *rng.choice(others, 4, replace=False)]
    try:
        labels = label_extract(apply_faults(clean_extract, names, seed))
    except SepsisError as error:
        assert "overlapping stays" in str(error)
    else:
        assert_no_flip(labels, clean_labels, names)
