"""A run identifies its training patients in data that was exported differently."""

import shutil

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse import SepsisError, adapt, build, connect, export_model, load_run, validate
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.overlap.matching import match_signatures
from sepsis_warehouse.modelling.overlap.signatures import compute_signatures, read_stays
from sepsis_warehouse.runs.patient_overlap import FittedPatients
from sepsis_warehouse.synthetic.extract import write_extract
from tests.support.own_models import train_linear
from tests.support.pages import read_code_blocks
from tests.support.rerunning import rerun_models


@pytest.mark.parametrize(
    "edit",
    [
        "update {} set heart_rate = null",
        "update {} set systolic_pressure = diastolic_pressure, temperature = temperature + 0.3",
        "delete from {} where hour <= 2",
        "delete from {} where hour > 8",
    ],
)
def test_signatures_match_after_an_edit(linear_run, synthetic_warehouse, tmp_path, edit):
    db = shutil.copy(synthetic_warehouse, tmp_path / "edited.duckdb")
    with connect(db, read_only=False) as connection:
        connection.execute(edit.format("physionet.observations_hourly"))
    fitted = linear_run.fitted_patients.stays
    with open_dataset(db, "physionet") as dataset:
        stays = read_stays(dataset)
        matched = set(stays["stay_id"][match_signatures(fitted, compute_signatures(dataset, stays))])
    assert matched <= set(fitted["stay_id"]) and len(matched) > 0.9 * len(fitted)


def test_validate_rejects_training_data_without_signatures(linear_run, synthetic_warehouse, tmp_path):
    directory = shutil.copytree(linear_run.path, tmp_path / "run")
    (directory / "patient_signatures.parquet").unlink()
    with pytest.raises(SepsisError, match="it is the data that the run was fitted to"):
        validate(directory, tmp_path / "validated", synthetic_warehouse)


def write_tables(directory, tables, codes):
    directory.mkdir()
    for name, table in tables.items():
        table.to_csv(directory / f"{name}.csv", index=False, sep=";")
    (directory / "codes.csv").write_text(codes, encoding="utf-8")
    return directory


def generate_tables(directory, stay_count, seed):
    write_extract(directory, stay_count, seed)
    return {path.stem: pd.read_csv(path, sep=";", dtype=str) for path in directory.glob("*.csv")}


def rebuild_modelling_marts(template, directory, db):
    """Rerun the marts that a run reads, without dbt."""
    marts = ("stays", "modelling_stays", "labels_hourly", "observations_hourly", "features_hourly")
    rerun_models(template, directory, db, marts).close()
    return db


def shift_and_rename(table):
    times = {
        name: pd.to_datetime(table[name], utc=True) + pd.Timedelta(days=400, minutes=17)
        for name in table
        if name.endswith("_at")
    }
    ids = {
        name: table[name].map(lambda text: f"x{int(text[-4:]) * 7919 + 5000}")
        for name in table
        if name.endswith("_id")
    }
    return table.assign(**times, **ids)


@pytest.mark.slow
def test_rebuilt_extract_excludes_exactly_the_training_patients(tmp_path):
    [codes] = [
        text for _, text in read_code_blocks("own-extract.md") if text.startswith("kind,code,variable")
    ][:1]
    original, other_patients = (
        generate_tables(tmp_path / "a", 200, 0),
        generate_tables(tmp_path / "b", 100, 1),
    )
    db = build(tmp_path / "first.duckdb", site=write_tables(tmp_path / "first", original, codes)).db
    run = train_linear(tmp_path / "run", db)

    # Other patients take over the ids that the training patients had.
    tables = {name: shift_and_rename(table) for name, table in original.items()}
    events = tables["events"]
    delays = pd.to_timedelta(np.random.default_rng(0).integers(0, 180, len(events)), "min")
    tables["events"] = events.assign(known_at=events["measured_at"] + delays)
    tables = {name: pd.concat([table, other_patients[name]]) for name, table in tables.items()}
    rebuilt = write_tables(tmp_path / "second", tables, codes.replace("heart_rate,/min", ","))
    db = rebuild_modelling_marts(db, rebuilt, tmp_path / "second.duckdb")

    with open_dataset(db) as dataset:
        eligible = set(dataset.read_rows("early")["patient_id"])
    trained = set(shift_and_rename(run.split.query("part == 'training'"))["patient_id"])
    assert len(trained & eligible) > 100
    assert set(validate(run, tmp_path / "validated", db).predictions["patient_id"]) == eligible - trained
    assert set(adapt(run, tmp_path / "adapted", db).predictions["patient_id"]) == eligible - trained
    with pytest.raises(SepsisError, match="shares patients with the data"):
        validate(export_model(load_run(run.path), tmp_path / "exported"), tmp_path / "refused", db)


@pytest.mark.slow
def test_false_matches_are_rare_in_the_challenge(physionet_warehouse):
    with open_dataset(physionet_warehouse) as dataset:
        stays = read_stays(dataset)
        is_fitted = stays.index.isin(stays.sample(frac=0.5, random_state=0).index)
        split = stays[is_fitted].assign(part="training")
        fitted = FittedPatients.from_split(
            split, dataset, dict.fromkeys(["release", "is_synthetic", "fingerprint"])
        )
        is_matched = stays.index.isin(match_signatures(fitted.stays, compute_signatures(dataset, stays)))
    assert is_matched[is_fitted].mean() > 0.995 and is_matched[~is_fitted].mean() < 0.0005
