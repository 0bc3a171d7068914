"""A run without its patient-level files, and the copy that `sepsis export model` writes."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from typer.testing import CliRunner

import sepsis_warehouse as sw
from sepsis_warehouse.cli import export, validate
from tests.support.own_models import train_linear


@pytest.fixture(scope="module")
def exported(synthetic_run, tmp_path_factory):
    directory = shutil.copytree(synthetic_run.path, tmp_path_factory.mktemp("export") / "run")
    (directory / "report.html").write_text(synthetic_run.split["stay_id"][0])
    out = directory.with_name("model")
    result = CliRunner().invoke(export.app, [str(directory), "--out", str(out)])
    assert result.exit_code == 0, result.exception
    return sw.load_run(out)


def read_contents(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_csv().encode()
    if path.suffix == ".skops":
        with zipfile.ZipFile(path) as archive:
            return b"".join(archive.read(name) for name in archive.namelist())
    return path.read_bytes()


def test_export_has_no_id_path_or_patient_row(exported, synthetic_run, synthetic_warehouse):
    contents = b"".join(map(read_contents, exported.path.iterdir()))
    private = [
        *synthetic_run.split["stay_id"],
        str(synthetic_run.path.parent),
        str(synthetic_warehouse.parent),
    ]
    assert not [text for text in private if text.encode() in contents]
    assert exported.list_patient_files() == [] and exported.metrics["subgroups"] == []
    is_equal = exported.background.to_numpy()[:, np.newaxis] == synthetic_run.background.to_numpy()
    assert is_equal.mean(axis=2).max() < 0.5


def test_export_predicts_the_same_and_explains(exported, synthetic_run, ward, synthetic_warehouse):
    pd.testing.assert_frame_equal(sw.predict(exported, ward), sw.predict(synthetic_run, ward))
    stay_id = ward["Patient_ID"][0]
    explanation = sw.explain_records(exported, ward, stay_id)
    total = explanation.baseline + explanation.contributions["contribution"].sum()
    assert total == pytest.approx(sw.explain_records(synthetic_run, ward, stay_id).probability)
    notes = " ".join(sw.explain_stay(exported, synthetic_warehouse, stay_id).notes)
    assert "averaged patients" in notes and "may have been trained on this patient" in notes


def test_export_is_refused_on_its_training_data_and_cautioned_elsewhere(
    linear_run, synthetic_warehouse, tmp_path
):
    exported = sw.export_model(linear_run, tmp_path / "model")
    for evaluate in (sw.validate, sw.adapt):
        with pytest.raises(sw.SepsisError, match="training patients cannot be excluded"):
            evaluate(exported, tmp_path / "refused", synthetic_warehouse)
    arguments = [exported.path, "--out", tmp_path / "other", "--db", synthetic_warehouse, "--source", "mimic"]
    output = CliRunner().invoke(validate.app, list(map(str, arguments))).output
    assert "no training patient could be excluded" in output
    assert (
        "Patient data, not to be shared: split.parquet, predictions.parquet and background.parquet" in output
    )


def test_adapted_export_remembers_both_datasets(linear_run, synthetic_warehouse, tmp_path):
    exported = sw.export_model(linear_run, tmp_path / "model")
    adapted = sw.adapt(exported, tmp_path / "adapted", synthetic_warehouse, source="mimic").path
    for source, message in (("physionet", "cannot be excluded"), ("mimic", "0 septic stays among 0")):
        with pytest.raises(sw.SepsisError, match=message):
            sw.validate(adapted, tmp_path / "refused", synthetic_warehouse, source=source)


def test_run_without_patient_files_predicts_and_names_the_missing_file(
    linear_run, ward, synthetic_warehouse, tmp_path
):
    directory = shutil.copytree(linear_run.path, tmp_path / "run")
    for name in linear_run.list_patient_files():
        (directory / name).unlink()
    pd.testing.assert_frame_equal(sw.predict(directory, ward), sw.predict(linear_run, ward))
    assert sw.export_model(directory, tmp_path / "model").background is not None
    for call, name in (
        (lambda: sw.write_report(directory, synthetic_warehouse), "split"),
        (lambda: sw.explain_model(directory, synthetic_warehouse), "predictions"),
        (lambda: sw.compare(directory, linear_run), "predictions"),
    ):
        with pytest.raises(sw.SepsisError, match=f"needs the patient-level file {name}.parquet"):
            call()


@pytest.mark.slow
def test_nearest_neighbours_are_patient_data_and_are_not_exported(synthetic_warehouse, tmp_path):
    run = train_linear(tmp_path / "run", synthetic_warehouse, source="mimic", recipe=KNeighborsClassifier())
    assert "stack.skops" in run.list_patient_files()
    with pytest.raises(sw.SepsisError, match=r"KNeighborsClassifier\._fit_X"):
        sw.export_model(run, tmp_path / "model")
    assert not (tmp_path / "model").exists()
