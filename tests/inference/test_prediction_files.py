"""What `predict` writes, and how it treats units and limits."""

import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from joblib import effective_n_jobs
from threadpoolctl import threadpool_info
from typer.testing import CliRunner

from sepsis_warehouse.cli.predict import app
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.predict import predict
from sepsis_warehouse.runs import load_run
from tests.support.raw_files import create_challenge_text, write_file


@pytest.fixture(scope="module")
def run(synthetic_run):
    return load_run(synthetic_run.path)


@pytest.fixture
def stay(synthetic):
    files = sorted(synthetic.physionet_dir.rglob("*.psv"))
    return next(rows for file in files if (rows := pd.read_csv(file, sep="|"))["Creatinine"].count() > 1)


def test_predict_rejects_undeclared_units_and_converts_declared_ones(run, stay, tmp_path):
    stay.to_csv(tmp_path / "a.csv", index=False)
    foreign = stay.assign(Creatinine=stay["Creatinine"] * 88.4, Temp=stay["Temp"] * 1.8 + 32)
    foreign.to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(SepsisError, match="--unit Temp=degF --unit Creatinine=umol/L"):
        predict(run, tmp_path / "b.csv")
    arguments = [run.path, tmp_path / "b.csv", "--out", tmp_path / "out.csv"]
    units = ["--unit", "Temp=degF", "--unit", "creatinine=µmol/l"]
    assert CliRunner().invoke(app, [*map(str, arguments), *units]).exit_code == 0
    expected = predict(run, tmp_path / "a.csv")["probability"]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["probability"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("values", "line"),
    [({}, "Dropped 0 implausible values."), ({"HR": 0, "FiO2": 40}, "Dropped 3 implausible values (HR 3).")],
)
def test_predict_counts_dropped_values(run, values, line, tmp_path):
    path = write_file(tmp_path / "a.psv", create_challenge_text(**values))
    assert line in CliRunner().invoke(app, [str(run.path), str(path), "--out", str(tmp_path / "o")]).stdout


@pytest.mark.parametrize(
    ("name", "read"), [("p.csv", pd.read_csv), ("p.csv.gz", pd.read_csv), ("p.parquet", pd.read_parquet)]
)
def test_table_output_has_every_stay_and_may_be_inside_the_input(run, name, read, tmp_path):
    write_file(tmp_path / "a.csv", create_challenge_text())
    write_file(tmp_path / "b.csv", create_challenge_text(2))
    for _ in range(2):
        expected = predict(run, tmp_path, tmp_path / name)
        assert len(expected) == 5
        pd.testing.assert_frame_equal(
            read(tmp_path / name), expected.drop(columns="file_name"), check_dtype=False
        )
    with pytest.raises(SepsisError, match="holds no predictions"):
        predict(run, tmp_path, tmp_path / "a.csv")


def test_csv_output_escapes_formulas(run, tmp_path):
    predict(run, write_file(tmp_path / "=1+1.psv", create_challenge_text(1)), tmp_path / "p.csv")
    assert pd.read_csv(tmp_path / "p.csv")["stay_id"].tolist() == ["'=1+1"]


def test_directory_output_mirrors_input_formats_and_names(run, stay, tmp_path):
    names = ["north/export.csv", "south/export.csv", "c.csv.gz", "d.parquet"]
    for number, name in enumerate(names, 1):
        rows = stay.head(number).assign(Patient_ID=number)
        write_file(tmp_path / name, "")
        rows.to_parquet(tmp_path / name) if "parquet" in name else rows.to_csv(tmp_path / name, index=False)
    for out in ("out", "out", "again"):
        assert len(predict(run, tmp_path, tmp_path / out)) == 10
        paths = [tmp_path / out / name for name in names]
        written = [*(pd.read_csv(path, sep="|") for path in paths[:3]), pd.read_parquet(paths[3])]
        assert [rows.shape for rows in written] == [(1, 2), (2, 2), (3, 2), (4, 2)]
        assert {tuple(rows) for rows in written} == {("PredictedProbability", "PredictedLabel")}
    (tmp_path / "c.csv.gz").unlink()
    assert len(predict(run, tmp_path)) == 7


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
@pytest.mark.parametrize("name", ["folder", "p.csv", "p.parquet"])
def test_write_failure_leaves_the_output_unchanged(run, name, tmp_path):
    import resource

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    write_file(tmp_path / "in/a.psv", create_challenge_text(2))
    predict(run, tmp_path / "in", tmp_path / name)
    write_file(tmp_path / "in/a.psv", create_challenge_text(3))
    write_file(tmp_path / "in/b.psv", create_challenge_text(200))
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(SepsisError, match="could not be written"):
            predict(run, tmp_path / "in", tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == before
    assert len(predict(run, tmp_path / "in", tmp_path / name)) == 203


def test_predict_overwrites_a_truncated_output(run, tmp_path):
    write_file(tmp_path / "out/a.psv", "Predicted")
    predict(run, write_file(tmp_path / "a.psv", create_challenge_text()), tmp_path / "out")
    assert len(pd.read_csv(tmp_path / "out/a.psv", sep="|")) == 3


@pytest.mark.parametrize("hours", [3, 1200])
def test_predict_respects_the_thread_limit(run, hours, tmp_path, monkeypatch):
    seen, score = set(), Stack.predict_proba

    def record_threads(stack, features):
        seen.update([pa.cpu_count(), effective_n_jobs(None)])
        seen.update(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp")
        return score(stack, features)

    monkeypatch.setattr(Stack, "predict_proba", record_threads)
    monkeypatch.setenv("SEPSIS_THREADS", "3")
    predict(run, write_file(tmp_path / "a.psv", create_challenge_text(hours)))
    assert seen == {3}


@pytest.mark.slow
def test_low_memory_limit_changes_no_prediction(run, synthetic, monkeypatch):
    expected = predict(run, synthetic.physionet_dir)
    monkeypatch.setenv("SEPSIS_MEMORY_LIMIT", "100MB")
    np.testing.assert_allclose(
        predict(run, synthetic.physionet_dir)["probability"], expected["probability"], atol=1e-6
    )
    monkeypatch.setenv("SEPSIS_MEMORY_LIMIT", "1MB")
    with pytest.raises(SepsisError, match="SEPSIS_MEMORY_LIMIT"):
        predict(run, synthetic.physionet_dir)
